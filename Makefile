# Drives CMake for the engine and Maven for the JVM code.
#
#   make          builds the jars in dist: for Spark 4.1, 4.0 and 3.5, and Flink 2.1
#   make demo     compares stock Spark and Serac on a small TPC-H
#   make test     runs test-c, test-sanitized, test-jvm, test-flink, test-bench and test-python
#   make matrix   compares with stock on each supported Spark, Iceberg and Java
#   make release  builds portable jars and the wheel, and installs the jars for --packages
#   make test-emulated runs the C tests for the other architecture under QEMU
#   make test-tpcds compares all of TPC-DS with stock Spark, on tiny tables
#   make test-pyspark tests the Python package on PySpark, which is a large download
#   make stress   runs ThreadSanitizer, a standalone cluster with faults, and a soak test
#   make conformance runs Spark's own SQL golden files with Serac on
#   make host-suites runs Spark's and Iceberg's own tests with Serac on
#   make docs     rewrites the manual's tables of settings and of what is native
#   make fuzz     fuzzes the parsers of files, under sanitizers
#   make fuzz-queries compares random queries over hostile tables with stock, costs too
#   make limits   finds where stock and Serac run out of memory on what cannot spill
#   make bench-fallbacks prints what Spark's functions and Iceberg's procedures cost with Serac on
#   make bench-report measures the error of `serac report`'s predictions
#   make bench    runs a benchmark; see docs/benchmarks.md
#   make demo-flink, make bench-flink do the same for Flink; see docs/flink.md
#   make gpu-check tests and times a real GPU; see docs/gpu.md
#   make lint     checks format and style; `make format` applies the formatters
#
# Each installs what is missing. SPARK=4.0, 3.5 or 3.5_2.13 runs test-jvm, demo and bench on that
# version, and the first two test-pyspark.

SPARK ?= 4.1
SPARKS := 4.1 4.0 3.5 3.5_2.13

# WERROR=true makes every compiler's warnings errors, as .ci/run does.
WERROR ?= false
MVN := mvn -Dserac.werror=$(WERROR)
# Unlike --quiet, this still shows the warnings that fail a build.
QUIET_MVN := MAVEN_OPTS="$$MAVEN_OPTS -Dorg.slf4j.simpleLogger.defaultLogLevel=warn" $(MVN)
SPARK_TEST := $(MVN) -Dspark.line=$(SPARK) --projects jvm/spark --also-make -Dmaven.main.skip \
  -Dsurefire.failIfNoSpecifiedTests=false test

JAR := dist/serac-spark-$(SPARK).jar
SPARK_JARS := $(SPARKS:%=dist/serac-spark-%.jar)
SPARK_CLASSPATH := build/spark-$(SPARK).classpath
FLINK_JAR := dist/serac-flink-2.1.jar
LIBRARY := build/engine/libserac_jni.so
VENV := build/venv
CORES := $(shell getconf _NPROCESSORS_ONLN)
S3_SERVER := build/seaweedfs/weed
PYICEBERG := build/pyiceberg/installed
STRESS_TESTS ?= ClusterTest,SoakTest,LargePlansTest

# Folders are listed too, so that deleting a file counts as a change.
sources = $(if $(wildcard $(1)),$(shell find $(wildcard $(1))))

.DEFAULT_GOAL := all
include scripts/gpu.mk

CMAKE_OPTIONS := -G Ninja -DCMAKE_BUILD_TYPE=Release -DSERAC_WERROR=$(WERROR) $(GPU_CMAKE)

.DELETE_ON_ERROR:
# Set-up must finish before the build starts. Ninja still compiles in parallel.
.NOTPARALLEL:
.PHONY: all spark-jars setup s3-server test test-c test-sanitized test-jvm test-tpcds
.PHONY: test-threads stress limits bench-fallbacks matrix conformance docs clean FORCE

all: spark-jars $(FLINK_JAR)

# Few need the jar for Scala 2.13 on Spark 3.5, so it is built only when asked for, or released.
spark-jars: setup $(filter-out %_2.13.jar,$(SPARK_JARS)) $(JAR)

setup:
	@scripts/install-packages.sh build

