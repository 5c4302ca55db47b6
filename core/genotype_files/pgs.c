/* The header of a scoring file, and the file as a whole. */
#include "core/base/text.h"
#include "core/genetics/genetics.h"
#include "core/genotype_files/pgs_rows.h"
#include "core/table/lines.h"

#include <inttypes.h>

enum { MAX_LINE_BYTES = 1 << 20, MAX_HEADER_LINES = 1000 };

static const char *const fact_keys[PGS_FACT_COUNT] = {
    "pgs_id",  "pgs_name",     "trait_reported", "weight_type",     "citation",
    "license", "genome_build", "HmPOS_build",    "variants_number",
};

/* A spreadsheet saves a header line with quotes around it and empty cells after it. */
static struct slice stripped(struct slice text)
{
    while (text.length && strchr("\"# ", *text.text))
        text = (struct slice){text.text + 1, text.length - 1};
    while (text.length && strchr("\"\t,; ", text.text[text.length - 1]))
        text.length--;
    return text;
}

static bool read_fact(struct pgs *pgs, const struct line *line, struct error *err)
{
    struct slice value = {line->text, line->length};
    const struct slice key = stripped(slice_cut(&value, '='));
    value = stripped(value);
    for (size_t i = 0; i < PGS_FACT_COUNT && value.length && !slice_is(value, "NR"); i++)
        if (text_matches(key.text, key.length, fact_keys[i]))
            return (pgs->facts[i] = arena_copy(&pgs->arena, value.text, value.length, err));
    return true;
}

static bool read_facts(struct pgs *pgs, struct table_source source, struct error *err)
{
    struct lines *lines = lines_open(source, MAX_LINE_BYTES, 0, err);
    struct line line = {0};
    bool read = lines;
    while (read && line.number < MAX_HEADER_LINES && (read = lines_next(lines, &line, err)) &&
           line.text)
        read = !memchr(line.text, '#', line.length < 2 ? line.length : 2) ||
               read_fact(pgs, &line, err);
    lines_close(lines);
    return read;
}

static bool check_whole(const struct pgs *pgs, const struct pgs_rows *rows, uint64_t last_line,
                        struct error *err)
{
    const char *declared = pgs->facts[PGS_VARIANT_COUNT];
    uint32_t count;
    if (!pgs->count)
        return fail(err, ERR_INVALID, "", "the file has no variants");
    if (declared && !slice_whole(slice_of(declared), &count))
        return fail(err, ERR_INVALID, "", "variants_number must be a whole number");
    if (declared && count != pgs->count)
        return fail(err, ERR_INVALID, "",
                    "line %" PRIu64 ": the file ends after %zu variants and its variants_number is "
                    "%u, so it is cut short or has been edited",
                    last_line, pgs->count, count);
    return rows->unplaced < pgs->count ||
           fail(err, ERR_INVALID, "",
                "no variant has an rsID, or a position on GRCh37 or GRCh38: use the Catalog's "
                "harmonised file, or give the build of chr_position");
}

static bool read_rows(struct pgs *pgs, struct table *table, const struct pgs_options *options,
                      struct error *err)
{
    struct pgs_rows rows;
    struct row row;
    uint64_t last_line = 0;
    bool read = pgs_rows_bind(&rows, pgs, table, options, err);
    while (read && (read = table_next(table, &row, err)) && row.cells) {
        last_line = row.line;
        read = pgs->count < GENETICS_MAX_VARIANTS
                   ? pgs_rows_add(&rows, &row, err)
                   : fail(err, ERR_TOO_LARGE, "", "a score may have at most %d variants",
                          GENETICS_MAX_VARIANTS);
    }
    pgs->variants = (struct variant *)pgs->variant_room.data;
    pgs->per_copy = (double *)pgs->per_copy_room.data;
    pgs->by_copies = (double(*)[3])pgs->by_copies_room.data;
    return read && check_whole(pgs, &rows, last_line, err);
}

bool pgs_read(struct pgs *pgs, struct table_source source, const struct pgs_options *options,
              struct error *err)
{
    const struct table_options layout = {TABLE_CSV, pgs_column_names, .comment = '#',
                                         .max_row_bytes = MAX_LINE_BYTES};
    *pgs = (struct pgs){.arena.budget = ARENA_UNLIMITED};
    struct table *table = read_facts(pgs, source, err) ? table_open(source, &layout, err) : NULL;
    const bool read = table && read_rows(pgs, table, options, err);
    table_close(table);
    return read;
}

void pgs_close(struct pgs *pgs)
{
    buffer_close(&pgs->variant_room);
    buffer_close(&pgs->per_copy_room);
    buffer_close(&pgs->by_copies_room);
    arena_close(&pgs->arena);
}
