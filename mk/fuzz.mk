# `make fuzz` runs each libFuzzer target of tests/fuzz for FUZZ_SECONDS. ONLY=name picks one.
# Corpora and any failing input stay in $(BUILD)/fuzz.

FUZZ_SECONDS ?= 600
FUZZ_MAINS := $(wildcard tests/fuzz/fuzz_*.c)
FUZZ_SHARED := $(filter-out $(FUZZ_MAINS),$(wildcard tests/fuzz/*.c))
FUZZ_TARGETS := $(or $(ONLY),$(FUZZ_MAINS:tests/fuzz/fuzz_%.c=%))

# clang, unlike gcc, does not define the macro by which arenas let ASan see each allocation.
fuzz_make = $(MAKE) BUILD=$(BUILD)/fuzz CC=clang WARNINGS= CFLAGS='-O1 -g' \
	CPPFLAGS='-D__SANITIZE_ADDRESS__ -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION' \
	SANITIZE='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

.PHONY: fuzz fuzz-programs
fuzz-programs:
	@$(fuzz_make) -j$(JOBS) $(FUZZ_TARGETS:%=$(BUILD)/fuzz/fuzz_%)

fuzz: fuzz-programs
	set -e; for target in $(FUZZ_TARGETS); do \
		corpus=$(BUILD)/fuzz/corpus/$$target; \
		ONCORISK_BUILD=$(BUILD)/fuzz $(PYTHON) -m tests.fuzz.seeds $$target $$corpus; \
		$(BUILD)/fuzz/fuzz_$$target $$corpus -max_total_time=$(FUZZ_SECONDS) -timeout=60 \
			-artifact_prefix=$(BUILD)/fuzz/$$target- -print_final_stats=1 -verbosity=0; \
	done

$(BUILD)/fuzz_%: $(call objects,tests/fuzz/fuzz_%.c $(FUZZ_SHARED)) $(BUILD)/liboncorisk.a
	@echo LINK $@
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(CORE_LIBS)
