#include "core/genetics/genetics.h"

#include "core/genetics/pathways.h"

enum { MAX_COLUMNS = COLUMN_WEIGHT + GENETICS_MAX_WEIGHTS };

const char *const variant_column_names[] = {
    "GRCh37", "GRCh38", "id", "chromosome", "effect", "other", "reference", "frequency", NULL,
};

struct loading {
    struct genetics *genetics;
    struct bulk_rows *rows;
    struct arena *arena;
    size_t columns[MAX_COLUMNS]; /* an enum column, or COLUMN_WEIGHT plus the weight's index */
    size_t column_count;
};

static bool load_weight_names(struct loading *loading, const struct place *names, struct error *err)
{
    struct genetics *genetics = loading->genetics;
    genetics->weight_count = place_count(names);
    if (genetics->weight_count > GENETICS_MAX_WEIGHTS)
        return place_fail(names, err, "may hold at most %d names", GENETICS_MAX_WEIGHTS);
    if (!ARENA_NEW(loading->arena, genetics->weights, genetics->weight_count, err))
        return false;
    for (struct place name = {0}; place_next(names, &name);) {
        struct weights *weights = &genetics->weights[name.index];
        if (!place_read(&name, FIELD_TEXT, &weights->name, err) ||
            !ARENA_NEW(loading->arena, weights->per_copy, loading->rows->count, err))
            return false;
    }
    return true;
}

/* A row has the cells that `columns` names, and then one for each of `weights`. */
static bool load_columns(struct loading *loading, const struct place *columns,
                         const struct place *weights, struct error *err)
{
    bool seen[COLUMN_WEIGHT] = {0};
    for (struct place name = {0}; place_next(columns, &name);) {
        size_t column;
        if (!place_choice(&name, variant_column_names, &column, err))
            return false;
        if (seen[column])
            return place_fail(&name, err, "is repeated");
        seen[column] = true;
        loading->columns[loading->column_count++] = column;
    }
    if (!seen[COLUMN_EFFECT])
        return place_fail(columns, err, "must include effect");
    if (!load_weight_names(loading, weights, err))
        return false;
    for (size_t i = 0; i < loading->genetics->weight_count; i++)
        loading->columns[loading->column_count++] = COLUMN_WEIGHT + i;
    struct variant_set *set = &loading->genetics->variants;
    return ARENA_NEW(loading->arena, set->items, loading->rows->count, err) &&
           (!seen[COLUMN_FREQUENCY] ||
            ARENA_NEW(loading->arena, set->frequencies, loading->rows->count, err));
}

static void read_weight(struct loading *loading, struct weights *weights, size_t row)
{
    struct bulk_rows *rows = loading->rows;
    if (!bulk_array(rows)) {
        weights->per_copy[row] = bulk_number(rows);
        return;
    }
    struct error why;
    weights->per_copy[row] = NAN;
    if (weights->by_copies || ARENA_NEW(loading->arena, weights->by_copies, rows->count, &why))
        bulk_numbers(rows, weights->by_copies[row], 3);
    else
        bulk_refuse(rows, "%s", why.detail);
}

static struct slice read_allele(struct bulk_rows *rows)
{
    const struct slice allele = bulk_text(rows);
    if (!allele_is_valid(allele))
        bulk_refuse(rows, "must be capital letters from A, C, G and T; or -, I or D for an indel");
    return allele;
}

static uint8_t read_chromosome(struct bulk_rows *rows)
{
    const uint8_t chromosome =
        bulk_is_text(rows) ? chromosome_parse(bulk_text(rows)) : (uint8_t)bulk_below(rows, 25);
    if (!chromosome)
        bulk_refuse(rows, "must be 1 to 22, X, Y or MT");
    return chromosome;
}

static void read_cell(struct loading *loading, enum column column, struct variant_text *variant,
                      struct slice *reference)
{
    struct bulk_rows *rows = loading->rows;
    const bool unknown = column != COLUMN_EFFECT && bulk_null(rows);
    if (column == COLUMN_FREQUENCY) {
        const double frequency = unknown ? NAN : bulk_number(rows);
        loading->genetics->variants.frequencies[rows->row - 1] = frequency;
        if (frequency < 0 || frequency > 1)
            bulk_refuse(rows, "must be a frequency from 0 to 1");
    } else if (unknown) {
        return;
    } else if (column == COLUMN_ID) {
        variant->id = bulk_text(rows);
        if (!id_is_valid(variant->id))
            bulk_refuse(rows, "must be 1 to %d bytes, without ; or #", VARIANT_ID_BYTES - 1);
    } else if (column == COLUMN_CHROMOSOME) {
        variant->chromosome = read_chromosome(rows);
    } else if (column < COLUMN_ID) {
        variant->positions[column] = bulk_below(rows, UINT32_MAX);
    } else {
        *(column == COLUMN_EFFECT  ? &variant->effect
          : column == COLUMN_OTHER ? &variant->other
                                   : reference) = read_allele(rows);
    }
}

static void check_row(struct bulk_rows *rows, struct variant_text *variant, struct slice reference)
{
    const size_t cells = rows->cell;
    rows->cell = 0;
    const bool placed = variant->positions[BUILD_GRCH37] || variant->positions[BUILD_GRCH38];
    if (placed ? !variant->chromosome : !variant->id.length)
        bulk_refuse(rows, "must have an id, or a chromosome with its position");
    if (slices_equal(variant->effect, variant->other))
        bulk_refuse(rows, "must have two different alleles");
    if (reference.length && slices_equal(reference, variant->effect))
        variant->reference = REFERENCE_EFFECT;
    else if (reference.length && slices_equal(reference, variant->other))
        variant->reference = REFERENCE_OTHER;
    else if (reference.length)
        bulk_refuse(rows, "must have its effect or other allele as its reference");
    rows->cell = cells;
}

