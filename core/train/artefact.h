/* The parts that every trained artefact has. A trainer writes, in this order:
 *
 *     artefact_begin       leaves about.training open, for `settings`, `performance` and the rest
 *     artefact_end_about
 *     artefact_write_inputs, then its own equation, outputs and checks
 *     artefact_finish
 *
 * Checks come from the trainer's own arithmetic on made-up patients (predictor_probe), so that they
 * test the engine against the trainer, and hold nobody's data. */
#pragma once

#include "core/train/predictor.h"

enum { ARTEFACT_MAX_BANDS = 20 };

struct band_plan {
    size_t count; /* of names; 0 for no bands */
    double cuts[ARTEFACT_MAX_BANDS - 1];
    const char *names[ARTEFACT_MAX_BANDS];
};

/* `method` is the command's last word. `outcome` stands in if the user gave no words for it. */
void artefact_begin(struct writer *writer, const struct training *training, const char *kind,
                    const char *method, const char *outcome);
void artefact_end_about(struct writer *writer, const struct training *training);

/* `inputs`, and `not_applicable` for any category that the data lack. Fills spreads[count]. */
void artefact_write_inputs(struct writer *writer, const struct predictor *predictors, size_t count,
                           size_t rows, struct spread *spreads);

void artefact_write_term(struct writer *writer, const char *name, const char *value, double weight);
/* An output's `type`, `meaning` and, unless NULL, `value`, leaving its object open. */
void artefact_begin_output(struct writer *writer, const char *name, const char *type,
                           const char *value, const char *meaning_format, ...) PRINTF_LIKE(5);
/* A check's `outputs` and `tolerance`. */
void artefact_write_expected(struct writer *writer, const char *const *names, const double *values,
                             size_t count);
/* Nothing if the plan has no bands. */
void artefact_write_bands(struct writer *writer, const struct band_plan *bands, const char *of);

/* Closes the artefact and loads it, as an upload would. `patch`, unless NULL, is first applied as a
 * JSON merge patch (RFC 7386), so that a trainer can add to what another's code wrote. */
MUST_USE bool artefact_finish(struct writer *writer, const char *patch, struct error *err);

/* The same for text that is already whole. */
MUST_USE bool artefact_amend(struct buffer *text, const char *patch, struct error *err);
