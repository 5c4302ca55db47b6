#include "server/cli/table.h"

#include "core/base/writer.h"

#include <stdio.h>

enum { GAP = 2 };

static void append_item(struct buffer *cell, const json_t *value)
{
    if (!value || json_is_null(value))
        buffer_byte(cell, '-');
    else if (json_is_string(value))
        buffer_text(cell, json_string_value(value));
    else if (json_is_boolean(value))
        buffer_text(cell, json_is_true(value) ? "yes" : "no");
    else
        write_json(&(struct writer){cell}, NULL, value);
}

size_t tidy_cell(struct buffer *cell, size_t max_width)
{
    unsigned char *bytes = (unsigned char *)cell->data;
    size_t width = 0;
    for (size_t i = 0; i < cell->size; i++) {
        if (bytes[i] == 0xc2 && i + 1 < cell->size && bytes[i + 1] < 0xa0)
            bytes[i + 1] = 0xa0;
        else if (bytes[i] < ' ' || bytes[i] == 0x7f)
            bytes[i] = ' ';
        if ((bytes[i] & 0xc0) == 0x80)
            continue;
        if (max_width && width == max_width)
            cell->size = i;
        else
            width++;
    }
    return width;
}

static size_t fill_cell(struct buffer *cell, const json_t *row, const struct column *column)
{
    const json_t *value = member_at(row, column->member);
    cell->size = 0;
    for (size_t i = 0; i < json_array_size(value); i++) {
        buffer_text(cell, i ? ", " : "");
        append_item(cell, json_array_get(value, i));
    }
    if (column->digits && json_is_real(value))
        buffer_print(cell, "%.*g", column->digits, json_real_value(value));
    else if (!json_is_array(value))
        append_item(cell, value);
    return tidy_cell(cell, column->max_width);
}

static void print_cell(const char *text, size_t padding, bool last)
{
    printf("%s%*s", text, last ? 0 : (int)(padding + GAP), "");
    if (last)
        putchar('\n');
}

static const json_t *row_at(const json_t *rows, size_t index)
{
    return json_is_object(rows) && index == 0 ? rows : json_array_get(rows, index);
}

bool table_print(const json_t *rows, const struct column *columns, struct error *err)
{
    struct buffer cell = {0};
    size_t widths[TABLE_MAX_COLUMNS] = {0};
    for (size_t c = 0; columns[c].heading; c++) {
        widths[c] = strlen(columns[c].heading);
        for (size_t r = 0; row_at(rows, r); r++) {
            const size_t width = fill_cell(&cell, row_at(rows, r), &columns[c]);
            widths[c] = width > widths[c] ? width : widths[c];
        }
        print_cell(columns[c].heading, widths[c] - strlen(columns[c].heading),
                   !columns[c + 1].heading);
    }
    for (size_t r = 0; row_at(rows, r); r++) {
        for (size_t c = 0; columns[c].heading; c++) {
            const size_t width = fill_cell(&cell, row_at(rows, r), &columns[c]);
            print_cell(buffer_string(&cell), widths[c] - width, !columns[c + 1].heading);
        }
    }
    const bool printed = buffer_check(&cell, err);
    buffer_close(&cell);
    return printed;
}

bool section_print(const json_t *rows, const struct column *columns, struct error *err)
{
    if (json_array_size(rows) == 0)
        return true;
    putchar('\n');
    return table_print(rows, columns, err);
}

bool record_print(const json_t *object, const struct column *columns, struct error *err)
{
    struct buffer cell = {0};
    size_t width = 0;
    for (const struct column *column = columns; column->heading; column++)
        width = strlen(column->heading) > width ? strlen(column->heading) : width;
    for (const struct column *column = columns; column->heading; column++) {
        const json_t *value = member_at(object, column->member);
        if (!value)
            continue;
        fill_cell(&cell, object, column);
        printf("%-*s%s\n", (int)(width + GAP), column->heading, buffer_string(&cell));
    }
    const bool printed = buffer_check(&cell, err);
    buffer_close(&cell);
    return printed;
}

static size_t fill_text(struct buffer *cell, const char *text)
{
    cell->size = 0;
    buffer_text(cell, text);
    return tidy_cell(cell, 0);
}

static const struct block *next_row(const struct block *row)
{
    return row->next && row->next->kind == BLOCK_ROW ? row->next : NULL;
}

static void print_blocks_as_table(const struct block *headings, struct buffer *cell)
{
    size_t widths[SUMMARY_MAX_COLUMNS] = {0};
    for (const struct block *row = headings; row; row = next_row(row)) {
        for (size_t c = 0; c < row->cell_count; c++) {
            const size_t width = fill_text(cell, row->cells[c]);
            widths[c] = width > widths[c] ? width : widths[c];
        }
    }
    for (const struct block *row = headings; row; row = next_row(row)) {
        for (size_t c = 0; c < row->cell_count; c++) {
            const size_t width = fill_text(cell, row->cells[c]);
            print_cell(buffer_string(cell), widths[c] - width, c + 1 == row->cell_count);
        }
    }
}

static void print_line(const char *before, const char *text, struct buffer *cell)
{
    fill_text(cell, text);
    printf("%s%s\n", before, buffer_string(cell));
}

bool report_print(const struct summary *summary, struct error *err)
{
    static const char *const openings[] = {[BLOCK_HEADING] = "\n== ",
                                           [BLOCK_PARAGRAPH] = "",
                                           [BLOCK_NOTE] = "",
                                           [BLOCK_WARNING] = "Warning: "};
    struct buffer cell = {0};
    print_line("", summary->title, &cell);
    print_line("", summary->subtitle, &cell);
    for (const struct block *block = summary->first; block; block = block->next) {
        if (block->kind == BLOCK_TABLE) {
            putchar('\n');
            print_blocks_as_table(block, &cell);
        } else if (block->kind < BLOCK_TABLE) {
            print_line(openings[block->kind], block->cells[0], &cell);
        }
    }
    const bool printed = buffer_check(&cell, err);
    buffer_close(&cell);
    return printed;
}
