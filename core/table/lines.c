#include "core/table/lines.h"

#include "core/base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

/* A fuzzer's inputs are short, and should still cross from one step to the next. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { STEP_BYTES = 128 };
#else
enum { STEP_BYTES = 128 << 10 };
#endif
enum { SAMPLE_BYTES = 2 * STEP_BYTES, SAMPLE_LINES = 6 };
enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS };

struct lines {
    struct table_source source;
    bool is_pipe;
    uint64_t source_size, source_read;

    bool gzipped, in_member;
    z_stream inflater;
    struct buffer packed;

    struct buffer text;
    size_t at; /* the start of the next line in text */
    bool ended;
    char newline;
    uint64_t number, text_read, max_bytes;
    size_t max_line_bytes;
};

/* Appends up to a step of the source's own bytes, and none at its end. */
static bool read_source(struct lines *lines, struct buffer *into, struct error *err)
{
    char *room = buffer_reserve(into, STEP_BYTES);
    if (!room)
        return fail_memory(err);
    ssize_t size;
    if (lines->source.bytes) {
        const uint64_t left = lines->source_size - lines->source_read;
        size = left < STEP_BYTES ? (ssize_t)left : STEP_BYTES;
        memcpy(room, (const char *)lines->source.bytes + lines->source_read, (size_t)size);
    } else {
        do
            size = lines->is_pipe
                       ? read(lines->source.file, room, STEP_BYTES)
                       : pread(lines->source.file, room, STEP_BYTES, (off_t)lines->source_read);
        while (size < 0 && errno == EINTR);
    }
    if (size < 0)
        return fail_errno(err, "read", lines->source.path ? lines->source.path : "the file");
    into->size += (size_t)size;
    lines->source_read += (uint64_t)size;
    return true;
}

