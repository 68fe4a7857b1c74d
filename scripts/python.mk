# The Python package's targets, included by the Makefile. docs/python.md describes the package.

PYSPARK := build/pyspark-$(SPARK)

.PHONY: test-python test-pyspark bench-report

# The parts that need no Spark.
test-python: $(VENV)/bench.installed
	PYTHONPATH=python $(VENV)/bin/python -m pytest --quiet python/tests

# The tests see the package as it is installed. TEST is an expression for pytest's -k.
test-pyspark: setup $(JAR) $(SPARK_CLASSPATH) $(PYSPARK)/installed
	@scripts/install-packages.sh browser
	SERAC_JARS=dist $(PYSPARK)/bin/pip install --quiet --no-deps --force-reinstall .
	SPARK_CLASSPATH=$(CURDIR)/$(SPARK_CLASSPATH) PATH="$(CURDIR)/$(PYSPARK)/bin:$$PATH" \
	  pytest --quiet tests/pyspark -k '$(TEST)'

# How well `serac report` predicts. bench/bench.mk has the variables.
bench-report: setup $(JAR) $(BENCH_TOOLS) $(PYSPARK)/installed
	rm -rf build/report-logs
	$(BENCH_PYTHON) -m serac_bench.predictions --scale "$(SF)" --data "$(BENCH_DATA)" build/report-logs

build/pyspark-%/installed: tests/pyspark/requirements-%.txt tests/pyspark/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile $(^:%=--requirement %)
	@touch $@

$(VENV)/build.installed: $(VENV)/bench.installed
	$(VENV)/bin/pip install --quiet 'hatchling>=1.27'
	@touch $@
