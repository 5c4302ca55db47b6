/* Works out from a file's first lines how it is laid out. */
#pragma once

#include "core/table/numeral.h"
#include "core/table/splitter.h"

struct layout {
    struct dialect dialect;
    uint64_t header_line;
    bool unnamed_rows;  /* the header has no cell for the first column, as R writes it */
    size_t width;       /* without columns at the right that have neither a name nor values */
    size_t usual_cells; /* in a row, which may end in blanks beyond the width */
    struct notation notation;
};

MUST_USE bool layout_detect(struct layout *layout, struct table_source sample,
                            const struct table_options *options, struct error *err);
