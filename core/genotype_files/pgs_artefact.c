#include "core/genotype_files/pgs_artefact.h"

#include "core/genetics/draft.h"
#include "core/genotype_files/matching.h"

#include <stdio.h>

enum { TEXT_BYTES = 1024, FEWEST_IN_PANEL = 20 };

static bool halves_male_x(const struct pgs *pgs, const struct pgs_naming *naming)
{
    for (size_t i = 0; i < pgs->count && naming->male_x_copies == 1; i++)
        if (variant_is_x_linked(&pgs->variants[i]))
            return true;
    return false;
}

static struct weights weights_of(const struct pgs *pgs)
{
    return (struct weights){"weight", pgs->per_copy, pgs->by_copies};
}

/* Where a man's X counts once, men and women have different distributions. */
bool pgs_has_distribution(const struct pgs *pgs, const struct pgs_naming *naming)
{
    const struct weights weights = weights_of(pgs);
    bool varies = false;
    for (size_t i = 0; i < pgs->count; i++) {
        const double frequency = pgs->variants[i].frequency;
        if (isnan(frequency))
            return false;
        varies = varies || (frequency > 0 && frequency < 1 &&
                            weight_extreme(&weights, i, 1) > weight_extreme(&weights, i, -1));
    }
    return varies && !halves_male_x(pgs, naming);
}

static void write_about(struct writer *writer, const struct pgs *pgs)
{
    write_object(writer, "about");
    write_optional_text(writer, "outcome", pgs->facts[PGS_TRAIT]);
    write_optional_text(writer, "citation", pgs->facts[PGS_CITATION]);
    write_text(writer, "evidence", pgs->facts[PGS_CITATION] ? "published" : "local");
    write_optional_text(writer, "pgs_id", pgs->facts[PGS_ID]);
    write_optional_text(writer, "pgs_name", pgs->facts[PGS_NAME]);
    write_optional_text(writer, "weight_type", pgs->facts[PGS_WEIGHT_TYPE]);
    write_optional_text(writer, "license", pgs->facts[PGS_LICENSE]);
    write_object_end(writer);
}

static void write_output(struct writer *writer, const char *name, const char *type,
                         const char *value, const char *meaning)
{
    write_object(writer, name);
    write_text(writer, "type", type);
    write_optional_text(writer, "value", value);
    if (!value)
        write_bool(writer, "primary", true);
    write_text(writer, "meaning", meaning);
    write_object_end(writer);
}

static void write_outputs(struct writer *writer, const struct pgs *pgs,
                          const struct pgs_naming *naming)
{
    const bool has_distribution = pgs_has_distribution(pgs, naming);
    char text[TEXT_BYTES];
    write_object(writer, "outputs");
    write_output(writer, "score", "index", NULL,
                 "The sum of the variants' weights for this patient's alleles. It ranks people of "
                 "like ancestry, and is not a probability.");
    if (has_distribution) {
        snprintf(text, sizeof text, "Standard deviations above the mean score in: %s.",
                 naming->population);
        write_output(writer, "z", "index", "(linear - mean.weight) / sd.weight", text);
        snprintf(text, sizeof text, "The percentage who have a lower score in: %s.",
                 naming->population);
        write_output(writer, "percentile", "percentile", "100 * normal_cdf(z)", text);
    }
    write_object_end(writer);
    if (!has_distribution)
        return;
    write_array(writer, "assumes");
    snprintf(text, sizeof text, "For z and percentile, the patient's ancestry is that of: %s.",
             naming->population);
    write_text(writer, NULL, text);
    write_text(writer, NULL,
               "For z and percentile, the variants are independent and their sum is normal. Where "
               "they are linked, as in most large scores, both can be far too extreme.");
    write_array_end(writer);
}

