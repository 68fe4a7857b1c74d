# The benchmark's targets, included by the Makefile. docs/benchmarks.md describes the variables.

SUITE ?= tpch
SF ?= 1
ENGINES ?= stock,comet,comet-tuned,serac,duckdb
ROUNDS ?= 3
BENCH_DATA ?= bench/data

BENCH_PYTHON := SPARK_LINE=$(SPARK) PYTHONPATH=bench:python $(VENV)/bin/python
BENCH := $(BENCH_PYTHON) -m serac_bench --data "$(BENCH_DATA)"
BENCH_TOOLS := $(VENV)/bench.installed $(SPARK_CLASSPATH) bench/target/$(SPARK)/serac-bench.jar \
  build/bench/spark-sql-tests.jar
SUITE_TOOLS := $(if $(findstring s3,$(SUITE)),$(S3_SERVER) build/bench/iceberg-aws-bundle.jar) \
  $(if $(findstring pipeline,$(SUITE)),build/pyspark-$(SPARK)/installed)

.PHONY: demo bench bench-data test-bench

demo: setup $(JAR) $(BENCH_TOOLS)
	@$(BENCH) --scale 0.1 --engines stock,serac

bench: setup $(BENCH_TOOLS) $(SUITE_TOOLS) \
    $(if $(findstring serac,$(ENGINES)),$(JAR)) \
    $(if $(findstring comet,$(ENGINES)),build/bench/comet.jar)
	@$(BENCH) --suite "$(SUITE)" --scale "$(SF)" --engines "$(ENGINES)" --queries "$(QUERIES)" \
	  --rounds "$(ROUNDS)" $(if $(EXPLAIN),--explain)

bench-data: setup $(BENCH_TOOLS) $(SUITE_TOOLS)
	@$(BENCH) --suite "$(SUITE)" --scale "$(SF)" --data-only

test-bench: $(VENV)/bench.installed
	$(BENCH_PYTHON) -m pytest --quiet bench/tests

bench/target/%/serac-bench.jar: pom.xml bench/pom.xml $(call sources,bench/src)
	$(QUIET_MVN) -Dspark.line=$* --projects bench package
	@touch $@

build/bench/spark-sql-tests.jar: pom.xml bench/pom.xml
	$(QUIET_MVN) --projects bench dependency:copy@queries
	@touch $@

# And the JDBC driver of the catalog that the tables on S3 are in.
build/bench/iceberg-aws-bundle.jar: pom.xml bench/pom.xml
	$(QUIET_MVN) --projects bench dependency:copy@s3
	@touch $@

build/bench/comet.jar: bench/pom.xml
	$(QUIET_MVN) --projects bench dependency:copy@comet
	@touch $@
