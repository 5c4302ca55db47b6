/* VCF 4.1 to 4.5. Only the columns that a score needs are parsed, which takes a fraction of the
 * time that htslib needs to build a record, and cannot end the process. */
#include "core/genotype_files/assembly.h"
#include "core/genotype_files/vcf_calls.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { CHROM, POS, ID, REF, ALT, QUAL, FILTER, INFO, FORMAT, FIXED_COLUMNS };

static const char quoted[] = "a VCF cannot have quotes around a line or a cell, as a spreadsheet "
                             "saves it: use the file as it came";

struct vcf {
    struct vcf_calls calls;
    struct slice *alleles;
    bool names_conflict;
};

/* The value of `key`, given with its = sign, in a line such as ##contig=<ID=1,length=9>. */
static struct slice attribute(const struct line *line, const char *key)
{
    const char *const end = line->text + line->length;
    const char *start = memmem(line->text, line->length, key, strlen(key));
    if (!start)
        return slice_of(NULL);
    const char *at = start += strlen(key);
    while (at < end && *at != ',' && *at != '>')
        at++;
    return (struct slice){start, (size_t)(at - start)};
}

static void read_meta_line(struct reader *reader, struct vcf *vcf)
{
    const struct line *line = &reader->line;
    enum build named = BUILD_UNKNOWN;
    uint32_t length;
    /* PLINK marks so a REF that may be merely the commoner allele. */
    if (line_starts_with(line, "##INFO=<ID=PR,")) {
        reader->file.knows_reference = false;
    } else if (line_starts_with(line, "##reference=") || line_starts_with(line, "##assembly=")) {
        named = assembly_named_in((struct slice){line->text, line->length});
    } else if (line_starts_with(line, "##contig=")) {
        named = assembly_named_in(attribute(line, "assembly="));
        if (reader->measured == BUILD_UNKNOWN && slice_whole(attribute(line, "length="), &length))
            reader->measured = assembly_of_length(chromosome_parse(attribute(line, "ID=")), length);
    }
    if (named == BUILD_UNKNOWN)
        return;
    vcf->names_conflict |= reader->named != BUILD_UNKNOWN && reader->named != named;
    reader->named = vcf->names_conflict ? BUILD_UNKNOWN : named;
}

static bool read_samples(struct reader *reader, struct error *err)
{
    struct slice rest = {reader->line.text, reader->line.length};
    while (rest.text[rest.length - 1] == '\t')
        rest.length--;
    size_t columns = 1;
    for (size_t i = 0; i < rest.length; i++)
        columns += rest.text[i] == '\t';
    if (columns <= INFO)
        return reader_fail(reader, err, "a VCF's columns must be separated by tabs");
    const size_t count = columns > FIXED_COLUMNS ? columns - FIXED_COLUMNS : 0;
    if (count > READER_MAX_SAMPLES)
        return fail(err, ERR_TOO_LARGE, "", "a file may have at most %d samples",
                    READER_MAX_SAMPLES);
    const char **names;
    if (!ARENA_NEW(&reader->arena, names, count, err))
        return false;
    for (size_t column = 0; column < columns; column++) {
        const struct slice name = slice_cut(&rest, '\t');
        if (column >= FIXED_COLUMNS && !(names[column - FIXED_COLUMNS] = arena_copy(
                                             &reader->arena, name.text, name.length, err)))
            return false;
    }
    return reader_set_samples(reader, names, count, err);
}

enum { STEP_BYTES = 16 };

/* A bit for each tab among the next bytes. */
static unsigned tabs_at(const char *at)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8(
        _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)at), _mm_set1_epi8('\t')));
#else
    unsigned tabs = 0;
    for (unsigned i = 0; i < STEP_BYTES; i++)
        tabs |= (unsigned)(at[i] == '\t') << i;
    return tabs;
#endif
}

/* Returns where the samples start, or NULL if there are too few columns. The last step goes back
 * over bytes already seen, so as not to leave the line. No whole record is shorter than a step. */
