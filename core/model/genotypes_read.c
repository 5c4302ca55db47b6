/* Genotypes as JSON: {"rs2736100": "AC", "chr5:1287194": {"G": 0.93}}. */
#include "core/model/genotypes.h"

#include <stdio.h>

bool genotype_options_read(const struct place *place, struct genotype_options *options,
                           struct error *err)
{
    struct genotype_words words = {0};
    *options = GENOTYPE_DEFAULTS;
    const struct field fields[] = {
        {"build", FIELD_TEXT, &words.build},
        {"strand", FIELD_TEXT, &words.strand},
        {"absent", FIELD_TEXT, &words.absent},
        {"hard_calls", FIELD_BOOL, &options->hard_calls},
        {"sample", FIELD_TEXT, &options->sample},
        {"list", FIELD_BOOL, &options->list},
        {0},
    };
    return !place->json || json_is_null(place->json) ||
           (place_read_fields(place, fields, err) && genotype_options_choose(options, &words, err));
}

/* A key is an id, or [BUILD:]CHROMOSOME:POSITION. What follows a # only keeps keys apart. */
static struct site site_of_key(const char *key, enum build *build)
{
    struct slice rest = slice_of(key);
    struct site site = {.ids = slice_cut(&rest, '#')};
    rest = site.ids;
    struct slice first = slice_cut(&rest, ':');
    if (rest.text && build_parse(first) != BUILD_UNKNOWN) {
        *build = build_parse(first);
        first = slice_cut(&rest, ':');
    }
    if (rest.text && slice_whole(slice_cut(&rest, ':'), &site.position))
        site.chromosome = chromosome_parse(first);
    return site;
}

static bool see_value(const struct place *value, struct site *site, struct seen *seen)
{
    struct place dosage = {0};
    if (json_is_string(value->json) || json_is_null(value->json)) {
        site_see_genotype(site, seen, slice_of(json_string_value(value->json)));
        return true;
    }
    if (json_object_size(value->json) != 1 || !place_next(value, &dosage))
        return false;
    const double copies = json_number_value(dosage.json);
    if (!json_is_number(dosage.json) || copies < 0 || copies > 2)
        return false;
    site_see_dosage(site, seen, slice_of(dosage.key), dosage_of(copies));
    return true;
}

/* One id may name several variants, each with another ALT: a genotype need fit only one. */
static bool refuse_misfit(struct patient *patient, const struct panel *panel, const char *key,
                          struct error *err)
{
    const struct variant variant = variant_set_get(&panel->genetics->variants, panel->expected - 1);
    char detail[200];
    snprintf(detail, sizeof detail,
             "must be two of its alleles, %.40s and %.40s, on either strand; or null if unknown",
             variant.effect, variant.other ? variant.other : "another");
    return genotypes_refuse(patient, key, detail, err);
}

static bool add_members(struct patient *patient, const struct place *object, struct panel *panel,
                        struct error *err)
{
    enum build stated = panel->options.build;
    for (struct place member = {0}; place_next(object, &member);) {
        enum build build = panel->options.build;
        struct site site = site_of_key(member.key, &build);
        struct seen seen;
        const size_t fits = panel->fits, misfits = panel->misfits;
        stated = stated == BUILD_UNKNOWN ? build : stated;
        if (!see_value(&member, &site, &seen)) {
            if (!genotypes_refuse(patient, member.key,
                                  "must be a genotype such as \"AC\", an allele's copies from 0 to "
                                  "2 such as {\"A\": 0.9}, or null if unknown",
                                  err))
                return false;
        } else if (!panel_add(panel, &site, build, err) ||
                   (panel->misfits > misfits && panel->fits == fits &&
                    !refuse_misfit(patient, panel, member.key, err))) {
            return false;
        }
    }
    return panel_finish(panel, stated, err);
}

static bool keep_supplied(struct patient *patient, const json_t *json, struct error *err)
{
    if (json_object_size(json) > GENETICS_FEW_VARIANTS)
        return true;
    struct buffer text = {0};
    write_json(&(struct writer){&text}, NULL, json);
    const bool kept =
        buffer_check(&text, err) &&
        (patient->genotypes->supplied = arena_copy(patient->arena, text.data, text.size, err));
    buffer_close(&text);
    return kept;
}

bool genotypes_read(struct patient *patient, const struct place *member, struct error *err)
{
    if (!json_is_object(member->json) && !json_is_null(member->json))
        return genotypes_refuse(patient, NULL, "must be an object such as {\"rs2736100\": \"AC\"}",
                                err);
    if (patient->genotype_options.absent_is_reference)
        return genotypes_refuse(patient, NULL, "must be a VCF for absent to mean reference", err);
    const size_t problems = patient->problem_count;
    struct panel panel;
    const bool read =
        panel_open(&panel, patient->model->genetics, &patient->genotype_options, 1, ARENA_UNLIMITED,
                   err) &&
        add_members(patient, member, &panel, err) &&
        (patient->problem_count > problems ||
         (genotypes_set_only(patient, &panel, err) && keep_supplied(patient, member->json, err)));
    panel_close(&panel);
    return read;
}
