#include "core/table/csv_cell.h"

/* A spreadsheet may take semicolons or tabs as the separator, so they are quoted too. */
void csv_write_cell(struct buffer *out, const char *text)
{
    if (!text)
        return;
    const char first = text[strspn(text, " \n")];
    const bool quoted = strpbrk(text, ",\"\r\n;\t");
    if (quoted)
        buffer_byte(out, '"');
    if (first && strchr("=+-@\t\r", first))
        buffer_byte(out, '\'');
    for (const char *quote; quoted && (quote = strchr(text, '"')); text = quote + 1) {
        buffer_append(out, text, (size_t)(quote - text) + 1);
        buffer_byte(out, '"');
    }
    buffer_text(out, text);
    if (quoted)
        buffer_byte(out, '"');
}
