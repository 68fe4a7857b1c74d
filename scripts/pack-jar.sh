#!/usr/bin/env bash
# Usage: [LICENSES=FOLDER] pack-jar.sh CLASSES_JAR OUTPUT_JAR PLATFORM=LIBRARY...
# Adds engines to a jar. The output is replaced in one step, so a running JVM keeps its copy.
set -euo pipefail

classes=$1
output=$2
shift 2

mkdir -p "$(dirname "$output")"
staging=$(mktemp -d "$output.XXXXXX")
trap 'rm -rf "$staging"' EXIT

for engine in "$@"; do
  folder=$staging/added/io/serac/native/${engine%%=*}
  mkdir -p "$folder"
  cp "${engine#*=}" "$folder/libserac_jni.so"
done
mkdir "$staging/added/META-INF"
cp "$(dirname "$0")"/../{LICENSE,NOTICE} "$staging/added/META-INF"
if [[ -n ${LICENSES:-} ]]; then
  cp -R "$LICENSES" "$staging/added/META-INF/licenses"
fi
cp "$classes" "$staging/packed.jar"
jar --update --file "$staging/packed.jar" -C "$staging/added" .
mv "$staging/packed.jar" "$output"
