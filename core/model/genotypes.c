#include "core/model/genotypes.h"

#include "core/model/explain.h"

#include <stdio.h>

enum { MAX_REASONS = 20 };

static const struct rule strand_in_doubt = {
    .code = "strand_in_doubt",
    .detail = "Some variants were on the other strand, so those at A/T and C/G sites may be too. "
              "They were taken as written.",
    .input = GENOTYPES,
};
static const struct rule build_contradicted = {
    .code = "build_contradicted",
    .detail = "The file's own rows are not where its genome build has them, so variants were "
              "matched by id alone.",
    .input = GENOTYPES,
};

const char *call_reason(enum call_state state)
{
    static const char *const reasons[CALL_STATE_COUNT] = {
        [CALL_ABSENT] = "is not among the genotypes",
        [CALL_MISMATCH] = "has other alleles than the model's",
        [CALL_FILTERED] = "failed the file's FILTER",
        [CALL_NO_CALL] = "has no call",
        [CALL_CONFLICT] = "has calls that disagree",
        [CALL_UNKNOWN_REFERENCE] =
            "has the reference allele, but the model does not say which that is",
    };
    return reasons[state];
}

static struct fact *genetic_facts(const struct patient *patient, size_t *count)
{
    *count = patient->model->fact_count - patient->model->input_count;
    return patient->facts + patient->model->input_count;
}

bool genotypes_refuse(struct patient *patient, const char *label, const char *detail,
                      struct error *err)
{
    size_t count;
    struct fact *facts = genetic_facts(patient, &count);
    while (count--)
        facts[count].state = FACT_REFUSED;
    struct error problem;
    error_set(&problem, ERR_INVALID, "/inputs/" GENOTYPES, "%s", detail);
    if (label)
        pointer_add_key(&problem, label, strlen(label));
    return patient_add_problem(patient, &problem, err);
}

static bool refuse_coverage(struct patient *patient, const struct panel *panel, size_t sample,
                            struct error *err)
{
    static const char *const hints[PLACING_COUNT] = {
        [PLACING_UNKNOWN_BUILD] = "; only ids were used: the genome build is not stated",
        [PLACING_OTHER_BUILD] = "; only ids were used: the model has no positions on this build",
        [PLACING_CONTRADICTED] = "; only ids were used: the rows contradict the genome build",
    };
    const struct genetics *genetics = panel->genetics;
    const char *hint = hints[panel->placing];
    char detail[256];
    snprintf(detail, sizeof detail,
             "%u of the model's %zu variants are usable, and it needs %.15g%%%s",
             patient->genotypes->account.counts[COUNT_MATCHED], genetics->variants.count,
             100 * genetics->min_coverage, hint ? hint : "");
    if (!genotypes_refuse(patient, NULL, detail, err))
        return false;
    for (size_t i = 0, given = 0; i < genetics->variants.count && given < MAX_REASONS; i++) {
        const char *reason = call_reason(panel_call(panel, i, sample).state);
        char label[VARIANT_ID_BYTES];
        if (!reason)
            continue;
        given++;
        variant_set_label(&genetics->variants, i, label);
        if (!genotypes_refuse(patient, label, reason, err))
            return false;
    }
    return true;
}

static void set_facts(const struct patient *patient, const struct sample_tally *tally)
{
    size_t count;
    struct fact *facts = genetic_facts(patient, &count);
    const struct call *calls = patient->genotypes->calls;
    for (size_t i = 0; i < count; i++) {
        struct span span = {0, 2};
        if (!patient->model->genetics->bounded)
            span = (struct span){tally->sums[i][0], tally->sums[i][1]};
        else if (calls && call_is_used(calls[i].state))
            span.low = span.high = (double)calls[i].dosage / DOSAGE_ONE;
        facts[i] = (struct fact){span.low == span.high ? FACT_GIVEN : FACT_UNKNOWN, span};
    }
}

