# make          builds build/oncoriskd and build/oncorisk
# make run      installs what is missing, starts the daemon and prints the console's address
# make test     unit tests, then tests of the real daemon, through its API and in Chromium
# make check    format, lint, and the tests again under ASan, UBSan and TSan
# make bench    speed beside the peers; run it on an idle machine

VERSION := 0.1.0
BUILD ?= build
DATA ?= data
LISTEN ?= 127.0.0.1:8080
# Debian's own Python, which holds the packaged modules and need not be first on PATH.
PYTHON ?= /usr/bin/python3
JOBS := $(shell nproc)

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all
.PHONY: all run test bench clean

all:
	@tools/install-packages.sh build
	@$(MAKE) -j$(JOBS) programs

run: all
	@tools/run.sh $(BUILD) $(DATA) $(LISTEN)

test:
	@tools/install-packages.sh build test
	@$(MAKE) -j$(JOBS) test-programs
	@$(MAKE) unit-tests api-tests console-tests

# ONLY=name runs one benchmark of tests/bench.
bench: all
	@tools/install-packages.sh test bench
	@$(MAKE) $(BUILD)/time-fit $(BUILD)/time-omics
	ONCORISK_BUILD=$(BUILD) $(PYTHON) -m tests.bench $(ONLY)

clean:
	rm -rf $(BUILD)

include mk/build.mk $(filter-out mk/build.mk,$(wildcard mk/*.mk))
