# Running the tests on whatever $(BUILD) holds. ONLY=pattern picks tests by name.

UNIT_SOURCES := $(call sources,tests/unit)

.PHONY: test-programs unit-tests api-tests
test-programs: programs $(BUILD)/unit-tests $(BUILD)/faults.so $(BUILD)/time-fit $(BUILD)/time-omics

$(BUILD)/faults.so: $(wildcard tests/support/faults/*.[ch])
	@echo LINK $@
	@$(CC) -std=c17 $(DEFINES) -O1 -g -Wall -shared -fPIC -o $@ $(filter %.c,$^)

$(BUILD)/obj/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	@echo CC $<
	@$(COMPILE) -O0 -Wall -c -o $@ $<

# Criterion finds tests in sections that nothing refers to, so none may be collected.
$(BUILD)/unit-tests: $(call objects,$(UNIT_SOURCES)) $(LIBRARIES)
	@echo LINK $@
	@$(LINK) -Wl,--no-gc-sections -o $@ $^ -lcriterion $(SERVER_LIBS) $(CORE_LIBS)

$(BUILD)/time-%: $(BUILD)/obj/tests/bench/time_%.o $(LIBRARIES)
	@echo LINK $@
	@$(LINK) -o $@ $^ $(CORE_LIBS)

unit-tests: $(BUILD)/unit-tests
	$(BUILD)/unit-tests --jobs $(JOBS) $(if $(ONLY),--filter '$(ONLY)')

api-tests: test-programs
	ONCORISK_BUILD=$(BUILD) $(PYTHON) -m pytest -q -n $(JOBS) tests/api $(PYTEST_FLAGS) \
		$(if $(ONLY),-k '$(ONLY)')
