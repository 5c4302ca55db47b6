/* Which pathways move one patient's score most, and the patient's principal components. */
#include "core/genetics/pathways.h"

static void find_gene_effects(const struct genetics *genetics, const struct call *calls,
                              double *effects)
{
    const struct pathways *pathways = genetics->pathways;
    for (size_t g = 0; g < pathways->gene_count; g++) {
        const struct members *gene = &pathways->genes[g];
        const struct weights *weights = &genetics->weights[gene->set];
        for (size_t i = gene->first; i < gene->end; i++) {
            const uint32_t variant = pathways->indexes[i];
            effects[g] +=
                call_is_used(calls[variant].state)
                    ? weight_at(weights, variant, calls[variant].dosage)
                    : weight_expected(weights, variant, genetics_imputed(genetics, variant));
        }
    }
}

static double contribution_of(const struct pathways *pathways, const struct pathway *pathway,
                              double effect, double interaction, const double *factors)
{
    double contribution = 0;
    for (size_t k = 0; k < pathways->class_count; k++) {
        const size_t crossed = pathways->class_count + k;
        contribution +=
            factors[k] *
            (pathway->constants[k] + pathway->slopes[k] * effect + pathway->offsets[k] +
             interaction * (pathway->slopes[crossed] * effect + pathway->offsets[crossed]));
    }
    return contribution;
}

static void add_to_components(const struct pathways *pathways, const struct pathway *pathway,
                              double effect, double interaction, double *components)
{
    const size_t *range = &pathways->first_component[pathway->genes.set];
    for (size_t part = 0; part < COUNT_OF(pathway->features); part++) {
        const struct pathway_feature *feature = &pathway->features[part];
        if (!feature->loadings)
            continue;
        const double value = (effect - pathway->centre) * (part ? interaction : 1);
        const double standard = (value - feature->mean) / feature->deviation;
        for (size_t c = range[0]; c < range[1]; c++)
            components[c] += standard * feature->loadings[c - range[0]];
    }
}

/* Takes the name that goes furthest in a direction out of `totals`; false if none goes that way. */
static bool take_extreme(double *totals, size_t count, double direction,
                         struct pathway_share *share)
{
    *share = (struct pathway_share){0};
    for (size_t name = 0; name < count; name++)
        if (direction * totals[name] > direction * share->contribution)
            *share = (struct pathway_share){name, totals[name]};
    if (share->contribution != 0)
        totals[share->name] = 0;
    return share->contribution != 0;
}

bool pathways_report(const struct genetics *genetics, const struct call *calls, double interaction,
                     const double *factors, struct arena *arena, struct pathway_report *report,
                     struct error *err)
{
    const struct pathways *pathways = genetics->pathways;
    double *gene_effects, *totals;
    if (!ARENA_NEW(arena, gene_effects, pathways->gene_count, err) ||
        !ARENA_NEW(arena, totals, pathways->name_count, err) ||
        !ARENA_NEW(arena, report->components, pathways->component_count, err))
        return false;
    find_gene_effects(genetics, calls, gene_effects);
    for (const struct pathway *item = pathways->items; item < pathways->items + pathways->count;
         item++) {
        double effect = 0;
        for (size_t i = item->genes.first; i < item->genes.end; i++)
            effect += gene_effects[pathways->indexes[i]];
        totals[item->name] += contribution_of(pathways, item, effect, interaction, factors);
        add_to_components(pathways, item, effect, interaction, report->components);
    }
    report->count = 0;
    for (int direction = 1; direction >= -1; direction -= 2)
        for (size_t i = 0;
             i < PATHWAYS_NAMED &&
             take_extreme(totals, pathways->name_count, direction, &report->shares[report->count]);
             i++)
            report->count++;
    return true;
}
