# Drives CMake for the engine and Maven for the JVM code.
#
#   make          builds dist/serac-spark-4.1.jar and dist/serac-flink-2.1.jar
#   make demo     compares stock Spark and Serac on a small TPC-H
#   make test     runs test-c, test-sanitized, test-jvm, test-flink and test-bench
#   make test-arm runs the C tests for arm64 under emulation
#   make test-tpcds compares all of TPC-DS with stock Spark, on tiny tables
#   make test-pyspark runs Python functions through PySpark, which is a large download
#   make stress   runs ThreadSanitizer, a standalone cluster with faults, and a soak test
#   make conformance runs Spark's own SQL golden files with Serac on
#   make docs     rewrites the manual's table of what is native
#   make fuzz     fuzzes the parsers of files, under sanitizers
#   make bench    runs a benchmark; see docs/benchmarks.md
#   make demo-flink, make bench-flink do the same for Flink; see docs/flink.md
#   make lint     checks format and style; `make format` applies the formatters
#
# Each installs what is missing.

# WERROR=false lets the JVM compilers' warnings pass.
WERROR ?= true
MVN := mvn -Dserac.werror=$(WERROR)
# Unlike --quiet, this still shows the warnings that fail a build.
QUIET_MVN := MAVEN_OPTS="$$MAVEN_OPTS -Dorg.slf4j.simpleLogger.defaultLogLevel=warn" $(MVN)

JAR := dist/serac-spark-4.1.jar
FLINK_JAR := dist/serac-flink-2.1.jar
LIBRARY := build/engine/libserac_jni.so
CLASSES := jvm/spark/target/serac-spark-shaded.jar
VENV := build/venv
S3_SERVER := build/seaweedfs/weed
PYICEBERG := build/pyiceberg/installed
PYSPARK := build/pyspark/installed
STRESS_TESTS ?= ClusterTest,SoakTest,LargePlansTest

# Folders are listed too, so that deleting a file counts as a change.
sources = $(if $(wildcard $(1)),$(shell find $(wildcard $(1))))

.DELETE_ON_ERROR:
# Set-up must finish before the build starts. Ninja still compiles in parallel.
.NOTPARALLEL:
.PHONY: all classes setup s3-server test test-c test-sanitized test-arm test-jvm test-tpcds
.PHONY: test-threads stress test-pyspark conformance docs clean FORCE

all: setup $(JAR) $(FLINK_JAR)

setup:
	@scripts/install-packages.sh build

build/engine/build.ninja:
	cmake -S engine -B $(@D) -G Ninja -DCMAKE_BUILD_TYPE=Release

build/engine-asan/build.ninja:
	cmake -S engine -B $(@D) -G Ninja -DCMAKE_BUILD_TYPE=Release -DSERAC_SANITIZE=ON

# Ninja knows what is stale, and leaves the library untouched when nothing is.
$(LIBRARY): build/engine/build.ninja FORCE
	@cmake --build build/engine --target serac_jni

classes: $(CLASSES)

$(CLASSES): pom.xml jvm/core/pom.xml jvm/spark/pom.xml \
    $(call sources,proto jvm/core/src/main jvm/spark/src/main)
	$(QUIET_MVN) --projects jvm/spark --also-make -Dmaven.test.skip package

$(JAR): $(LIBRARY) $(CLASSES)
	scripts/pack-jar.sh $(CLASSES) $(LIBRARY) $@

# Spark and Iceberg, without Serac.
build/spark.classpath: pom.xml bench/pom.xml
	$(QUIET_MVN) --projects bench dependency:build-classpath -Dmdep.outputFile="$(CURDIR)/$@"
	@touch $@

$(VENV)/bench.installed: bench/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	@touch $@

s3-server: setup $(S3_SERVER)

$(S3_SERVER):
	scripts/install-seaweedfs.sh $(@D)

$(PYICEBERG) $(PYSPARK): build/%/installed: tests/%/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile --requirement $<
	@touch $@

