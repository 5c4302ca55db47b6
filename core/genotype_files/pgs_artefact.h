/* A scoring file as an artefact. */
#pragma once

#include "core/base/writer.h"
#include "core/genetics/genetics.h"
#include "core/genotype_files/pgs.h"

struct pgs_naming {
    const char *name;
    const char *population; /* whose frequencies the variants have */
    int male_x_copies;      /* 1 or 2 */
};

void pgs_write(struct writer *writer, const struct pgs *pgs, const struct pgs_naming *naming);

/* Whether the artefact gives a z-score and a percentile. */
bool pgs_has_distribution(const struct pgs *pgs, const struct pgs_naming *naming);

/* Gives the variants the frequencies that they have among a file's samples and, from a VCF, their
 * reference alleles. `genetics` is that of the artefact as written so far. */
MUST_USE bool pgs_learn_from_panel(struct pgs *pgs, const struct genetics *genetics,
                                   const char *path, enum build build, struct error *err);
