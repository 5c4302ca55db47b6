#include "core/model/class_interval.h"

#include "core/genetics/pathways.h"
#include "core/stats/distributions.h"

static const struct pathways *pathways_of(const struct model *model)
{
    return model->genetics ? model->genetics->pathways : NULL;
}

static size_t own_terms(const struct model *model)
{
    return model->equation.term_count - (pathways_of(model) ? model->equation.class_count : 0);
}

size_t class_width(const struct model *model)
{
    const struct pathways *pathways = pathways_of(model);
    return 1 + own_terms(model) + (pathways ? pathways->component_count : 0);
}

/* What each of a class's coefficients multiplies. */
static void fill_columns(const struct model *model, const struct result *result, double *columns)
{
    const size_t terms = own_terms(model);
    *columns++ = 1;
    for (size_t t = 0; t < terms; t++)
        *columns++ = result->values[model->equation.terms[t].value];
    for (size_t c = 0; c < class_width(model) - 1 - terms; c++)
        *columns++ = result->pathways->components[c];
}

/* Gives the log odds of class `own` against all the others, and in slopes[] their derivative by
 * each class's linear predictor. The reference is the last class. */
static double log_odds_of(const struct equation *equation, const double *values, size_t own,
                          double *slopes)
{
    const size_t count = equation->class_count;
    double linear[MODEL_MAX_CLASSES + 1] = {0}, highest = -INFINITY, others = 0;
    for (size_t k = 0; k < count; k++)
        linear[k] = values[equation->linear[k]];
    for (size_t k = 0; k <= count; k++)
        highest = k == own ? highest : fmax(highest, linear[k]);
    for (size_t k = 0; k <= count; k++)
        others += k == own ? 0 : exp(linear[k] - highest);
    for (size_t k = 0; k < count; k++)
        slopes[k] = k == own ? 1 : -exp(linear[k] - highest) / others;
    return linear[own] - highest - log(others);
}

static double variance_along(const double *const *triangle, const double *gradient, size_t size)
{
    double variance = 0;
    for (size_t i = 0; i < size; i++) {
        double below = 0;
        for (size_t j = 0; j < i; j++)
            below += triangle[i][j] * gradient[j];
        variance += gradient[i] * (2 * below + triangle[i][i] * gradient[i]);
    }
    return fmax(variance, 0);
}

bool class_interval(const struct model *model, const struct result *result,
                    const struct output *output, double ends[2])
{
    const struct equation *equation = &model->equation;
    if (!equation->covariance || (pathways_of(model) && !result->pathways))
        return false;
    size_t own = 0;
    while (own <= equation->class_count && equation->probabilities[own] != output->node)
        own++;
    if (own > equation->class_count)
        return false;
    const size_t width = class_width(model), size = width * equation->class_count;
    double slopes[MODEL_MAX_CLASSES] = {0}, gradient[MODEL_MAX_COVARIANCE] = {0};
    const double log_odds = log_odds_of(equation, result->values, own, slopes);
    fill_columns(model, result, gradient);
    /* Backwards, since the first class's part holds the columns until it is reached. */
    for (size_t k = equation->class_count; k--;)
        for (size_t j = 0; j < width; j++)
            gradient[k * width + j] = slopes[k] * gradient[j];
    const double margin = NORMAL_975 * sqrt(variance_along(equation->covariance, gradient, size));
    ends[0] = 1 / (1 + exp(margin - log_odds));
    ends[1] = 1 / (1 + exp(-margin - log_odds));
    return true;
}
