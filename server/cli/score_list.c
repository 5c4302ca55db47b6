#include "server/cli/score_list.h"

#include "server/program/clock.h"
#include "server/program/files.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { CHUNK_ROWS = 2048, BAR_WIDTH = 30, REDRAW_US = 100000, UNUSED_SHOWN = 60 };

const struct option_row *mapping_flags_declare(struct mapping_flags *flags)
{
    *flags = (struct mapping_flags){
        .rows = {
            {"column", OPTION_LIST, &flags->columns, "INPUT=COLUMN",
             "Read an input, or the subject, from this column"},
            {"value", OPTION_LIST, &flags->values, "INPUT:WRITTEN=MEANT",
             "Translate a value, as in smoking_status:exsmoke=former"},
            {"set", OPTION_LIST, &flags->constants, "INPUT=VALUE",
             "Give every row this value; NA for unknown"},
            {"missing", OPTION_LIST, &flags->missing, "WORD", "Another word or code for unknown"},
            {"decimal", OPTION_TEXT, &flags->decimal, "point|comma",
             "The decimal mark, if the file leaves it in doubt"},
        }};
    return flags->rows;
}

static struct texts texts_of(const struct text_list *list)
{
    return (struct texts){list->items, list->count};
}

struct mapping_options mapping_flags_options(const struct mapping_flags *flags)
{
    return (struct mapping_options){texts_of(&flags->columns), texts_of(&flags->values),
                                    texts_of(&flags->constants), texts_of(&flags->missing),
                                    flags->decimal};
}

struct printing {
    uint64_t rows_done, row_count;
    bool shows_bar;
    int64_t drawn_us;
};

static void draw_bar(struct printing *printing)
{
    const int64_t now_us = clock_elapsed_us();
    if (!printing->shows_bar || (printing->drawn_us && now_us - printing->drawn_us < REDRAW_US))
        return;
    printing->drawn_us = now_us;
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '#', BAR_WIDTH * printing->rows_done / printing->row_count);
    fprintf(stderr, "\r[%-*s] %3" PRIu64 "%%  %" PRIu64 " of %" PRIu64 " rows", BAR_WIDTH, bar,
            100 * printing->rows_done / printing->row_count, printing->rows_done,
            printing->row_count);
}

static bool print_text(const struct buffer *text, struct error *err)
{
    return buffer_check(text, err) && (file_write_all(STDOUT_FILENO, text->data, text->size, err) ||
                                       fail_errno(err, "write to", "standard output"));
}

static bool print_chunk(void *context, struct chunk *chunk, struct error *err)
{
    struct printing *printing = context;
    printing->rows_done += chunk->row_count;
    draw_bar(printing);
    return print_text(&chunk->text, err);
}

/* A name comes from the file, so a control character in it must not reach the terminal. */
static void print_unused(const char *const *names)
{
    size_t count = 0;
    for (; names && names[count]; count++) {
        if (count >= UNUSED_SHOWN)
            continue;
        fputs(count ? ", " : "Unused columns: ", stderr);
        for (const char *at = names[count]; *at; at++)
            fputc((unsigned char)*at < ' ' ? ' ' : *at, stderr);
    }
    if (count > UNUSED_SHOWN)
        fprintf(stderr, " and %zu more", count - UNUSED_SHOWN);
    if (count)
        fputc('\n', stderr);
}

static void print_counts(const char *title, const char *const *names, const uint64_t *counts,
                         size_t count)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        if (counts[i])
            fprintf(stderr, "%s%" PRIu64 " %s", any ? ", " : title, counts[i], names[i]);
        any |= counts[i] > 0;
    }
    if (any)
        fputc('\n', stderr);
}

static void print_tally(const struct tally *tally, const struct model *model)
{
    fprintf(stderr, "Rows:   %" PRIu64 "\n", tally->rows);
    print_counts("Status: ", status_names, tally->statuses, COUNT_OF(tally->statuses));
    print_counts("Band:   ", model->bands.names, tally->bands, model->bands.count);
    if (tally->to_ask)
        fprintf(stderr, "To ask: %" PRIu64 "\n", tally->to_ask);
}

bool print_list(const struct list_source *source, const struct model *model,
                enum table_format format, struct error *err)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct buffer header = {0};
    struct sheet sheet;
    struct tally tally = {0};
    /* Rows that scroll past on the same terminal would tear the bar. */
    struct printing printing = {0, source->row_count,
                                isatty(STDERR_FILENO) && !isatty(STDOUT_FILENO)};
    print_unused(source->unused);
    bool printed = sheet_open(&sheet, model, format, 0, &arena, err);
    if (printed) {
        sheet_write_header(&sheet, &header);
        printed = print_text(&header, err) &&
                  list_score(source, &sheet, &(struct list_sink){&printing, .deliver = print_chunk},
                             CHUNK_ROWS, &tally, err);
    }
    if (printing.drawn_us)
        fputs("\r\033[K", stderr);
    if (printed)
        print_tally(&tally, model);
    buffer_close(&header);
    arena_close(&arena);
    return printed;
}
