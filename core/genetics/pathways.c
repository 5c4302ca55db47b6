#include "core/genetics/pathways.h"

#include <stdlib.h>

enum { MAX_COMPONENTS = 2000, MAX_PATHWAYS = 100000, MAX_GENES = 1000000 };

/* The equation's weights on one set's components: `count` rows of class_count. */
struct components {
    double *weights;
    size_t count;
};

struct loading {
    struct genetics *genetics;
    struct pathways *pathways;
    struct components components[GENETICS_MAX_WEIGHTS];
    struct buffer indexes;
    struct arena *arena;
    struct error *err;
};

static size_t find_set(const struct genetics *genetics, struct slice name)
{
    size_t set = 0;
    while (set < genetics->weight_count && !slice_is(name, genetics->weights[set].name))
        set++;
    return set;
}

static bool load_components(struct loading *loading, const struct place *list)
{
    const size_t set = find_set(loading->genetics, slice_of(list->key));
    const size_t class_count = loading->pathways->class_count;
    if (set == loading->genetics->weight_count)
        return place_fail(list, loading->err, "is not one of the weights");
    struct components *components = &loading->components[set];
    components->count = place_count(list);
    if (!json_is_array(list->json) || components->count > MAX_COMPONENTS)
        return place_fail(list, loading->err, "must be an array of up to %d rows", MAX_COMPONENTS);
    if (!ARENA_NEW(loading->arena, components->weights, components->count * class_count,
                   loading->err))
        return false;
    for (struct place row = {0}; place_next(list, &row);) {
        const double *weights = place_numbers(&row, class_count, loading->arena, loading->err);
        if (!weights)
            return false;
        memcpy(&components->weights[row.index * class_count], weights,
               class_count * sizeof *weights);
    }
    return true;
}

/* Two cells: the name of a set, and an array of indexes below `limit`. */
static struct members read_members(struct loading *loading, struct bulk_rows *rows, size_t limit,
                                   const struct members *genes)
{
    bulk_next_cell(rows);
    struct members members = {find_set(loading->genetics, bulk_text(rows)),
                              loading->indexes.size / sizeof(uint32_t)};
    if (members.set == loading->genetics->weight_count) {
        bulk_refuse(rows, "must be one of the weights");
        members.set = 0;
    }
    bulk_next_cell(rows);
    if (!bulk_array(rows))
        bulk_refuse(rows, "must be an array of row numbers");
    while (bulk_next_item(rows)) {
        const uint32_t index = bulk_below(rows, limit);
        if (genes && !rows->failed && genes[index].set != members.set)
            bulk_refuse(rows, "holds gene %u, which is of another set", index);
        buffer_append(&loading->indexes, &index, sizeof index);
    }
    members.end = loading->indexes.size / sizeof(uint32_t);
    return members;
}

/* A cell of null, or [mean, deviation, loadings]. Gives what one unit of the feature adds to each
 * class, and takes off `constants` what its mean does. */
static bool read_feature(const struct loading *loading, struct bulk_rows *rows, size_t set,
                         struct pathway_feature *feature, double *slopes, double *constants)
{
    static const char shape[] = "must be null, or [mean, a deviation above 0, [loadings]]";
    const struct components *components = &loading->components[set];
    const size_t class_count = loading->pathways->class_count;
    double loadings[MAX_COMPONENTS], moments[2] = {0};
    bulk_next_cell(rows);
    if (bulk_null(rows))
        return true;
    const bool opened = bulk_array(rows);
    for (size_t i = 0; opened && i < 2 && bulk_next_item(rows); i++)
        moments[i] = bulk_number(rows);
    if (!(moments[1] > 1e-30) || !bulk_next_item(rows) || !bulk_array(rows))
        bulk_refuse(rows, shape);
    bulk_numbers(rows, loadings, components->count);
    if (bulk_next_item(rows))
        bulk_refuse(rows, shape);
    for (size_t k = 0; !rows->failed && k < class_count; k++) {
        for (size_t c = 0; c < components->count; c++)
            slopes[k] += loadings[c] * components->weights[c * class_count + k];
        slopes[k] /= moments[1];
        constants[k] -= slopes[k] * moments[0];
    }
    if (rows->failed)
        return true;
    const void *kept =
        arena_copy(loading->arena, loadings, components->count * sizeof *loadings, loading->err);
    *feature = (struct pathway_feature){moments[0], moments[1], kept};
    return kept;
}

static bool read_pathway(struct loading *loading, struct bulk_rows *rows)
{
    struct pathways *pathways = loading->pathways;
    struct pathway *pathway = &pathways->items[pathways->count];
    const size_t class_count = pathways->class_count;
    if (!ARENA_NEW(loading->arena, pathway->slopes, 5 * class_count, loading->err))
        return false;
    pathway->offsets = pathway->slopes + 2 * class_count;
    pathway->constants = pathway->offsets + 2 * class_count;
    bulk_next_cell(rows);
    const struct slice name = bulk_text(rows);
    pathway->genes = read_members(loading, rows, pathways->gene_count, pathways->genes);
    bulk_next_cell(rows);
    pathway->centre = bulk_number(rows);
    for (size_t part = 0; part < 2; part++)
        if (!read_feature(loading, rows, pathway->genes.set, &pathway->features[part],
                          pathway->slopes + part * class_count, pathway->constants))
            return false;
    for (size_t s = 0; s < 2 * class_count; s++) {
        pathway->offsets[s] = -pathway->slopes[s] * pathway->centre;
        pathways->offsets[s] += pathway->offsets[s];
    }
    for (size_t k = 0; k < class_count; k++)
        pathways->constants[k] += pathway->constants[k];
    return (pathways->names[pathways->count++] =
                arena_copy(loading->arena, name.text, name.length, loading->err));
}

