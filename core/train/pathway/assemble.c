#include "core/train/pathway/assemble.h"

#include "core/stats/lanes.h"
#include "core/train/pathway/conditional.h"

#include <math.h>
#include <stdlib.h>

/* The share of the variants that a test or reference cohort must have. */
static const double least_shared = 0.5;

struct assembling {
    const struct pathway_study *study;
    struct assembly *assembly;
    size_t people;
    struct arena *arena;
    struct arena scratch;
    double *dosages;
};

static void read_dosages(const struct study_cohort *cohort, struct found found, double mean,
                         double *dosages)
{
    if (!found.match) {
        memset(dosages, 0, cohort->subjects.count * sizeof *dosages);
        return;
    }
    const struct call_row calls = cohort->lookup.cohort->variants[found.variant].calls;
    for (size_t i = 0; i < cohort->subjects.count; i++) {
        const uint16_t dosage = row_dosage(calls, cohort->subjects.items[i].sample);
        const double copies = (found.sign < 0 ? DOSAGE_TWO - dosage : dosage) / (double)DOSAGE_ONE;
        dosages[i] = dosage == DOSAGE_MISSING ? 0 : copies - mean;
    }
}

/* Everyone's, less the mean. */
static void centred_dosages(const struct pathway_study *study, size_t variant, double *dosages)
{
    const double mean = 2 * study->frequencies[variant];
    read_dosages(&study->training, (struct found){variant, MATCH_DIRECT, 1}, mean, dosages);
    read_dosages(&study->test, pathway_study_find(study, &study->test, variant), mean,
                 dosages + study->training.subjects.count);
}

double clinical_term(const struct pathway_study *study, size_t clinical, double value)
{
    const char *const *levels = study->inputs[clinical].input.values;
    return clinical == CLINICAL_SEX ? strcmp(levels[(size_t)value], "female") == 0 : value;
}

static bool add_people(const struct assembling *assembling, struct error *err)
{
    const struct pathway_study *study = assembling->study;
    struct predictors *predictors = &assembling->assembly->predictors;
    const size_t training = predictors->training_count = study->training.subjects.count;
    if (!ARENA_NEW(assembling->arena, predictors->disease, assembling->people, err) ||
        !ARENA_NEW(assembling->arena, predictors->is_case, assembling->people, err) ||
        !MATRIX_NEW(assembling->arena, predictors->clinical, assembling->people, CLINICAL_COUNT,
                    err))
        return false;
    for (size_t row = 0; row < assembling->people; row++) {
        const struct subject *subject = row < training
                                            ? &study->training.subjects.items[row]
                                            : &study->test.subjects.items[row - training];
        predictors->disease[row] = (uint8_t)subject->disease;
        predictors->is_case[row] = subject->disease != NO_CANCER;
        for (size_t j = 0; j < CLINICAL_COUNT; j++)
            matrix_column(&predictors->clinical, j)[row] =
                clinical_term(study, j, subject->clinical[j]);
    }
    return true;
}

static bool check_shared(const struct pathway_study *study, const struct study_cohort *cohort,
                         const char *path, size_t *absent, struct error *err)
{
    const size_t usable = study->verdicts[QUALITY_PASSED];
    *absent = 0;
    for (size_t v = 0; v < study->training.lookup.cohort->variant_count; v++)
        *absent += study->usable[v] && !pathway_study_find(study, cohort, v).match;
    return (double)(usable - *absent) >= least_shared * (double)usable ||
           fail(
               err, ERR_INVALID, "",
               "%s: lacks %zu of the %zu variants that training uses, or has other alleles at them",
               path, *absent, usable);
}

static int compare_strength(const void *left, const void *right)
{
    const struct signal *a = left, *b = right;
    if (a->selected != b->selected)
        return a->selected ? -1 : 1;
    if (fabs(a->z) != fabs(b->z))
        return fabs(a->z) > fabs(b->z) ? -1 : 1;
    return (a->variant > b->variant) - (a->variant < b->variant);
}

static size_t list_signals(const struct pathway_study *study, struct signal *signals)
{
    const struct lookup *lookup = &study->training.lookup;
    size_t count = 0;
    for (size_t at = 0; at < lookup->cohort->variant_count; at++) {
        const size_t v = lookup->by_locus[at].variant;
        if (!study->usable[v] || pathway_study_weight(study, SET_OVERALL, v) == 0)
            continue;
        const struct found found = pathway_study_find(study, &study->reference, v);
        /* Every model must be one that the test cohort can be scored with. */
        if (found.match && pathway_study_find(study, &study->test, v).match)
            signals[count++] = (struct signal){v, found.variant, lookup->by_locus[at].locus,
                                               found.sign * study->gwas[SET_OVERALL].z[v]};
    }
    return count;
}