static bool load_rows(struct loading *loading, struct error *err)
{
    struct genetics *genetics = loading->genetics;
    struct bulk_rows *rows = loading->rows;
    while (bulk_next_row(rows)) {
        struct variant_text variant = {0};
        struct slice reference = {0};
        for (size_t i = 0; i < loading->column_count; i++) {
            const size_t column = loading->columns[i];
            bulk_next_cell(rows);
            if (column >= COLUMN_WEIGHT)
                read_weight(loading, &genetics->weights[column - COLUMN_WEIGHT], rows->row - 1);
            else
                read_cell(loading, (enum column)column, &variant, &reference);
        }
        check_row(rows, &variant, reference);
        variant_set_add(&genetics->variants, &variant);
    }
    return bulk_check(rows, err) && variant_set_index(&genetics->variants, loading->arena, err);
}

static bool is_x_linked(const struct variant_set *set, size_t index)
{
    if (set->items[index].chromosome != CHROMOSOME_X)
        return false;
    const struct variant variant = variant_set_get(set, index);
    return variant_is_x_linked(&variant);
}

static bool split_x_linked(struct genetics *genetics, struct arena *arena, struct error *err)
{
    const size_t count = genetics->variants.count;
    genetics->sum_count = 2 * genetics->weight_count;
    if (!ARENA_NEW(arena, genetics->sums, genetics->sum_count, err))
        return false;
    for (size_t s = 0; s < genetics->sum_count; s++) {
        const bool on_x = s >= genetics->weight_count;
        const struct weights *whole = &genetics->weights[on_x ? s - genetics->weight_count : s];
        struct weights *part = &genetics->sums[s];
        *part = *whole;
        if (!ARENA_NEW(arena, part->per_copy, count, err))
            return false;
        for (size_t i = 0; i < count; i++)
            if (is_x_linked(&genetics->variants, i) == on_x)
                part->per_copy[i] = whole->per_copy[i];
    }
    return true;
}

static bool choose_sums(struct genetics *genetics, const struct place *place, struct arena *arena,
                        struct error *err)
{
    const struct place coding = place_member(place, "male_x_copies");
    bool any_x_linked = false;
    for (size_t i = 0; i < genetics->variants.count && !any_x_linked; i++)
        any_x_linked = is_x_linked(&genetics->variants, i);
    if (genetics->male_x_copies != 2 &&
        (genetics->male_x_copies != 1 || genetics->bounded || genetics->pathways))
        return place_fail(&coding, err, "must be 2, or 1 in a polygenic score");
    if (!any_x_linked)
        genetics->male_x_copies = 0;
    if (genetics->male_x_copies == 1) {
        if (!split_x_linked(genetics, arena, err))
            return false;
    } else if (!genetics->bounded && !genetics->pathways) {
        genetics->sums = genetics->weights;
        genetics->sum_count = genetics->weight_count;
    }
    for (size_t s = 0; s < genetics->sum_count; s++)
        weights_finish(&genetics->sums[s], genetics->variants.count);
    return true;
}

static bool load_policy(struct genetics *genetics, const struct place *missing, size_t count,
                        struct error *err)
{
    static const char *const policies[] = {"impute", "bound", NULL};
    size_t policy;
    if (!place_choice(missing, policies, &policy, err))
        return false;
    genetics->bounded = policy == 1;
    if (isnan(genetics->min_coverage))
        genetics->min_coverage = genetics->bounded ? 0 : 0.75;
    if (genetics->min_coverage < 0 || genetics->min_coverage > 1)
        return fail(err, ERR_INVALID, "/genetics/min_coverage", "must be from 0 to 1");
    const int most = genetics->bounded ? GENETICS_MAX_BOUNDED : GENETICS_MAX_VARIANTS;
    return (count && count <= (size_t)most) ||
           fail(err, ERR_INVALID, "/variants", "must hold 1 to %d rows, where missing is %s", most,
                policies[policy]);
}

bool genetics_load(struct genetics *genetics, const struct place *place, struct bulk *bulk,
                   size_t class_count, struct arena *arena, struct error *err)
{
    *genetics = (struct genetics){.min_coverage = NAN, .male_x_copies = 2};
    struct loading loading = {genetics, &bulk->variants, arena};
    struct place missing, columns, weights, components;
    const char *source;
    const struct field fields[] = {
        {"missing", FIELD_ANY, &missing, true},
        {"min_coverage", FIELD_NUMBER, &genetics->min_coverage},
        {"male_x_copies", FIELD_INTEGER, &genetics->male_x_copies},
        {"population", FIELD_TEXT, &genetics->population},
        {"columns", FIELD_ARRAY, &columns, true},
        {"weights", FIELD_ARRAY, &weights},
        {"percentile_of", FIELD_ANY, &genetics->percentile_of},
        {"interaction", FIELD_ANY, &genetics->interaction},
        {"components", FIELD_OBJECT, &components},
        {"source", FIELD_TEXT, &source},
        {0},
    };
    if (!place_read_fields(place, fields, err) ||
        !load_policy(genetics, &missing, bulk->variants.count, err) ||
        !load_columns(&loading, &columns, &weights, err) || !load_rows(&loading, err))
        return false;
    if ((bulk->pathways.at || bulk->genes.at || components.json || genetics->interaction.json) &&
        !pathways_load(genetics, &components, bulk, class_count, arena, err))
        return false;
    return choose_sums(genetics, place, arena, err);
}

void genetics_close(struct genetics *genetics)
{
    if (genetics)
        variant_set_close(&genetics->variants);
}
