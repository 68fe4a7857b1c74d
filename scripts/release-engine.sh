#!/usr/bin/env bash
# Usage: release-engine.sh x86_64|aarch64 FOLDER [CMAKE_OPTION]...
# Builds the engine against an old glibc, and checks what it needs and exports.
set -euo pipefail
cd "$(dirname "$0")/.."

architecture=$1
folder=$2
glibc=2.17
platform=linux-${architecture/x86_64/64}
toolchain=$PWD/build/toolchain-$architecture
tool=$toolchain/bin/$architecture-conda-linux-gnu

if [[ ! -x $tool-gcc ]]; then
  micromamba create --yes --prefix "$toolchain" -c conda-forge \
    "gxx_impl_$platform=14" "sysroot_$platform=$glibc"
fi

# The other libraries are Debian's archives, so their headers come after the old glibc's.
debian=$architecture-linux-gnu
PKG_CONFIG_LIBDIR=/usr/lib/$debian/pkgconfig cmake -S engine -B "$folder" -G Ninja \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER="$tool-gcc" \
  -DCMAKE_LIBRARY_PATH="/usr/lib/$debian" -DCMAKE_SKIP_RPATH=ON -DSERAC_TESTS=OFF "${@:3}" \
  -DCMAKE_C_FLAGS="-g -ffile-prefix-map=$PWD=. -idirafter /usr/include/$debian -idirafter /usr/include"
cmake --build "$folder" --target serac_jni

library=$folder/libserac_jni.so
"$tool-objcopy" --only-keep-debug --compress-debug-sections "$library" "$folder/libserac_jni.debug"
"$tool-objcopy" --strip-unneeded --add-gnu-debuglink="$folder/libserac_jni.debug" \
  "$library" "$folder/stripped.so"

needed=$("$tool-objdump" --dynamic-syms "$library" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -1)
if ! printf '%s\n' "$needed" "GLIBC_$glibc" | sort -V --check=quiet; then
  echo "$library needs $needed" >&2
  exit 1
fi
if "$tool-nm" --dynamic --defined-only --just-symbols "$library" | grep -Ev '^(Java_io_serac_|JNI_)'; then
  echo "$library exports the symbols above" >&2
  exit 1
fi
