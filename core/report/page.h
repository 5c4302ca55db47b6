/* One self-contained HTML page, fit to print: no scripts, and nothing fetched.
 *
 * Every text given here is escaped. Failure sticks to the buffer. */
#pragma once

#include "core/base/buffer.h"

/* For text inside an element or a quoted attribute, in HTML or SVG. */
void page_text(struct buffer *out, const char *text);

void page_begin(struct buffer *out, const char *title, const char *subtitle);
void page_end(struct buffer *out);

void page_heading(struct buffer *out, const char *text);
void page_paragraph(struct buffer *out, const char *text);
/* Small print, under a table. */
void page_note(struct buffer *out, const char *text);
/* What the reader must not miss. */
void page_warning(struct buffer *out, const char *text);

/* Cells end with NULL. The first column is aligned left, and the others right. */
void page_table(struct buffer *out, const char *const *headings);
void page_row(struct buffer *out, const char *const *cells);
void page_table_end(struct buffer *out);

/* Between these two, the caller draws in SVG. Two figures of up to PAGE_HALF_WIDTH share a line. */
enum { PAGE_HALF_WIDTH = 360, PAGE_WIDTH = 740 };
void page_figure(struct buffer *out, const char *title, int width, int height);
void page_figure_end(struct buffer *out, const char *caption);
