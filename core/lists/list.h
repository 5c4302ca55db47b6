/* Scores a list of patients on several threads, and hands over a row of text for each, in order.
 * Memory does not grow with the length of the list. */
#pragma once

#include "core/lists/sheet.h"

/* Where the patients come from. Whatever could fail it as a whole has been checked by now. */
struct list_source {
    void *context;
    uint64_t row_count;
    const char *const *unused; /* columns that feed nothing, ending with NULL; or NULL */

    /* Sets *row to whatever stands for the next patient, kept in the arena if need be. Called
     * row_count times, by one thread at a time. */
    bool (*take)(void *context, struct arena *arena, const void **row, struct error *err);
    /* Fills an open patient. Called by several threads at once, as is `locate`. */
    bool (*read)(const void *context, const void *row, struct patient *patient, struct error *err);
    /* Says in the patient's problems where they are in the file. May be NULL. */
    void (*locate)(const void *context, const void *row, struct patient *patient);
};

/* Consecutive rows, which one thread scored. */
struct chunk {
    size_t row_count;
    struct buffer text;
    const size_t *id_offsets; /* where in the text each row's id would go */

    /* For the sink's own use. They are emptied for each chunk. */
    struct arena arena;
    struct buffer notes, scratch;
};

struct list_sink {
    void *context;
    /* Sees each result, on the thread that scored it. May be NULL. */
    bool (*note)(void *context, struct chunk *chunk, const struct patient *patient,
                 const struct result *result, struct error *err);
    /* Gets the chunks in order, one at a time, and none after a failure. */
    bool (*deliver)(void *context, struct chunk *chunk, struct error *err);
};

/* Scores the source's rows after the first tally->rows, and adds them to the tally. */
MUST_USE bool list_score(const struct list_source *source, const struct sheet *sheet,
                         const struct list_sink *sink, size_t chunk_rows, struct tally *tally,
                         struct error *err);