/* Summed here in the plainest way, so that loading tests the engine and the file against it. */
static void write_check(struct writer *writer, const struct pgs *pgs, bool needs_sex)
{
    double sum = 0, magnitude = 1;
    for (size_t i = 0; i < pgs->count; i++) {
        const double weight =
            isnan(pgs->per_copy[i]) ? pgs->by_copies[i][i % 3] : pgs->per_copy[i] * (double)(i % 3);
        sum += weight;
        magnitude += fabs(weight);
    }
    const char *inputs = needs_sex ? "{\"sex\": \"female\"}" : "{}";
    write_array(writer, "checks");
    write_object(writer, NULL);
    write_raw(writer, "inputs", inputs, strlen(inputs));
    write_numbers(writer, "copies", (double[]){0, 1, 2}, 3);
    write_object(writer, "outputs");
    write_number(writer, "score", sum);
    write_object_end(writer);
    write_number(writer, "tolerance", 1e-10 * magnitude);
    write_object_end(writer);
    write_array_end(writer);
}

void pgs_write(struct writer *writer, const struct pgs *pgs, const struct pgs_naming *naming)
{
    static const char sex[] = "{\"sex\": {\"type\": \"category\", \"values\": [\"female\", "
                              "\"male\"], \"aliases\": {\"f\": \"female\", \"m\": \"male\"}}}";
    static const char terms[] =
        "[{\"name\": \"genotypes\", \"value\": \"sum.weight\", \"weight\": 1}]";
    const bool needs_sex = halves_male_x(pgs, naming);
    bool any_frequency = false;
    for (size_t i = 0; i < pgs->count && !any_frequency; i++)
        any_frequency = !isnan(pgs->variants[i].frequency);
    char title[TEXT_BYTES];
    snprintf(title, sizeof title, "%s: polygenic score %s",
             pgs->facts[PGS_TRAIT] ? pgs->facts[PGS_TRAIT] : "Unstated trait",
             pgs->facts[PGS_ID] ? pgs->facts[PGS_ID] : naming->name);
    write_object(writer, NULL);
    write_integer(writer, "format", 1);
    write_text(writer, "name", naming->name);
    write_text(writer, "title", title);
    write_text(writer, "kind", "linear");
    write_about(writer, pgs);
    if (needs_sex)
        write_raw(writer, "inputs", sex, sizeof sex - 1);
    write_raw(writer, "terms", terms, sizeof terms - 1);
    write_outputs(writer, pgs, naming);
    write_check(writer, pgs, needs_sex);
    const struct weight_draft weights = {"weight", pgs->per_copy,
                                         (const double(*)[3])pgs->by_copies};
    genetics_write(writer, &(struct genetics_draft){
                               .population = any_frequency ? naming->population : NULL,
                               .male_x_copies = naming->male_x_copies,
                               .variants = pgs->variants,
                               .variant_count = pgs->count,
                               .weights = &weights,
                               .weight_count = 1,
                           });
    write_object_end(writer);
}

static void learn_variant(struct variant *variant, const struct panel *panel, size_t index,
                          bool knows_reference)
{
    uint64_t total = 0, called = 0;
    for (size_t sample = 0; sample < panel->sample_count; sample++) {
        const struct call call = panel_call(panel, index, sample);
        total += call.dosage;
        called += call_is_used(call.state);
    }
    variant->frequency = called ? (double)total / (double)(called * DOSAGE_TWO) : NAN;
    if (called && knows_reference)
        variant->reference = panel->links[index].could_be_reference ? REFERENCE_EFFECT
                             : variant->other                       ? REFERENCE_OTHER
                                                                    : REFERENCE_UNKNOWN;
}

bool pgs_learn_from_panel(struct pgs *pgs, const struct genetics *genetics, const char *path,
                          enum build build, struct error *err)
{
    const struct genotype_options options = {build};
    struct genotype_file *file = genotype_file_open((struct genotype_source){path}, &options, err);
    struct panel panel = {0};
    const bool read =
        file &&
        (file->sample_count >= FEWEST_IN_PANEL ||
         fail(err, ERR_INVALID, "", "a panel needs at least %d samples", FEWEST_IN_PANEL)) &&
        panel_from_file(&panel, genetics, file, &options, ARENA_UNLIMITED, err);
    for (size_t i = 0; read && i < pgs->count; i++)
        learn_variant(&pgs->variants[i], &panel, i, file->knows_reference);
    panel_close(&panel);
    genotype_file_close(file);
    return read;
}
