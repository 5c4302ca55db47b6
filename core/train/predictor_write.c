/* A predictor as an artefact declares and checks it. */
#include "core/train/predictor.h"

#include "core/base/number.h"

#include <math.h>
#include <stdio.h>

/* How many times the data's range the limits lie beyond it. They are there to catch a wrong unit,
 * and `studied` warns long before. */
static const double LIMIT_RANGES = 3;

struct spread predictor_spread(const struct predictor *predictor, size_t rows)
{
    struct spread spread = {INFINITY, -INFINITY, .whole = true};
    const double *values = predictor->values;
    double count = 0, squares = 0;
    for (size_t i = 0; i < rows; i++) {
        if (isnan(values[i]))
            continue;
        count++;
        spread.mean += values[i];
        spread.min = values[i] < spread.min ? values[i] : spread.min;
        spread.max = values[i] > spread.max ? values[i] : spread.max;
        spread.whole = spread.whole && values[i] == floor(values[i]);
        if (predictor->type == INPUT_CATEGORY)
            spread.levels |= (uint64_t)1 << (int)values[i];
    }
    spread.mean /= count;
    for (size_t i = 0; i < rows; i++)
        squares += isnan(values[i]) ? 0 : (values[i] - spread.mean) * (values[i] - spread.mean);
    spread.deviation = sqrt(squares / count);
    return spread;
}

/* The nearest number that is short in decimal, with a last digit at most a tenth of `grain`. */
static double shorten(double value, double grain)
{
    if (value == 0 || grain == 0)
        return value;
    const double digits = floor(log10(fabs(value))) - floor(log10(grain)) + 1;
    char text[2 * NUMBER_TEXT_BYTES];
    const int length = snprintf(text, sizeof text, "%.*e", (int)fmin(fmax(digits, 0), 16), value);
    double rounded;
    return number_parse(text, (size_t)length, &rounded) ? rounded : value;
}

static void write_limits(struct writer *writer, const struct spread *spread)
{
    const double range = spread->max - spread->min;
    const bool never_negative = spread->min == 0 || (spread->min > 0 && spread->whole);
    const double low = shorten(spread->min - LIMIT_RANGES * range, range);
    write_number(writer, "min", never_negative ? fmax(low, 0) : low);
    write_number(writer, "max", shorten(spread->max + LIMIT_RANGES * range, range));
}

static void write_own_declaration(struct writer *writer, const struct predictor *predictor,
                                  const struct spread *spread)
{
    write_text(writer, "type", input_type_names[predictor->type]);
    if (predictor->heading) {
        write_array(writer, "other_names");
        write_text(writer, NULL, predictor->heading);
        write_array_end(writer);
    }
    if (predictor->type == INPUT_CATEGORY) {
        write_array(writer, "values");
        for (const char *const *level = predictor->levels; *level; level++)
            write_text(writer, NULL, *level);
        write_array_end(writer);
    } else if (predictor->type != INPUT_BOOLEAN) {
        write_limits(writer, spread);
    }
}

void predictor_write_declaration(struct writer *writer, const struct predictor *predictor,
                                 const struct spread *spread)
{
    write_object(writer, predictor->name);
    if (!predictor->standard)
        write_own_declaration(writer, predictor, spread);
    /* A derivation names other inputs, which this model need not have. */
    const struct place standard = {(json_t *)predictor->standard};
    for (struct place member = {0}; place_next(&standard, &member);)
        if (strcmp(member.key, "derived") != 0)
            write_json(writer, member.key, member.json);
    if (predictor->type == INPUT_NUMBER || predictor->type == INPUT_INTEGER)
        write_numbers(writer, "studied", (double[]){spread->min, spread->max}, 2);
    write_object_end(writer);
}

size_t predictor_probes(const struct predictor *predictor, const struct spread *spread)
{
    if (predictor->type == INPUT_CATEGORY)
        return (size_t)__builtin_popcountll(spread->levels);
    return predictor->bin_count               ? predictor->bin_count + 1
           : predictor->type == INPUT_BOOLEAN ? 2
                                              : 3;
}

double predictor_probe(const struct predictor *predictor, const struct spread *spread, size_t probe)
{
    const size_t turn = probe % predictor_probes(predictor, spread);
    if (predictor->type == INPUT_BOOLEAN)
        return (double)turn;
    if (predictor->type == INPUT_CATEGORY) {
        uint64_t levels = spread->levels;
        for (size_t i = 0; i < turn; i++)
            levels &= levels - 1;
        return __builtin_ctzll(levels);
    }
    double value = spread->mean + (double[]){0, 1, -1}[turn % 3] * spread->deviation;
    value = spread->whole ? round(value) : shorten(value, spread->deviation);
    if (predictor->bin_count)
        value = turn ? predictor->bins[turn - 1] : spread->min;
    return fmin(fmax(spread->whole ? ceil(value) : value, spread->min), spread->max);
}

void predictor_write_value(struct writer *writer, const struct predictor *predictor, double value)
{
    if (predictor->type == INPUT_CATEGORY)
        write_text(writer, predictor->name, predictor->levels[(size_t)value]);
    else if (predictor->type == INPUT_BOOLEAN)
        write_bool(writer, predictor->name, value != 0);
    else
        write_number(writer, predictor->name, value);
}
