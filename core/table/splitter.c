/* Only a line with a quote in it goes through libcsv. Any other is cut at its separators where it
 * lies, which saves copying each byte. */
#include "core/table/splitter.h"

#include "core/base/buffer.h"
#include "core/base/text.h"

#include <csv.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI, UTF8_PER_BYTE = 3 };

struct splitter {
    struct lines *lines;
    const struct dialect *dialect;
    struct buffer cells;    /* struct cell */
    struct buffer unquoted; /* libcsv's cells, each with a NUL after it */
    struct buffer recoded;
    struct csv_parser parser;
    bool record_ended;
    const char *fault;
};

struct splitter *splitter_open(struct lines *lines, const struct dialect *dialect,
                               struct error *err)
{
    struct splitter *splitter = malloc(sizeof *splitter);
    if (!splitter) {
        fail_memory(err);
        return NULL;
    }
    *splitter = (struct splitter){lines, dialect};
    csv_init(&splitter->parser, STRICT);
    csv_set_blk_size(&splitter->parser, KIB(64));
    return splitter;
}

void splitter_close(struct splitter *splitter)
{
    if (!splitter)
        return;
    csv_free(&splitter->parser);
    buffer_close(&splitter->cells);
    buffer_close(&splitter->unquoted);
    buffer_close(&splitter->recoded);
    free(splitter);
}

static bool is_utf8(const struct line *line)
{
    uint64_t bits = 0, word;
    size_t at = 0;
    for (; at + sizeof word <= line->length; at += sizeof word) {
        memcpy(&word, line->text + at, sizeof word);
        bits |= word;
    }
    for (; at < line->length; at++)
        bits |= (unsigned char)line->text[at];
    if (!(bits & 0x8080808080808080U))
        return true;
    size_t bytes = 1;
    for (at = 0; bytes && at < line->length; at += bytes)
        bytes = text_character_bytes(line->text + at, line->length - at);
    return bytes;
}

static bool recode(struct splitter *splitter, struct line *line, struct error *err)
{
    size_t room = UTF8_PER_BYTE * line->length;
    char *const start = buffer_reserve(&splitter->recoded, room), *end = start;
    if (!start)
        return fail_memory(err);
    iconv_t converter = iconv_open("UTF-8", "WINDOWS-1252");
    if ((intptr_t)converter == -1)
        return fail_errno(err, "convert from", "Windows-1252");
    if (iconv(converter, &line->text, &line->length, &end, &room) == (size_t)-1)
        splitter->fault = "is neither UTF-8 nor Windows-1252 text";
    iconv_close(converter);
    line->text = start;
    line->length = (size_t)(end - start);
    return true;
}

static bool next_line(struct splitter *splitter, struct line *line, struct error *err)
{
    if (!lines_next(splitter->lines, line, err))
        return false;
    if (line->text && memchr(line->text, 0, line->length))
        splitter->fault = "holds a NUL byte";
    return !line->text || is_utf8(line) || recode(splitter, line, err);
}

