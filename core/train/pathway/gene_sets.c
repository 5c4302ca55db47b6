#include "core/train/pathway/gene_sets.h"

#include "core/base/buffer.h"
#include "core/table/lines.h"
#include "core/train/columns.h"

#include <inttypes.h>

/* Every mention of a gene, a set after another. */
struct mentions {
    struct buffer names, genes, ends;
    size_t set_count, gene_count;
};

/* Without the spaces and quotes that a spreadsheet may have put round it. */
static char *trimmed(char *cell)
{
    cell += strspn(cell, " \"");
    for (size_t length = strlen(cell); length && strchr(" \"", cell[length - 1]);)
        cell[--length] = '\0';
    return cell;
}

static bool read_set(struct line line, struct mentions *mentions, struct arena *arena,
                     struct error *err)
{
    char *rest = arena_copy(arena, line.text, line.length, err);
    if (!rest)
        return false;
    const char *name = trimmed(strsep(&rest, "\t"));
    const size_t before = mentions->gene_count;
    strsep(&rest, "\t");
    while (rest) {
        const char *gene = trimmed(strsep(&rest, "\t"));
        if (*gene) {
            buffer_append(&mentions->genes, &gene, sizeof gene);
            mentions->gene_count++;
        }
    }
    if (mentions->gene_count == before)
        return true;
    if (!*name)
        return fail(err, ERR_MALFORMED, "", "line %" PRIu64 " has genes but no name", line.number);
    buffer_append(&mentions->names, &name, sizeof name);
    buffer_append(&mentions->ends, &mentions->gene_count, sizeof mentions->gene_count);
    mentions->set_count++;
    return true;
}

static bool number_genes(const struct mentions *mentions, struct arena *arena,
                         struct gene_sets *sets, struct error *err)
{
    const char *const *genes = (const char *const *)mentions->genes.data;
    const size_t *ends = (const size_t *)mentions->ends.data;
    struct name_index index;
    uint32_t *numbers, *items;
    size_t *last_set; /* plus one, by gene */
    if (!name_index_make(genes, mentions->gene_count, arena, &index, err) ||
        !ARENA_NEW(arena, numbers, mentions->gene_count, err) ||
        !ARENA_NEW(arena, items, mentions->gene_count, err) ||
        !ARENA_NEW(arena, last_set, mentions->gene_count, err) ||
        !ARENA_NEW(arena, sets->gene_names, mentions->gene_count, err) ||
        !ARENA_NEW(arena, sets->genes, sets->count, err))
        return false;
    for (size_t set = 0, at = 0; ends && set < sets->count; set++) {
        sets->genes[set].items = items;
        for (; at < ends[set]; at++) {
            const size_t first = name_index_find(&index, genes[at]);
            if (first == at) {
                numbers[at] = (uint32_t)sets->gene_count;
                sets->gene_names[sets->gene_count++] = genes[at];
            }
            if (last_set[numbers[first]] != set + 1)
                *items++ = numbers[first];
            last_set[numbers[first]] = set + 1;
        }
        sets->genes[set].count = (size_t)(items - sets->genes[set].items);
    }
    return name_index_make(sets->gene_names, sets->gene_count, arena, &sets->by_gene_name, err);
}

bool gene_sets_read(const char *path, struct arena *arena, struct gene_sets *sets,
                    struct error *err)
{
    struct lines *lines = lines_open((struct table_source){path}, MIB(16), 0, err);
    struct mentions mentions = {0};
    struct line line;
    bool read = lines;
    while (read && (read = lines_next(lines, &line, err)) && line.text)
        read = read_set(line, &mentions, arena, err);
    *sets = (struct gene_sets){.count = mentions.set_count};
    read =
        read &&
        (sets->count || fail(err, ERR_MALFORMED, "",
                             "a GMT file needs lines of a name, a description and genes, "
                             "with tabs between them")) &&
        buffer_check(&mentions.names, err) && buffer_check(&mentions.genes, err) &&
        buffer_check(&mentions.ends, err) &&
        (sets->names = (void *)arena_copy(arena, mentions.names.data, mentions.names.size, err)) &&
        number_genes(&mentions, arena, sets, err);
    lines_close(lines);
    buffer_close(&mentions.names);
    buffer_close(&mentions.genes);
    buffer_close(&mentions.ends);
    return read || fail_in_file(err, path);
}
