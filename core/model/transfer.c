#include "core/model/transfer.h"

#include "core/base/document.h"
#include "core/genetics/likeness.h"
#include "core/model/compatibility.h"
#include "core/model/explain.h"
#include "core/model/genotypes.h"

#include <math.h>

static const struct input *find_source(const struct model *from, const struct input *input)
{
    const struct input *source = model_input(from, input->name);
    for (const char *const *name = input->other_names; !source && *name; name++)
        source = model_input(from, *name);
    return source;
}

static bool has_new_variants(const struct genetics *from, const struct genetics *to)
{
    for (size_t i = 0; i < to->variants.count; i++)
        if (likeness_counterpart(&to->variants, i, &from->variants) == NO_COUNTERPART)
            return true;
    return false;
}

bool transfer_open(struct transfer *transfer, const struct model *from, const struct model *to,
                   struct arena *arena, struct error *err)
{
    *transfer = (struct transfer){from, to};
    if (!ARENA_NEW(arena, transfer->sources, to->input_count, err))
        return false;
    for (size_t i = 0; i < to->input_count; i++) {
        transfer->sources[i] = find_source(from, &to->inputs[i]);
        transfer->has_new_inputs |= !transfer->sources[i];
    }
    if (from->genetics && to->genetics) {
        transfer->same_genetic_facts = likeness_same_facts(from->genetics, to->genetics);
        transfer->has_new_variants =
            !transfer->same_genetic_facts && has_new_variants(from->genetics, to->genetics);
    }
    return true;
}

static bool move_value(const struct input *source, const struct input *input, double stored,
                       double *value, struct error *err)
{
    if (!input_means_the_same(source, input, err))
        return false;
    if (source->type != INPUT_CATEGORY)
        return input_from_number(input, stored, value, err);
    const char *name = source->values[(size_t)stored];
    return input_from_text(input, name, strlen(name), value, err);
}

/* The values that were still possible, in the new version's order. */
static void move_categories(const struct input *source, const struct input *input,
                            struct span known, struct span *span)
{
    struct span moved = {INFINITY, -INFINITY};
    if (known.low == source->min && known.high == source->max)
        return; /* nothing was known, so a value that the new version adds is possible too */
    for (size_t stored = (size_t)known.low; stored <= (size_t)known.high; stored++) {
        struct error lost;
        double value;
        if (!move_value(source, input, (double)stored, &value, &lost))
            return;
        moved = (struct span){fmin(moved.low, value), fmax(moved.high, value)};
    }
    *span = moved;
}

/* What was known of an unknown, such as a least age or that they have smoked, still holds. */
static void move_unknown(const struct input *source, const struct input *input, struct span known,
                         struct patient *moved)
{
    struct span *span = &moved->facts[input - moved->model->inputs].span;
    struct error ignored;
    patient_set_unknown(moved, input);
    if (source->type == INPUT_CATEGORY)
        move_categories(source, input, known, span);
    if (source->type == INPUT_CATEGORY || !input_means_the_same(source, input, &ignored) ||
        known.low > input->max || known.high < input->min)
        return;
    if (known.low > source->min)
        span->low = fmax(span->low, known.low);
    if (known.high < source->max)
        span->high = fmin(span->high, known.high);
}

static bool move_fact(const struct input *source, const struct input *input,
                      const struct fact *fact, struct patient *moved, struct error *err)
{
    struct error why;
    double value;
    if (fact->state == FACT_UNKNOWN)
        move_unknown(source, input, fact->span, moved);
    if (fact->state != FACT_GIVEN)
        return true;
    if (!move_value(source, input, fact->span.low, &value, &why))
        return patient_refuse(moved, input->name, why.detail, err);
    patient_set(moved, input, value);
    return true;
}

static bool copy_genetic_facts(const struct patient *stored, struct patient *moved,
                               struct error *err)
{
    const struct model *from = stored->model, *to = moved->model;
    memcpy(moved->facts + to->input_count, stored->facts + from->input_count,
           (to->fact_count - to->input_count) * sizeof *moved->facts);
    moved->genotypes = stored->genotypes;
    return account_covers(&stored->genotypes->account, to->genetics) ||
           genotypes_refuse(moved, NULL, "has too few of the model's variants", err);
}

/* Of a file, only the calls that the old version used were kept. A variant that is not among them
 * may well have been in the file, so it must not pass for missing. */
static bool must_read_genotypes(const struct transfer *transfer, const struct patient *stored)
{
    if (!transfer->to->genetics || transfer->same_genetic_facts)
        return false;
    return stored->genotypes ? stored->genotypes->supplied || !transfer->has_new_variants
                             : stored->unused != NULL;
}

static bool is_still_wanted(const struct transfer *transfer, const struct patient *stored,
                            const char *name)
{
    if (strcmp(name, GENOTYPES) == 0)
        return must_read_genotypes(transfer, stored);
    const struct input *input = model_input(transfer->to, name);
    return input && !transfer->sources[input - transfer->to->inputs];
}

/* What was sent but is not among the stored facts is read as a request's JSON would be. */
static bool read_the_rest(const struct transfer *transfer, const struct patient *stored,
                          struct patient *moved, struct error *err)
{
    struct buffer text = {0};
    inputs_write(&(struct writer){&text}, NULL, stored);
    json_t *inputs =
        buffer_check(&text, err) ? document_parse(text.data, text.size, SIZE_MAX, err) : NULL;
    for (void *member = json_object_iter(inputs), *next; member; member = next) {
        next = json_object_iter_next(inputs, member);
        if (!is_still_wanted(transfer, stored, json_object_iter_key(member)))
            json_object_del(inputs, json_object_iter_key(member));
    }
    if (stored->genotypes && (int)stored->genotypes->placing < BUILD_COUNT)
        moved->genotype_options.build = (enum build)stored->genotypes->placing;
    const bool read = inputs && patient_read_inputs(moved, inputs, NULL, err);
    json_decref(inputs);
    buffer_close(&text);
    return read;
}

bool transfer_patient(const struct transfer *transfer, const struct patient *stored,
                      struct patient *moved, struct error *err)
{
    if (!patient_open(moved, transfer->to, stored->arena, err))
        return false;
    for (size_t i = 0; i < transfer->to->input_count; i++) {
        const struct input *source = transfer->sources[i];
        if (source && !move_fact(source, &transfer->to->inputs[i],
                                 &stored->facts[source - transfer->from->inputs], moved, err))
            return false;
    }
    if (transfer->same_genetic_facts && stored->genotypes &&
        !copy_genetic_facts(stored, moved, err))
        return false;
    const bool has_more =
        (transfer->has_new_inputs && stored->unused) || must_read_genotypes(transfer, stored);
    return !has_more || read_the_rest(transfer, stored, moved, err);
}