static bool add_snps(struct assembling *assembling, size_t max_snps, size_t threads,
                     struct error *err)
{
    const struct pathway_study *study = assembling->study;
    struct assembly *assembly = assembling->assembly;
    struct predictors *predictors = &assembly->predictors;
    struct signal *signals;
    if (!ARENA_NEW(&assembling->scratch, signals, study->verdicts[QUALITY_PASSED], err))
        return false;
    const size_t count = list_signals(study, signals);
    if (!conditional_select(study->reference.lookup.cohort, signals, count,
                            study->sources->conditional_p, threads, err))
        return false;
    qsort(signals, count, sizeof *signals, compare_strength);
    while (assembly->independent_snps < count && signals[assembly->independent_snps].selected)
        assembly->independent_snps++;
    const size_t kept =
        assembly->independent_snps < max_snps ? assembly->independent_snps : max_snps;
    if (!MATRIX_NEW(assembling->arena, predictors->snps, assembling->people, 2 * kept, err))
        return false;
    const double *pack_years = matrix_column(&predictors->clinical, CLINICAL_PACK_YEARS);
    for (size_t j = 0; j < kept; j++) {
        double *dosages = matrix_column(&predictors->snps, 2 * j);
        centred_dosages(study, signals[j].variant, dosages);
        for (size_t row = 0; row < assembling->people; row++)
            matrix_column(&predictors->snps, 2 * j + 1)[row] = dosages[row] * pack_years[row];
    }
    return true;
}

/* Leaves *effect NULL if the gene has no associated variant. */
static bool sum_gene(struct assembling *assembling, size_t set, size_t gene, double **effect,
                     struct error *err)
{
    const struct index_list variants = assembling->study->gene_variants[gene];
    for (size_t i = 0; i < variants.count; i++) {
        const double weight = pathway_study_weight(assembling->study, set, variants.items[i]);
        if (weight == 0)
            continue;
        if (!*effect && !ARENA_NEW(&assembling->scratch, *effect, assembling->people, err))
            return false;
        centred_dosages(assembling->study, variants.items[i], assembling->dosages);
        lanes_add_scaled(*effect, weight, assembling->dosages, assembling->people);
    }
    assembling->assembly->mapped_genes[set] += *effect != NULL;
    return true;
}

static bool has_effect(struct index_list genes, double *const *gene_effects)
{
    for (size_t i = 0; i < genes.count; i++)
        if (gene_effects[genes.items[i]])
            return true;
    return false;
}

static bool add_effects(struct assembling *assembling, size_t set, struct error *err)
{
    const struct gene_sets *sets = &assembling->study->sets;
    struct assembly *assembly = assembling->assembly;
    struct matrix *effects = &assembly->predictors.effects[set];
    double **gene_effects;
    if (!ARENA_NEW(&assembling->scratch, gene_effects, sets->gene_count, err) ||
        !ARENA_NEW(assembling->arena, assembly->pathways[set], sets->count, err))
        return false;
    for (size_t gene = 0; gene < sets->gene_count; gene++)
        if (!sum_gene(assembling, set, gene, &gene_effects[gene], err))
            return false;
    size_t count = 0;
    for (size_t pathway = 0; pathway < sets->count; pathway++)
        if (has_effect(sets->genes[pathway], gene_effects))
            assembly->pathways[set][count++] = pathway;
    if (!count)
        return fail(
            err, ERR_INVALID, "",
            "no variant of the %s GWAS is associated, passes quality control and belongs to "
            "a pathway's gene; genes and genotypes must be of one genome build",
            set_names[set]);
    if (!MATRIX_NEW(assembling->arena, *effects, assembling->people, count, err))
        return false;
    for (size_t column = 0; column < count; column++) {
        const struct index_list genes = sets->genes[assembly->pathways[set][column]];
        for (size_t i = 0; i < genes.count; i++)
            if (gene_effects[genes.items[i]])
                lanes_add_scaled(matrix_column(effects, column), 1, gene_effects[genes.items[i]],
                                 assembling->people);
    }
    return true;
}

bool predictors_assemble(const struct pathway_study *study, size_t max_snps, size_t threads,
                         struct arena *arena, struct assembly *assembly, struct error *err)
{
    const struct study_sources *sources = study->sources;
    struct assembling assembling = {study,
                                    assembly,
                                    study->training.subjects.count + study->test.subjects.count,
                                    arena,
                                    {.budget = ARENA_UNLIMITED}};
    size_t absent;
    *assembly = (struct assembly){0};
    bool done = check_shared(study, &study->reference, sources->reference, &absent, err) &&
                check_shared(study, &study->test, sources->test_genotypes,
                             &assembly->absent_from_test, err) &&
                ARENA_NEW(arena, assembling.dosages, assembling.people, err) &&
                add_people(&assembling, err) && add_snps(&assembling, max_snps, threads, err);
    for (size_t set = 0; done && set < SET_COUNT; set++) {
        done = add_effects(&assembling, set, err);
        arena_reset(&assembling.scratch);
    }
    arena_close(&assembling.scratch);
    return done;
}
