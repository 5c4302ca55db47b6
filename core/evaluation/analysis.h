/* The statistics of one set of observations, written as JSON section by section. */
#pragma once

#include "core/evaluation/observations.h"
#include "core/stats/odds.h"
#include "core/stats/survival.h"

enum { ANALYSIS_MAX_REMARKS = 24, CURVE_POINTS = 200 };

struct remark {
    const char *topic;
    char text[320];
};

struct remarks {
    struct remark items[ANALYSIS_MAX_REMARKS];
    size_t count;
};

void remarks_add(struct remarks *remarks, const char *topic, const char *format, ...)
    PRINTF_LIKE(3);

/* The arrays of two follow observations->scores. */
struct analysis {
    const struct study *study;
    const struct observations *observations;
    struct writer *writer;
    struct arena arena;
    struct ranking ranking[2];
    struct follow_up follow_up; /* if there are times */
    /* The outcome as yes or no: at the horizon, and weighted for censoring, if there is one. */
    const uint8_t *outcome;
    const double *weight;
    size_t cases, controls;
    struct roc roc[2]; /* if analysis_has_roc */
    struct remarks warnings, omissions;
};

/* A section writes members into the open object, or notes why it cannot. What it takes from
 * `scratch` is freed after it. Others run at the same time, each with a copy of the analysis. */
typedef bool analysis_section(struct analysis *analysis, struct arena *scratch, struct error *err);

analysis_section section_auc, section_distribution, section_roc, section_cuts, section_odds_ratios;
analysis_section section_calibration, section_net_benefit;
analysis_section section_concordance, section_survival, section_comparison;

/* Writes the counts, the sections, which end with NULL, and the remarks, into an open object.
 * `warnings` are the caller's own, or NULL. */
MUST_USE bool analysis_write(struct writer *writer, const struct study *study,
                             const struct observations *observations,
                             analysis_section *const *sections, const struct remarks *warnings,
                             struct error *err);

static inline bool analysis_has_roc(const struct analysis *analysis)
{
    return analysis->cases && analysis->controls;
}

#define analysis_warn(analysis, ...) remarks_add(&(analysis)->warnings, __VA_ARGS__)
/* Notes a statistic that is left out, and why. True, so that a section can end with it. */
bool analysis_omit(struct analysis *analysis, const char *what, const char *format, ...)
    PRINTF_LIKE(3);

/* What the comparison repeats for the second score. */
void write_scores_identity(struct writer *writer, const char *key, const struct scores *scores);
void write_roc_curve(struct writer *writer, const struct roc *roc);
MUST_USE bool write_calibration(struct analysis *analysis, size_t score, struct arena *scratch,
                                struct error *err);
/* Whether the score can be held against the share of these rows that had the outcome. */
bool analysis_can_calibrate(const struct analysis *analysis, size_t score);

/* The first score's AUC, less the second's if `difference`, by the stratified bootstrap. */
MUST_USE bool bootstrap_auc(const struct analysis *analysis, bool difference, double value,
                            struct estimate *estimate, struct arena *scratch, struct error *err);
