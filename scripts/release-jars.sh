#!/usr/bin/env bash
# Usage: release-jars.sh FOLDER SPARK_LINE...
# Packs the jars with both portable engines, and installs them in the local Maven repository.
set -euo pipefail
cd "$(dirname "$0")/.."

release=$1
version=$(sed -n 's:.*<version>\(.*\)</version>.*:\1:p' pom.xml | head -1)
rm -rf "$release" build/licenses
mkdir -p "$release" build/licenses

# Of all that is linked or shaded in. GCC's covers its runtime, and protobuf's the Java library.
for package in libzstd-dev liblz4-dev libsnappy-dev libdeflate-dev libxxhash-dev libprotobuf-c-dev \
  libbrotli-dev libpcre2-dev libutf8proc-dev libssl-dev zlib1g-dev protobuf-compiler libgcc-s1; do
  cp "/usr/share/doc/$package/copyright" "build/licenses/${package%-dev}.txt"
done
echo "scala-collection-compat: Copyright EPFL and Lightbend, Inc., under the Apache License 2.0." \
  > build/licenses/scala-collection-compat.txt

engines=()
for architecture in x86_64 aarch64; do
  platform=linux-${architecture/x86_64/amd64}
  engines+=("$platform=build/release-$architecture/stripped.so")
  install -D -m 644 "build/release-$architecture/libserac_jni.debug" -t "$release/debug/$platform"
done

publish() {
  local name=$1 classes=$2
  LICENSES=build/licenses scripts/pack-jar.sh "$classes" "$release/$name.jar" "${engines[@]}"
  sed "s/@NAME@/$name/; s/@VERSION@/$version/" scripts/release.pom > "$release/$name.pom"
  mvn --quiet --non-recursive org.apache.maven.plugins:maven-install-plugin:3.1.3:install-file \
    "-Dfile=$release/$name.jar" "-DpomFile=$release/$name.pom"
}

for line in "${@:2}"; do
  publish "serac-spark-$line" "jvm/spark/target/$line/serac-spark-shaded.jar"
done
publish serac-flink-2.1 jvm/flink/target/serac-flink-shaded.jar
