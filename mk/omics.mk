# The program with which tests/bench/bench_omics.py times PCA and ComBat alone.

$(BUILD)/omics-timer: tests/bench/omics_timer.c $(LIBRARIES)
	@echo LINK $@
	@$(LINK) -std=c17 $(DEFINES) $(WARNINGS) $(C_WARNINGS) -o $@ $^ $(SERVER_LIBS) $(CORE_LIBS)
