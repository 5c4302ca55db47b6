/* Regression by maximum likelihood: linear, logistic, multinomial, Cox and Weibull.
 *
 * A fit runs on the calling thread and shares nothing, so any number may run at once. Results
 * live in the caller's arena; a loop over many fits calls arena_reset between them. */
#pragma once

#include "core/base/arena.h"

enum { FIT_MAX_COEFFICIENTS = 2000 };

/* Predictors as borrowed columns, so that choosing some of them copies only pointers. There is no
 * column for the intercept. */
struct design {
    size_t rows, columns;
    const double *const *values; /* values[column][row] */
    const char *const *names;    /* for messages; may be NULL */
};

enum fit_family {
    FIT_LINEAR,      /* intercept, columns */
    FIT_LOGISTIC,    /* intercept, columns */
    FIT_MULTINOMIAL, /* intercept, columns; once for each class after class 0, the reference */
    FIT_COX,         /* columns; ties by Efron's method */
    FIT_WEIBULL,     /* intercept, columns, log(scale): accelerated failure time, on log(time) */
};

struct response {
    enum fit_family family;
    const double
        *values;         /* a number, 0 or 1, a class from 0, or 1 for an event and 0 if censored */
    const double *times; /* Cox and Weibull */
    size_t classes;      /* multinomial */
};

struct fit_problem {
    struct design design;
    struct response response;
    const size_t *rows; /* those to use, repeats allowed; NULL for all */
    size_t row_count;
    const double *offset; /* by row of the design, added to each linear predictor; may be NULL */
    const double *start;  /* coefficients to start from; may be NULL */
    /* For resamples and searches. A constant or collinear column then gets a zero coefficient, and
     * separation ends the fit at its limiting likelihood; otherwise each is an error. */
    bool lenient;
    bool skip_covariance; /* faster, and coefficients are then good to about 1e-7 */
};

struct fit {
    enum fit_family family;
    size_t columns, equations;
    size_t size; /* of coefficients, in the order that enum fit_family gives */
    size_t rank; /* how many of them were free: the degrees of freedom */
    double *coefficients;
    double *covariance; /* size x size, or NULL if skipped */
    double log_likelihood;
    double scale;   /* linear: the residual standard deviation; Weibull: its scale */
    bool separated; /* only if lenient */
};

/* ERR_INVALID names the column or the cause. No result is NaN or infinite. */
MUST_USE bool fit_model(const struct fit_problem *problem, struct arena *arena, struct fit *fit,
                        struct error *err);

static inline size_t fit_problem_rows(const struct fit_problem *problem)
{
    return problem->rows ? problem->row_count : problem->design.rows;
}

/* Where a column's coefficient is. `equation` is the class less one, and 0 in other families. */
static inline size_t fit_index(const struct fit *fit, size_t equation, size_t column)
{
    return equation * (fit->columns + 1) + (fit->family != FIT_COX) + column;
}

double fit_standard_error(const struct fit *fit, size_t index);

/* linear[i] becomes the linear predictor of rows[i] (of row i if rows is NULL), without offset. */
void fit_predict(const struct fit *fit, size_t equation, const struct design *design,
                 const size_t *rows, size_t count, double *linear);

double fit_expit(double log_odds);

/* Survival under a Cox fit: S(t) = exp(-hazard(t) * exp(linear - centre)). */
struct baseline {
    size_t count;
    double *times;   /* of events, rising */
    double *hazards; /* cumulative, with Efron's correction for ties */
    double centre;   /* the mean linear predictor */
};

MUST_USE bool fit_baseline(const struct fit_problem *problem, const struct fit *fit,
                           struct arena *arena, struct baseline *baseline, struct error *err);
double baseline_hazard(const struct baseline *baseline, double time);

/* The baseline at one time, with what its interval needs. For a person with columns x, the variance
 * of the log of the cumulative hazard is variance + (x - means)' covariance (x - means). */
struct horizon {
    double hazard, centre; /* as in struct baseline; 0 and no more if no event has yet happened */
    double variance;
    double *means;
};

MUST_USE bool fit_horizon(const struct fit_problem *problem, const struct fit *fit, double time,
                          struct arena *arena, struct horizon *horizon, struct error *err);
