/* What the paper reports: each variant (its Table 2), pairwise interactions, each model's AUC and
 * calibration (Table 5), and every pair of models by DeLong's test, NRI and IDI (Tables 6, 7). */
#include "core/stats/calibration.h"
#include "core/stats/reclassification.h"
#include "core/train/grs/grs.h"

#include <math.h>

enum { CALIBRATION_GROUPS = 10 };

static const double interaction_fdr = 0.05;

static const char *const fate_names[FATE_COUNT] = {
    "unsuitable",   "poorly_called", "rare",       "disequilibrium", "separates",
    "unassociated", "linked",        "over_limit", "eliminated",     "selected",
};

static void write_variants(struct writer *writer, const struct grs_selection *selection)
{
    write_object(writer, "fates");
    for (size_t fate = 0; fate < FATE_COUNT; fate++)
        write_integer(writer, fate_names[fate], (int64_t)selection->fates[fate]);
    write_object_end(writer);
    write_array(writer, "variants");
    for (size_t i = 0; i < selection->fitted_count; i++) {
        const struct grs_variant *found = &selection->fitted[i];
        write_object(writer, NULL);
        write_text(writer, "id", found->label);
        write_text(writer, "fate", fate_names[found->fate]);
        write_text(writer, "risk_allele", found->variant.effect);
        write_number(writer, "in_cases", found->case_frequency);
        write_number(writer, "in_controls", found->variant.frequency);
        write_number(writer, "hardy_weinberg_p", found->hardy_weinberg_p);
        write_estimate(writer, "odds_ratio", found->odds_ratio);
        write_object_end(writer);
    }
    write_array_end(writer);
}

struct interaction {
    const struct grs_variant *first, *second;
    struct estimate odds_ratio;
};

/* Both main effects and their product. `scratch` is emptied. */
static bool test_interaction(const struct dataset *data, struct interaction *pair,
                             struct arena *scratch, struct error *err)
{
    double *product;
    struct fit fit;
    arena_reset(scratch);
    if (!ARENA_NEW(scratch, product, data->rows, err))
        return false;
    for (size_t i = 0; i < data->rows; i++)
        product[i] = pair->first->copies[i] * pair->second->copies[i];
    const double *columns[] = {pair->first->copies, pair->second->copies, product};
    const struct fit_problem problem = {{data->rows, 3, columns}, data->response, .lenient = true};
    if (!fit_model(&problem, scratch, &fit, err))
        return false;
    pair->odds_ratio = fit.separated || fit.rank < fit.size
                           ? estimate_point(NAN)
                           : estimate_ratio(fit.coefficients[3], fit_standard_error(&fit, 3));
    return true;
}

/* Benjamini and Hochberg's adjustment, in place. A test that could not be made counts as P = 1. */
static bool adjust(double *p, size_t count, struct arena *arena, struct error *err)
{
    struct ranking ranking;
    if (!ranking_make(p, count, &ranking, arena, err))
        return false;
    double least = 1;
    for (size_t rank = count; rank > 0; rank--) {
        double *own = &p[ranking.order[rank - 1]];
        *own = least = fmin(least, *own * (double)count / (double)rank);
    }
    return true;
}

static bool write_interactions(struct writer *writer, struct training *training,
                               const struct grs *grs, struct arena *arena, struct error *err)
{
    const struct grs_selection *selection = &grs->selection;
    struct arena scratch = {.budget = ARENA_UNLIMITED};
    struct interaction *pairs;
    double *adjusted = NULL;
    const size_t most = selection->count * selection->count / 2;
    size_t count = 0, found = 0;
    bool ok = ARENA_NEW(arena, pairs, most, err) && ARENA_NEW(arena, adjusted, most, err);
    for (size_t a = 0; a < selection->count; a++) {
        for (size_t b = a + 1; ok && b < selection->count; b++, count++) {
            pairs[count] = (struct interaction){selection->selected[a], selection->selected[b]};
            ok = test_interaction(&grs->study.data, &pairs[count], &scratch, err);
            adjusted[count] = fmin(pairs[count].odds_ratio.p, 1);
        }
    }
    arena_close(&scratch);
    if (!ok || !adjust(adjusted, count, arena, err))
        return false;
    write_array(writer, "interactions");
    for (size_t i = 0; i < count; i++) {
        write_object(writer, NULL);
        write_text(writer, "first", pairs[i].first->label);
        write_text(writer, "second", pairs[i].second->label);
        write_estimate(writer, "odds_ratio", pairs[i].odds_ratio);
        write_number(writer, "fdr", adjusted[i]);
        write_object_end(writer);
        found += adjusted[i] < interaction_fdr;
    }
    write_array_end(writer);
    if (found)
        training_note(training,
                      "%zu of %zu pairs of variants interact, at a false discovery rate of %g. "
                      "The scores assume that none does.",
                      found, count, interaction_fdr);
    return true;
}

