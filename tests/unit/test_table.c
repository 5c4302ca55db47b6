#include "core/base/buffer.h"
#include "core/table/frame.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

static struct table_source text_source(const char *text)
{
    return (struct table_source){.bytes = text, .size = strlen(text)};
}

/* "name|name/cell|cell/…", with numbers respelled, or the error. */
static const char *read_all(const char *text, const struct table_options *options)
{
    static struct buffer out;
    static struct error err;
    struct table *table = table_open(text_source(text), options, &err);
    if (!table)
        return err.detail;
    out.size = 0;
    for (size_t i = 0; i < table_width(table); i++)
        buffer_print(&out, "%s%s", i ? "|" : "", table_name(table, i));
    struct row row;
    bool read;
    while ((read = table_next(table, &row, &err)) && row.cells) {
        for (size_t i = 0; i < table_width(table); i++) {
            double value;
            const enum cell_number kind = table_parse_number(table, row.cells[i], &value);
            buffer_byte(&out, i ? '|' : '/');
            if (kind == CELL_NUMBER)
                buffer_number(&out, value);
            else
                buffer_text(&out, kind == CELL_AMBIGUOUS ? "ambiguous" : row.cells[i].text);
        }
    }
    table_close(table);
    return read ? buffer_string(&out) : err.detail;
}

Test(table, reads_the_same_however_it_was_saved)
{
    const char *const files[] = {
        "id,bmi,sex\na,27.5,M\nb,,F\n",
        "\xef\xbb\xbf\"id\",\"bmi\",\"sex\"\r\n\"a\",27.5,\"M\"\r\n\"b\",,\"F\"",
        "id,bmi,sex\ra,27.5,M\rb,,F\r",
        "sep=;\nid;bmi;sex\na;27,5;M\nb;;F\n",
        "id\tbmi\tsex\na\t27,5\tM\nb\t\tF\n",
        "id,bmi,sex\na,\"27,5\",M\nb,,F\n",
        "id, bmi, sex\na, 27.5, \"M\"\nb, , F\n",
        "Our list, January\n\nid,bmi,sex\n\na,27.5,M\n,,\nb,,F\n\n",
        "Our list,,\nMade on,2027-01-02,\n,,\nid,bmi,sex\na,27.5,M\nb,,F\n",
        "# one, two, three\n# four\nid,bmi,sex\na,27.5,M\nb,,F\n",
        "id,bmi,sex,,\na,27.5,M,,\nb,,F,,\n",
        "id,bmi,sex\na,27.5,M,\nb,,F,\n",
        "{\"id\":\"a\",\"bmi\":27.5,\"sex\":\"M\"}\n\n{\"id\":\"b\",\"inputs\":{\"sex\":\"F\"}}\n",
    };
    const struct table_options expecting = {.expected = (const char *[]){"bmi", NULL}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *read = read_all(files[i], NULL);
        cr_expect_str_eq(read, "id|bmi|sex/a|27.5|M/b||F", "%zu: %s", i, read);
        read = read_all(files[i], &expecting);
        cr_expect_str_eq(read, "id|bmi|sex/a|27.5|M/b||F", "%zu: %s", i, read);
    }
}

