# `make demo` trains the shipped lung-pathway-demo again, on a seeded synthetic cohort.

DEMO ?= core/catalogue/models/lung-pathway-demo.json

.PHONY: demo
demo: $(BUILD)/oncorisk
	tools/train-demo.sh $(BUILD)/oncorisk $(DEMO)
