#include "core/base/view.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

Test(view, finds_what_is_there_and_nothing_else)
{
    const char text[] = "\xef\xbb\xbf{\"a\": [1, 2.5, \"x\"], \"b\": {\"c\": true}, \"d\": null}";
    struct error err;
    struct view root;
    void *document = view_parse(text, strlen(text), &root, &err);
    cr_assert(document);
    double sum = 0;
    VIEW_EACH(item, view_member(root, "a"))
    sum += view_text(item) ? 10 : view_number(item);
    VIEW_EACH(item, view_member(root, "b"))
    sum += 100;
    cr_expect_eq(sum, 13.5);
    cr_expect(view_is_true(view_member(view_member(root, "b"), "c")));
    cr_expect_eq(view_type(view_member(root, "d")), VIEW_NULL);
    cr_expect(isnan(view_number(view_member(view_member(root, "e"), "f"))));
    view_close(document);
}

Test(view, names_the_fault)
{
    const char *const cases[][2] = {
        {"{\"a\": {\"b\": 1, \"b\": 2}}", "repeated"},
        {"[\"final\\u0000x\"]", "NUL"},
        {"[1, 2", "ends before"},
        {"[\"\xff\"]", "UTF-8"},
        {"[1e999]", "too large"},
        {"", "no text"},
        {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]"
         "]]]]]"
         "]]]]]]]",
         "nested"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        struct view root;
        cr_assert_null(view_parse(cases[i][0], strlen(cases[i][0]), &root, &err), "%zu", i);
        cr_expect(strstr(err.detail, cases[i][1]), "%s", err.detail);
    }
}
