/* A report as headings, sentences, tables and figures, for a terminal or a page to lay out.
 *
 * Failure is sticky: add freely, then read `failed`. Start from (struct summary){evaluation}. */
#pragma once

#include "core/base/arena.h"
#include "core/report/figures.h"

enum { SUMMARY_MAX_COLUMNS = 34 };

enum block_kind {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_NOTE,
    BLOCK_WARNING,
    BLOCK_TABLE, /* its cells are the headings of the rows that follow */
    BLOCK_ROW,
    BLOCK_FIGURE,
};

struct block {
    struct block *next;
    enum block_kind kind;
    const char *cells[SUMMARY_MAX_COLUMNS + 1]; /* end with NULL; a text is the only one */
    size_t cell_count;
    figure *draw;
    const json_t *part;
};

struct summary {
    const json_t *evaluation;
    const char *title, *subtitle;
    struct block *first, *last;
    struct arena arena;
    bool failed;
};

/* A text that lasts as long as the summary. */
const char *summary_print(struct summary *summary, const char *format, ...) PRINTF_LIKE(2);
#define summary_say(summary, kind, ...)                                                            \
    summary_add((summary), (kind), (const char *[]){summary_print((summary), __VA_ARGS__), NULL})

/* The cells end with NULL. summary_cell adds one more to the last block. */
void summary_add(struct summary *summary, enum block_kind kind, const char *const *cells);
void summary_cell(struct summary *summary, const char *cell);
#define summary_table(summary, ...)                                                                \
    summary_add((summary), BLOCK_TABLE, (const char *[]){__VA_ARGS__, NULL})
#define summary_row(summary, ...)                                                                  \
    summary_add((summary), BLOCK_ROW, (const char *[]){__VA_ARGS__, NULL})
void summary_figure(struct summary *summary, figure *draw, const json_t *part);

/* Members of an evaluation, as a paper prints them. What is absent is a dash. */
enum style { AS_COUNT, AS_SCORE, AS_DECIMAL, AS_RATIO, AS_PERCENT, AS_P };
const char *summary_number(struct summary *summary, const json_t *object, const char *path,
                           enum style style);
/* With its interval. */
const char *summary_estimate(struct summary *summary, const json_t *object, const char *path,
                             enum style style);
/* "chi-square 6.44 on 1 df, P = 0.011" */
const char *summary_test(struct summary *summary, const json_t *test);

void summary_write_page(const struct summary *summary, struct buffer *out);
void summary_close(struct summary *summary);
