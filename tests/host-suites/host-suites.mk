# Spark's and Iceberg's own tests, included by the Makefile. README.md here describes the variables.

JVMS ?= 2
HOST_SUITES := build/host-suites
HOST_SUITES_JAR := tests/host-suites/target/serac-host-suites.jar
HOST_SUITES_PATH := $(abspath $(HOST_SUITES_JAR) $(HOST_SUITES)/spark-sql-tests dist/serac-spark-4.1.jar)
SLICE := TestMergeOnReadUpdate|PruningV2SuiteAEOn|EventTimeWatermark

.PHONY: host-suites test-host-suites

host-suites: setup dist/serac-spark-4.1.jar $(HOST_SUITES_JAR) $(HOST_SUITES)/spark-sql-tests
	@PYTHONPATH=tests/host-suites python3 -m host_suites --output $(HOST_SUITES) --jvms $(JVMS) \
	  --classpath "$(subst $() ,:,$(HOST_SUITES_PATH)):$$(cat $(HOST_SUITES)/classpath)" \
	  --suites '$(value SUITES)' --tests '$(value TEST)' $(if $(RESUME),--resume) $(if $(RECORD),--record)

# The rules of the verdict, and then a slice of the suites.
test-host-suites: $(VENV)/bench.installed
	$(VENV)/bin/python -m pytest --quiet tests/host-suites/test_verdict.py
	$(MAKE) --no-print-directory host-suites SUITES='$(SLICE)'

$(HOST_SUITES_JAR): pom.xml tests/host-suites/pom.xml $(call sources,tests/host-suites/src)
	$(QUIET_MVN) --projects tests/host-suites package dependency:build-classpath \
	  -Dmdep.outputFile="$(CURDIR)/$(HOST_SUITES)/classpath"
	@touch $@

# Unpacked, because the suites open their data as files. Iceberg's tests configure Hive themselves.
$(HOST_SUITES)/spark-sql-tests: build/bench/spark-sql-tests.jar
	rm -rf $@ && mkdir -p $@
	cd $@ && jar --extract --file "$(CURDIR)/$<" && rm hive-site.xml
