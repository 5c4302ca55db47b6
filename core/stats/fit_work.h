/* What the families of fit.h share among themselves. */
#pragma once

#include "core/stats/fit.h"
#include "core/stats/fit_tiles.h"

struct fit_work {
    const struct fit_problem *problem;
    struct arena arena;
    const size_t *rows; /* in the order of the tiles; NULL if that is the design's own */
    struct tiles tiles; /* ones (not for Cox), the columns, then the response if it is continuous */
    double *outcomes, *offsets; /* in the order of the tiles, and padded like them */
    size_t equations, size;
    double events;
    double *parameters;  /* coefficients of the tiles' columns, for each equation */
    double *cold_start;  /* parameters that are safe to start from */
    double *gradient;    /* of the log-likelihood */
    double *information; /* its negated Hessian, and after fit_maximise that one's factor */
    void *own;           /* the family's */
};

/* Returns the log-likelihood at work->parameters, and adds to the gradient and, unless it is NULL,
 * the lower triangle of `information`. Not finite where the parameters are out of range. */
typedef double fit_likelihood(struct fit_work *work, double *information);

fit_likelihood logistic_likelihood, multinomial_likelihood, cox_likelihood, weibull_likelihood;

/* Each checks the outcomes, and sets the cold start and work->own. */
MUST_USE bool classes_prepare(struct fit_work *work, struct error *err);
MUST_USE bool cox_prepare(struct fit_work *work, struct error *err);
MUST_USE bool weibull_prepare(struct fit_work *work, struct error *err);

/* The problem's rows, latest time first. */
MUST_USE const size_t *cox_order(const struct fit_problem *problem, struct arena *arena,
                                 struct error *err);

enum fit_ending { FIT_CONVERGED, FIT_COLLINEAR, FIT_SEPARATED, FIT_STUCK };

struct fit_summit {
    enum fit_ending ending;
    size_t culprit; /* the parameter that is collinear, or runs away */
    size_t rank;
    double log_likelihood;
};

/* Newton's method from work->parameters, which it moves to the maximum. */
MUST_USE bool fit_maximise(struct fit_work *work, fit_likelihood *likelihood,
                           struct fit_summit *summit, struct error *err);

/* The first parameter that the factor in work->information leaves out. */
size_t fit_first_dependent(const struct fit_work *work);

/* A tile's linear predictor in one equation, with the offset. */
void fit_tile_linear(const struct fit_work *work, size_t tile, size_t equation, double *linear);
