# The Flink connector's targets, included by the Makefile. docs/flink.md describes them.

FLINK_CLASSES := jvm/flink/target/serac-flink-shaded.jar
FLINK_PROGRAMS := build/flink-programs.jar
FLINK_TEST := $(MVN) --projects jvm/flink --also-make -Dmaven.main.skip test \
  -Dsurefire.failIfNoSpecifiedTests=false
FLINK_JAVA = java @scripts/flink-jvm.options -Xms4g -Xmx4g $(BENCH_JAVA_OPTIONS) \
  -cp "$(FLINK_PROGRAMS):$(FLINK_JAR):$$(cat build/flink.classpath)"
NEXT_FLINK := 2.2.1
SOAK_MINUTES ?= 30
EVENTS ?= 5000000
FLINK_RUNS ?= 5

.PHONY: test-flink test-flink-next soak-flink demo-flink bench-flink

$(FLINK_CLASSES): build/werror pom.xml jvm/core/pom.xml jvm/flink/pom.xml \
    $(call sources,proto jvm/core/src/main jvm/flink/src/main)
	$(QUIET_MVN) --projects jvm/flink --also-make -Dmaven.test.skip package

$(FLINK_JAR): $(LIBRARY) $(FLINK_CLASSES)
	scripts/pack-jar.sh $(FLINK_CLASSES) $@ $$(scripts/platform.sh)=$(LIBRARY)

# Flink, Iceberg and Hadoop, without Serac.
build/flink.classpath: pom.xml jvm/flink/pom.xml
	$(QUIET_MVN) --projects jvm/flink --also-make -Dmaven.main.skip compile \
	  dependency:build-classpath -DincludeScope=provided \
	  -DexcludeArtifactIds=flink-table-planner_2.12,scala-library -Dmdep.outputFile="$(CURDIR)/$@"
	@touch $@

# The demo and the benchmark, which see only what a user's job does.
$(FLINK_PROGRAMS): $(FLINK_JAR) build/flink.classpath $(call sources,jvm/flink/src/bench)
	rm -rf $(basename $@)
	javac -proc:none -Xlint:all,-path,-classfile -encoding UTF-8 -d $(basename $@) \
	  $(if $(filter true,$(WERROR)),-Werror) \
	  -cp "$(FLINK_JAR):$$(cat build/flink.classpath)" jvm/flink/src/bench/java/io/serac/bench/*.java
	jar --create --file $@ -C $(basename $@) . -C jvm/flink/src/bench/resources .

# TEST=SomeTest or TEST='SomeTest#method' runs a part.
test-flink: $(FLINK_JAR) $(S3_SERVER)
	$(FLINK_TEST) $(if $(TEST),'-Dtest=$(TEST)')

# The same classes, as built for Flink 2.1, on the next minor version.
test-flink-next: setup $(FLINK_JAR) $(S3_SERVER)
	$(FLINK_TEST) -Dflink.version=$(NEXT_FLINK) $(if $(TEST),'-Dtest=$(TEST)')

soak-flink: setup $(FLINK_JAR)
	$(FLINK_TEST) -Dtest=SoakTest -DexcludedGroups=none -Dserac.soakMinutes=$(SOAK_MINUTES)

demo-flink: setup $(FLINK_PROGRAMS)
	@$(FLINK_JAVA) io.serac.bench.Demo

# WORKLOADS is a regular expression for their names, such as 'read|nexmark-heap-q.'. EVENTS
# is the size of Nexmark, and FLINK_RUNS how many runs are timed.
bench-flink: bench-data $(FLINK_PROGRAMS)
	@$(FLINK_JAVA) io.serac.bench.Benchmark "$(BENCH_DATA)/tpch-sf$(SF)" '$(WORKLOADS)' $(EVENTS) $(FLINK_RUNS)
