/* The members of an artefact that can hold millions of rows. They are JSON like the rest, but are
 * read straight from the text, since a tree of them would take gigabytes. */
#pragma once

#include "core/base/arena.h"
#include "core/base/buffer.h"
#include "core/genetics/variant.h"

/* A cursor in one such member: an array of rows, each an array of cells. Failure is sticky: every
 * call then gives nothing, and bulk_check says why. */
struct bulk_rows {
    const char *name;
    const char *at, *end; /* NULL if the artefact has no such member */
    size_t count;         /* of rows */
    size_t row, cell;     /* how many have been begun */
    bool first;           /* in the array just opened */
    struct arena *arena;  /* for texts that have escapes */
    const char *kept;     /* if the text is paged, the start of what has not been let go */
    bool failed;
    struct error err;
};

struct bulk {
    struct bulk_rows variants, genes, pathways;
};

/* Finds the members. If there are any, `rest` gets the artefact with each of them empty. With
 * `paged`, the text is a private mapping whose pages are let go as the rows are read. */
MUST_USE bool bulk_find(const char *text, size_t size, bool paged, struct bulk *bulk,
                        struct arena *arena, struct buffer *rest, struct error *err);

/* Ends the row before, if any, and opens the next. False after the last. */
bool bulk_next_row(struct bulk_rows *rows);
/* Moves to the row's next cell, which must be there. Each of the calls below reads its value. */
void bulk_next_cell(struct bulk_rows *rows);

bool bulk_null(struct bulk_rows *rows);      /* takes it, if it is */
bool bulk_array(struct bulk_rows *rows);     /* opens it, if it is */
bool bulk_next_item(struct bulk_rows *rows); /* false once it has closed the array */
bool bulk_is_text(const struct bulk_rows *rows);
struct slice bulk_text(struct bulk_rows *rows);
double bulk_number(struct bulk_rows *rows);
uint32_t bulk_below(struct bulk_rows *rows, uint64_t limit); /* a whole number */
/* Reads an array of exactly `count` numbers, which has been opened. */
void bulk_numbers(struct bulk_rows *rows, double *numbers, size_t count);

/* Fails at the current cell. */
void bulk_refuse(struct bulk_rows *rows, const char *format, ...) PRINTF_LIKE(2);
MUST_USE bool bulk_check(const struct bulk_rows *rows, struct error *err);
