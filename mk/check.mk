# Linters on all code, then the tests under the sanitizers.

C_FILES := $(sort $(shell find core server tests -name node_modules -prune -o \
	\( -name '*.[ch]' -o -name '*.cpp' \) -print))
SHELL_FILES := .ci/run deploy/completion.bash \
	$(shell find tools tests deploy -name node_modules -prune -o -name '*.sh' -print)
TIDY_STAMPS := $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c %.cpp,$(C_FILES)))

.PHONY: check format lint lint-format lint-c lint-scripts asan tsan
check:
	@tools/install-packages.sh build test check
	@$(MAKE) -j$(JOBS) lint
	@$(MAKE) asan
	@$(MAKE) tsan

format: format-console
	@clang-format -i $(C_FILES)
	@$(PYTHON) -m black -q -l 100 tests

lint: lint-console lint-format lint-scripts lint-c

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m black -q -l 100 --check --diff tests

lint-scripts:
	shellcheck $(SHELL_FILES)
	$(PYTHON) -m flake8 tests

lint-c: $(TIDY_STAMPS)

$(BUILD)/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	@echo TIDY $<
	@clang-tidy --quiet $< -- $(if $(filter %.c,$<),-std=c17,-std=c++17) $(DEFINES) 2>$@.log
	@touch $@

# Instrumented code misleads gcc's search for unset variables, which the usual build still makes.
sanitized = $(MAKE) BUILD=$(BUILD)/$(1) CFLAGS='-O1 -g -Wno-maybe-uninitialized' \
	SANITIZE='-fsanitize=$(2) -fno-sanitize-recover=all -fno-omit-frame-pointer'

asan:
	@$(call sanitized,asan,address -fsanitize=undefined) -j$(JOBS) test-programs
	@$(call sanitized,asan,address -fsanitize=undefined) unit-tests api-tests \
		PYTEST_FLAGS='-m "not unsanitized"'

# gcc 12's TSan cannot place its shadow memory under the address randomisation of newer kernels.
tsan:
	@$(call sanitized,tsan,thread) -j$(JOBS) test-programs
	@setarch -R $(call sanitized,tsan,thread) api-tests PYTEST_FLAGS='-m "threads and not unsanitized"'
