/* Genotypes in a table: a column for each variant, under its id. */
#include "core/lists/feed.h"
#include "core/model/genotypes.h"

static bool names_variant(const struct genetics *genetics, const char *name)
{
    const struct variant_key key = key_of_id(slice_of(name));
    size_t cursor = 0, variant;
    return *name && variant_set_next(&genetics->variants, &key, &cursor, &variant);
}

bool variant_columns_bind(struct mapping *mapping, struct error *err)
{
    const struct genetics *genetics = mapping->model->genetics;
    const size_t width = table_width(mapping->table);
    mapping->variant_column_count = 0;
    if (!genetics)
        return true;
    if (!ARENA_NEW(mapping->arena, mapping->variant_columns, width, err))
        return false;
    for (size_t i = 0; i < width; i++)
        if (names_variant(genetics, table_name(mapping->table, i)))
            mapping->variant_columns[mapping->variant_column_count++] = i;
    return !mapping->variant_column_count || table_check_names(mapping->table, err);
}

bool variant_column_is_used(const struct mapping *mapping, size_t column)
{
    return mapping->variant_column_count &&
           names_variant(mapping->model->genetics, table_name(mapping->table, column));
}

bool variant_columns_read(const struct mapping *mapping, const struct cell *cells,
                          struct patient *patient, struct error *err)
{
    json_t *genotypes = json_object();
    bool built = genotypes;
    for (size_t i = 0; built && i < mapping->variant_column_count; i++)
        built =
            json_object_set_new_nocheck(
                genotypes, table_name(mapping->table, mapping->variant_columns[i]),
                cell_is_missing(cells[i]) ? json_null() : json_string_nocheck(cells[i].text)) == 0;
    const bool read =
        built ? genotypes_read(patient, &(struct place){genotypes}, err) : fail_memory(err);
    json_decref(genotypes);
    return read;
}
