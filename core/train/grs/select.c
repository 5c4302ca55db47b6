#include "core/train/grs/select.h"

#include "core/stats/fit_select.h"

#include <math.h>
#include <stdlib.h>

enum { EVENTS_PER_VARIANT = 10 };

struct trend {
    size_t index;
    double chi_square;
};

struct search {
    const struct grs_study *study;
    const size_t *rows;
    size_t count;
    struct grs_selection *selection;
    struct arena *arena, scratch;
    struct error *err;
    size_t *controls, *cases, control_count, case_count;
    double *copies; /* of one variant, for every row of the study */
    size_t *called;
};

/* Cochran and Armitage's test, as n times the squared correlation. */
static double trend_of(const struct search *search)
{
    const uint8_t *events = search->study->data.events;
    double n = 0, x = 0, xx = 0, y = 0, xy = 0;
    for (size_t i = 0; i < search->count; i++) {
        const double copies = search->copies[search->rows[i]], event = events[search->rows[i]];
        if (isnan(copies))
            continue;
        n++;
        x += copies;
        xx += copies * copies;
        y += event;
        xy += copies * event;
    }
    const double spread = (n * xx - x * x) * y * (n - y);
    return spread > 0 ? n * (n * xy - x * y) * (n * xy - x * y) / spread : 0;
}

