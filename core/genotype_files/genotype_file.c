#include "core/genotype_files/assembly.h"
#include "core/genotype_files/reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char unknown_genotype_format[] =
    "the genotypes must be VCF, BCF, the .bed of a PLINK set, or a vendor's rows of just an id, a "
    "chromosome, a position and a genotype, in that order; as plain UTF-8, gzip or zip";

void reader_error(const struct reader *reader, struct error *err, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_format(&cause, ERR_MALFORMED, "", format, arguments);
    va_end(arguments);
    error_set(err, cause.code, "", "line %" PRIu64 " of the %s: %s", reader->line.number,
              reader->file.format == FORMAT_PLINK ? ".bim" : "genotypes", cause.detail);
}

/* Drops the spaces at the line's end, and says whether anything but tabs is left. */
static bool trim(struct line *line)
{
    while (line->length && line->text[line->length - 1] == ' ')
        line->length--;
    size_t at = 0;
    while (at < line->length && (line->text[at] == ' ' || line->text[at] == '\t'))
        at++;
    return at < line->length;
}

bool reader_advance(struct reader *reader, struct error *err)
{
    do {
        if (reader->source.stop && *reader->source.stop)
            return fail(err, ERR_OVERLOADED, "", "reading the genotypes was stopped");
        if (!lines_next(reader->lines, &reader->line, err))
            return false;
    } while (reader->line.text && !trim(&reader->line));
    return true;
}

size_t line_words(const struct line *line, const bool separators[256], struct slice *words,
                  size_t most)
{
    const char *at = line->text, *const end = at + line->length;
    for (size_t count = 0;; count++) {
        while (at < end && separators[(unsigned char)*at])
            at++;
        if (at == end || count == most)
            return count + (at < end);
        const char *start = at;
        while (at < end && !separators[(unsigned char)*at])
            at++;
        words[count] = (struct slice){start, (size_t)(at - start)};
    }
}

bool find_repeated_name(const char *const *names, size_t count, size_t *repeated, struct error *err)
{
    json_t *seen = json_object();
    bool kept = seen;
    for (*repeated = 0; kept && *repeated < count && !json_object_get(seen, names[*repeated]);)
        kept = json_object_set_new_nocheck(seen, names[(*repeated)++], json_null()) == 0;
    json_decref(seen);
    return kept || fail_memory(err);
}

bool reader_set_samples(struct reader *reader, const char **names, size_t count, struct error *err)
{
    const char *wanted = reader->options.sample;
    size_t repeated, first = 0;
    if (!count)
        return fail(err, ERR_INVALID, "", "the file has no samples, so it holds no genotypes");
    if (!find_repeated_name(names, count, &repeated, err))
        return false;
    if (repeated < count)
        return fail(err, ERR_INVALID, "", "sample %zu has the name of an earlier one",
                    repeated + 1);
    while (wanted && first < count && strcmp(names[first], wanted) != 0)
        first++;
    if (first == count)
        return fail(err, ERR_INVALID, "", "the file has no sample of the name that was asked for");
    reader->column_count = count;
    reader->first_column = first;
    reader->file.samples = names + first;
    reader->file.sample_count = wanted ? 1 : count;
    return true;
}

static bool open_text(struct reader *reader, struct error *err)
{
    int text;
    if (!unpacking_start(&reader->unpacking, reader->source.file, &text, err))
        return false;
    reader->lines = lines_open((struct table_source){.file = text}, READER_MAX_LINE_BYTES,
                               reader->source.max_text_bytes, err);
    if (!reader->lines)
        return err->code == ERR_UNSUPPORTED &&
               fail(err, ERR_UNSUPPORTED, "", "%s", unknown_genotype_format);
    if (!reader_advance(reader, err))
        return false;
    if (!reader->line.text)
        return fail(err, ERR_MALFORMED, "", "the file of genotypes is empty");
    /* MyHeritage starts its files with lines like a VCF's. */
    if ((line_starts_with(&reader->line, "##") || line_starts_with(&reader->line, "#CHROM")) &&
        !line_starts_with(&reader->line, "##fileformat=MyHeritage"))
        return vcf_open(reader, err);
    return consumer_open(reader, err);
}

static bool open_format(struct reader *reader, struct error *err)
{
    struct genotype_source *source = &reader->source;
    struct stat status;
    char start[2] = {0};
    if (source->path)
        source->file = open(source->path, O_RDONLY | O_CLOEXEC);
    if (source->file < 0 || fstat(source->file, &status) != 0 ||
        pread(source->file, start, sizeof start, 0) < 0)
        return fail_errno(err, "read", source->path ? source->path : "the genotypes");
    if (memcmp(start, "\x6c\x1b", sizeof start) == 0)
        return plink_open(reader, err);
    return open_text(reader, err) || unpacking_end(&reader->unpacking, false, err);
}

/* Headers do name the wrong build, so the caller's word goes before a name; but not before the
 * lengths of the chromosomes. */
static void settle_build(struct reader *reader)
{
    const enum build claimed =
        reader->options.build != BUILD_UNKNOWN ? reader->options.build : reader->named;
    reader->file.build = claimed != BUILD_UNKNOWN ? claimed : reader->measured;
    reader->file.contradicted =
        reader->measured != BUILD_UNKNOWN && reader->measured != reader->file.build;
}

struct genotype_file *genotype_file_open(struct genotype_source source,
                                         const struct genotype_options *options, struct error *err)
{
    struct reader *reader = malloc(sizeof *reader);
    if (!reader) {
        fail_memory(err);
        return NULL;
    }
    *reader = (struct reader){.source = source,
                              .options = *options,
                              .arena.budget = ARENA_UNLIMITED,
                              .named = BUILD_UNKNOWN,
                              .measured = BUILD_UNKNOWN};
    if (!open_format(reader, err)) {
        genotype_file_close(&reader->file);
        return NULL;
    }
    settle_build(reader);
    return &reader->file;
}

void genotype_file_close(struct genotype_file *file)
{
    struct reader *reader = (struct reader *)file;
    if (!reader)
        return;
    struct error ignored;
    unpacking_end(&reader->unpacking, false, &ignored);
    if (reader->close)
        reader->close(reader->state);
    lines_close(reader->lines);
    if (reader->source.path && reader->source.file >= 0)
        close(reader->source.file);
    arena_close(&reader->arena);
    free(reader);
}

bool genotype_file_read(struct genotype_file *file, site_visitor *visit, void *context,
                        struct error *err)
{
    struct reader *reader = (struct reader *)file;
    struct assembly_clues clues = {0};
    bool read = true;
    while (read && reader->line.text) {
        struct site site = {0};
        read = reader->parse(reader, &site, err);
        if (read && site.count) {
            assembly_observe(&clues, &site);
            read = visit(context, &site, err);
        }
        read = read && reader_advance(reader, err);
    }
    file->contradicted |= assembly_contradicts(&clues, file->build);
    return unpacking_end(&reader->unpacking, read, err) &&
           (!reader->finish || reader->finish(reader, err));
}