test: setup test-c test-sanitized test-jvm test-flink test-bench

test-c: build/engine/build.ninja
	cmake --build build/engine
	ctest --test-dir build/engine --output-on-failure --no-tests=error --parallel $$(nproc)

test-sanitized: build/engine-asan/build.ninja
	cmake --build build/engine-asan
	ctest --test-dir build/engine-asan --output-on-failure --no-tests=error --parallel $$(nproc)

# ThreadSanitizer cannot start where the kernel spreads addresses widely.
test-threads: setup
	cmake -S engine -B build/engine-tsan -G Ninja -DCMAKE_BUILD_TYPE=Release -DSERAC_JNI=OFF \
	  -DSERAC_SANITIZE_THREADS=ON
	cmake --build build/engine-tsan --target threads_test deletes_test table_plan_test
	setarch --addr-no-randomize ctest --test-dir build/engine-tsan --output-on-failure \
	  --no-tests=error --tests-regex '^(threads|deletes|table_plan)_test'

# The C tests with NEON, cross-compiled and emulated, for x86-64 machines.
test-arm: setup
	@scripts/install-packages.sh arm
	PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig \
	  cmake -S engine -B build/engine-arm -G Ninja -DCMAKE_BUILD_TYPE=Release -DSERAC_JNI=OFF \
	  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
	  -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64
	cmake --build build/engine-arm
	ctest --test-dir build/engine-arm --output-on-failure --no-tests=error --parallel $$(nproc)

# TEST=SomeTest or TEST='SomeTest#method' runs a part.
test-jvm: $(JAR) build/spark.classpath $(S3_SERVER) $(PYICEBERG)
	$(MVN) --projects jvm/spark --also-make -Dmaven.main.skip test \
	  $(if $(TEST),'-Dtest=$(TEST)' -Dsurefire.failIfNoSpecifiedTests=false)

test-tpcds: setup $(JAR) build/tpcds/web_site.parquet
	$(MVN) --projects jvm/spark --also-make -Dmaven.main.skip test \
	  -Dtest=TpcdsTest -DexcludedGroups=none -Dsurefire.failIfNoSpecifiedTests=false

test-pyspark: setup $(JAR) build/spark.classpath $(PYSPARK)
	PATH="$(CURDIR)/build/pyspark/bin:$$PATH" pytest --quiet tests/pyspark

stress: setup test-threads $(JAR) build/spark.classpath
	$(MVN) --projects jvm/spark --also-make -Dmaven.main.skip test \
	  '-Dtest=$(STRESS_TESTS)' -DexcludedGroups=none \
	  -Dsurefire.failIfNoSpecifiedTests=false

# FILES is a regular expression for the files' names, such as 'subquery/.*'.
conformance: setup $(JAR) build/golden/sql-tests
	$(MVN) --projects jvm/spark --also-make -Dmaven.main.skip test \
	  -Dtest=ConformanceTest -Dsurefire.failIfNoSpecifiedTests=false \
	  '-Dserac.golden=$(CURDIR)/build/golden' '-Dserac.goldenFiles=$(FILES)'

build/golden/sql-tests: build/bench/spark-sql-tests.jar
	mkdir -p $(@D)
	cd $(@D) && jar --extract --file "$(CURDIR)/$<" sql-tests test-data/postgresql
	@touch $@

docs: setup $(JAR)
	$(QUIET_MVN) --projects jvm/spark --also-make -Dmaven.main.skip test \
	  -Dtest=DocsTest -Dsurefire.failIfNoSpecifiedTests=false -Dserac.writeDocs

# One of the tests' TPC-DS tables, which stands for all.
build/tpcds/web_site.parquet: $(VENV)/bench.installed
	$(VENV)/bin/tpcgen-cli tpcds parquet --scale-factor 0.02 --overwrite --output-dir $(@D)

# Generated tables and benchmark results stay.
clean:
	rm -rf build dist target jvm/*/target bench/target

include bench/bench.mk scripts/flink.mk scripts/fuzz.mk scripts/lint.mk
