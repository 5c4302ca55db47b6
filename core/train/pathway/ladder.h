/* The six models of Qian et al. (2016), each with more genetics than the last: their designs, and
 * the settings with which they are learnt. */
#pragma once

#include "core/stats/resampling.h"
#include "core/train/pathway/nested.h"
#include "core/train/pathway/projection.h"
#include "core/train/training.h"

enum rung {
    RUNG_CLINICAL,
    RUNG_SNPS,
    RUNG_SNPS_BY_SMOKING,
    RUNG_PATHWAYS,
    RUNG_PATHWAYS_BY_SMOKING,
    RUNG_SUBTYPES,
    RUNG_COUNT,
};

extern const char *const rung_titles[RUNG_COUNT];

struct ladder_settings {
    const struct training *training;
    const struct algebra *algebra;
    size_t resamplings, max_components, max_snps;
    double filter_p;
    bool exhaustive;
};

/* What a model has besides age, sex and pack-years. */
struct rung_size {
    size_t snps;
    bool snps_interact;
    size_t components[PROJECTION_COUNT]; /* the paper's p, q and r; or fewer, if there are fewer */
};

/* Some of the training cohort. */
struct people {
    const size_t *rows;
    size_t count;
};

size_t rung_components(const struct rung_size *size, const struct projection *projections,
                       size_t projection);
size_t rung_width(const struct rung_size *size, const struct projection *projections);

/* The clinical columns, the SNPs, then each projection's components, starting with projection
 * `first` and going round. */
MUST_USE bool rung_design(const struct predictors *predictors, const struct rung_size *size,
                          const struct projection *projections, size_t first, struct arena *arena,
                          struct design *design, struct error *err);

/* Runs a plan over the people, keeping each disease's share. Sets the plan's rows and strata. */
MUST_USE bool people_resample(const struct predictors *predictors, struct people people,
                              struct resampling plan, resampling_task *task, void *context,
                              struct error *err);

/* One of its samples, as rows of the predictors. */
MUST_USE bool people_split(struct people people, const struct resample *sample, struct arena *arena,
                           struct split *split, struct error *err);