bool genotypes_set(struct patient *patient, const struct panel *panel,
                   const struct sample_tally *tally, size_t sample, bool explain, struct error *err)
{
    const struct genetics *genetics = panel->genetics;
    const size_t count = genetics->variants.count;
    const bool keeps_calls =
        count <= GENETICS_FEW_VARIANTS || (explain && (genetics->pathways || panel->options.list));
    struct call *calls = NULL;
    if (!ARENA_NEW(patient->arena, patient->genotypes, 1, err) ||
        (keeps_calls && !ARENA_NEW(patient->arena, calls, count, err)))
        return false;
    for (size_t i = 0; calls && i < count; i++)
        calls[i] = panel_call(panel, i, sample);
    *patient->genotypes =
        (struct genotypes){tally->account, panel->placing, panel->options.list, calls};
    set_facts(patient, tally);
    return account_covers(&tally->account, genetics) ||
           refuse_coverage(patient, panel, sample, err);
}

bool genotypes_set_only(struct patient *patient, const struct panel *panel, struct error *err)
{
    const struct sample_tally *tally =
        panel_tally(panel, variant_set_threads(&panel->genetics->variants), patient->arena, err);
    return tally && genotypes_set(patient, panel, tally, 0, true, err);
}

static bool fill_pattern(struct panel *panel, const double *copies, size_t count, struct error *err)
{
    for (size_t i = 0, next = 0; i < panel->genetics->variants.count; i++) {
        if (!panel_set(panel, i, dosage_of(copies[next]), err))
            return false;
        next = next + 1 < count ? next + 1 : 0;
    }
    return true;
}

bool genotypes_set_pattern(struct patient *patient, const struct place *copies, struct error *err)
{
    const size_t count = place_count(copies);
    const double *pattern = place_numbers(copies, count, patient->arena, err);
    if (!pattern)
        return false;
    bool valid = count && patient->model->genetics && !patient->genotypes;
    for (size_t i = 0; i < count; i++)
        valid &= pattern[i] >= 0 && pattern[i] <= 2;
    if (!valid)
        return place_fail(copies, err, "must hold numbers from 0 to 2, in place of genotypes");
    struct panel panel;
    const bool set =
        panel_open(&panel, patient->model->genetics, &GENOTYPE_DEFAULTS, 1, ARENA_UNLIMITED, err) &&
        fill_pattern(&panel, pattern, count, err) && genotypes_set_only(patient, &panel, err);
    panel_close(&panel);
    return set;
}

bool genotypes_require(struct patient *patient, struct error *err)
{
    size_t count;
    const struct fact *facts = genetic_facts(patient, &count);
    return !count || facts->state != FACT_ABSENT ||
           genotypes_refuse(patient, NULL,
                            INPUT_REQUIRED "an object such as {\"rs2736100\": \"AC\"}, or a file",
                            err);
}

/* Each sum is an unknown of its own to the search, and all of them are named `genotypes`. */
static void ask_once(struct result *result, const struct model *model)
{
    size_t kept = 0;
    bool asked = false;
    for (size_t i = 0; i < result->ask_count; i++) {
        const bool is_sum = result->ask[i] >= model->inputs + model->input_count;
        if (!is_sum || !asked)
            result->ask[kept++] = result->ask[i];
        asked |= is_sum;
    }
    result->ask_count = kept;
}

bool genotypes_qualify(const struct patient *patient, struct result *result, struct error *err)
{
    const struct model *model = patient->model;
    const struct genotypes *genotypes = patient->genotypes;
    const uint32_t *counts = genotypes->account.counts;
    if (counts[COUNT_IMPUTED] && result->status == STATUS_SCORED)
        result->status = STATUS_ESTIMATED;
    if (counts[COUNT_FLIPPED] && counts[COUNT_AMBIGUOUS])
        result->warnings[result->warning_count++] = &strand_in_doubt;
    if (genotypes->placing == PLACING_CONTRADICTED)
        result->warnings[result->warning_count++] = &build_contradicted;
    if (model->genetics->sum_count > 1 &&
        counts[COUNT_IMPUTED] < counts[COUNT_ABSENT] + counts[COUNT_UNUSABLE]) {
        result->bounds_exact = false; /* no one genotype need put every sum at its end */
        ask_once(result, model);
    }
    if (!model->genetics->pathways || !genotypes->calls || !result->outputs)
        return true;
    double factors[MODEL_MAX_CLASSES] = {0};
    contribution_factors(&model->equation, result->values, factors);
    return ARENA_NEW(patient->arena, result->pathways, 1, err) &&
           pathways_report(model->genetics, genotypes->calls, result->values[model->interaction],
                           factors, patient->arena, result->pathways, err);
}
