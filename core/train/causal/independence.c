#include "core/train/causal/independence.h"

#include "core/stats/cholesky.h"
#include "core/stats/distributions.h"
#include "core/stats/fit.h"

#include <math.h>
#include <string.h>

enum { MEMORY_PER_VARIABLE = 256, KEY_BITS = 10, KEY_GIVEN = 4 };
enum { MOST_COEFFICIENTS = 100 }; /* of a multinomial fit, whose time grows with their cube */

static const double ROUNDING = 1e-9;
/* See is_plainly_dependent. */
static const double PLAIN_P = 1e-5, PLAIN_SHARE = 0.5;

struct remembered_test {
    uint64_t key;
    double p;
};

struct question {
    const struct sampled *response, *other;
    const size_t *given; /* rising */
    size_t count;
};

/* The features of the given variables, then the other's, then the response's. */
struct layout {
    size_t *features;
    size_t given, predictors, size;
    bool has_gaps;
};

/* What the other variable adds to a regression. It has no freedom if it cannot add anything. */
struct gain {
    double statistic; /* twice the log of the likelihood ratio */
    double freedom, residual_freedom;
    double rows; /* that the ratio for one row was multiplied by */
};

static void add_variable(struct layout *layout, const struct sampled *variable)
{
    for (size_t f = 0; f < variable->width; f++)
        layout->features[layout->size++] = variable->first + f;
    layout->has_gaps |= variable->has_gaps;
}

static bool lay_out(struct independence *tests, const struct question *question,
                    struct layout *layout, struct error *err)
{
    const struct sampled *variables = tests->sample->variables;
    size_t size = question->response->width + question->other->width;
    for (size_t i = 0; i < question->count; i++)
        size += variables[question->given[i]].width;
    *layout = (struct layout){0};
    if (!ARENA_NEW(&tests->scratch, layout->features, size, err))
        return false;
    for (size_t i = 0; i < question->count; i++)
        add_variable(layout, &variables[question->given[i]]);
    layout->given = layout->size;
    add_variable(layout, question->other);
    layout->predictors = layout->size;
    add_variable(layout, question->response);
    return true;
}

/* The Cholesky factor of the Gram matrix of the first `count` features and the response's. */
static double *factor_of(struct independence *tests, const struct layout *layout, size_t count,
                         struct error *err)
{
    const struct sample *sample = tests->sample;
    const size_t skipped = layout->predictors - count, size = layout->size - skipped;
    double *factor;
    if (!ARENA_NEW(&tests->scratch, factor, size * size, err))
        return NULL;
    for (size_t i = 0; i < size; i++) {
        const double *row =
            sample->gram + layout->features[i < count ? i : i + skipped] * sample->width;
        for (size_t j = 0; j <= i; j++)
            factor[i * size + j] = row[layout->features[j < count ? j : j + skipped]];
    }
    cholesky_factor(factor, size);
    return factor;
}

/* Least squares without a pass over the rows: the end of a factor's diagonal is what the predictors
 * leave of the response. With several features to the response, the ratio is Wilks's. */
static bool gain_from_gram(struct independence *tests, const struct layout *layout,
                           struct gain *gain, struct error *err)
{
    const size_t size = layout->size, skipped = layout->predictors - layout->given;
    const double *without = factor_of(tests, layout, layout->given, err);
    const double *with = factor_of(tests, layout, layout->predictors, err);
    if (!without || !with)
        return false;
    double logs = 0, rank = 0, added = 0, responses = 0;
    for (size_t j = 0; j < layout->predictors; j++) {
        rank += with[j * (size + 1)] > 0;
        added += j >= layout->given && with[j * (size + 1)] > 0;
    }
    for (size_t j = layout->predictors; j < size; j++) {
        const double before = without[(j - skipped) * (size - skipped + 1)];
        responses += before > 0;
        logs += before > 0 ? log(before / fmax(with[j * (size + 1)], ROUNDING * before)) : 0;
    }
    const double rows = (double)tests->sample->rows, left = rows - rank - 1;
    const double bartlett = left + (added - responses - 1) / 2;
    *gain = (struct gain){2 * bartlett * fmax(logs, 0), added * responses, left, bartlett};
    return true;
}

static size_t list_complete_rows(const struct sample *sample, const struct question *question,
                                 size_t *rows)
{
    size_t count = 0;
    for (size_t row = 0; row < sample->rows; row++) {
        bool known =
            !isnan(question->response->values[row]) && !isnan(question->other->values[row]);
        for (size_t i = 0; i < question->count; i++)
            known &= !isnan(sample->variables[question->given[i]].values[row]);
        rows[count] = row;
        count += known;
    }
    return count;
}

/* The larger model starts where the smaller ended, unless that was on its way to infinity. */
static bool start_from(const struct fit *smaller, struct fit_problem *larger, struct arena *arena,
                       struct error *err)
{
    const size_t from = smaller->columns + 1, to = larger->design.columns + 1;
    double *start;
    if (!ARENA_NEW(arena, start, smaller->equations * to, err))
        return false;
    for (size_t k = 0; k < smaller->equations; k++)
        memcpy(start + k * to, smaller->coefficients + k * from, from * sizeof *start);
    larger->start = smaller->separated ? NULL : start;
    return true;
}

