# The long forms of tests whose short forms are in `make test`. See docs/testing.md.

long_form = LONG_FORM=1 $(1) api-tests PYTEST_FLAGS='-m "$(2)"'

.PHONY: faults soak
# Under ASan each of an arena's allocations can fail by itself, and leaks are reported.
faults:
	@$(MAKE) -j$(JOBS) test-programs
	@$(call long_form,$(MAKE),sweep)
	@$(call sanitized,asan,address -fsanitize=undefined) -j$(JOBS) test-programs
	@$(call long_form,$(call sanitized,asan,address -fsanitize=undefined),sweep and not unsanitized)

soak:
	@$(MAKE) -j$(JOBS) test-programs
	@$(call long_form,$(MAKE),soak)