static int by_trend(const void *left, const void *right)
{
    const struct trend *a = left, *b = right;
    if (a->chi_square != b->chi_square)
        return a->chi_square > b->chi_square ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* The variants that are in equilibrium among controls, strongest first. */
static size_t screen(struct search *search, struct trend *trends)
{
    const struct grs_study *study = search->study;
    size_t count = 0;
    for (const size_t *v = study->variants; v < study->variants + study->variant_count; v++) {
        grs_copies(study, *v, search->copies);
        if (variant_quality_of(search->copies, search->controls, search->control_count)
                .hardy_weinberg_p < study->settings.floors.hardy_weinberg_p)
            search->selection->fates[FATE_DISEQUILIBRIUM]++;
        else
            trends[count++] = (struct trend){*v, trend_of(search)};
    }
    qsort(trends, count, sizeof *trends, by_trend);
    return count;
}

static void swap_alleles(struct grs_variant *found)
{
    struct variant *variant = &found->variant;
    const char *effect = variant->effect;
    variant->effect = variant->other;
    variant->other = effect;
    if (variant->reference != REFERENCE_UNKNOWN)
        variant->reference =
            variant->reference == REFERENCE_OTHER ? REFERENCE_EFFECT : REFERENCE_OTHER;
    variant->frequency = 1 - variant->frequency;
    found->case_frequency = 1 - found->case_frequency;
    found->swapped = true;
}

/* Fits the variant alone, on the people who have a call. */
static bool describe(struct search *search, size_t index, struct grs_variant *found)
{
    const struct dataset *data = &search->study->data;
    const double *copies = search->copies;
    grs_copies(search->study, index, search->copies);
    const struct variant_quality controls =
        variant_quality_of(copies, search->controls, search->control_count);
    *found = (struct grs_variant){
        index,
        search->study->cohort->variants[index].variant,
        .case_frequency = variant_quality_of(copies, search->cases, search->case_count).frequency,
        controls.hardy_weinberg_p,
        estimate_point(NAN),
        FATE_SEPARATES,
    };
    found->variant.frequency = controls.frequency;
    char label[VARIANT_ID_BYTES];
    variant_label(&found->variant, label);
    if (!(found->label = arena_copy(search->arena, label, strlen(label), search->err)))
        return false;
    if (isnan(controls.frequency + found->case_frequency))
        return true;
    struct fit_problem problem = {
        {data->rows, 1, &copies}, data->response, search->called, .lenient = true};
    for (size_t i = 0; i < search->count; i++)
        if (!isnan(copies[search->rows[i]]))
            search->called[problem.row_count++] = search->rows[i];
    struct fit fit;
    arena_reset(&search->scratch);
    if (!fit_model(&problem, &search->scratch, &fit, search->err))
        return false;
    if (fit.separated)
        return true;
    if (fit.coefficients[1] < 0)
        swap_alleles(found);
    found->odds_ratio = estimate_ratio(fabs(fit.coefficients[1]), fit_standard_error(&fit, 1));
    found->fate = FATE_UNASSOCIATED;
    return true;
}

static int by_p(const void *left, const void *right)
{
    const struct grs_variant *a = left, *b = right;
    const double a_p = fmin(a->odds_ratio.p, 2), b_p = fmin(b->odds_ratio.p, 2); /* NaN is last */
    if (a_p != b_p)
        return a_p < b_p ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool associate(struct search *search)
{
    struct grs_selection *selection = search->selection;
    struct trend *trends;
    if (!ARENA_NEW(search->arena, trends, search->study->variant_count, search->err))
        return false;
    const size_t passed = screen(search, trends);
    selection->fitted_count = passed < GRS_MAX_FITTED ? passed : GRS_MAX_FITTED;
    if (!ARENA_NEW(search->arena, selection->fitted, selection->fitted_count, search->err))
        return false;
    for (size_t i = 0; i < selection->fitted_count; i++)
        if (!describe(search, trends[i].index, &selection->fitted[i]))
            return false;
    for (size_t i = selection->fitted_count; i < passed; i++) {
        const double p = chi_square_test(trends[i].chi_square, 1).p;
        selection->fates[p < search->study->settings.association_p ? FATE_OVER_LIMIT
                                                                   : FATE_UNASSOCIATED]++;
    }
    qsort(selection->fitted, selection->fitted_count, sizeof *selection->fitted, by_p);
    return true;
}

static bool keep_copies(struct search *search, struct grs_variant *found)
{
    const size_t rows = search->study->data.rows;
    if (!ARENA_NEW(search->arena, found->copies, rows, search->err))
        return false;
    for (size_t i = 0; i < rows; i++) {
        const double copies = search->copies[i];
        found->copies[i] = isnan(copies)    ? 2 * found->variant.frequency
                           : found->swapped ? 2 - copies
                                            : copies;
    }
    return true;
}

static bool is_linked(const struct search *search, struct grs_variant *const *kept,
                      double *const *drawn, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        const double r = linkage_r(drawn[k], drawn[count], search->count);
        if (r * r >= search->study->settings.max_r2 || !strcmp(kept[k]->label, kept[count]->label))
            return true;
    }
    return false;
}

/* Keeps each associated variant that is not in linkage with a stronger one already kept. */
static bool prune(struct search *search, struct grs_variant **kept, size_t *count)
{
    const struct grs_settings *settings = &search->study->settings;
    const size_t bearable = dataset_information(&search->study->data) / EVENTS_PER_VARIANT;
    const size_t most = bearable < settings->max_variants ? bearable : settings->max_variants;
    double **drawn; /* the copies in the rows searched */
    if (!ARENA_NEW(search->arena, drawn, most + 1, search->err))
        return false;
    for (size_t i = 0; i < search->selection->fitted_count; i++) {
        struct grs_variant *found = kept[*count] = &search->selection->fitted[i];
        if (!(found->odds_ratio.p < settings->association_p))
            break;
        if (!drawn[*count] && !ARENA_NEW(search->arena, drawn[*count], search->count, search->err))
            return false;
        grs_copies(search->study, found->index, search->copies);
        for (size_t row = 0; row < search->count; row++)
            drawn[*count][row] = search->copies[search->rows[row]];
        found->fate = is_linked(search, kept, drawn, *count) ? FATE_LINKED
                      : *count == most                       ? FATE_OVER_LIMIT
                                                             : FATE_ELIMINATED;
        if (found->fate == FATE_ELIMINATED && !keep_copies(search, kept[(*count)++]))
            return false;
    }
    return true;
}

static bool eliminate(struct search *search, struct grs_variant **kept, size_t count)
{
    const struct dataset *data = &search->study->data;
    struct grs_selection *selection = search->selection;
    const double **columns;
    bool *stays;
    if (!ARENA_NEW(search->arena, columns, count, search->err) ||
        !ARENA_NEW(search->arena, stays, count, search->err) ||
        !ARENA_NEW(search->arena, selection->selected, count, search->err))
        return false;
    for (size_t k = 0; k < count; k++)
        columns[k] = kept[k]->copies;
    const struct fit_problem problem = {
        {data->rows, count, columns}, data->response, search->rows, search->count};
    const double threshold = search->study->settings.select_above;
    const struct selection rule = {NULL, count, NULL, threshold ? threshold : 1};
    if (!fit_backward(&problem, &rule, stays, NULL, search->err))
        return false;
    for (size_t k = 0; k < count; k++) {
        if (stays[k]) {
            kept[k]->fate = FATE_SELECTED;
            selection->selected[selection->count++] = kept[k];
        }
    }
    return true;
}

bool grs_select(const struct grs_study *study, const size_t *rows, size_t count,
                struct arena *arena, struct grs_selection *selection, struct error *err)
{
    struct search search = {study, rows, count, selection, arena, {.budget = ARENA_UNLIMITED}, err};
    struct grs_variant **kept;
    size_t kept_count = 0;
    *selection = (struct grs_selection){0};
    memcpy(selection->fates, study->fates, sizeof study->fates);
    if (!ARENA_NEW(arena, search.controls, count, err) ||
        !ARENA_NEW(arena, search.cases, count, err) ||
        !ARENA_NEW(arena, search.called, count, err) ||
        !ARENA_NEW(arena, search.copies, study->data.rows, err) ||
        !ARENA_NEW(arena, kept, study->settings.max_variants + 1, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (study->data.events[rows[i]])
            search.cases[search.case_count++] = rows[i];
        else
            search.controls[search.control_count++] = rows[i];
    }
    const bool chosen = associate(&search) && prune(&search, kept, &kept_count) &&
                        eliminate(&search, kept, kept_count);
    arena_close(&search.scratch);
    for (size_t i = 0; chosen && i < selection->fitted_count; i++)
        selection->fates[selection->fitted[i].fate]++;
    return chosen;
}
