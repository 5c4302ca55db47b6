/* Keeps a study's files on one genome build, as far as they show theirs. */
#pragma once

#include "core/genotype_files/assembly.h"
#include "core/train/columns.h"

#define BUILD_NAMES COLUMN_NAMES("build", "genome_build", "assembly")

/* The first file that showed its build. Start from {BUILD_UNKNOWN}. */
struct build_witness {
    enum build build;
    const char *path, *sign;
};

/* What one file shows. Start from {path}. */
struct build_signs {
    const char *path;
    struct assembly_clues clues;
    bool placed, declared[BUILD_OTHER + 1];
};

/* `id` and `declared`, the row's cell in a column of BUILD_NAMES, may be NULL. */
void build_signs_add(struct build_signs *signs, const char *id, uint8_t chromosome,
                     uint32_t position, const char *declared);

/* Fails if the file's rows or name show another build than the witness's. A file that gave no
 * position is on none. */
MUST_USE bool builds_agree(struct build_witness *witness, const struct build_signs *signs,
                           struct error *err);