static bool gain_from_fits(struct independence *tests, const struct question *question,
                           const struct layout *layout, struct gain *gain, struct error *err)
{
    const struct sample *sample = tests->sample;
    const struct sampled *response = question->response;
    const double **columns;
    size_t *rows = NULL;
    if (!ARENA_NEW(&tests->scratch, columns, layout->predictors, err) ||
        (layout->has_gaps && !ARENA_NEW(&tests->scratch, rows, sample->rows, err)))
        return false;
    for (size_t j = 0; j < layout->predictors; j++)
        columns[j] = sample_feature(sample, layout->features[j]);
    struct fit_problem problem = {
        {sample->rows, layout->given, columns},
        {FIT_LINEAR, sample_feature(sample, response->first)},
        rows,
        rows ? list_complete_rows(sample, question, rows) : sample->rows,
        .lenient = true,
        .skip_covariance = true,
    };
    if (response->classes)
        problem.response = (struct response){response->classes > 2 ? FIT_MULTINOMIAL : FIT_LOGISTIC,
                                             response->values, .classes = response->classes};
    struct fit without, with;
    *gain = (struct gain){.rows = (double)problem.row_count};
    bool fitted = fit_model(&problem, &tests->scratch, &without, err);
    problem.design.columns = layout->predictors;
    fitted = fitted && start_from(&without, &problem, &tests->scratch, err) &&
             fit_model(&problem, &tests->scratch, &with, err);
    if (!fitted)
        return err->code != ERR_NO_MEMORY;
    gain->statistic = fmax(2 * (with.log_likelihood - without.log_likelihood), 0);
    gain->freedom = (double)with.rank - (double)without.rank;
    gain->residual_freedom = gain->rows - (double)with.rank;
    return true;
}

/* For least squares the likelihood ratio is a function of F, whose distribution is exact. */
static double p_of(const struct question *question, struct gain gain)
{
    if (gain.freedom < 1 || gain.residual_freedom < 1)
        return question->count == 0;
    if (question->response->classes)
        return chi_square_upper(gain.statistic, gain.freedom);
    return f_upper(expm1(gain.statistic / gain.rows) * gain.residual_freedom / gain.freedom,
                   gain.freedom, gain.residual_freedom);
}

/* Most sets that a search tries do little to a strong edge. When least squares on the contrasts
 * finds that, its P value stands in for that of two logistic fits: either is far below any
 * threshold. */
static bool is_plainly_dependent(struct independence *tests, const struct question *question,
                                 const struct layout *layout)
{
    const struct layout bare = {layout->features + layout->given, 0,
                                layout->predictors - layout->given, layout->size - layout->given};
    struct gain gain, marginal;
    struct error ignored;
    return gain_from_gram(tests, layout, &gain, &ignored) && gain.freedom > 0 &&
           p_of(question, gain) < PLAIN_P && gain_from_gram(tests, &bare, &marginal, &ignored) &&
           gain.statistic >= PLAIN_SHARE * marginal.statistic;
}

static bool needs_fits(struct independence *tests, const struct question *question,
                       const struct layout *layout)
{
    const size_t coefficients = question->response->width * (layout->predictors + 1);
    if (!question->response->classes)
        return layout->has_gaps;
    if (question->response->classes > 2 && coefficients > MOST_COEFFICIENTS)
        return false;
    return layout->has_gaps ||
           !(tests->rough || (question->count && is_plainly_dependent(tests, question, layout)));
}

static double answer(struct independence *tests, const struct question *question)
{
    struct layout layout;
    struct gain gain;
    struct error err;
    if (!question->response->width || !question->other->width)
        return 1;
    const bool ok = lay_out(tests, question, &layout, &err) &&
                    (needs_fits(tests, question, &layout)
                         ? gain_from_fits(tests, question, &layout, &gain, &err)
                         : gain_from_gram(tests, &layout, &gain, &err));
    arena_reset(&tests->scratch);
    tests->failed |= !ok;
    return ok ? p_of(question, gain) : 1;
}

/* The one with fewer classes, and then with the more even ones, so that order does not matter. */
static bool is_better_response(const struct sampled *a, const struct sampled *b)
{
    double unevenness = 0;
    if (a->classes != b->classes)
        return a->classes < b->classes;
    for (size_t k = 0; k < a->classes; k++)
        unevenness += a->shares[k] * a->shares[k] - b->shares[k] * b->shares[k];
    return fabs(unevenness) > ROUNDING ? unevenness < 0 : a < b;
}

double independence_p(void *context, size_t a, size_t b, const size_t *given, size_t count)
{
    struct independence *tests = context;
    const struct sampled *variables = tests->sample->variables;
    size_t sorted[SAMPLE_MAX_VARIABLES];
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at && sorted[at - 1] > given[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = given[i];
    }
    const size_t response = is_better_response(&variables[a], &variables[b]) ? a : b;
    const size_t other = a + b - response;
    const struct question question = {&variables[response], &variables[other], sorted, count};
    if (count > KEY_GIVEN)
        return answer(tests, &question);
    uint64_t key = (response + 1) << KEY_BITS | (other + 1);
    for (size_t i = 0; i < count; i++)
        key = key << KEY_BITS | (sorted[i] + 1);
    struct remembered_test *slot = &tests->memory[(key * 0x9E3779B97F4A7C15 >> 32) %
                                                  (MEMORY_PER_VARIABLE * tests->sample->count)];
    if (slot->key != key)
        *slot = (struct remembered_test){key, answer(tests, &question)};
    return slot->p;
}

bool independence_open(struct independence *tests, const struct sample *sample, struct arena *arena,
                       struct error *err)
{
    *tests = (struct independence){sample, .scratch.budget = ARENA_UNLIMITED};
    return ARENA_NEW(arena, tests->memory, MEMORY_PER_VARIABLE * sample->count, err);
}

bool independence_close(struct independence *tests, struct error *err)
{
    arena_close(&tests->scratch);
    return !tests->failed || fail_memory(err);
}
