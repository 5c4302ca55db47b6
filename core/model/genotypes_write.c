/* Genotypes in replies and on model cards. */
#include "core/genetics/draft.h"
#include "core/model/genotypes.h"

#include <stdio.h>

static const char *const state_names[CALL_STATE_COUNT] = {
    "absent",        "matched",  "flipped", "ambiguous",   "assumed_reference",
    "other_alleles", "filtered", "no_call", "conflicting", "unknown_reference",
};

static double copies_of(struct call call)
{
    return call_is_used(call.state) ? (double)call.dosage / DOSAGE_ONE : NAN;
}

static void write_list(struct writer *writer, const struct genetics *genetics,
                       const struct call *calls)
{
    write_array(writer, "list");
    for (size_t i = 0; i < genetics->variants.count; i++) {
        const bool used = call_is_used(calls[i].state);
        char label[VARIANT_ID_BYTES];
        variant_set_label(&genetics->variants, i, label);
        write_object(writer, NULL);
        write_text(writer, "variant", label);
        write_text(writer, "effect_allele", variant_set_get(&genetics->variants, i).effect);
        write_text(writer, "status", state_names[calls[i].state]);
        write_number(writer, "copies",
                     used ? copies_of(calls[i]) : 2 * genetics_imputed(genetics, i));
        if (!used)
            write_bool(writer, "imputed", !isnan(genetics_imputed(genetics, i)));
        write_object_end(writer);
    }
    write_array_end(writer);
}

void genotypes_write_account(struct writer *writer, const struct patient *patient)
{
    static const char *const placings[PLACING_COUNT] = {"GRCh37", "GRCh38", "unknown",
                                                        "unsupported", "contradicted"};
    const struct genetics *genetics = patient->model->genetics;
    const struct genotypes *genotypes = patient->genotypes;
    if (!genotypes)
        return;
    write_object(writer, GENOTYPES);
    write_integer(writer, "variants", (int64_t)genetics->variants.count);
    for (size_t kind = 0; kind < COUNT_KINDS; kind++)
        write_integer(writer, count_names[kind], genotypes->account.counts[kind]);
    write_text(writer, "build", placings[genotypes->placing]);
    write_optional_text(writer, "population", genetics->population);
    if (genetics->male_x_copies)
        write_integer(writer, "male_x_copies", genetics->male_x_copies);
    if (genotypes->list && genotypes->calls)
        write_list(writer, genetics, genotypes->calls);
    write_object_end(writer);
}

void genotypes_write_pathways(struct writer *writer, const struct model *model,
                              const struct pathway_report *report, double total)
{
    if (!report)
        return;
    write_object(writer, "pathways");
    for (int raising = 1; raising >= 0; raising--) {
        write_array(writer, raising ? "raising" : "lowering");
        for (const struct pathway_share *share = report->shares;
             share < report->shares + report->count; share++) {
            if ((share->contribution > 0) != raising)
                continue;
            write_object(writer, NULL);
            write_text(writer, "name", model->genetics->pathways->names[share->name]);
            write_number(writer, "contribution", share->contribution);
            write_object_end(writer);
            total -= share->contribution;
        }
        write_array_end(writer);
    }
    write_number(writer, "others", total);
    write_object_end(writer);
}

static void write_calls(struct writer *writer, const struct variant_set *set,
                        const struct call *calls)
{
    write_object(writer, GENOTYPES);
    for (size_t i = 0; i < set->count; i++) {
        if (calls[i].state == CALL_ABSENT)
            continue;
        const struct variant variant = variant_set_get(set, i);
        char key[VARIANT_ID_BYTES + 24];
        variant_set_label(set, i, key);
        if (set->items[i].shared)
            snprintf(key + strlen(key), sizeof key - VARIANT_ID_BYTES, "#%zu", i);
        genotype_write(writer, key, &variant, copies_of(calls[i]));
    }
    write_object_end(writer);
}

void genotypes_write_input(struct writer *writer, const struct patient *patient)
{
    const struct genotypes *genotypes = patient->genotypes;
    if (genotypes && genotypes->supplied)
        write_raw(writer, GENOTYPES, genotypes->supplied, strlen(genotypes->supplied));
    else if (genotypes && genotypes->calls)
        write_calls(writer, &patient->model->genetics->variants, genotypes->calls);
}

static void write_variant(struct writer *writer, const struct genetics *genetics, size_t index)
{
    const struct variant variant = variant_set_get(&genetics->variants, index);
    char label[VARIANT_ID_BYTES];
    variant_set_label(&genetics->variants, index, label);
    write_object(writer, NULL);
    write_text(writer, "id", label);
    write_optional_text(writer, "chromosome", chromosome_name(variant.chromosome));
    for (size_t build = 0; build < BUILD_COUNT; build++)
        if (variant.positions[build])
            write_integer(writer, build_names[build], variant.positions[build]);
    write_text(writer, "effect", variant.effect);
    write_text(writer, "other", variant.other);
    write_number(writer, "frequency", variant.frequency);
    write_object(writer, "weights");
    for (const struct weights *weights = genetics->weights;
         weights < genetics->weights + genetics->weight_count; weights++) {
        if (isnan(weights->per_copy[index]))
            write_numbers(writer, weights->name, weights->by_copies[index], 3);
        else
            write_number(writer, weights->name, weights->per_copy[index]);
    }
    write_object_end(writer);
    write_object_end(writer);
}

void genetics_write_card(struct writer *writer, const struct model *model)
{
    const struct genetics *genetics = model->genetics;
    if (!genetics)
        return;
    write_object(writer, "genetics");
    write_text(writer, "missing", genetics->bounded ? "bound" : "impute");
    write_number(writer, "min_coverage", genetics->min_coverage);
    write_optional_text(writer, "population", genetics->population);
    write_json(writer, "source",
               json_object_get(json_object_get(model->document, "genetics"), "source"));
    write_integer(writer, "variant_count", (int64_t)genetics->variants.count);
    if (genetics->pathways)
        write_integer(writer, "pathway_count", (int64_t)genetics->pathways->name_count);
    if (genetics->variants.count <= GENETICS_FEW_VARIANTS) {
        write_array(writer, "variants");
        for (size_t i = 0; i < genetics->variants.count; i++)
            write_variant(writer, genetics, i);
        write_array_end(writer);
    }
    write_object_end(writer);
}

void genetics_write_schema(struct writer *writer, const struct model *model)
{
    static const char schema[] =
        "{\"type\":[\"object\",\"null\"],\"title\":\"Genotypes\",\"description\":\"Each variant's "
        "two alleles under its id, such as AC, in either order and on either strand.\","
        "\"additionalProperties\":{\"type\":[\"string\",\"object\",\"null\"]}}";
    if (model->genetics)
        write_raw(writer, GENOTYPES, schema, sizeof schema - 1);
}
