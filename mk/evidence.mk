# `make test` alters each column in one audit entry of each shape. This alters it in every entry.

.PHONY: tamper-sweep
tamper-sweep:
	FULL_SWEEP=1 $(MAKE) api-tests ONLY=altered_column