static const char *split_fixed(const struct line *line, struct slice *columns)
{
    const char *start = line->text;
    size_t count = 0;
    for (size_t at = 0; at < line->length && line->length >= STEP_BYTES; at += STEP_BYTES) {
        const size_t seen = at + STEP_BYTES > line->length ? at + STEP_BYTES - line->length : 0;
        for (unsigned tabs = tabs_at(line->text + at - seen) >> seen; tabs; tabs &= tabs - 1) {
            const char *tab = line->text + at + __builtin_ctz(tabs);
            columns[count] = (struct slice){start, (size_t)(tab - start)};
            start = tab + 1;
            if (++count == FIXED_COLUMNS)
                return start;
        }
    }
    return NULL;
}

/* A gVCF ends each ALT with one that stands for any other, and which is no allele to match. */
static bool read_alleles(struct reader *reader, const struct slice *columns, struct site *site,
                         struct error *err)
{
    struct vcf *vcf = reader->state;
    size_t count = 1;
    vcf->alleles[0] = columns[REF];
    for (struct slice rest = columns[ALT]; rest.text && !slice_is(columns[ALT], ".");) {
        if (count == VCF_MAX_ALLELES)
            return reader_fail(reader, err, "a site may have at most %d alleles", VCF_MAX_ALLELES);
        vcf->alleles[count++] = slice_cut(&rest, ',');
    }
    vcf->calls.allele_count = count;
    const struct slice last = vcf->alleles[count - 1];
    site->surveyed = count > 1 && (slice_is(last, "<NON_REF>") || slice_is(last, "<*>"));
    site->alleles = (struct alleles){vcf->alleles, count - site->surveyed, true, true};
    return true;
}

static bool read_block_end(struct reader *reader, struct slice info, struct site *site,
                           struct error *err)
{
    while (site->alleles.count == 1 && info.text) {
        struct slice value = slice_cut(&info, ';');
        if (!slice_is(slice_cut(&value, '='), "END") || slice_is(value, "."))
            continue;
        site->surveyed = true;
        return slice_whole(value, &site->end) ||
               reader_fail(reader, err, "END must be a whole number");
    }
    return true;
}

static bool parse_record(struct reader *reader, struct site *site, struct error *err)
{
    struct vcf *vcf = reader->state;
    struct slice columns[FIXED_COLUMNS];
    if (line_starts_with(&reader->line, "#CHROM"))
        return reader_fail(reader, err, "a second header: join VCFs with bcftools concat or merge");
    if (reader->line.text[0] == '#')
        return true;
    const char *samples = split_fixed(&reader->line, columns);
    if (!samples)
        return reader_fail(reader, err, "there must be %zu columns, separated by tabs",
                           FIXED_COLUMNS + reader->column_count);
    if (*columns[ALT].text == '"')
        return reader_fail(reader, err, "%s", quoted);
    if (!slice_whole(columns[POS], &site->position))
        return reader_fail(reader, err, "POS must be a whole number");
    site->chromosome = chromosome_parse(columns[CHROM]);
    site->ids = slice_is(columns[ID], ".") ? slice_of(NULL) : columns[ID];
    site->filtered = !vcf_filter_passes(columns[FILTER]);
    return read_alleles(reader, columns, site, err) &&
           read_block_end(reader, columns[INFO], site, err) &&
           vcf_calls_read(&vcf->calls, columns[FORMAT], samples, site, err);
}

bool vcf_open(struct reader *reader, struct error *err)
{
    struct vcf *vcf;
    reader->file.format = FORMAT_VCF;
    reader->file.knows_reference = true;
    reader->parse = parse_record;
    if (!ARENA_NEW(&reader->arena, vcf, 1, err) ||
        !ARENA_NEW(&reader->arena, vcf->alleles, VCF_MAX_ALLELES, err))
        return false;
    reader->state = vcf;
    while (reader->line.text && line_starts_with(&reader->line, "##")) {
        read_meta_line(reader, vcf);
        if (!reader_advance(reader, err))
            return false;
    }
    if (reader->line.text && line_starts_with(&reader->line, "\"#"))
        return reader_fail(reader, err, "%s", quoted);
    if (!reader->line.text || !line_starts_with(&reader->line, "#CHROM"))
        return fail(err, ERR_MALFORMED, "", "the VCF's ## lines must be followed by a #CHROM line");
    return read_samples(reader, err) && vcf_calls_open(&vcf->calls, reader, err) &&
           reader_advance(reader, err);
}
