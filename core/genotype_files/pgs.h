/* A scoring file of the PGS Catalog, format 2.0, harmonised or not. */
#pragma once

#include "core/base/buffer.h"
#include "core/genetics/variant.h"
#include "core/table/table.h"

enum pgs_fact {
    PGS_ID,
    PGS_NAME,
    PGS_TRAIT,
    PGS_WEIGHT_TYPE,
    PGS_CITATION,
    PGS_LICENSE,
    PGS_BUILD,
    PGS_HARMONISED_BUILD,
    PGS_VARIANT_COUNT,
    PGS_FACT_COUNT,
};

struct pgs {
    const char *facts[PGS_FACT_COUNT]; /* from the header; NULL where it is silent */
    const char *population;            /* if the frequencies' column names one */
    size_t count;
    struct variant *variants;
    double *per_copy; /* NaN where by_copies holds instead */
    double (*by_copies)[3];

    struct buffer variant_room, per_copy_room, by_copies_room;
    struct arena arena;
};

struct pgs_options {
    enum build build; /* of chr_position, in place of what the header says; or BUILD_UNKNOWN */
    const char *population; /* chooses among columns of frequencies; or NULL */
};

/* The source is read twice, so it cannot be a pipe. Close `pgs` whatever the result. */
MUST_USE bool pgs_read(struct pgs *pgs, struct table_source source,
                       const struct pgs_options *options, struct error *err);
void pgs_close(struct pgs *pgs);
