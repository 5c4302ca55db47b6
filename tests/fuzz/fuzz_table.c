/* The input is CSV or NDJSON, gzipped or not. It is read by row, by column, as a list of patients
 * and as an expression matrix. */
#include "core/base/text.h"
#include "core/lists/list_file.h"
#include "core/table/expression.h"
#include "core/table/frame.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <unistd.h>

static void require_clean_cell(const struct table *table, struct cell cell)
{
    REQUIRE(strlen(cell.text) == cell.length);
    for (size_t at = 0, length; at < cell.length; at += length)
        REQUIRE((length = text_character_bytes(cell.text + at, cell.length - at)));
    double value;
    REQUIRE(table_parse_number(table, cell, &value) != CELL_NUMBER || isfinite(value));
}

/* The number of rows, or SIZE_MAX if the table is refused. */
static size_t read_rows(struct table_source source)
{
    struct error err = {0};
    struct table *table = table_open(source, NULL, &err);
    size_t count = 0;
    bool read = table;
    for (struct row row; read && (read = table_next(table, &row, &err)) && row.cells; count++)
        for (size_t column = 0; column < table_width(table); column++)
            require_clean_cell(table, row.cells[column]);
    if (!read)
        require_reason(&err);
    table_close(table);
    return read ? count : SIZE_MAX;
}

static void read_columns(struct table_source source, size_t row_count, struct arena *arena)
{
    struct error err;
    struct frame *frame = frame_open(source, NULL, NULL, &err);
    REQUIRE(!frame || frame->row_count == row_count);
    for (size_t column = 0; frame && column < frame->column_count; column++) {
        if (!frame_numbers(frame, column, arena, &err))
            require_reason(&err);
        REQUIRE(frame_levels(frame, column, &(struct levels){0}, arena, &err));
    }
    frame_close(frame);
}

static void read_patients(struct table_source source, struct arena *arena)
{
    const struct model *model = shipped_model("lccm");
    const struct mapping_options options = {0};
    struct error err;
    struct mapping *mapping = mapping_open(model, &options, shipped_vocabulary(), arena, &err);
    struct list_file *file =
        list_file_open(source, TABLE_DETECT, mapping, (struct list_limits){0}, &err);
    if (!file) {
        require_reason(&err);
        return;
    }
    const struct list_source *list = &file->source;
    struct sheet sheet;
    struct buffer out = {0};
    REQUIRE(sheet_open(&sheet, model, file->format, 0, arena, &err));
    for (uint64_t i = 0; i < list->row_count; i++) {
        const void *row;
        struct patient patient;
        REQUIRE(list->take(list->context, arena, &row, &err) &&
                patient_open(&patient, model, arena, &err) &&
                list->read(list->context, row, &patient, &err));
        const struct result result = require_sound_result(&patient);
        list->locate(list->context, row, &patient);
        sheet_write_row(&sheet, &out, &patient, &result);
    }
    buffer_close(&out);
    list_file_close(file);
}

static void read_matrix(struct table_source source)
{
    const int file = file_holding(source.bytes, source.size);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    struct expression_file matrix;
    struct error err;
    if (!expression_read(path, &matrix, &err))
        require_reason(&err);
    expression_close(&matrix);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct table_source source = {.bytes = data, .size = size};
    struct arena arena = {.budget = ARENA_UNLIMITED};
    read_columns(source, read_rows(source), &arena);
    read_patients(source, &arena);
    read_matrix(source);
    arena_close(&arena);
    return 0;
}
