# Fuzzers, included by the Makefile.
#
# `make fuzz` runs each engine/fuzz/*_fuzzer.c for FUZZ_SECONDS, under AddressSanitizer and UBSan;
# FUZZERS=page_fuzzer runs one. A corpus grows in build/fuzz from run to run. An input that fails is
# saved beside it, and running the fuzzer with that file repeats the failure.

FUZZERS ?= $(basename $(notdir $(wildcard engine/fuzz/*_fuzzer.c)))
FUZZ_SECONDS ?= 60
SEEDS ?= 1-200

.PHONY: fuzz fuzz-queries

fuzz: setup
	@scripts/install-packages.sh fuzz
	cmake -S engine -B build/fuzz -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=clang \
	  -DSERAC_SANITIZE=ON -DSERAC_FUZZ=ON
	cmake --build build/fuzz --target $(FUZZERS)
	set -e; for name in $(FUZZERS); do \
	  corpus=build/fuzz/$$name.corpus; \
	  mkdir -p $$corpus; \
	  SERAC_FUZZ_SEEDS=$$corpus build/fuzz/$$name $$corpus -max_total_time=$(FUZZ_SECONDS) \
	    -timeout=30 -verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/$$name.; \
	done

# SEEDS is a list of numbers and ranges, such as 7,100-300. The heap is Spark's default.
fuzz-queries: setup $(JAR)
	$(SPARK_TEST) -Dtest=HostileCostsTest -DexcludedGroups=none -Dserac.seeds=$(SEEDS) \
	  '-Dtest.jvm=-Xms1g -Xmx1g -XX:+UseParallelGC'
