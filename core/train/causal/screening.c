#include "core/train/causal/screening.h"

#include "core/base/text.h"
#include "core/stats/cholesky.h"
#include "core/stats/lanes.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

static const double MOST_MISSING = 0.3, FIXED_SHARE = 0.99;

/* As in patient_id, "Nodule ID" and studyId, but not solid or THYROID. */
static bool ends_in_id(const char *name)
{
    const size_t length = strlen(name);
    if (length < 3 || strcasecmp(name + length - 2, "id") != 0)
        return false;
    const unsigned char before = (unsigned char)name[length - 3];
    return !isalpha(before) || (islower(before) && name[length - 2] == 'I');
}

bool screening_names_identifier(const char *name)
{
    static const char *const names[] = {
        "",        "id",  "mrn",       "subject",   "patient",    "participant",   "name",
        "record",  "row", "accession", "seqn",      "nhs_number", "patient_id",    "subject_id",
        "case_id", "pid", "sample",    "sample_id", "study_id",   "patient_number"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_matches(name, strlen(name), names[i]))
            return true;
    return ends_in_id(name);
}

/* A column of numbers with a few words in it is a mistake to refuse, not a column to drop. */
bool screening_is_free_text(const struct frame *frame, size_t column)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct levels levels = {0};
    struct error ignored;
    size_t words = 0;
    double value;
    const bool read =
        !frame_is_numeric(frame, column) && frame_levels(frame, column, &levels, &arena, &ignored);
    for (size_t i = 0; read && i < levels.count; i++)
        words += table_parse_number(frame->table,
                                    (struct cell){levels.names[i], strlen(levels.names[i])},
                                    &value) == CELL_NOT_NUMBER;
    const bool is_free = levels.count > PREDICTOR_MAX_LEVELS && 2 * words > levels.count &&
                         !levels_share_a_unit(&levels);
    arena_close(&arena);
    return is_free;
}

/* Whole numbers that rise from row to row, or that are a shuffled count of the rows. */
const char *why_serial_number(const struct predictor *predictor, size_t rows)
{
    const struct spread spread = predictor_spread(predictor, rows);
    const double count = (double)rows;
    bool rising = true;
    for (size_t i = 1; i < rows; i++)
        rising &= predictor->values[i] > predictor->values[i - 1];
    const bool counts =
        spread.max - spread.min == count - 1 &&
        fabs(12 * spread.deviation * spread.deviation / (count * count - 1) - 1) < 1e-9;
    return spread.whole && (rising || counts) ? "it numbers the rows, like an identifier" : NULL;
}

const char *why_uninformative(const struct predictor *predictor, size_t rows)
{
    const struct spread spread = predictor_spread(predictor, rows);
    double missing = 0;
    for (size_t i = 0; i < rows; i++)
        missing += isnan(predictor->values[i]) != 0;
    if (missing > MOST_MISSING * (double)rows)
        return "over 30% of its cells are missing or rare";
    return spread.min < spread.max ? NULL : "it is constant, or nearly";
}

uint64_t screening_blank_rare(const struct predictor *predictor, size_t rows)
{
    size_t counts[SAMPLE_MAX_CLASSES] = {0};
    double *values = predictor->values;
    uint64_t rare = 0;
    for (size_t i = 0; i < rows; i++)
        if (!isnan(values[i]))
            counts[(size_t)values[i]]++;
    for (size_t i = 0; i < rows; i++) {
        if (!isnan(values[i]) && counts[(size_t)values[i]] < SCREENING_LEAST_IN_CLASS) {
            rare |= (uint64_t)1 << (size_t)values[i];
            values[i] = NAN;
        }
    }
    return rare;
}

bool screening_find_fixed(const struct sample *sample, size_t source, bool *fixed,
                          struct arena *arena, struct error *err)
{
    const size_t first = sample->variables[source].first, width = sample->variables[source].width;
    double *factor, weights[SAMPLE_MAX_CLASSES];
    if (!ARENA_NEW(arena, factor, width * width, err))
        return false;
    for (size_t i = 0; i < width; i++)
        memcpy(factor + i * width, sample->gram + (first + i) * sample->width + first,
               width * sizeof *factor);
    cholesky_factor(factor, width);
    for (size_t v = 0; v < sample->count; v++) {
        const struct sampled *variable = &sample->variables[v];
        double explained = 0, variance = 0;
        for (size_t f = variable->first; f < variable->first + variable->width; f++) {
            const double *products = sample->gram + f * sample->width;
            memcpy(weights, products + first, width * sizeof *weights);
            cholesky_solve(factor, width, weights);
            explained += lanes_dot(weights, products + first, width);
            variance += products[f];
        }
        fixed[v] = v != source && explained > FIXED_SHARE * variance;
    }
    return true;
}