/* One model's probabilities for every row. */
struct predictions {
    double *risks;
    struct roc roc;
};

static bool predict(const struct grs *grs, bool held_out, struct predictions *models,
                    struct arena *arena, struct error *err)
{
    const struct dataset *data = &grs->study.data;
    for (size_t model = 0; model < grs->model_count; model++) {
        const struct performance *performance = &grs->performance[model];
        const double *scores = held_out ? performance->held_out : performance->fitted;
        struct predictions *own = &models[model];
        if (!ARENA_NEW(arena, own->risks, data->rows, err))
            return false;
        for (size_t i = 0; i < data->rows; i++)
            own->risks[i] = fit_expit(scores[i]);
        if (!roc_make(own->risks, data->events, data->rows, &own->roc, arena, err))
            return false;
    }
    return true;
}

/* On the people whom the model was fitted to, which costs two degrees of freedom. */
static struct chi_square goodness_of_fit(const struct roc *roc)
{
    double cuts[CALIBRATION_GROUPS - 1];
    struct odds_group groups[CALIBRATION_GROUPS];
    const size_t cut_count = ranking_cuts(&roc->ranking, CALIBRATION_GROUPS, cuts);
    odds_groups(roc, cuts, cut_count, groups);
    const struct chi_square test = hosmer_lemeshow(groups, cut_count + 1);
    return test.freedom > 2 ? chi_square_test(test.value, test.freedom - 2)
                            : (struct chi_square){NAN, NAN, NAN};
}

/* As the paper lists them: family history alone comes first. */
static size_t model_at(const struct grs *grs, size_t place)
{
    return grs->model_count == GRS_MODELS ? (place + GRS_FAMILY_ALONE) % GRS_MODELS : place;
}

static void write_models(struct writer *writer, const struct grs *grs,
                         const struct predictions *apparent)
{
    write_object(writer, "models");
    for (size_t place = 0; place < grs->model_count; place++) {
        const size_t model = model_at(grs, place);
        write_object(writer, grs_model_names[model]);
        performance_write(writer, &grs->study.data, &grs->performance[model]);
        write_chi_square(writer, "hosmer_lemeshow", goodness_of_fit(&apparent[model].roc));
        write_object_end(writer);
    }
    write_object_end(writer);
}

static void write_pair(struct writer *writer, const struct dataset *data,
                       const struct predictions *model, const struct predictions *against)
{
    write_estimate(writer, "auc_difference", roc_auc_difference(&model->roc, &against->roc));
    write_estimate(writer, "nri",
                   net_reclassification((struct risk_scale){model->risks},
                                        (struct risk_scale){against->risks}, data->events,
                                        data->rows)
                       .total);
    write_estimate(writer, "idi",
                   integrated_improvement(model->risks, against->risks, data->events, data->rows));
}

static void write_pairs(struct writer *writer, const char *key, const struct grs *grs,
                        const struct predictions *models)
{
    write_array(writer, key);
    for (size_t earlier = 0; earlier < grs->model_count; earlier++) {
        for (size_t later = earlier + 1; later < grs->model_count; later++) {
            const size_t model = model_at(grs, later), against = model_at(grs, earlier);
            write_object(writer, NULL);
            write_text(writer, "model", grs_model_names[model]);
            write_text(writer, "against", grs_model_names[against]);
            write_pair(writer, &grs->study.data, &models[model], &models[against]);
            write_object_end(writer);
        }
    }
    write_array_end(writer);
}

bool grs_write_report(struct writer *writer, struct training *training, const struct grs *grs,
                      struct arena *arena, struct error *err)
{
    struct predictions apparent[GRS_MODELS], held_out[GRS_MODELS];
    const bool validated = training->folds;
    if (!predict(grs, false, apparent, arena, err) ||
        (validated && !predict(grs, true, held_out, arena, err)))
        return false;
    write_models(writer, grs, apparent);
    write_object(writer, "comparisons");
    write_pairs(writer, "apparent", grs, apparent);
    if (validated)
        write_pairs(writer, "cross_validated", grs, held_out);
    write_object_end(writer);
    write_variants(writer, &grs->selection);
    return write_interactions(writer, training, grs, arena, err);
}
