/* The rows of a scoring file. Not for use outside this folder. */
#pragma once

#include "core/genotype_files/pgs.h"

enum pgs_column {
    RSID,
    CHR_NAME,
    CHR_POSITION,
    EFFECT_ALLELE,
    OTHER_ALLELE,
    EFFECT_WEIGHT,
    ODDS_RATIO,
    HAZARD_RATIO,
    DOSAGE_0_WEIGHT,
    DOSAGE_1_WEIGHT,
    DOSAGE_2_WEIGHT,
    IS_DOMINANT,
    IS_RECESSIVE,
    IS_HAPLOTYPE,
    IS_DIPLOTYPE,
    IS_INTERACTION,
    HM_RSID,
    HM_CHR,
    HM_POS,
    HM_OTHER_ALLELE,
    FREQUENCY,
    PGS_COLUMN_COUNT,
};
extern const char *const pgs_column_names[]; /* and then NULL */

struct pgs_rows {
    struct pgs *pgs;
    const struct table *table;
    size_t columns[PGS_COLUMN_COUNT];
    enum build authors_build, harmonised_build;
    size_t unplaced; /* rows that have neither an id nor a position */
    const struct row *row;
};

MUST_USE bool pgs_rows_bind(struct pgs_rows *rows, struct pgs *pgs, const struct table *table,
                            const struct pgs_options *options, struct error *err);
MUST_USE bool pgs_rows_add(struct pgs_rows *rows, const struct row *row, struct error *err);
