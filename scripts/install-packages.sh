#!/usr/bin/env bash
# Usage: install-packages.sh build|lint
# Installs those Debian packages of a group that are missing.
set -euo pipefail

case "${1:-}" in
  build)
    packages=(
      maven cmake ninja-build gcc g++ pkg-config python3-venv
      libzstd-dev liblz4-dev libsnappy-dev libdeflate-dev libxxhash-dev
      libprotobuf-c-dev protobuf-c-compiler protobuf-compiler libcmocka-dev
    )
    ;;
  lint)
    packages=(clang-format clang-tidy shellcheck)
    ;;
  *)
    echo "usage: $0 build|lint" >&2
    exit 2
    ;;
esac

if ! command -v dpkg-query > /dev/null; then
  echo "This is not Debian. Make sure that these are installed: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>&1) != installed* ]]; then
    missing+=("$package")
  fi
done
if ((${#missing[@]} == 0)); then
  exit 0
fi

apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
if ((EUID != 0)); then
  apt=(sudo "${apt[@]}")
fi
echo "Installing ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends "${missing[@]}"