static bool load_rows(struct loading *loading, struct bulk *bulk)
{
    struct pathways *pathways = loading->pathways;
    struct error *err = loading->err;
    if (!bulk->genes.count || bulk->genes.count > MAX_GENES)
        return fail(err, ERR_INVALID, "/genes", "must hold 1 to %d rows", MAX_GENES);
    if (!bulk->pathways.count || bulk->pathways.count > MAX_PATHWAYS)
        return fail(err, ERR_INVALID, "/pathways", "must hold 1 to %d rows", MAX_PATHWAYS);
    if (!ARENA_NEW(loading->arena, pathways->genes, bulk->genes.count, err) ||
        !ARENA_NEW(loading->arena, pathways->items, bulk->pathways.count, err) ||
        !ARENA_NEW(loading->arena, pathways->names, bulk->pathways.count, err))
        return false;
    while (bulk_next_row(&bulk->genes)) {
        bulk_next_cell(&bulk->genes);
        bulk_text(&bulk->genes);
        pathways->genes[pathways->gene_count++] =
            read_members(loading, &bulk->genes, loading->genetics->variants.count, NULL);
    }
    if (!bulk_check(&bulk->genes, err))
        return false;
    while (bulk_next_row(&bulk->pathways))
        if (!read_pathway(loading, &bulk->pathways))
            return false;
    return bulk_check(&bulk->pathways, err) && buffer_check(&loading->indexes, err) &&
           (pathways->indexes = (const void *)arena_copy(loading->arena, loading->indexes.data,
                                                         loading->indexes.size, err));
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Turns a name for each pathway into a sorted list of the distinct ones. */
static bool merge_names(struct pathways *pathways, struct arena *arena, struct error *err)
{
    const char **own = pathways->names;
    const char **names = (void *)arena_copy(arena, own, pathways->count * sizeof *own, err);
    if (!names)
        return false;
    qsort(names, pathways->count, sizeof *names, compare_names);
    for (size_t i = 0; i < pathways->count; i++)
        if (!i || strcmp(names[i], names[pathways->name_count - 1]) != 0)
            names[pathways->name_count++] = names[i];
    for (size_t i = 0; i < pathways->count; i++) {
        const char **found =
            bsearch(&own[i], names, pathways->name_count, sizeof *names, compare_names);
        pathways->items[i].name = (size_t)(found - names);
    }
    pathways->names = names;
    return true;
}

/* `by_gene` is scratch space. */
static void collapse_sum(struct genetics *genetics, size_t s, double *by_gene)
{
    const struct pathways *pathways = genetics->pathways;
    memset(by_gene, 0, pathways->gene_count * sizeof *by_gene);
    for (const struct pathway *item = pathways->items; item < pathways->items + pathways->count;
         item++)
        for (size_t i = item->genes.first; i < item->genes.end; i++)
            by_gene[pathways->indexes[i]] += item->slopes[s];
    for (size_t g = 0; g < pathways->gene_count; g++) {
        const struct members *gene = &pathways->genes[g];
        for (size_t i = gene->first; i < gene->end; i++) {
            const uint32_t variant = pathways->indexes[i];
            genetics->sums[s].per_copy[variant] +=
                by_gene[g] * genetics->weights[gene->set].per_copy[variant];
        }
    }
}

static bool collapse(struct genetics *genetics, struct arena *arena, struct error *err)
{
    double *by_gene;
    genetics->sum_count = 2 * genetics->pathways->class_count;
    if (!ARENA_NEW(arena, genetics->sums, genetics->sum_count, err) ||
        !ARENA_NEW(arena, by_gene, genetics->pathways->gene_count, err))
        return false;
    for (size_t s = 0; s < genetics->sum_count; s++) {
        if (!ARENA_NEW(arena, genetics->sums[s].per_copy, genetics->variants.count, err))
            return false;
        collapse_sum(genetics, s, by_gene);
        for (size_t i = 0; i < genetics->variants.count; i++)
            if (!(fabs(genetics->sums[s].per_copy[i]) < 1e200))
                return fail(err, ERR_INVALID, "/pathways", "give a variant no finite weight");
    }
    return true;
}

bool pathways_load(struct genetics *genetics, const struct place *components, struct bulk *bulk,
                   size_t class_count, struct arena *arena, struct error *err)
{
    bool additive = genetics->weight_count && !genetics->bounded;
    for (size_t set = 0; set < genetics->weight_count; set++)
        additive &= !genetics->weights[set].by_copies;
    if (!additive)
        return fail(err, ERR_INVALID, "/genetics",
                    "a pathway model imputes what is missing, and has weights that are per copy");
    if (!components->json)
        return place_fail(components, err, "is required in a pathway model");
    if (!ARENA_NEW(arena, genetics->pathways, 1, err))
        return false;
    genetics->pathways->class_count = class_count;
    struct loading loading = {genetics, genetics->pathways, .arena = arena, .err = err};
    for (struct place list = {0}; place_next(components, &list);)
        if (!load_components(&loading, &list))
            return false;
    for (size_t set = 0; set < genetics->weight_count; set++) {
        genetics->pathways->component_count += loading.components[set].count;
        genetics->pathways->first_component[set + 1] = genetics->pathways->component_count;
    }
    const bool loaded = load_rows(&loading, bulk);
    buffer_close(&loading.indexes);
    return loaded && merge_names(genetics->pathways, arena, err) && collapse(genetics, arena, err);
}
