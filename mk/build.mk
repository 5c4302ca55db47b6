# How the library and the two programs are compiled and linked.

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Wformat=2 -Werror
C_WARNINGS := -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
DEFINES := -I. -D_GNU_SOURCE -DONCORISK_VERSION='"$(VERSION)"'
# Without contraction, a score has the same bits on every processor.
CODEGEN := -ffp-contract=off -pthread -fstack-protector-strong -ffunction-sections $(SANITIZE)
COMPILE = $(CC) -std=c17 $(DEFINES) $(CPPFLAGS) $(CODEGEN) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CODEGEN) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,--gc-sections,-z,relro,-z,now

# Only the number conversions come from the C++ library, so they are linked in statically.
CORE_LIBS := -ljansson -lsimdjson -lsodium -lnettle -lcsv -lhts -lzip -lz -l:libstdc++.a -lm
SERVER_LIBS := -lmicrohttpd -lsqlite3 -lcurl -lcjose -lsystemd

sources = $(sort $(shell find $(1) -name '*.c' -o -name '*.cpp'))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))

CORE_SOURCES := $(call sources,core)
COMMAND_SOURCES := $(call sources,server/cli)
SERVER_SOURCES := $(filter-out $(COMMAND_SOURCES) server/main.c,$(call sources,server))
ARTEFACTS := $(patsubst core/catalogue/models/%,$(BUILD)/models/%, \
	$(sort $(wildcard core/catalogue/models/*.json)))

# Each table of files that is compiled in: see core/base/embedded.h.
CORE_TABLES := catalogue_files vocabulary_files
SERVER_TABLES := migration_files public_files capability_files
$(BUILD)/embed/catalogue_files.c: $(ARTEFACTS)
$(BUILD)/embed/vocabulary_files.c: core/catalogue/vocabulary.json
$(BUILD)/embed/migration_files.c: $(sort $(wildcard migrations/*.sql))
$(BUILD)/embed/capability_files.c: server/api/fhir/capability.json
$(BUILD)/embed/public_files.c: openapi.yaml \
	$(sort $(wildcard $(addprefix server/console/*.,html css js svg)))

LIBRARIES := $(BUILD)/libserver.a $(BUILD)/liboncorisk.a

.PHONY: programs
.SECONDARY:
programs: $(BUILD)/oncoriskd $(BUILD)/oncorisk

$(BUILD)/oncoriskd: $(call objects,server/main.c) $(LIBRARIES)
	@echo LINK $@
	@$(LINK) -o $@ $^ $(SERVER_LIBS) $(CORE_LIBS)

$(BUILD)/oncorisk: $(call objects,$(COMMAND_SOURCES)) $(LIBRARIES)
	@echo LINK $@
	@$(LINK) -o $@ $^ $(SERVER_LIBS) $(CORE_LIBS)

$(BUILD)/liboncorisk.a: $(call objects,$(CORE_SOURCES)) $(CORE_TABLES:%=$(BUILD)/embed/%.o)
$(BUILD)/libserver.a: $(call objects,$(SERVER_SOURCES)) $(SERVER_TABLES:%=$(BUILD)/embed/%.o)
$(LIBRARIES):
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo CC $<
	@$(COMPILE) $(WARNINGS) $(C_WARNINGS) -c -o $@ $<

$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	@echo CXX $<
	@$(CXX) -std=c++17 -fno-exceptions $(DEFINES) $(CFLAGS) $(WARNINGS) -c -o $@ $<

$(BUILD)/models/%.json: core/catalogue/models/%.json core/catalogue/vocabulary.json \
		core/catalogue/inline.jq
	@mkdir -p $(@D)
	@jq --slurpfile vocabulary core/catalogue/vocabulary.json -f core/catalogue/inline.jq $< >$@

$(BUILD)/embed/%.c: tools/embed.sh
	@mkdir -p $(@D)
	@tools/embed.sh $* $(filter-out $<,$^) >$@

$(BUILD)/embed/%.o: $(BUILD)/embed/%.c
	@$(COMPILE) -c -o $@ $<

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
