#!/usr/bin/env bash
# Usage: install-seaweedfs.sh FOLDER
# Installs SeaweedFS from conda-forge, to be run as FOLDER/weed.
set -euo pipefail

package=seaweedfs=4.18
folder=$(realpath --canonicalize-missing "${1:?usage: $0 FOLDER}")
if ! command -v micromamba > /dev/null; then
  echo "micromamba is needed to install SeaweedFS: see https://mamba.readthedocs.io" >&2
  exit 1
fi
create=(micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge)

rm -rf "$folder"
if "${create[@]}" "$package"; then
  ln -s bin/weed "$folder/weed"
  exit 0
fi

# Not every mirror of conda-forge has the Arm build.
[[ $(uname -m) != x86_64 ]]
echo "Installing the x86-64 build of SeaweedFS instead, to run under emulation"
"$(dirname "$0")/install-packages.sh" emulator
rm -rf "$folder"
"${create[@]}" --platform linux-64 "$package"
printf '#!/usr/bin/env bash\nexec qemu-x86_64 -L /usr/x86_64-linux-gnu %q "$@"\n' \
  "$folder/bin/weed" > "$folder/weed"
chmod +x "$folder/weed"