/* A gzip file may be several members end to end, as bgzip writes it. */
static bool read_gzipped(struct lines *lines, struct error *err)
{
    z_stream *inflater = &lines->inflater;
    inflater->next_out = (Bytef *)buffer_reserve(&lines->text, STEP_BYTES);
    inflater->avail_out = STEP_BYTES;
    if (!inflater->next_out)
        return fail_memory(err);
    while (inflater->avail_out) {
        if (inflater->avail_in == 0) {
            lines->packed.size = 0;
            if (!read_source(lines, &lines->packed, err))
                return false;
            inflater->next_in = (const Bytef *)lines->packed.data;
            inflater->avail_in = (uInt)lines->packed.size;
        }
        if (inflater->avail_in == 0 && !lines->in_member)
            break;
        const int status = inflate(inflater, Z_NO_FLUSH);
        lines->in_member = status != Z_STREAM_END;
        if (status == Z_STREAM_END)
            inflateReset(inflater);
        else if (status == Z_MEM_ERROR)
            return fail_memory(err);
        else if (status != Z_OK)
            return fail(err, ERR_MALFORMED, "", "the gzip file is %s",
                        status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    lines->text.size += STEP_BYTES - inflater->avail_out;
    return true;
}

static bool read_more(struct lines *lines, struct error *err)
{
    struct buffer *text = &lines->text;
    if (lines->at && text->data) {
        memmove(text->data, text->data + lines->at, text->size -= lines->at);
        lines->at = 0;
    }
    const size_t before = text->size;
    if (!(lines->gzipped ? read_gzipped(lines, err) : read_source(lines, text, err)))
        return false;
    lines->ended = text->size == before;
    lines->text_read += text->size - before;
    return !lines->max_bytes || lines->text_read <= lines->max_bytes ||
           fail(err, ERR_TOO_LARGE, "", "the file holds more than %" PRIu64 " MiB of text",
                lines->max_bytes >> 20);
}

static bool read_at_least(struct lines *lines, size_t size, struct error *err)
{
    while (!lines->ended && lines->text.size < size)
        if (!read_more(lines, err))
            return false;
    return true;
}

static bool starts_with(const struct lines *lines, const char *mark)
{
    return lines->text.size >= strlen(mark) && memcmp(lines->text.data, mark, strlen(mark)) == 0;
}

static bool start_gunzipping(struct lines *lines, struct error *err)
{
    if (inflateInit2(&lines->inflater, GZIP_WINDOW_BITS) != Z_OK)
        return fail_memory(err);
    lines->gzipped = true;
    lines->packed = lines->text;
    lines->text = (struct buffer){0};
    lines->text_read = 0;
    lines->inflater.next_in = (const Bytef *)lines->packed.data;
    lines->inflater.avail_in = (uInt)lines->packed.size;
    return true;
}

static bool check_is_text(const struct lines *lines, struct error *err)
{
    const char *kind = NULL;
    if (starts_with(lines, "PK\x03\x04") || starts_with(lines, "\xd0\xcf\x11\xe0"))
        kind = "a workbook (.xlsx, .xls) or a zip archive";
    else if (starts_with(lines, "\xff\xfe") || starts_with(lines, "\xfe\xff") ||
             (lines->text.size &&
              memchr(lines->text.data, 0, lines->text.size < 64 ? lines->text.size : 64)))
        kind = "UTF-16 (\"Unicode text\") or not text at all";
    return !kind ||
           fail(err, ERR_UNSUPPORTED, "",
                "the file is %s: in the spreadsheet, use Save As and choose \"CSV UTF-8\"", kind);
}

static size_t count_lines(const struct lines *lines, size_t most)
{
    const char *at = lines->text.data, *const end = at + lines->text.size;
    size_t count = 0;
    for (; count < most && (at = memchr(at, lines->newline, (size_t)(end - at))); at++)
        count++;
    return count;
}

/* A very wide table needs more than the usual sample to show a few rows. */
static bool read_sample(struct lines *lines, struct error *err)
{
    for (size_t size = SAMPLE_BYTES;; size *= 2) {
        if (!read_at_least(lines, size, err) || !check_is_text(lines, err))
            return false;
        lines->newline = '\r';
        const size_t returns = count_lines(lines, SIZE_MAX);
        lines->newline = '\n';
        if (returns > 2 * count_lines(lines, SIZE_MAX) + 1 || (returns && !count_lines(lines, 1)))
            lines->newline = '\r';
        if (lines->ended || size > lines->max_line_bytes ||
            count_lines(lines, SAMPLE_LINES) == SAMPLE_LINES)
            return true;
    }
}

static bool open_source(struct lines *lines, struct error *err)
{
    struct table_source *source = &lines->source;
    struct stat status;
    if (source->path) {
        source->bytes = NULL;
        source->file = open(source->path, O_RDONLY | O_CLOEXEC);
    }
    lines->source_size = source->size;
    if (source->bytes)
        return true;
    if (source->file < 0 || fstat(source->file, &status) != 0)
        return fail_errno(err, "open", source->path ? source->path : "the file");
    lines->is_pipe = !S_ISREG(status.st_mode);
    lines->source_size = (uint64_t)status.st_size;
    return true;
}

struct lines *lines_open(struct table_source source, size_t max_line_bytes, uint64_t max_bytes,
                         struct error *err)
{
    struct lines *lines = malloc(sizeof *lines);
    if (!lines) {
        fail_memory(err);
        return NULL;
    }
    *lines = (struct lines){source, .max_line_bytes = max_line_bytes, .max_bytes = max_bytes};
    if (!open_source(lines, err) || !read_at_least(lines, 2, err) ||
        (starts_with(lines, "\x1f\x8b") && !start_gunzipping(lines, err)) ||
        !read_sample(lines, err)) {
        lines_close(lines);
        return NULL;
    }
    lines->at = starts_with(lines, "\xef\xbb\xbf") ? 3 : 0;
    return lines;
}

void lines_close(struct lines *lines)
{
    if (!lines)
        return;
    if (lines->source.path && lines->source.file >= 0)
        close(lines->source.file);
    if (lines->gzipped)
        inflateEnd(&lines->inflater);
    buffer_close(&lines->packed);
    buffer_close(&lines->text);
    free(lines);
}

struct table_source lines_sample(const struct lines *lines)
{
    const char *start = lines->text.data + lines->at;
    const size_t size = lines->text.size - lines->at;
    const char *last = lines->ended ? NULL : memrchr(start, lines->newline, size);
    return (struct table_source){.bytes = start, .size = last ? (size_t)(last - start) : size};
}

bool lines_next(struct lines *lines, struct line *line, struct error *err)
{
    size_t searched = 0, left;
    char *start, *end;
    for (;; searched = left) {
        start = lines->text.data + lines->at;
        left = lines->text.size - lines->at;
        end = memchr(start + searched, lines->newline, left - searched);
        if ((end ? (size_t)(end - start) : left) > lines->max_line_bytes)
            return fail(err, ERR_TOO_LARGE, "", "line %" PRIu64 " is longer than %zu KiB",
                        lines->number + 1, lines->max_line_bytes >> 10);
        if (end || lines->ended)
            break;
        if (!read_more(lines, err))
            return false;
    }
    size_t length = end ? (size_t)(end - start) : left;
    lines->at += length + (end != NULL);
    while (length && start[length - 1] == '\r')
        length--;
    *line = left ? (struct line){start, length, ++lines->number} : (struct line){0};
    return true;
}

double lines_progress(const struct lines *lines)
{
    if (lines->is_pipe)
        return NAN;
    return lines->source_size ? (double)lines->source_read / (double)lines->source_size : 1;
}
