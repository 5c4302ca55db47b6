/* What a logistic or Cox fit says about a person, as an artefact's equation and outputs. */
#pragma once

#include "core/train/artefact.h"
#include "core/train/dataset.h"

enum { OUTPUTS_MAX_YEARS = 12 };

struct output_plan {
    /* Logistic. With neither of the first two, the output is a case-control score. */
    double prevalence;    /* in the population to be scored, or 0 */
    bool representative;  /* whether the data are a sample of that population */
    double horizon_years; /* that the outcome was counted over, or 0 */
    /* Cox. Rising; if there are none, whichever of 1, 3 and 5 the follow-up covers. */
    double years[OUTPUTS_MAX_YEARS];
    size_t year_count;
};

/* The first output is `probability`, the primary one. A Cox model's is the risk by the last of its
 * years, and it also has survival_5y and so on, and hazard_ratio. */
struct outputs {
    struct output_plan plan; /* with the years settled */
    const struct fit *fit;
    const char *outcome_name;
    double case_share;
    double shift;  /* added to the fit's linear predictor to give the artefact's */
    double *means; /* Cox: of the terms */
    struct horizon horizons[OUTPUTS_MAX_YEARS];
    const char *names[OUTPUTS_MAX_YEARS + 2];
    size_t count;
    struct {
        const char *probability, *in_sample;
    } values; /* logistic: their expressions, if the log odds are not `linear` */
};

/* `fit` is of the whole of data->design, with its covariance, and is borrowed. */
MUST_USE bool outputs_make(struct training *training, const struct dataset *data,
                           const struct fit *fit, const struct output_plan *plan,
                           struct arena *arena, struct outputs *outputs, struct error *err);

/* Fills values[outputs->count] for someone with this linear predictor, as fit_predict gives it. */
void outputs_evaluate(const struct outputs *outputs, double linear, double *values);

/* `intercept`, `terms` and `covariance`. */
void outputs_write_equation(struct writer *writer, const struct outputs *outputs,
                            const struct dataset *data);
/* The members of `outputs`, inside an object that the caller opens and may add to. */
void outputs_write_members(struct writer *writer, const struct outputs *outputs);
/* The members of about.training.settings that the plan holds. */
void outputs_write_settings(struct writer *writer, const struct outputs *outputs);
/* about.training.coefficients: each term's weight, and its odds or hazard ratio. */
void outputs_write_coefficients(struct writer *writer, const struct fit *fit,
                                const char *const *names);