Test(table, reads_or_refuses_awkward_files)
{
    const char *const cases[][2] = {
        {"a,b\n\"x\ny\",5'11\"\n", "a|b/x\ny|5'11\""},
        {"a,b\nM\xfcller,\x80\n", "a|b/M\u00fcller|\u20ac"},
        {"  CHR   SNP  P\n  1  rs1  0.5\n  2  rs2  NA\n", "CHR|SNP|P/1|rs1|0.5/2|rs2|NA"},
        {"s1\ts2\ng1\t1\t2\ng2\t3\t4\n", "|s1|s2/g1|1|2/g2|3|4"},
        {",kind,batch\ns1,x,y\ns2,x,z\n", "|kind|batch/s1|x|y/s2|x|z"},
        {"gene,1,2\ng1,1,2\n", "gene|1|2/g1|1|2"},
        {"years quit\n3\n4\n", "years quit/3/4"},
        {"a,b\n", "a|b"},
        {"a,b\n\"1,234\",2.5\n", "a|b/1234|2.5"},
        {"a,b\n\"1,234\",2\n", "a|b/ambiguous|2"},
        {"a;b\n1,234;2\n", "a|b/1.234|2"},
        {"a;b\n1.234;2,5\n", "a|b/ambiguous|2.5"},
        {"a;b\n1.234,5;\u22121,5e-3\n", "a|b/1234.5|-0.0015"},
        {"a;b\n1.234;0.25\n", "a|b/1.234|0.25"},
        {"a,b\n1,2\n3,4\n27,5,\n", "line 4 has 3 cells, where the header has 2"},
        {"a,b\n1,27,5\n2,28,5\n", "line 2 has 3 cells, where the header has 2"},
        {"a,b\n1,2\n\n3\n", "line 4 has 1 cell, where the header has 2"},
        {"a,b\n1,\"2\n3,4\n", "line 2 opens a quote that is never closed"},
        {"a,b\n\"1,2\n\"3\",4\n", "line 2 opens a quote that is never closed"},
        {"a,b,c\n1,\"x,2\n\n3,y\",4\n", "lines 2 to 4 each look like a row, but quotes join them "
                                        "into one; remove the quotes or the line breaks"},
        {"\n\n", "the file is empty: it needs a row of column names"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *read = read_all(cases[i][0], NULL);
        cr_expect_str_eq(read, cases[i][1], "%zu: %s", i, read);
    }
    cr_expect(strstr(read_all("PK\x03\x04", NULL), "CSV UTF-8"));
    cr_expect(strstr(read_all("\xff\xfe", NULL), "UTF-16"));
}

Test(table, gives_back_any_cells_that_were_quoted)
{
    enum { ROWS = 40000, WIDTH = 3 };
    static char cells[ROWS][WIDTH][8];
    unsigned short seed[3] = {1, 2, 3};
    struct buffer file = {0};
    buffer_text(&file, "a,b,c\n");
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < WIDTH; j++) {
            buffer_text(&file, j ? ",\"" : "\"");
            for (size_t k = 0, length = 1 + nrand48(seed) % 7; k < length; k++) {
                const char byte = cells[i][j][k] = "ab1,;\"\n|"[nrand48(seed) % 8];
                buffer_append(&file, (char[]){byte, byte}, byte == '"' ? 2 : 1);
            }
            buffer_byte(&file, '"');
        }
        buffer_text(&file, "\r\n");
    }
    struct error err;
    struct row row;
    struct table *table = table_open(text_source(buffer_string(&file)), NULL, &err);
    cr_assert(table, "%s", err.detail);
    size_t same = 0;
    for (size_t i = 0; i < ROWS && table_next(table, &row, &err) && row.cells; i++)
        for (size_t j = 0; j < WIDTH; j++)
            same += strcmp(row.cells[j].text, cells[i][j]) == 0;
    cr_expect_eq(same, ROWS * WIDTH);
    table_close(table);
    buffer_close(&file);
}

Test(table, frame_gives_numbers_and_levels_by_name)
{
    struct error err;
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct frame *frame =
        frame_open(text_source("Years Quit,sex,x,X\n3,M,1,1\nNA,m,1,1\n\n2.5,,1,1\n1,F,1,1\n"),
                   NULL, NULL, &err);
    size_t column;
    cr_assert(frame && frame->row_count == 4);
    cr_assert(frame_find(frame, "years_quit", &column, &err));
    const double *numbers = frame_numbers(frame, column, &arena, &err);
    cr_expect(numbers[0] == 3 && isnan(numbers[1]) && numbers[2] == 2.5);

    struct levels levels;
    cr_assert(frame_levels(frame, 1, &levels, &arena, &err));
    cr_expect(levels.count == 2 && strcmp(levels.names[1], "F") == 0);
    cr_expect_arr_eq(levels.of_row, ((uint32_t[]){0, 0, LEVEL_MISSING, 1}), 4 * sizeof(uint32_t));

    cr_expect(!frame_numbers(frame, 1, &arena, &err) && strstr(err.detail, "line 2, column sex"));
    cr_expect(!frame_find(frame, "sx", &column, &err) && strstr(err.detail, "did you mean sex"));
    cr_expect(!frame_find(frame, "x", &column, &err) && strstr(err.detail, "columns 3 and 4"));
    frame_close(frame);
    arena_close(&arena);
}
