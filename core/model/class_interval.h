/* The 95% interval of a class's probability in a multinomial model, by the delta method on its log
 * odds. It is worked out when a reply is written, and not in the graph: the covariance can have
 * hundreds of rows, and a list of scores has no use for it. */
#pragma once

#include "core/model/score.h"

/* How many coefficients each class has in the covariance: the intercept, the artefact's own terms,
 * then a pathway model's components. */
size_t class_width(const struct model *model);

/* False unless the output is a class's probability, and the model and result hold what it takes. */
bool class_interval(const struct model *model, const struct result *result,
                    const struct output *output, double ends[2]);
