#include "core/train/prognostic/merge.h"

#include "core/train/columns.h"
#include "core/train/name_index.h"

#include <math.h>

#define PROBE_NAMES COLUMN_NAMES("probe", "probe_id", "id", "id_ref", "probe_set_id")

enum { PROBE, PROPERTY };

/* A probe with more of a file's values missing is left out; otherwise they become its mean. */
static const double most_missing = 0.1;

struct annotating {
    struct name_index by_probe;
    struct arena *arena;
    const char **genes;
    double *references;
    size_t found;
};

static bool read_reference(void *context, const struct table *table, const struct row *row,
                           const size_t *columns, struct error *err)
{
    struct annotating *annotating = context;
    const size_t probe = name_index_find(&annotating->by_probe, row->cells[columns[PROBE]].text);
    annotating->found += probe != NAME_ABSENT;
    return probe == NAME_ABSENT ||
           column_number(table, row, columns[PROPERTY], &annotating->references[probe], err);
}

/* A probe that GEO gives several genes, as "A /// B", measures none of them alone. */
static bool read_gene(void *context, const struct table *table, const struct row *row,
                      const size_t *columns, struct error *err)
{
    struct annotating *annotating = context;
    const size_t probe = name_index_find(&annotating->by_probe, row->cells[columns[PROBE]].text);
    const char *gene = column_text(table, row, columns[PROPERTY]);
    if (probe == NAME_ABSENT || !gene || strstr(gene, "///") || strcmp(gene, "---") == 0)
        return true;
    annotating->found++;
    return (annotating->genes[probe] = arena_print(annotating->arena, err, "%s", gene));
}

static bool annotate(const char *path, const char *const *property, row_reader *read,
                     struct annotating *annotating, struct error *err)
{
    const struct column_kind kinds[] = {{PROBE_NAMES, true}, {property, true}};
    return columns_read(path, kinds, COUNT_OF(kinds), read, annotating, err) &&
           (annotating->found ||
            fail(err, ERR_INVALID, "", "%s: none of its probes is in the expression matrix", path));
}

static bool convert_ratios(const char *reference, struct expression_file *file,
                           struct name_index by_probe, struct error *err)
{
    struct annotating annotating = {by_probe};
    if (!ARENA_NEW(&file->arena, annotating.references, file->probe_count, err))
        return false;
    for (size_t probe = 0; probe < file->probe_count; probe++)
        annotating.references[probe] = NAN;
    if (!annotate(reference, COLUMN_NAMES("reference", "expression", "value"), read_reference,
                  &annotating, err))
        return false;
    for (size_t at = 0; at < file->probe_count * file->sample_count; at++)
        file->values[at] =
            file->values[at] * (M_LN10 / M_LN2) + annotating.references[at / file->sample_count];
    return true;
}

static bool to_log2(const struct prognostic_sources *sources, struct expression_source source,
                    struct expression_file *file, struct name_index by_probe, struct error *err)
{
    const size_t count = file->probe_count * file->sample_count;
    if (source.scale == SCALE_TWO_CHANNEL ? !sources->reference : file->two_channel)
        return fail(err, ERR_INVALID, "",
                    "%s holds two-channel ratios: give it as --two-channel, with --reference",
                    source.path);
    if (source.scale == SCALE_TWO_CHANNEL &&
        !convert_ratios(sources->reference, file, by_probe, err))
        return false;
    /* Subtracting a background can leave an intensity below 0. */
    for (size_t at = 0; source.scale == SCALE_LINEAR && at < count; at++)
        file->values[at] = file->values[at] < 0 ? 0 : log2(1 + file->values[at]);
    for (size_t at = 0; at < count; at++)
        if (fabs(file->values[at]) > LOG2_LIMIT)
            return fail(err, ERR_INVALID, "", "%s: probe %s goes beyond %d on the log2 scale%s",
                        source.path, file->probes[at / file->sample_count], LOG2_LIMIT,
                        source.scale == SCALE_LOG2 ? "; give linear values as --linear" : "");
    return true;
}

