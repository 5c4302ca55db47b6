#include "core/train/pathway/structure.h"

struct drafting {
    const struct pathway_model *model;
    struct arena *arena;
    struct error *err;
    struct genetics_draft *draft;
    struct variant *variants;
    struct gene_draft *genes;
    struct pathway_draft *pathways;
    double *weights[SET_COUNT];
    /* Places in the draft, plus one: by the cohort's variant, and by gene within the present set.
     */
    uint32_t *variant_places, *gene_places;
};

static uint32_t place_variant(struct drafting *drafting, size_t v)
{
    const struct pathway_study *study = &drafting->model->study;
    if (!drafting->variant_places[v]) {
        const size_t place = drafting->draft->variant_count++;
        drafting->variants[place] = study->training.lookup.cohort->variants[v].variant;
        drafting->variants[place].frequency = study->frequencies[v];
        for (size_t set = 0; set < SET_COUNT; set++)
            drafting->weights[set][place] = pathway_study_weight(study, set, v);
        drafting->variant_places[v] = (uint32_t)place + 1;
    }
    return drafting->variant_places[v] - 1;
}

/* A gene with no associated variant gets no place. */
static bool place_gene(struct drafting *drafting, size_t set, size_t gene)
{
    const struct pathway_study *study = &drafting->model->study;
    const struct index_list candidates = study->gene_variants[gene];
    struct gene_draft draft = {study->sets.gene_names[gene], set};
    uint32_t *variants;
    if (!ARENA_NEW(drafting->arena, variants, candidates.count, drafting->err))
        return false;
    for (size_t i = 0; i < candidates.count; i++)
        if (pathway_study_weight(study, set, candidates.items[i]) != 0)
            variants[draft.variant_count++] = place_variant(drafting, candidates.items[i]);
    draft.variants = variants;
    if (draft.variant_count) {
        drafting->genes[drafting->draft->gene_count++] = draft;
        drafting->gene_places[gene] = (uint32_t)drafting->draft->gene_count;
    }
    return true;
}

/* With `copies` NULL, of someone with each variant's mean. */
static double effect_of(const struct genetics_draft *draft, const struct pathway_draft *pathway,
                        const double *copies)
{
    double effect = 0;
    for (size_t g = 0; g < pathway->gene_count; g++) {
        const struct gene_draft *gene = &draft->genes[pathway->genes[g]];
        for (const uint32_t *v = gene->variants; v < gene->variants + gene->variant_count; v++)
            effect += draft->weights[pathway->set].per_copy[*v] *
                      (copies ? copies[*v % 3] : 2 * draft->variants[*v].frequency);
    }
    return effect;
}

static struct pathway_draft *add_pathway(struct drafting *drafting, size_t set, size_t column)
{
    const struct gene_sets *sets = &drafting->model->study.sets;
    const size_t index = drafting->model->assembly.pathways[set][column];
    const struct index_list members = sets->genes[index];
    struct pathway_draft *pathway = &drafting->pathways[drafting->draft->pathway_count++];
    uint32_t *genes;
    if (!ARENA_NEW(drafting->arena, genes, members.count, drafting->err))
        return NULL;
    *pathway = (struct pathway_draft){sets->names[index], set, genes};
    for (const uint32_t *gene = members.items; gene < members.items + members.count; gene++) {
        if (!drafting->gene_places[*gene] && !place_gene(drafting, set, *gene))
            return NULL;
        if (drafting->gene_places[*gene])
            genes[pathway->gene_count++] = drafting->gene_places[*gene] - 1;
    }
    pathway->centre = effect_of(drafting->draft, pathway, NULL);
    return pathway;
}