/* The bytes of a space, a tab or a no-break space at the text's start or end, or 0. */
static size_t space_at_start(const char *text, size_t length)
{
    if (length && (text[0] == ' ' || text[0] == '\t'))
        return 1;
    return length > 1 && text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

static size_t space_at_end(const char *end, size_t length)
{
    if (length && (end[-1] == ' ' || end[-1] == '\t'))
        return 1;
    return length > 1 && end[-1] == '\xa0' && end[-2] == '\xc2' ? 2 : 0;
}

/* Returns the length without spaces. */
static inline size_t add_cell(struct splitter *splitter, char *text, size_t length)
{
    const struct dialect *dialect = splitter->dialect;
    const size_t column = splitter->cells.size / sizeof(struct cell);
    char *start = text, *end = text + length;
    if (length && ((signed char)*start <= ' ' || (signed char)end[-1] <= ' ')) {
        for (size_t bytes; (bytes = space_at_start(start, (size_t)(end - start)));)
            start += bytes;
        for (size_t bytes; (bytes = space_at_end(end, (size_t)(end - start)));)
            end -= bytes;
    }
    if (column != dialect->kept_spaces || dialect->padded || start == end) {
        text = start;
        length = (size_t)(end - start);
    }
    text[length] = '\0';
    if (column <= SPLITTER_MAX_CELLS && (length || dialect->separator != ' '))
        buffer_append(&splitter->cells, &(struct cell){text, length}, sizeof(struct cell));
    return (size_t)(end - start);
}

/* Returns the length of all the cells together. */
static size_t cut_at(struct splitter *splitter, char *text, size_t length, char separator)
{
    char *const end = text + length;
    size_t filled = 0;
    *end = separator;
    for (char *at = text; at <= end; text = ++at) {
        while (*at != separator)
            at++;
        filled += add_cell(splitter, text, (size_t)(at - text));
    }
    return filled;
}

static void take_field(void *text, size_t length, void *context)
{
    struct splitter *splitter = context;
    buffer_append(&splitter->unquoted, text, length);
    buffer_byte(&splitter->unquoted, '\0');
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((struct splitter *)context)->record_ended = true;
}

static int is_never_space(unsigned char byte)
{
    (void)byte;
    return 0;
}

/* A quote in the middle of a bare cell, as in 5'11", is text. False for any other stray quote. */
static bool parse_line(struct splitter *splitter, struct line *line)
{
    struct csv_parser *parser = &splitter->parser;
    line->text[line->length] = '\n';
    for (size_t at = 0;; at++) {
        at += csv_parse(parser, line->text + at, line->length + 1 - at, take_field, end_record,
                        splitter);
        if (at > line->length)
            return true;
        splitter->unquoted.failed |= csv_error(parser) != CSV_EPARSE;
        if (parser->quoted || splitter->unquoted.failed)
            return false;
        csv_set_opts(parser, 0);
        csv_parse(parser, line->text + at, 1, take_field, end_record, splitter);
        csv_set_opts(parser, STRICT);
    }
}

static size_t count_bytes(const char *text, size_t length, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == byte;
    return count;
}

/* Two stray quotes make valid CSV of the rows between them, and one row then has the start of one
 * patient and the end of another. It shows in that each line is as wide as the whole record. */
struct line_widths {
    size_t narrowest, widest, quotes;
};

static void note_width(struct line_widths *widths, const struct line *line, char separator)
{
    const size_t width = count_bytes(line->text, line->length, separator) + 1;
    if (line->length && width < widths->narrowest)
        widths->narrowest = width;
    if (width > widths->widest)
        widths->widest = width;
    widths->quotes += count_bytes(line->text, line->length, '"');
}

static bool check_widths(const struct buffer *cells, struct line_widths widths, uint64_t first,
                         uint64_t last, struct error *err)
{
    const size_t width = count_bytes(cells->data, cells->size, '\0');
    const bool all_quoted = widths.quotes >= 2 * width; /* so a program wrote it */
    return all_quoted || widths.narrowest != width || widths.widest != width ||
           fail(err, ERR_MALFORMED, "",
                "lines %" PRIu64 " to %" PRIu64 " each look like a row, but quotes join them into "
                "one; remove the quotes or the line breaks",
                first, last);
}

static bool unquote_record(struct splitter *splitter, struct line *line, struct error *err)
{
    const struct dialect *dialect = splitter->dialect;
    struct csv_parser *parser = &splitter->parser;
    const uint64_t first = line->number;
    csv_set_delim(parser, (unsigned char)dialect->separator);
    csv_set_space_func(parser, dialect->padded ? NULL : is_never_space);
    splitter->unquoted.size = 0;
    splitter->record_ended = false;
    size_t bytes = 0;
    struct line_widths widths = {SIZE_MAX, 0};
    while (line->text && (bytes += line->length + 1) <= dialect->max_record_bytes + 1) {
        const bool parsed = parse_line(splitter, line);
        if (!buffer_check(&splitter->unquoted, err))
            return false;
        const bool ended = parsed && splitter->record_ended && !parser->quoted;
        if (ended && line->number == first)
            return true;
        note_width(&widths, line, dialect->separator);
        if (ended)
            return check_widths(&splitter->unquoted, widths, first, line->number, err);
        if (!parsed && line->number > first)
            break;
        if (!parsed) {
            splitter->fault = "has text after a closing quote";
            csv_fini(parser, NULL, NULL, NULL);
            return true;
        }
        if (!next_line(splitter, line, err))
            return false;
    }
    csv_set_opts(parser, 0);
    csv_fini(parser, NULL, NULL, NULL);
    csv_set_opts(parser, STRICT);
    return fail(err, ERR_MALFORMED, "", "line %" PRIu64 " opens a quote that is never closed",
                first);
}

bool splitter_next(struct splitter *splitter, struct row *record, size_t *count, struct error *err)
{
    const struct dialect *dialect = splitter->dialect;
    struct buffer *unquoted = &splitter->unquoted;
    for (size_t filled = 0; !filled;) {
        struct line line;
        splitter->fault = NULL;
        splitter->cells.size = 0;
        if (!next_line(splitter, &line, err))
            return false;
        *record = (struct row){.line = line.number};
        if (!line.text)
            return true;
        if (dialect->comment && line.length && line.text[0] == dialect->comment)
            continue;
        if (!memchr(line.text, '"', line.length))
            filled = cut_at(splitter, line.text, line.length, dialect->separator);
        else if (!unquote_record(splitter, &line, err))
            return false;
        else if (unquoted->size)
            filled = cut_at(splitter, unquoted->data, unquoted->size - 1, '\0');
        filled += splitter->fault != NULL;
    }
    *count = splitter->cells.size / sizeof(struct cell);
    record->cells = (const struct cell *)buffer_string(&splitter->cells);
    record->fault = splitter->fault;
    return buffer_check(&splitter->cells, err) &&
           (*count <= SPLITTER_MAX_CELLS ||
            fail(err, ERR_TOO_LARGE, "", "line %" PRIu64 " has more than %d cells", record->line,
                 SPLITTER_MAX_CELLS));
}
