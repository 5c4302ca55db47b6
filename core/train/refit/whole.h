/* Recalibration of a model whose result is more than one weighted sum. Its equation stays, and so
 * do its contributions. The new log odds are an intercept plus a slope times those of its primary
 * probability or, if a multinomial model has none, of any class but the reference. */
#pragma once

#include "core/train/refit/refit.h"

MUST_USE bool whole_check(const struct refit_plan *plan, struct error *err);

/* The source's, from the values of its graph. */
double whole_log_odds(const struct model *source, const double *values);

/* `outputs`: those of a logistic fit and, of a multinomial model, its own too. */
MUST_USE bool whole_write_outputs(struct writer *writer, const struct refit *refit,
                                  struct error *err);
