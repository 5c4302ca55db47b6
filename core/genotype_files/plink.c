/* PLINK's binary set. The .bed is mapped, and its rows are used where they lie. */
#include "core/base/buffer.h"
#include "core/genotype_files/reader.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MARK_BYTES = 3, BY_VARIANT = 1, COLUMNS = 6 };
enum { FAM_FAMILY, FAM_PERSON };
enum { BIM_CHROMOSOME, BIM_ID, BIM_CENTIMORGANS, BIM_POSITION, BIM_FIRST, BIM_SECOND };

static const bool separators[256] = {['\t'] = 1, [' '] = 1};

struct plink {
    const struct reader *reader;
    const uint8_t *bed;
    size_t size, row_bytes;
    size_t next;  /* where the next variant's row starts */
    bool swapped; /* the current variant's alleles, since it has only its second */
    struct slice alleles[2];
};

static struct lines *open_beside(struct reader *reader, const char *extension, struct error *err)
{
    const char *path = reader->source.path, *dot = strrchr(path, '.');
    const size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    path = arena_print(&reader->arena, err, "%.*s%s", (int)stem, path, extension);
    return path ? lines_open((struct table_source){path}, READER_MAX_LINE_BYTES, 0, err) : NULL;
}

/* Appends each person's FAMILY_PERSON to `full`, and the end of that, PERSON, to `own`. */
static bool read_people(struct reader *reader, struct buffer *own, struct buffer *full,
                        struct error *err)
{
    bool read;
    while ((read = reader_advance(reader, err)) && reader->line.text) {
        struct slice words[COLUMNS];
        if (line_words(&reader->line, separators, words, COLUMNS) < COLUMNS)
            return fail(err, ERR_MALFORMED, "", "line %" PRIu64 " of the .fam must have %d columns",
                        reader->line.number, COLUMNS);
        const struct slice family = words[FAM_FAMILY], person = words[FAM_PERSON];
        const char *name = arena_print(&reader->arena, err, "%.*s_%.*s", (int)family.length,
                                       family.text, (int)person.length, person.text);
        if (!name)
            return false;
        buffer_append(full, &name, sizeof name);
        name += strnlen(name, family.length + 1);
        buffer_append(own, &name, sizeof name);
    }
    return read && buffer_check(own, err) && buffer_check(full, err);
}

static bool read_fam(struct reader *reader, struct error *err)
{
    struct buffer own = {0}, full = {0};
    const char **names = NULL;
    size_t repeated;
    if ((reader->lines = open_beside(reader, ".fam", err)) &&
        read_people(reader, &own, &full, err) &&
        find_repeated_name((const char **)own.data, own.size / sizeof *names, &repeated, err))
        names = (const char **)arena_copy(
            &reader->arena, repeated < own.size / sizeof *names ? full.data : own.data, own.size,
            err);
    const bool read = names && reader_set_samples(reader, names, own.size / sizeof *names, err);
    buffer_close(&own);
    buffer_close(&full);
    lines_close(reader->lines);
    reader->lines = NULL;
    return read;
}

static bool count_allele(const struct site *site, size_t allele, struct arena *arena,
                         struct call_row *row, struct error *err)
{
    const struct plink *plink = site->context;
    const struct reader *reader = plink->reader;
    *row = (struct call_row){plink->bed + plink->next - plink->row_bytes,
                             (allele == 0) != plink->swapped ? ROW_CODES : ROW_SWAPPED};
    if (!reader->options.sample)
        return true;
    const uint16_t dosage = row_dosage(*row, reader->first_column);
    return row_pack(&dosage, 1, arena, row, err);
}

static bool refuse_size(struct error *err)
{
    return fail(err, ERR_MALFORMED, "",
                "the size of the .bed does not fit its .bim and .fam: one of them is cut short or "
                "belongs to another set");
}

static bool is_absent(struct slice allele)
{
    return slice_is(allele, "0") || slice_is(allele, ".");
}

/* A negative position is PLINK's way to exclude a variant. */
static bool parse_variant(struct reader *reader, struct site *site, struct error *err)
{
    struct plink *plink = reader->state;
    struct slice words[COLUMNS];
    if (line_words(&reader->line, separators, words, COLUMNS) != COLUMNS)
        return reader_fail(reader, err, "there must be %d columns", COLUMNS);
    if ((plink->next += plink->row_bytes) > plink->size)
        return refuse_size(err);
    site->filtered = words[BIM_POSITION].text[0] == '-';
    if (!site->filtered && !slice_whole(words[BIM_POSITION], &site->position))
        return reader_fail(reader, err, "the position must be a whole number");
    site->chromosome = chromosome_parse(words[BIM_CHROMOSOME]);
    site->ids = slice_is(words[BIM_ID], ".") ? slice_of(NULL) : words[BIM_ID];
    plink->swapped = is_absent(words[BIM_FIRST]);
    plink->alleles[0] = words[plink->swapped ? BIM_SECOND : BIM_FIRST];
    plink->alleles[1] = words[BIM_SECOND];
    site->alleles = (struct alleles){
        plink->alleles, (size_t)!plink->swapped + !is_absent(words[BIM_SECOND]), .listed = true};
    site->count = count_allele;
    site->context = plink;
    return true;
}

static bool check_end(struct reader *reader, struct error *err)
{
    const struct plink *plink = reader->state;
    return plink->next == plink->size || refuse_size(err);
}

static void unmap(void *state)
{
    const struct plink *plink = state;
    munmap((void *)plink->bed, plink->size);
}

bool plink_open(struct reader *reader, struct error *err)
{
    struct plink *plink;
    struct stat status;
    void *bed;
    reader->file.format = FORMAT_PLINK;
    if (!reader->source.path)
        return fail(err, ERR_UNSUPPORTED, "",
                    "a PLINK .bed needs its .bim and .fam beside it: give its path to oncorisk "
                    "score --genotypes, or send a VCF");
    if (!ARENA_NEW(&reader->arena, plink, 1, err))
        return false;
    if (fstat(reader->source.file, &status) != 0 ||
        (bed = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, reader->source.file,
                    0)) == MAP_FAILED)
        return fail_errno(err, "read", reader->source.path);
    *plink = (struct plink){reader, bed, (size_t)status.st_size, .next = MARK_BYTES};
    reader->state = plink;
    reader->parse = parse_variant;
    reader->finish = check_end;
    reader->close = unmap;
    if (plink->size < MARK_BYTES || plink->bed[MARK_BYTES - 1] != BY_VARIANT)
        return fail(err, ERR_UNSUPPORTED, "",
                    "this is a .pgen or a sample-major .bed: convert it with plink2 --make-bed");
    if (!read_fam(reader, err))
        return false;
    plink->row_bytes = (reader->column_count + CODES_PER_BYTE - 1) / CODES_PER_BYTE;
    return (reader->lines = open_beside(reader, ".bim", err)) && reader_advance(reader, err);
}
