#include "core/base/writer.h"
#include "core/model/score.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A model whose one output is `text`. Its check, which anything passes, has x = 3, flag = true
 * and colour = green. */
static struct model *open_expression(const char *text, struct error *err)
{
    struct buffer artefact = {0};
    buffer_text(&artefact,
                "{\"format\": 1, \"name\": \"t\", \"kind\": \"linear\", \"inputs\": {"
                "\"x\": {\"type\": \"number\", \"min\": -4, \"max\": 6},"
                "\"flag\": {\"type\": \"boolean\"},"
                "\"colour\": {\"type\": \"category\", \"values\": [\"red\", \"green\", \"blue\"]}},"
                "\"tables\": {\"steps\": {\"cuts\": [1, 3], \"values\": [10, 30, 20]},"
                "\"curve\": {\"slope\": 2, \"knots\": [-1, 1, 4], \"weights\": [-0.3, 0.5, -0.2]}},"
                "\"definitions\": {\"twice(v)\": \"2 * v\", \"next\": \"x + 1\", \"endless(v)\": "
                "\"endless(v)\"},"
                "\"checks\": [{\"inputs\": {\"x\": 3, \"flag\": true, \"colour\": \"green\"},"
                "\"outputs\": {\"y\": 0}, \"tolerance\": 1e300}],"
                "\"outputs\": {\"y\": {\"type\": \"index\", \"meaning\": \"\", \"value\": ");
    write_text(&(struct writer){&artefact}, NULL, text);
    buffer_text(&artefact, "}}}");
    struct model *model = model_open(artefact.data, artefact.size, err);
    buffer_close(&artefact);
    return model;
}

/* NaN makes x unknown. */
static struct span evaluate(const struct model *model, double x)
{
    struct arena arena = {.budget = ARENA_UNLIMITED};
    struct patient patient;
    struct result result;
    struct error err;
    if (!patient_open(&patient, model, &arena, &err))
        cr_assert_fail("%s", err.detail);
    patient_set(&patient, model_input(model, "flag"), 1);
    patient_set(&patient, model_input(model, "colour"), 1);
    patient_set(&patient, model_input(model, "x"), x);
    if (isnan(x))
        patient_set_unknown(&patient, model_input(model, "x"));
    struct span span = {NAN, NAN};
    if (score_patient(&patient, &result, &err) && result.values)
        span =
            result.outputs ? (struct span){result.outputs[0], result.outputs[0]} : result.bounds[0];
    arena_close(&arena);
    return span;
}

Test(expression, computes_as_by_hand)
{
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + 2 * x - 4 / 8", 6.5},
        {"10 - x - 2", 5},
        {"-x^2", -9},
        {"2^x^2", 512},
        {"(x + 1)^-0.5", 0.5},
        {"x^-2 * 18", 2},
        {"min(x, 5, 2) + max(x, 1) + abs(-x) + floor(2.7)", 10},
        {"log(exp(x)) + sqrt(16) + logistic(0) + normal_cdf(1.959963984540054)", 8.475},
        {"x >= 3 and not x > 3 or false", 1},
        {"2 * flag + (colour == 'green') + (colour != 'red') + (colour < 'blue')", 5},
        {"if(flag, 1, log(-1))", 1},
        {"steps(0.9) + steps(1) + steps(x)", 60},
        {"curve(x)", 6 - 0.3 * 64 + 0.5 * 8},
        {"twice(twice(next)) + `x`", 19},
        {"repeat(i, 1, 4, total, 0, total + i * x)", 30},
        {"repeat(i, 3, 1, digits, 0, 10 * digits + i)", 321},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        struct model *model = open_expression(cases[i].text, &err);
        cr_assert(model, "%s: %s", cases[i].text, err.detail);
        cr_expect_float_eq(evaluate(model, 3).low, cases[i].value, 1e-12, "%s", cases[i].text);
        model_close(model);
    }
}

