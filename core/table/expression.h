/* Reads an expression matrix: a table with a row for each probe and a column for each sample, or
 * a GEO series matrix. Either may be gzipped. */
#pragma once

#include "core/base/buffer.h"
#include "core/table/table.h"

struct expression_file {
    const char **samples, **probes;
    size_t sample_count, probe_count;
    double *values; /* probe × sample_count + sample; NaN where there is none */
    /* From a series matrix: its samples' "name: value" characteristics as CSV, with the columns
     * `sample` and each name. Otherwise empty. */
    struct buffer characteristics;
    bool two_channel; /* a series matrix says so */

    struct arena arena;
    struct buffer probe_list, value_list;
};

/* Call expression_close afterwards, even on failure. */
MUST_USE bool expression_read(const char *path, struct expression_file *file, struct error *err);
void expression_close(struct expression_file *file);
