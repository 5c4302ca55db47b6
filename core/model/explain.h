/* A result in words and JSON: the members that every reply has after its id and version. */
#pragma once

#include "core/base/writer.h"
#include "core/model/score.h"

/* Writes into an open object. A refusal has `errors` in place of the explanation. */
void result_write(struct writer *writer, const struct patient *patient,
                  const struct result *result);

/* Parts of that, for shorter replies. bounds_write needs a result with bounds, and adds `ask`. */
void outputs_write(struct writer *writer, const struct model *model, const struct result *result);
void bounds_write(struct writer *writer, const struct model *model, const struct result *result);
void warnings_write(struct writer *writer, const struct result *result);

/* Why a result that is invalid or not applicable is so; the first reason if there are several. */
void result_error(const struct patient *patient, const struct result *result, struct error *err);

/* The patient's problems as [{pointer, detail}]. */
void problems_write(struct writer *writer, const char *key, const struct problem *problems);

/* Every input that was supplied, as an object that would score the same again. */
void inputs_write(struct writer *writer, const char *key, const struct patient *patient);

/* What one unit of each class's linear predictor adds on the equation's scale, for this patient.
 * Returns the baseline that the contributions are added to. */
double contribution_factors(const struct equation *equation, const double *values,
                            double factors[MODEL_MAX_CLASSES]);
