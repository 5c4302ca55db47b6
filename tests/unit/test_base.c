#include "core/base/document.h"
#include "core/base/number.h"
#include "core/base/pack.h"
#include "core/base/text.h"
#include "core/base/writer.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

static double random_double(unsigned short seed[3])
{
    return ldexp(erand48(seed) - 0.5, (int)(nrand48(seed) % 200) - 100);
}

Test(number, prints_the_shortest_form)
{
    const struct {
        double value;
        const char *text;
    } cases[] = {{0.656, "0.656"},     {100000, "100000"}, {-0.0, "0"},
                 {2.8e-5, "0.000028"}, {1e-7, "1e-07"},    {0.1 + 0.2, "0.30000000000000004"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[NUMBER_TEXT_BYTES];
        number_format(cases[i].value, text);
        cr_expect_str_eq(text, cases[i].text);
    }
}

Test(number, reads_back_exactly)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 20000; i++) {
        char text[NUMBER_TEXT_BYTES];
        const double value = random_double(seed);
        double read;
        const size_t length = number_format(value, text);
        if (!number_parse(text, length, &read) || read != value || strtod(text, NULL) != value)
            cr_assert_fail("%s", text);
    }
}

Test(number, refuses_what_is_not_one_finite_number)
{
    const char *const texts[] = {"", "nan", "inf", "1e999", "0x10", "1,5", "1 ", "+-1", "-"};
    double value;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_expect_not(number_parse(texts[i], strlen(texts[i]), &value), "%s", texts[i]);
}

Test(writer, any_bytes_become_valid_json)
{
    unsigned short seed[3] = {4, 5, 6};
    for (int round = 0; round < 2000; round++) {
        char bytes[12];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(1 + nrand48(seed) % 255);
        struct buffer out = {0};
        struct writer writer = {&out};
        write_array(&writer, NULL);
        write_text_span(&writer, NULL, bytes, sizeof bytes);
        write_number(&writer, NULL, NAN);
        write_array_end(&writer);
        json_t *json = json_loadb(out.data, out.size, 0, NULL);
        if (!json_is_null(json_array_get(json, 1)))
            cr_assert_fail("round %d", round);
        json_decref(json);
        buffer_close(&out);
    }
}

Test(writer, text_reads_back_wherever_an_escape_falls)
{
    const char *const specials[] = {"", "\"", "\\", "\n", "\x1f", "\x7f", "é", "\"\\"};
    const char plain[] = "The quick brown fox jumps";
    for (size_t kind = 0; kind < COUNT_OF(specials); kind++) {
        for (int before = 0; before < (int)sizeof plain; before++) {
            for (int after = 0; after < (int)sizeof plain; after++) {
                char text[2 * sizeof plain + 2];
                snprintf(text, sizeof text, "%.*s%s%.*s", before, plain, specials[kind], after,
                         plain);
                struct buffer out = {0};
                write_text(&(struct writer){&out}, NULL, text);
                json_t *json = json_loadb(out.data, out.size, JSON_DECODE_ANY, NULL);
                if (!json || strcmp(json_string_value(json), text) != 0)
                    cr_assert_fail("%s", text);
                json_decref(json);
                buffer_close(&out);
            }
        }
    }
}

Test(document, points_at_a_repeated_key)
{
    const char text[] = "{\"a\": [0, {\"x/y\": 1, \"z\": \"},\", \"x/y\": 2}]}";
    struct error err;
    cr_assert_null(document_parse(text, strlen(text), 100, &err));
    cr_expect_str_eq(err.field, "/a/1/x~1y");
}

Test(document, counts_values_before_building_them)
{
    struct error err;
    cr_assert_null(document_parse("[{},{},{}]", 10, 4, &err));
    cr_expect_eq(err.code, ERR_TOO_LARGE);
}

Test(pack, has_the_documented_bytes)
{
    struct buffer out = {0};
    pack_whole(&out, 300);
    pack_number(&out, 62);
    pack_number(&out, 0.5);
    pack_text(&out, "a");
    pack_text(&out, NULL);
    const char expected[] = "\xac\x02\x3f\0\0\0\0\0\0\0\xe0\x3f\x02\x61";
    cr_assert_eq(out.size, sizeof expected);
    cr_expect_arr_eq(out.data, expected, sizeof expected);
    buffer_close(&out);
}

Test(pack, reading_past_the_end_fails)
{
    const unsigned char bytes[] = {9, 'a'};
    struct arena arena = {.budget = KIB(64)};
    struct unpacker in = {bytes, bytes + sizeof bytes, &arena};
    cr_expect_null(unpack_bytes(&in, NULL));
    cr_expect(in.failed);
}

Test(arena, refuses_past_its_budget_and_is_zeroed_after_a_reset)
{
    struct arena arena = {.budget = KIB(64)};
    struct error err;
    cr_expect_null(arena_alloc(&arena, 1, KIB(65), &err));
    cr_expect_eq(err.code, ERR_TOO_LARGE);
    for (int round = 0; round < 100; round++) {
        char *bytes = arena_alloc(&arena, 1, KIB(4), &err);
        cr_assert(bytes && bytes[100] == 0);
        bytes[100] = 1;
        arena_reset(&arena);
    }
    arena_close(&arena);
}

Test(text, matches_names_as_typed)
{
    cr_expect(text_matches("Part-Solid", 10, "part_solid"));
    cr_expect(text_matches(" Pack Years ", 12, "pack_years"));
    cr_expect_not(text_matches("-1", 2, "1"));
    cr_expect_not(text_matches("II", 2, "III"));
}

Test(text, a_range_is_not_its_ends_run_together)
{
    cr_expect_not(text_matches("I-II", 4, "III"));
    cr_expect_not(text_matches("III", 3, "i - ii"));
    cr_expect_not(text_matches("1-19", 4, "119"));
    cr_expect_not(text_matches("1-19", 4, "11-9"));
    cr_expect(text_matches("1 - 19", 6, "1_19"));
    cr_expect(text_matches("III-A", 5, "IIIA"));
}
