#include "server/cli/table.h"

#include "core/base/writer.h"

#include <stdio.h>

enum { GAP = 2 };

static const json_t *member_at(const json_t *object, const char *path)
{
    for (size_t length; object && *path; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        object = json_object_getn(object, path, length);
    }
    return object;
}

const char *member_text(const json_t *object, const char *member)
{
    const char *text = json_string_value(member_at(object, member));
    return text ? text : "";
}

long long member_integer(const json_t *object, const char *member)
{
    return (long long)json_number_value(member_at(object, member));
}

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

/* Blanks the C0 and C1 controls, cuts the cell to max_width and returns its width in characters. */
static size_t tidy_cell(struct buffer *cell, size_t max_width)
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
        if (!value || json_is_null(value))
            continue;
        fill_cell(&cell, object, column);
        printf("%-*s%s\n", (int)(width + GAP), column->heading, buffer_string(&cell));
    }
    const bool printed = buffer_check(&cell, err);
    buffer_close(&cell);
    return printed;
}
