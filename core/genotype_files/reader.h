/* What the formats share. Each is a text with a site on each line. Not for use outside this folder.
 */
#pragma once

#include "core/genotype_files/genotype_file.h"
#include "core/genotype_files/unpacking.h"
#include "core/table/lines.h"

enum { READER_MAX_LINE_BYTES = 64 << 20, READER_MAX_SAMPLES = 5000000 };

struct reader {
    struct genotype_file file; /* first, so that each leads to the other */
    struct genotype_source source;
    struct genotype_options options;
    struct arena arena;
    struct unpacking unpacking;
    struct lines *lines;
    struct line line; /* the next to be parsed */

    /* The samples in the file, and the first of them that is wanted. */
    size_t column_count, first_column;
    /* What the header calls the build, and what its chromosomes' lengths show. */
    enum build named, measured;

    /* The format's own. `parse` leaves site->count NULL for a line that holds no site. */
    void *state;
    bool (*parse)(struct reader *reader, struct site *site, struct error *err);
    bool (*finish)(struct reader *reader, struct error *err); /* or NULL */
    void (*close)(void *state);                               /* or NULL */
};

/* Moves to the next line that is not blank. Its text is NULL at the end. */
MUST_USE bool reader_advance(struct reader *reader, struct error *err);

/* Takes the file's samples, which are in its arena, and chooses among them. */
MUST_USE bool reader_set_samples(struct reader *reader, const char **names, size_t count,
                                 struct error *err);
/* The index of a name that an earlier one repeats, or `count`. */
MUST_USE bool find_repeated_name(const char *const *names, size_t count, size_t *repeated,
                                 struct error *err);

/* ERR_MALFORMED, worded "line 7: …"; false. */
void reader_error(const struct reader *reader, struct error *err, const char *format, ...)
    PRINTF_LIKE(3);
#define reader_fail(...) (reader_error(__VA_ARGS__), error_false())

/* Cuts the line into words at any run of the marked bytes. Returns how many there are, or one more
 * than `most`. */
size_t line_words(const struct line *line, const bool separators[256], struct slice *words,
                  size_t most);

static inline bool line_starts_with(const struct line *line, const char *start)
{
    return line->length >= strlen(start) && memcmp(line->text, start, strlen(start)) == 0;
}

/* Each starts at the first line, and leaves the reader at the first site's. */
MUST_USE bool vcf_open(struct reader *reader, struct error *err);
MUST_USE bool consumer_open(struct reader *reader, struct error *err);
/* Opens the lines itself, since they are another file's. */
MUST_USE bool plink_open(struct reader *reader, struct error *err);

extern const char unknown_genotype_format[];
