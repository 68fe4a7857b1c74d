#!/usr/bin/env bash
# Usage: [TEST=NAMES] matrix.sh SPARK[_SCALA]:ICEBERG:JAVA...
# Runs the tests that compare with stock on each host, with the classes that the jars hold.
set -euo pipefail
cd "$(dirname "$0")/.."

tests=${TEST:-*SqlFilesTest,ExpressionFilesTest,DrawnValuesTest,RandomTextTest,FuzzTest,TpchTest,\
RandomJoinsTest,AggregateHalvesTest,TableHistoryTest,WriteHistoryTest,MetricsTest,AdviceTest}
failed=()

for host in "$@"; do
  IFS=: read -r spark iceberg java <<< "$host"
  version=${spark%_*}
  line=${version%.*}${spark#"$version"}
  maven=(mvn "-Dspark.line=$line" --projects jvm/spark --also-make -Dmaven.main.skip)
  if ((java != 17)); then
    jdk=build/jdk-$java
    [[ -d $jdk ]] || micromamba create --yes --quiet --prefix "$PWD/$jdk" -c conda-forge "openjdk=$java"
    maven+=("-Djvm=$PWD/$jdk/bin/java")
  fi
  echo "Spark $spark, Iceberg $iceberg, Java $java"
  "${maven[@]}" --quiet test-compile
  "${maven[@]}" "-Dspark.version=$version" "-Dspark.iceberg.version=$iceberg" "-Dtest=$tests" \
    -Dsurefire.failIfNoSpecifiedTests=false compile surefire:test || failed+=("$host")
done

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
