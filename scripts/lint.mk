# Linters and formatters, included by the Makefile.

C_FILES = $(shell find engine -name '*.[ch]' -o -name '*.cu')
SHELL_FILES = .ci/run $(wildcard scripts/*.sh)

.PHONY: lint lint-setup lint-c lint-jvm lint-python lint-shell
.PHONY: format format-c format-jvm format-python

lint: lint-setup lint-c lint-jvm lint-python lint-shell

format: lint-setup format-c format-jvm format-python

lint-setup: setup
	@scripts/install-packages.sh lint

# PySpark's client has its types, without its jars.
$(VENV)/lint.installed: scripts/lint-requirements.txt $(VENV)/build.installed
	$(VENV)/bin/pip install --quiet --requirement $<
	$(VENV)/bin/pip install --quiet --no-compile --no-deps pyspark-client==4.1.3
	@touch $@

# clang-tidy needs the headers that building the library generates.
lint-c: $(LIBRARY)
	@clang-format --dry-run --Werror $(C_FILES)
	run-clang-tidy -quiet -j 2 -p build/engine '^$(CURDIR)/engine/'

# Under WERROR=true, the compilers' own warnings already fail the build.
lint-jvm:
	$(QUIET_MVN) spotless:check checkstyle:check

lint-python: $(VENV)/lint.installed
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy

lint-shell:
	shellcheck $(SHELL_FILES)

format-c:
	@clang-format -i $(C_FILES)

format-jvm:
	$(QUIET_MVN) spotless:apply

format-python: $(VENV)/lint.installed
	$(VENV)/bin/ruff check --select I --fix
	$(VENV)/bin/ruff format
