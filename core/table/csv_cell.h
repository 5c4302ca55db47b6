/* Writes text as one cell of CSV that no spreadsheet will take for a formula. */
#pragma once

#include "core/base/buffer.h"

/* Nothing if text is NULL. */
void csv_write_cell(struct buffer *out, const char *text);