Test(expression, a_mistake_is_named_with_its_place)
{
    const char *const cases[][2] = {
        {"1 +", "at character 4"},
        {"flga", "did you mean flag"},
        {"colour + 1", "a category must be compared"},
        {"colour == 'pink'", "'pink' is not one of"},
        {"colour == 1", "in single quotes"},
        {"x and flag", "expected a condition"},
        {"1 < x < 5", "do not chain"},
        {"x = 3", "expected an operator"},
        {"twice(1, 2)", "expected )"},
        {"y + 1", "defined by itself"},
        {"endless(1)", "nested more than"},
        {"repeat(i, 0, x, t, 0, t)", "fixed whole numbers"},
        {"repeat(i, 0, 1000, a, 0, repeat(j, 0, 1000, b, 0, repeat(k, 0, 1000, c, 0, 1)))",
         "tokens"},
        {"repeat(i, 0, 1000, a, x, repeat(j, 0, 1000, b, a, exp(b)))", "operations"},
        {"1 / (x - 3)", "no finite result"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        cr_assert_null(open_expression(cases[i][0], &err), "%s", cases[i][0]);
        cr_expect(strstr(err.detail, cases[i][1]), "%s: %s", cases[i][0], err.detail);
    }
}

static void random_expression(struct buffer *out, unsigned short seed[3], int depth)
{
    static const char *const forms[] = {
        "(# + #)",
        "(# - #)",
        "(# * #)",
        "(# / (1 + (#)^2))",
        "min(#, #)",
        "max(#, #)",
        "abs(#)",
        "floor(#)",
        "logistic(#)",
        "normal_cdf(#)",
        "exp(min(#, 3))",
        "log(1 + abs(#))",
        "sqrt(abs(#))",
        "steps(#)",
        "curve(#)",
        "(# < #)",
        "if(# <= # or # == #, #, #)",
        "if(# > 0 and # > 0, #, #)",
    };
    if (depth == 0) {
        if (nrand48(seed) % 3)
            buffer_text(out, "x");
        else
            buffer_print(out, "(%g)", (double)(nrand48(seed) % 17 - 8) / 2);
        return;
    }
    for (const char *c = forms[(size_t)nrand48(seed) % COUNT_OF(forms)]; *c; c++) {
        if (*c == '#')
            random_expression(out, seed, (int)(nrand48(seed) % depth));
        else
            buffer_byte(out, *c);
    }
}

Test(expression, bounds_hold_for_any_mix_of_operations)
{
    unsigned short seed[3] = {3, 1, 4};
    for (int trial = 0; trial < 1500; trial++) {
        struct buffer text = {0};
        struct error err;
        random_expression(&text, seed, 5);
        struct model *model = open_expression(buffer_string(&text), &err);
        if (!model)
            cr_assert_fail("%s: %s", text.data, err.detail);
        const struct span bounds = evaluate(model, NAN);
        for (int step = 0; step <= 160; step++) {
            const double x = -4 + step / 16.0, y = evaluate(model, x).low,
                         slack = 1e-9 * (1 + fabs(y));
            if (!(y >= bounds.low - slack && y <= bounds.high + slack))
                cr_assert_fail("%s is %g at %g, outside [%g, %g]", text.data, y, x, bounds.low,
                               bounds.high);
        }
        model_close(model);
        buffer_close(&text);
    }
}

/* Past its last knot `curve` is -0.3 (x + 1)³ + 0.5 (x - 1)³ - 0.2 (x - 4)³ + 2x = 12 - 7x. */
Test(expression, a_restricted_spline_stays_straight_far_past_its_knots)
{
    struct error err;
    struct model *model = open_expression("curve(1e20 * (x + 5))", &err);
    cr_assert(model, "%s", err.detail);
    const struct span bounds = evaluate(model, NAN);
    cr_expect_float_eq(evaluate(model, 0).low / -35e20, 1, 1e-12);
    cr_expect_float_eq(bounds.low / -77e20, 1, 1e-6);
    cr_expect_float_eq(bounds.high / -7e20, 1, 1e-6);
    model_close(model);
}
