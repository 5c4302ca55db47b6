/* The plots of a validation report, each drawn from an evaluation's JSON. */
#pragma once

#include "core/base/buffer.h"

#include <jansson.h>

/* `part` is the member that the figure shows, where there is a choice. */
typedef void figure(struct buffer *out, const json_t *evaluation, const json_t *part);

figure figure_roc, figure_density, figure_calibration, figure_net_benefit;
figure figure_case_shares, figure_odds_ratios; /* of a table of odds ratios */
figure figure_survival;                        /* of groups with curves */