# It changes only with WERROR. Maven would not notice that, so its classes go.
build/werror: FORCE
	@mkdir -p $(@D)
	@echo $(WERROR) | cmp -s - $@ || { rm -rf jvm/*/target/*classes && echo $(WERROR) > $@; }

build/engine/build.ninja: build/werror build/gpu | $(GPU_IMAGE)
	cmake -S engine -B $(@D) $(CMAKE_OPTIONS)

build/engine-asan/build.ninja: build/werror build/gpu | $(GPU_IMAGE)
	cmake -S engine -B $(@D) $(CMAKE_OPTIONS) -DSERAC_SANITIZE=ON

# Ninja knows what is stale, and leaves the library untouched when nothing is.
$(LIBRARY): build/engine/build.ninja FORCE
	@cmake --build build/engine --target serac_jni

$(SPARKS:%=jvm/spark/target/%/serac-spark-shaded.jar): jvm/spark/target/%/serac-spark-shaded.jar: \
    build/werror pom.xml jvm/core/pom.xml jvm/spark/pom.xml \
    $(call sources,proto jvm/core/src/main jvm/spark/src/main)
	$(QUIET_MVN) -Dspark.line=$* --projects jvm/spark --also-make -Dmaven.test.skip package

$(SPARK_JARS): dist/serac-spark-%.jar: jvm/spark/target/%/serac-spark-shaded.jar $(LIBRARY)
	scripts/pack-jar.sh $< $@ $$(scripts/platform.sh)=$(LIBRARY)

# Spark and Iceberg, without Serac.
build/spark-%.classpath: pom.xml bench/pom.xml
	$(QUIET_MVN) -Dspark.line=$* --projects bench dependency:build-classpath \
	  -Dmdep.outputFile="$(CURDIR)/$@"
	@touch $@

$(VENV)/bench.installed: bench/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	@touch $@

s3-server: setup $(S3_SERVER)

$(S3_SERVER):
	scripts/install-seaweedfs.sh $(@D)

$(PYICEBERG): tests/pyiceberg/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --requirement $<
	@touch $@

test: setup test-c test-sanitized test-jvm test-flink test-bench test-python

test-c: build/engine/build.ninja
	cmake --build build/engine
	ctest --test-dir build/engine --output-on-failure --no-tests=error --parallel $(CORES)

test-sanitized: build/engine-asan/build.ninja
	cmake --build build/engine-asan
	ctest --test-dir build/engine-asan --output-on-failure --no-tests=error --parallel $(CORES)

# ThreadSanitizer cannot start where the kernel spreads addresses widely.
test-threads: setup
	cmake -S engine -B build/engine-tsan -G Ninja -DCMAKE_BUILD_TYPE=Release -DSERAC_JNI=OFF \
	  -DSERAC_SANITIZE_THREADS=ON
	cmake --build build/engine-tsan --target threads_test deletes_test table_plan_test
	setarch --addr-no-randomize ctest --test-dir build/engine-tsan --output-on-failure \
	  --no-tests=error --tests-regex '^(threads|deletes|table_plan)_test'

# TEST=SomeTest or TEST='SomeTest#method' runs a part.
test-jvm: $(JAR) $(SPARK_CLASSPATH) $(S3_SERVER) $(PYICEBERG)
	$(if $(GPU_IMAGE),cmake --build build/engine --target stand_in_cuda)
	$(SPARK_TEST) -Dserac.gpu=$(GPU) $(if $(TEST),'-Dtest=$(TEST)')

# MATRIX lists hosts as SPARK:ICEBERG:JAVA. TEST runs a part on each.
MATRIX ?= 3.5.8:1.8.1:17 3.5.10:1.12.0:17 3.5.10_2.13:1.11.0:17 4.0.5:1.10.1:17 4.0.5:1.12.0:17 \
  4.1.4:1.11.0:17 4.1.4:1.12.0:17 4.1.4:1.12.0:21

matrix: setup $(SPARK_JARS) $(PYICEBERG)
	TEST='$(TEST)' scripts/matrix.sh $(MATRIX)

test-tpcds: setup $(JAR) build/tpcds/web_site.parquet
	$(SPARK_TEST) \
	  -Dtest=TpcdsTest -DexcludedGroups=none

stress: setup test-threads $(JAR) $(SPARK_CLASSPATH)
	$(SPARK_TEST) \
	  '-Dtest=$(STRESS_TESTS)' -DexcludedGroups=none

limits: setup $(JAR)
	$(SPARK_TEST) -Dtest=LimitsTest -DexcludedGroups=none '-Dtest.jvm=-Xms512m -Xmx512m -XX:+UseG1GC'

bench-fallbacks: setup $(JAR)
	$(SPARK_TEST) -Dtest=FallbackCostsTest -DexcludedGroups=none -Dtest.jvm=-Xmx2g

# FILES is a regular expression for the files' names, such as 'subquery/.*'.
conformance: setup $(JAR) build/golden/sql-tests
	$(SPARK_TEST) \
	  -Dtest=ConformanceTest \
	  '-Dserac.golden=$(CURDIR)/build/golden' '-Dserac.goldenFiles=$(FILES)'

build/golden/sql-tests: build/bench/spark-sql-tests.jar
	mkdir -p $(@D)
	cd $(@D) && jar --extract --file "$(CURDIR)/$<" sql-tests test-data/postgresql
	@touch $@

docs: setup $(JAR)
	$(SPARK_TEST) \
	  -Dtest=DocsTest -Dserac.writeDocs

# One of the tests' TPC-DS tables, which stands for all.
build/tpcds/web_site.parquet: $(VENV)/bench.installed
	$(VENV)/bin/tpcgen-cli tpcds parquet --scale-factor 0.02 --overwrite --output-dir $(@D)

# Generated tables and benchmark results stay.
clean:
	rm -rf build dist target jvm/*/target bench/target

include bench/bench.mk scripts/flink.mk scripts/fuzz.mk scripts/lint.mk scripts/python.mk \
  scripts/release.mk tests/host-suites/host-suites.mk
