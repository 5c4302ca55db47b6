/* Cohen's kappa: agreement beyond chance between a predicted and an observed class. The interval
 * uses the large-sample variance of Fleiss, Cohen and Everitt (1969). There is no test. */
#pragma once

#include "core/stats/roc.h"

enum { KAPPA_MAX_CLASSES = 32 };

/* Each row's classes are below `classes`. */
struct estimate kappa_of_classes(const uint8_t *predicted, const uint8_t *observed, size_t count,
                                 size_t classes);
struct estimate kappa_of_confusion(struct confusion confusion);
