/* What the libFuzzer targets share. Each fuzz_NAME.c is one program: see docs/testing.md. */
#pragma once

#include "core/model/score.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: broken: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Mutates one value of a JSON text, which then stays JSON, or now and then its bytes. It has the
 * contract of LLVMFuzzerCustomMutator. */
size_t mutate_json(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Both last as long as the program. The name must be a literal. */
const struct model *shipped_model(const char *name);
const json_t *shipped_vocabulary(void);

/* A descriptor, which the caller closes. */
int file_holding(const void *bytes, size_t size);

/* A refusal must say why, and never blame memory or the disk. */
void require_reason(const struct error *err);

/* Scores the patient, and requires finite numbers, a reply that is JSON and a record that reads
 * back the same. */
struct result require_sound_result(struct patient *patient);

/* Opens an artefact. If it is accepted, its example is scored, and again with each input unknown,
 * where the bounds must hold every value tried. */
void try_artefact(const char *text, size_t size);