static bool add_features(struct drafting *drafting, size_t set, size_t components)
{
    const struct pathway_model *model = drafting->model;
    const struct projection *projection = &model->learnt.projections[set];
    const struct pca *pca = &projection->pca;
    struct pathway_draft **by_column;
    if (!ARENA_NEW(drafting->arena, drafting->gene_places, model->study.sets.gene_count,
                   drafting->err) ||
        !ARENA_NEW(drafting->arena, by_column, model->assembly.predictors.effects[set].columns,
                   drafting->err))
        return false;
    for (size_t row = 0; row < pca->loadings.rows; row++) {
        const struct feature feature = projection->features[row];
        struct pathway_draft **pathway = &by_column[feature.pathway];
        double *loadings;
        if ((!*pathway && !(*pathway = add_pathway(drafting, set, feature.pathway))) ||
            !ARENA_NEW(drafting->arena, loadings, components, drafting->err))
            return false;
        for (size_t c = 0; c < components; c++)
            loadings[c] = matrix_column(&pca->loadings, c)[row];
        *(feature.interacts ? &(*pathway)->interaction : &(*pathway)->alone) =
            (struct feature_draft){pca->means[row], pca->deviations[row], loadings};
    }
    return true;
}

static bool draft_weights(struct drafting *drafting)
{
    const struct pathway_model *model = drafting->model;
    const struct learnt_rung *served = pathway_served(model);
    const struct fit *fit = &served->fits[FORM_MULTINOMIAL];
    struct weight_draft *weights;
    if (!ARENA_NEW(drafting->arena, weights, SET_COUNT, drafting->err))
        return false;
    drafting->draft->weights = weights;
    for (size_t set = 0, column = CLINICAL_COUNT; set < SET_COUNT; set++) {
        const size_t count = rung_components(&served->size, model->learnt.projections, set);
        double *components;
        if (!ARENA_NEW(drafting->arena, drafting->weights[set],
                       model->study.verdicts[QUALITY_PASSED], drafting->err) ||
            !ARENA_NEW(drafting->arena, components, count * SUBTYPE_COUNT, drafting->err))
            return false;
        for (size_t c = 0; c < count; c++, column++)
            for (size_t k = 0; k < SUBTYPE_COUNT; k++)
                components[c * SUBTYPE_COUNT + k] = fit->coefficients[fit_index(fit, k, column)];
        weights[set] =
            (struct weight_draft){set_names[set], drafting->weights[set], NULL, components, count};
    }
    return true;
}

bool structure_draft(const struct pathway_model *model, struct arena *arena,
                     struct genetics_draft *draft, struct error *err)
{
    const struct pathway_study *study = &model->study;
    struct drafting drafting = {model, arena, err, draft};
    if (!ARENA_NEW(arena, drafting.variants, study->verdicts[QUALITY_PASSED], err) ||
        !ARENA_NEW(arena, drafting.genes, SET_COUNT * study->sets.gene_count, err) ||
        !ARENA_NEW(arena, drafting.pathways, SET_COUNT * study->sets.count, err) ||
        !ARENA_NEW(arena, drafting.variant_places, study->training.lookup.cohort->variant_count,
                   err))
        return false;
    *draft = (struct genetics_draft){.population = "the training cohort",
                                     .variants = drafting.variants,
                                     .weight_count = SET_COUNT,
                                     .interaction = clinical_names[CLINICAL_PACK_YEARS],
                                     .class_count = SUBTYPE_COUNT,
                                     .genes = drafting.genes,
                                     .pathways = drafting.pathways};
    bool done = draft_weights(&drafting);
    for (size_t set = 0; done && set < SET_COUNT; set++)
        done = add_features(&drafting, set, draft->weights[set].component_count);
    return done;
}

static void add_feature(const struct weight_draft *set, const struct feature_draft *feature,
                        double value, double log_odds[SUBTYPE_COUNT])
{
    for (size_t c = 0; feature->loadings && c < set->component_count; c++)
        for (size_t k = 0; k < SUBTYPE_COUNT; k++)
            log_odds[k] += (value - feature->mean) / feature->deviation * feature->loadings[c] *
                           set->components[c * SUBTYPE_COUNT + k];
}

void structure_add_log_odds(const struct genetics_draft *draft, const double copies[3],
                            double pack_years, double log_odds[SUBTYPE_COUNT])
{
    for (size_t i = 0; i < draft->pathway_count; i++) {
        const struct pathway_draft *pathway = &draft->pathways[i];
        const double effect = effect_of(draft, pathway, copies) - pathway->centre;
        add_feature(&draft->weights[pathway->set], &pathway->alone, effect, log_odds);
        add_feature(&draft->weights[pathway->set], &pathway->interaction, effect * pack_years,
                    log_odds);
    }
}
