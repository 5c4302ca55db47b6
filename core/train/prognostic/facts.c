#include "core/train/prognostic/facts.h"

#include "core/train/columns.h"

const char *const fact_names[NAMED_FACTS] = {"batch", "tissue", "age", "stage"};

static const struct alias tissue_words[] = {
    {"tumor", TISSUE_TUMOUR},           {"cancer", TISSUE_TUMOUR},
    {"primary tumor", TISSUE_TUMOUR},   {"lung tumor", TISSUE_TUMOUR},
    {"lung cancer", TISSUE_TUMOUR},     {"primary lung tumor", TISSUE_TUMOUR},
    {"lung carcinoma", TISSUE_TUMOUR},  {"adjacent", TISSUE_NORMAL},
    {"adjacent normal", TISSUE_NORMAL}, {"normal lung", TISSUE_NORMAL},
    {"healthy lung", TISSUE_HEALTHY},   {"solid tissue normal", TISSUE_NORMAL},
};

static const struct input tissue = {.name = "tissue",
                                    .type = INPUT_CATEGORY,
                                    .max = TISSUE_HEALTHY,
                                    .values =
                                        (const char *const[]){"tumour", "normal", "healthy", NULL},
                                    .aliases = tissue_words,
                                    .alias_count = COUNT_OF(tissue_words)};

struct joining {
    const struct fact_reader *reader;
    const struct frame *frame;
    struct arena *arena;
    size_t *samples; /* by row; NAME_ABSENT if it has no expression */
};

const char **facts_sample_ids(const struct frame *frame, struct arena *arena, struct error *err)
{
    size_t column;
    const char **ids =
        column_find(frame->table, (struct column_kind){SAMPLE_NAMES, true}, &column, err)
            ? frame_texts(frame, column, arena, err)
            : NULL;
    for (size_t row = 0; ids && row < frame->row_count; row++) {
        if (!ids[row]) {
            table_error(frame->table, frame->lines[row], column, err, "must name a sample");
            return NULL;
        }
    }
    return ids;
}

static bool join_rows(struct joining *joining, struct error *err)
{
    const struct fact_reader *reader = joining->reader;
    const struct frame *frame = joining->frame;
    const char **ids = facts_sample_ids(frame, joining->arena, err);
    const size_t samples = reader->study->expression.rows;
    size_t joined = 0;
    if (!ids || !ARENA_NEW(joining->arena, joining->samples, frame->row_count, err))
        return false;
    for (size_t row = 0; row < frame->row_count; row++) {
        const size_t sample = joining->samples[row] = name_index_find(&reader->by_sample, ids[row]);
        if (sample == NAME_ABSENT)
            continue;
        if (reader->listed[sample])
            return fail(err, ERR_INVALID, "", "line %zu repeats a sample id",
                        (size_t)frame->lines[row]);
        reader->listed[sample] = true;
        joined++;
    }
    return ids_check_join(joined, frame->row_count, samples, "expression", err);
}

static bool find_column(const struct joining *joining, enum fact fact, size_t *column,
                        struct error *err)
{
    const struct prognostic_sources *sources = joining->reader->sources;
    const struct table *table = joining->frame->table;
    const char *name = sources->columns[fact];
    *column = TABLE_NO_COLUMN;
    if (!joining->reader->study->facts[fact] || (name && strcmp(name, "none") == 0) ||
        (!name && fact == FACT_BATCH && joining->frame != sources->samples))
        return true;
    if (name || fact >= FACT_AGE)
        return table_find(table, name ? name : fact_names[fact], column, err);
    return table_find_optional(table, fact_names[fact], column, err);
}

static bool read_fact(const struct joining *joining, enum fact fact, const struct input *input,
                      struct error *err)
{
    const struct frame *frame = joining->frame;
    struct prognostic_study *study = joining->reader->study;
    size_t column;
    if (!find_column(joining, fact, &column, err))
        return false;
    if (column == TABLE_NO_COLUMN)
        return true;
    const char **texts = frame_texts(frame, column, joining->arena, err);
    for (size_t row = 0; texts && row < frame->row_count; row++) {
        const size_t sample = joining->samples[row];
        if (sample == NAME_ABSENT)
            continue;
        if (input) {
            if (!clinical_read(input, frame->table, texts[row], frame->lines[row], column,
                               &study->facts[fact][sample], err))
                return false;
            continue;
        }
        const char **name = &joining->reader->batch_names[sample];
        *name = texts[row] ? arena_print(&study->arena, err, "%s", texts[row]) : NULL;
        if (texts[row] && !*name)
            return false;
    }
    return texts;
}

static bool read_outcome(const struct joining *joining, struct error *err)
{
    const struct fact_reader *reader = joining->reader;
    struct dataset outcome;
    if (!dataset_read_outcome(&outcome, joining->frame, &reader->sources->outcome, joining->arena,
                              err))
        return false;
    for (size_t row = 0; row < outcome.rows; row++) {
        if (joining->samples[row] != NAME_ABSENT) {
            reader->study->facts[FACT_TIME][joining->samples[row]] = outcome.response.times[row];
            reader->study->facts[FACT_EVENT][joining->samples[row]] = outcome.response.values[row];
        }
    }
    return true;
}

bool facts_read(const struct fact_reader *reader, const struct frame *frame, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct joining joining = {reader, frame, &arena};
    const bool read = join_rows(&joining, err) && read_fact(&joining, FACT_BATCH, NULL, err) &&
                      read_fact(&joining, FACT_TISSUE, &tissue, err) &&
                      read_fact(&joining, FACT_AGE, &reader->study->age.input, err) &&
                      read_fact(&joining, FACT_STAGE, &reader->study->stage.input, err) &&
                      (!reader->sources->outcome.outcome || read_outcome(&joining, err));
    arena_close(&arena);
    return read;
}
