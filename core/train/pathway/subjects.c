#include "core/train/pathway/subjects.h"

#include "core/train/columns.h"
#include "core/train/name_index.h"

#include <assert.h>
#include <endian.h>
#include <inttypes.h>
#include <math.h>

enum { SAMPLE = CLINICAL_COUNT, DIAGNOSIS, KIND_COUNT };

const char *const disease_names[DISEASE_COUNT + 1] = {"none", "adenocarcinoma", "squamous",
                                                      "other"};
const char *const clinical_names[CLINICAL_COUNT + 1] = {"age", "sex", "pack_years"};

static const double most_missing_calls = 0.1;

static const struct alias diagnoses[] = {
    {"control", NO_CANCER},      {"no cancer", NO_CANCER},
    {"healthy", NO_CANCER},      {"AC", ADENOCARCINOMA},
    {"ADC", ADENOCARCINOMA},     {"adeno", ADENOCARCINOMA},
    {"LUAD", ADENOCARCINOMA},    {"SCC", SQUAMOUS},
    {"squamous cell", SQUAMOUS}, {"squamous cell carcinoma", SQUAMOUS},
    {"LUSC", SQUAMOUS},          {"small cell", OTHER_CANCER},
    {"SCLC", OTHER_CANCER},      {"large cell", OTHER_CANCER},
    {"mixed", OTHER_CANCER},     {"other lung cancer", OTHER_CANCER},
};

static const struct input diagnosis = {.name = "diagnosis",
                                       .type = INPUT_CATEGORY,
                                       .max = DISEASE_COUNT - 1,
                                       .values = disease_names,
                                       .aliases = diagnoses,
                                       .alias_count = COUNT_OF(diagnoses)};

struct joining {
    const struct clinical_input *inputs;
    struct name_index by_sample;
    struct subjects *subjects; /* its items are by sample until the end */
    uint64_t *lines;           /* of each sample's row, or 0 */
    bool *complete;
    size_t joined;
};

static bool read_row(void *context, const struct table *table, const struct row *row,
                     const size_t *columns, struct error *err)
{
    struct joining *joining = context;
    const size_t sample = name_index_find(&joining->by_sample, row->cells[columns[SAMPLE]].text);
    if (sample == NAME_ABSENT) {
        joining->subjects->without_genotypes++;
        return true;
    }
    if (name_index_next(&joining->by_sample, sample) != NAME_ABSENT)
        return table_fail(table, row->line, columns[SAMPLE], err,
                          "two samples of the genotypes have this id");
    if (joining->lines[sample])
        return table_fail(table, row->line, columns[SAMPLE], err, "repeats the id of line %" PRIu64,
                          joining->lines[sample]);
    joining->lines[sample] = row->line;
    joining->joined++;
    double values[KIND_COUNT] = {0}, sum = 0;
    for (size_t kind = 0; kind < KIND_COUNT; sum += values[kind++]) {
        if (kind == SAMPLE)
            continue;
        const struct input *input = kind == DIAGNOSIS ? &diagnosis : &joining->inputs[kind].input;
        if (!clinical_read(input, table, column_text(table, row, columns[kind]), row->line,
                           columns[kind], &values[kind], err))
            return false;
    }
    joining->complete[sample] = !isnan(sum);
    joining->subjects->incomplete += !joining->complete[sample];
    if (joining->complete[sample]) {
        joining->subjects->items[sample] = (struct subject){
            sample,
            (enum disease)values[DIAGNOSIS],
            {values[CLINICAL_AGE], values[CLINICAL_SEX], values[CLINICAL_PACK_YEARS]}};
    }
    return true;
}

/* Few hard calls are missing, so those are looked at only in a word that has one. */
static void add_missing(struct call_row calls, size_t samples, uint32_t *missing)
{
    enum { PER_WORD = CODES_PER_BYTE * sizeof(uint64_t) };
    static_assert(CODE_MISSING == 1, "a missing call has its low bit alone");
    size_t sample = 0;
    for (; calls.form != ROW_DOSAGES && samples - sample >= PER_WORD; sample += PER_WORD) {
        uint64_t word;
        memcpy(&word, (const uint8_t *)calls.data + sample / CODES_PER_BYTE, sizeof word);
        word = le64toh(word);
        for (word &= ~(word >> 1) & 0x5555555555555555; word; word &= word - 1)
            missing[sample + (size_t)__builtin_ctzll(word) / 2]++;
    }
    for (; sample < samples; sample++)
        missing[sample] += row_dosage(calls, sample) == DOSAGE_MISSING;
}

/* Returns the number of variants looked at: those of the autosomes, which everyone has. */
static size_t count_missing_calls(const struct cohort *cohort, uint32_t *missing)
{
    size_t variants = 0;
    for (size_t v = 0; v < cohort->variant_count; v++) {
        const struct call_row calls = cohort->variants[v].calls;
        if (cohort->variants[v].variant.chromosome >= CHROMOSOME_X)
            continue;
        variants++;
        add_missing(calls, cohort->sample_count, missing);
    }
    return variants;
}

static bool keep_usable(const struct joining *joining, const struct cohort *cohort,
                        struct arena *arena, struct error *err)
{
    struct subjects *subjects = joining->subjects;
    uint32_t *missing;
    if (!ARENA_NEW(arena, missing, cohort->sample_count, err))
        return false;
    const double most = most_missing_calls * (double)count_missing_calls(cohort, missing);
    for (size_t sample = 0; sample < cohort->sample_count; sample++) {
        if (joining->complete[sample] && missing[sample] > most)
            subjects->poorly_called++;
        else if (joining->complete[sample])
            subjects->items[subjects->count++] = subjects->items[sample];
    }
    return true;
}

bool subjects_read(const char *path, const char *outcome, const struct clinical_input *inputs,
                   const struct cohort *cohort, struct arena *arena, struct subjects *subjects,
                   struct error *err)
{
    const struct column_kind kinds[KIND_COUNT] = {
        [CLINICAL_AGE] = {COLUMN_NAMES("age"), true},
        [CLINICAL_SEX] = {COLUMN_NAMES("sex", "gender"), true},
        [CLINICAL_PACK_YEARS] = {COLUMN_NAMES("pack_years"), true},
        [SAMPLE] = {SAMPLE_NAMES, true},
        [DIAGNOSIS] = {outcome ? COLUMN_NAMES(outcome) : COLUMN_NAMES("diagnosis", "histology"),
                       true},
    };
    struct joining joining = {inputs, .subjects = subjects};
    *subjects = (struct subjects){0};
    if (!ARENA_NEW(arena, subjects->items, cohort->sample_count, err) ||
        !ARENA_NEW(arena, joining.lines, cohort->sample_count, err) ||
        !ARENA_NEW(arena, joining.complete, cohort->sample_count, err) ||
        !name_index_make(cohort->samples, cohort->sample_count, arena, &joining.by_sample, err) ||
        !columns_read(path, kinds, KIND_COUNT, read_row, &joining, err))
        return false;
    if (!ids_check_join(joining.joined, joining.joined + subjects->without_genotypes,
                        cohort->sample_count, "genotypes", err))
        return fail_in_file(err, path);
    return keep_usable(&joining, cohort, arena, err);
}