static bool index_probes(const char *path, struct expression_file *file, struct name_index *index,
                         struct error *err)
{
    if (!name_index_make(file->probes, file->probe_count, &file->arena, index, err))
        return false;
    for (size_t probe = 0; probe < file->probe_count; probe++)
        if (name_index_next(index, probe) != NAME_ABSENT)
            return fail(err, ERR_INVALID, "", "%s: two rows are named %s", path,
                        file->probes[probe]);
    return true;
}

/* False if too many are missing. */
static bool copy_values(const struct expression_file *file, size_t probe, double *into,
                        size_t *filled)
{
    const double *values = file->values + probe * file->sample_count;
    size_t missing = 0;
    double sum = 0;
    for (size_t i = 0; i < file->sample_count; i++) {
        missing += isnan(values[i]) != 0;
        sum += isnan(values[i]) ? 0 : values[i];
    }
    if ((double)missing > most_missing * (double)file->sample_count)
        return false;
    const double mean = sum / (double)(file->sample_count - missing);
    for (size_t i = 0; i < file->sample_count; i++)
        into[i] = isnan(values[i]) ? mean : values[i];
    *filled += missing;
    return true;
}

static bool add_probe(const struct expression_file *files, const struct name_index *indexes,
                      size_t file_count, const char *name, struct prognostic_study *study,
                      struct error *err)
{
    double *into = matrix_column(&study->expression, study->expression.columns);
    size_t filled = 0;
    for (size_t f = 0; f < file_count; into += files[f++].sample_count) {
        const size_t probe = name_index_find(&indexes[f], name);
        if (probe == NAME_ABSENT || !copy_values(&files[f], probe, into, &filled)) {
            *(probe == NAME_ABSENT ? &study->unshared_probes : &study->sparse_probes) += 1;
            return true;
        }
    }
    study->filled_values += filled;
    return (study->probes[study->expression.columns++] =
                arena_print(&study->arena, err, "%s", name));
}

static bool join(const struct expression_file *files, const struct name_index *indexes,
                 size_t file_count, struct prognostic_study *study, struct error *err)
{
    size_t samples = 0;
    for (size_t f = 0; f < file_count; f++)
        samples += files[f].sample_count;
    if (!MATRIX_NEW(&study->arena, study->expression, samples, files->probe_count, err) ||
        !ARENA_NEW(&study->arena, study->probes, files->probe_count, err) ||
        !ARENA_NEW(&study->arena, study->samples, samples, err))
        return false;
    for (size_t f = 0, at = 0; f < file_count; f++)
        for (size_t i = 0; i < files[f].sample_count; i++)
            if (!(study->samples[at++] =
                      arena_print(&study->arena, err, "%s", files[f].samples[i])))
                return false;
    study->expression.columns = 0;
    for (size_t probe = 0; probe < files->probe_count; probe++)
        if (!add_probe(files, indexes, file_count, files->probes[probe], study, err))
            return false;
    return study->expression.columns ||
           fail(err, ERR_INVALID, "",
                "no probe has values in every expression file; they must be of one platform, or "
                "have a row for each gene");
}

static bool name_genes(const char *path, struct prognostic_study *study, struct error *err)
{
    struct annotating annotating = {.arena = &study->arena};
    const size_t probes = study->expression.columns;
    study->genes = study->probes;
    return !path ||
           (ARENA_NEW(&study->arena, study->genes, probes, err) &&
            (annotating.genes = study->genes) &&
            name_index_make(study->probes, probes, &study->arena, &annotating.by_probe, err) &&
            annotate(path, GENE_NAMES, read_gene, &annotating, err));
}

bool expression_merge(const struct prognostic_sources *sources, struct expression_file *files,
                      struct prognostic_study *study, struct error *err)
{
    struct name_index *indexes;
    if (!ARENA_NEW(&study->arena, indexes, sources->matrix_count, err))
        return false;
    for (size_t f = 0; f < sources->matrix_count; f++)
        if (!index_probes(sources->matrices[f].path, &files[f], &indexes[f], err) ||
            !to_log2(sources, sources->matrices[f], &files[f], indexes[f], err))
            return false;
    return join(files, indexes, sources->matrix_count, study, err) &&
           name_genes(sources->probes, study, err);
}
