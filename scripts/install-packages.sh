#!/usr/bin/env bash
# Usage: install-packages.sh build|lint|fuzz|cross|browser|emulator
# Installs those Debian packages of a group that are missing.
set -euo pipefail

libraries=(
  libzstd-dev liblz4-dev libsnappy-dev libdeflate-dev libxxhash-dev libprotobuf-c-dev libcmocka-dev
  libbrotli-dev libpcre2-dev libutf8proc-dev libssl-dev zlib1g-dev
)

case "${1:-}" in
  build)
    packages=(
      maven cmake ninja-build gcc g++ pkg-config python3-venv curl
      protobuf-c-compiler protobuf-compiler "${libraries[@]}"
    )
    ;;
  lint)
    packages=(clang-format clang-tidy shellcheck)
    ;;
  fuzz)
    packages=(clang libclang-rt-dev)
    ;;
  cross)
    if [[ $(uname -m) == x86_64 ]]; then
      other=arm64 compiler=g++-aarch64-linux-gnu
    else
      other=amd64 compiler=g++-x86-64-linux-gnu
    fi
    packages=("$compiler" qemu-user "${libraries[@]/%/:$other}")
    ;;
  browser)
    packages=(chromium)
    ;;
  emulator)
    packages=(qemu-user libc6-amd64-cross)
    ;;
  *)
    echo "usage: $0 build|lint|fuzz|cross|browser|emulator" >&2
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

as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  as_root=(sudo "${as_root[@]}")
fi
apt=("${as_root[@]}" apt-get --quiet --yes)
if [[ $1 == cross ]]; then
  "${as_root[@]}" dpkg --add-architecture "$other"
fi
echo "Installing ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install --no-install-recommends "${missing[@]}"
