#include "core/genetics/draft.h"

#include "core/genetics/genetics.h"

/* A row takes one line, however the rest of the artefact is laid out. */
static bool begin_row(struct writer *writer, const char *key)
{
    const bool pretty = writer->pretty;
    write_array(writer, key);
    writer->pretty = false;
    return pretty;
}

static void end_row(struct writer *writer, bool pretty)
{
    write_array_end(writer);
    writer->pretty = pretty;
}

static const char *text_in(const struct variant *variant, enum column column)
{
    if (column == COLUMN_REFERENCE)
        return variant->reference == REFERENCE_UNKNOWN  ? NULL
               : variant->reference == REFERENCE_EFFECT ? variant->effect
                                                        : variant->other;
    return column == COLUMN_ID           ? variant->id
           : column == COLUMN_CHROMOSOME ? chromosome_name(variant->chromosome)
           : column == COLUMN_EFFECT     ? variant->effect
           : column == COLUMN_OTHER      ? variant->other
                                         : NULL;
}

static double number_in(const struct variant *variant, enum column column)
{
    if (column == COLUMN_FREQUENCY)
        return variant->frequency;
    return column < COLUMN_ID && variant->positions[column] ? (double)variant->positions[column]
                                                            : NAN;
}

/* Those in which some variant has a value. */
static size_t choose_columns(const struct genetics_draft *draft, enum column *columns)
{
    static const enum column order[] = {
        COLUMN_ID,     COLUMN_CHROMOSOME, COLUMN_GRCH37,    COLUMN_GRCH38,
        COLUMN_EFFECT, COLUMN_OTHER,      COLUMN_REFERENCE, COLUMN_FREQUENCY,
    };
    size_t count = 0;
    for (size_t c = 0; c < COUNT_OF(order); c++) {
        bool used = false;
        for (size_t i = 0; i < draft->variant_count && !used; i++)
            used = text_in(&draft->variants[i], order[c]) ||
                   !isnan(number_in(&draft->variants[i], order[c]));
        if (used)
            columns[count++] = order[c];
    }
    return count;
}

static void write_components(struct writer *writer, const struct genetics_draft *draft)
{
    write_optional_text(writer, "interaction", draft->interaction);
    write_object(writer, "components");
    for (size_t i = 0; i < draft->weight_count; i++) {
        const struct weight_draft *set = &draft->weights[i];
        write_array(writer, set->name);
        for (size_t c = 0; c < set->component_count; c++)
            write_numbers(writer, NULL, &set->components[c * draft->class_count],
                          draft->class_count);
        write_array_end(writer);
    }
    write_object_end(writer);
}

static void write_settings(struct writer *writer, const struct genetics_draft *draft,
                           const enum column *columns, size_t column_count)
{
    write_object(writer, "genetics");
    write_text(writer, "missing", draft->bounded ? "bound" : "impute");
    write_optional_text(writer, "population", draft->population);
    write_optional_text(writer, "percentile_of", draft->percentile_of);
    if (draft->male_x_copies)
        write_integer(writer, "male_x_copies", draft->male_x_copies);
    const bool pretty = begin_row(writer, "columns");
    for (size_t c = 0; c < column_count; c++)
        write_text(writer, NULL, variant_column_names[columns[c]]);
    end_row(writer, pretty);
    begin_row(writer, "weights");
    for (size_t i = 0; i < draft->weight_count; i++)
        write_text(writer, NULL, draft->weights[i].name);
    end_row(writer, pretty);
    if (draft->pathway_count)
        write_components(writer, draft);
    write_object_end(writer);
}

static void write_variant(struct writer *writer, const struct genetics_draft *draft, size_t index,
                          const enum column *columns, size_t column_count)
{
    const bool pretty = begin_row(writer, NULL);
    for (size_t c = 0; c < column_count; c++) {
        const char *text = text_in(&draft->variants[index], columns[c]);
        if (text)
            write_text(writer, NULL, text);
        else
            write_number(writer, NULL, number_in(&draft->variants[index], columns[c]));
    }
    for (size_t i = 0; i < draft->weight_count; i++) {
        const struct weight_draft *set = &draft->weights[i];
        if (set->by_copies && isnan(set->per_copy[index]))
            write_numbers(writer, NULL, set->by_copies[index], 3);
        else
            write_number(writer, NULL, set->per_copy[index]);
    }
    end_row(writer, pretty);
}

static void write_members(struct writer *writer, const char *name, const struct weight_draft *set,
                          const uint32_t *indexes, size_t count)
{
    write_text(writer, NULL, name);
    write_text(writer, NULL, set->name);
    write_array(writer, NULL);
    for (size_t i = 0; i < count; i++)
        write_integer(writer, NULL, indexes[i]);
    write_array_end(writer);
}

static void write_feature(struct writer *writer, const struct feature_draft *feature,
                          const struct weight_draft *set)
{
    if (!feature->loadings) {
        write_null(writer, NULL);
        return;
    }
    write_array(writer, NULL);
    write_number(writer, NULL, feature->mean);
    write_number(writer, NULL, feature->deviation);
    write_numbers(writer, NULL, feature->loadings, set->component_count);
    write_array_end(writer);
}

static void write_pathways(struct writer *writer, const struct genetics_draft *draft)
{
    write_array(writer, "genes");
    for (size_t i = 0; i < draft->gene_count; i++) {
        const struct gene_draft *gene = &draft->genes[i];
        const bool pretty = begin_row(writer, NULL);
        write_members(writer, gene->name, &draft->weights[gene->set], gene->variants,
                      gene->variant_count);
        end_row(writer, pretty);
    }
    write_array_end(writer);
    write_array(writer, "pathways");
    for (size_t i = 0; i < draft->pathway_count; i++) {
        const struct pathway_draft *pathway = &draft->pathways[i];
        const struct weight_draft *set = &draft->weights[pathway->set];
        const bool pretty = begin_row(writer, NULL);
        write_members(writer, pathway->name, set, pathway->genes, pathway->gene_count);
        write_number(writer, NULL, pathway->centre);
        write_feature(writer, &pathway->alone, set);
        write_feature(writer, &pathway->interaction, set);
        end_row(writer, pretty);
    }
    write_array_end(writer);
}

void genetics_write(struct writer *writer, const struct genetics_draft *draft)
{
    enum column columns[COLUMN_WEIGHT];
    const size_t column_count = choose_columns(draft, columns);
    write_settings(writer, draft, columns, column_count);
    write_array(writer, "variants");
    for (size_t i = 0; i < draft->variant_count; i++)
        write_variant(writer, draft, i, columns, column_count);
    write_array_end(writer);
    if (draft->pathway_count)
        write_pathways(writer, draft);
}

void genotype_write(struct writer *writer, const char *key, const struct variant *variant,
                    double copies)
{
    if (isnan(copies)) {
        write_null(writer, key);
        return;
    }
    if (copies != floor(copies) || !variant->other) {
        write_object(writer, key);
        write_number(writer, variant->effect, copies);
        write_object_end(writer);
        return;
    }
    const bool letters = !variant->effect[1] && !variant->other[1] && variant->effect[0] != '-' &&
                         variant->other[0] != '-';
    struct buffer text = {0};
    buffer_print(&text, "%s%s%s", copies >= 1 ? variant->effect : variant->other,
                 letters ? "" : "/", copies == 2 ? variant->effect : variant->other);
    write_text(writer, key, buffer_string(&text));
    writer->out->failed |= text.failed;
    buffer_close(&text);
}
