/* Numbers as spreadsheets write them around the world: 1234.5, 1,234.5, 1234,5 and 1.234,5. */
#pragma once

#include "core/table/table.h"

/* What a mark means where the cell alone cannot say, as in 1,234 and 1.234. */
enum mark_meaning { MARK_UNCLEAR, MARK_DECIMAL, MARK_THOUSANDS };

struct notation {
    enum mark_meaning point, comma;
};

enum cell_number numeral_parse(struct cell cell, struct notation notation, double *value);

/* The decimal mark that this cell proves its file to use, or 0. */
char numeral_decimal_mark(struct cell cell);
