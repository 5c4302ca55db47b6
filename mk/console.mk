# The console has no build step. These are its checks, with tools pinned by a lock file.

CONSOLE_TOOLS := tests/console/node_modules
BIOME := cd server/console && ../../$(CONSOLE_TOOLS)/.bin/biome

.PHONY: console-tools lint-console format-console console-tests console-picture
console-tools: $(CONSOLE_TOOLS)/.package-lock.json
$(CONSOLE_TOOLS)/.package-lock.json: tests/console/package-lock.json
	cd tests/console && npm ci --ignore-scripts --no-audit --no-fund

lint-console: console-tools
	$(CONSOLE_TOOLS)/.bin/tsc --project server/console/jsconfig.json
	$(BIOME) ci --error-on-warnings --colors=off

format-console: console-tools
	@$(BIOME) check --write

# In Chromium. A sanitizer learns nothing from them that the API tests do not show it.
console-tests: programs console-tools
	ONCORISK_BUILD=$(BUILD) $(PYTHON) -m pytest -q -n $(JOBS) tests/console $(if $(ONLY),-k '$(ONLY)')

console-picture: programs console-tools
	ONCORISK_BUILD=$(BUILD) $(PYTHON) -m tests.console.picture docs/console.png
