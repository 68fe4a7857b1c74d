#!/usr/bin/env bash
# Usage: pack-jar.sh CLASSES_JAR LIBRARY OUTPUT_JAR
# Adds the engine to a jar. The output is replaced in one step, so a running JVM keeps its copy.
set -euo pipefail

classes=$1
library=$2
output=$3

# The folder is named after Java's os.arch.
architecture=$(uname -m | sed 's/x86_64/amd64/')
mkdir -p "$(dirname "$output")"
staging=$(mktemp -d "$output.XXXXXX")
trap 'rm -rf "$staging"' EXIT

install -D "$library" "$staging/io/serac/native/linux-$architecture/libserac_jni.so"
install -D -m 644 "$(dirname "$0")/../LICENSE" "$staging/META-INF/LICENSE"
cp "$classes" "$staging/packed.jar"
jar --update --file "$staging/packed.jar" -C "$staging" io -C "$staging" META-INF/LICENSE
mv "$staging/packed.jar" "$output"
