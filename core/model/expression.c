#include "core/model/expression.h"

#include "core/model/lexer.h"

#include <math.h>
#include <stdio.h>

enum { MAX_DEPTH = 100, MAX_TOKENS = 5000000, MAX_REPEATS = 1000, MAX_MULTIPLIED_POWER = 16 };

/* A function's parameter or a repeat's counter. */
struct binding {
    const struct binding *outer;
    const char *name;
    size_t length;
    struct operand value;
};

struct parser {
    struct scope *scope;
    struct builder *builder;
    const char *text, *pointer;
    const struct binding *bindings;
    struct token token;
    struct error *err;
};

enum precedence { ANYTHING, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER };

static bool parse(struct parser *parser, enum precedence least, struct operand *out);

PRINTF_LIKE(2) static void complain(const struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_format(parser->err, ERR_INVALID, parser->pointer, format, arguments);
    va_end(arguments);
    fail(parser->err, ERR_INVALID, parser->pointer, "%s (at character %zu)", parser->err->detail,
         (size_t)(parser->token.start - parser->text) + 1);
}
#define refuse(...) (complain(__VA_ARGS__), error_false())

static void advance(struct parser *parser)
{
    parser->token = token_at(parser->token.end);
    parser->scope->tokens++;
}

static bool accept(struct parser *parser, const char *text)
{
    const bool found = token_is(&parser->token, text);
    if (found)
        advance(parser);
    return found;
}

static bool expect(struct parser *parser, const char *text)
{
    return accept(parser, text) || refuse(parser, "expected %s", text);
}

static bool require(const struct parser *parser, const struct operand *operand,
                    enum operand_type wanted)
{
    if (operand->type == wanted || (wanted == OPERAND_NUMBER && operand->type == OPERAND_TRUTH))
        return true;
    if (wanted == OPERAND_TRUTH)
        return refuse(parser, "expected a condition, such as x > 0");
    if (wanted == OPERAND_NUMBER)
        return refuse(parser,
                      "expected a number; a category must be compared, as in sex == 'male'");
    return refuse(parser, "expected one of the category's values, in single quotes");
}

static bool parse_typed(struct parser *parser, enum precedence least, enum operand_type wanted,
                        uint32_t *node)
{
    struct operand operand;
    if (!parse(parser, least, &operand) || !require(parser, &operand, wanted))
        return false;
    *node = operand.node;
    return true;
}

static struct parser parser_for(struct scope *scope, const char *text, const char *pointer,
                                struct error *err)
{
    return (struct parser){scope, &scope->builder, text, pointer, NULL, token_at(text), err};
}

static bool parse_to_end(struct parser *parser, struct operand *out)
{
    return parse(parser, ANYTHING, out) &&
           (parser->token.kind == TOKEN_END || refuse(parser, "expected an operator or the end"));
}

/* Turns a quoted label into the number that `category` has for it. */
static bool resolve_label(const struct parser *parser, const struct operand *category,
                          struct operand *label)
{
    if (label->type != OPERAND_LABEL || category->type != OPERAND_CATEGORY)
        return true;
    for (size_t i = 0; category->labels[i]; i++) {
        if (label_equals(label->label, label->label_length, category->labels[i])) {
            *label = *category;
            label->node = build_constant(parser->builder, (double)i);
            return true;
        }
    }
    return refuse(parser, "'%.*s' is not one of the category's values", (int)label->label_length,
                  label->label);
}

static bool make_comparable(const struct parser *parser, struct operand *a, struct operand *b)
{
    if (!resolve_label(parser, a, b) || !resolve_label(parser, b, a))
        return false;
    if (a->type == OPERAND_CATEGORY)
        return b->labels == a->labels || require(parser, &(struct operand){0}, OPERAND_CATEGORY);
    return require(parser, a, OPERAND_NUMBER) && require(parser, b, OPERAND_NUMBER);
}

static uint32_t build_power(struct builder *builder, uint32_t base, uint32_t exponent)
{
    double power;
    builder_constant(builder, exponent, &power);
    const double size = fabs(power);
    uint32_t result = build_constant(builder, 1);
    if (size == 0.5) {
        result = build_unary(builder, OP_SQRT, base);
    } else if (size <= MAX_MULTIPLIED_POWER && size == floor(size)) {
        for (int i = 0; i < (int)size; i++)
            result = build_binary(builder, OP_MULTIPLY, result, base);
    } else {
        const uint32_t logarithm = build_unary(builder, OP_LOG, base);
        return build_unary(builder, OP_EXP,
                           build_binary(builder, OP_MULTIPLY, exponent, logarithm));
    }
    return power < 0 ? build_binary(builder, OP_DIVIDE, build_constant(builder, 1), result)
                     : result;
}

static uint32_t build_negation(struct builder *builder, uint32_t node)
{
    return build_binary(builder, OP_SUBTRACT, build_constant(builder, 0), node);
}

static bool parse_whole_constant(struct parser *parser, int *value)
{
    uint32_t node;
    double number;
    if (!parse_typed(parser, ANYTHING, OPERAND_NUMBER, &node))
        return false;
    builder_constant(parser->builder, node, &number);
    if (number != floor(number) || fabs(number) > MAX_REPEATS)
        return refuse(parser, "a repeat counts between fixed whole numbers, up to %d", MAX_REPEATS);
    *value = (int)number;
    return true;
}

static bool parse_new_name(struct parser *parser, struct binding *binding)
{
    binding->name = parser->token.text;
    binding->length = parser->token.length;
    if (parser->token.kind != TOKEN_NAME)
        return refuse(parser, "expected a name");
    advance(parser);
    return expect(parser, ",");
}

/* repeat(counter, first, last, carried, start, next): `carried` begins as `start`, and becomes
 * `next` for each count from first to last, upwards or downwards. */
static bool parse_repeat(struct parser *parser, enum op op, struct operand *out)
{
    (void)op;
    struct binding counter = {parser->bindings}, carried = {&counter};
    int count, last;
    if (!parse_new_name(parser, &counter) || !parse_whole_constant(parser, &count) ||
        !expect(parser, ",") || !parse_whole_constant(parser, &last) || !expect(parser, ",") ||
        !parse_new_name(parser, &carried) ||
        !parse_typed(parser, ANYTHING, OPERAND_NUMBER, &carried.value.node) || !expect(parser, ","))
        return false;
    for (;; count += count < last ? 1 : -1) {
        struct parser next = *parser;
        next.bindings = &carried;
        counter.value.node = build_constant(parser->builder, count);
        if (!parse_typed(&next, ANYTHING, OPERAND_NUMBER, &carried.value.node))
            return false;
        if (count == last) {
            parser->token = next.token;
            *out = carried.value;
            return true;
        }
    }
}

/* if(test, then) has no value when the test is false. */
static bool parse_if(struct parser *parser, enum op op, struct operand *out)
{
    uint32_t test;
    if (!parse_typed(parser, ANYTHING, OPERAND_TRUTH, &test) || !expect(parser, ",") ||
        !parse(parser, ANYTHING, out) || !require(parser, out, OPERAND_NUMBER))
        return false;
    struct operand otherwise = {NODE_NONE, out->type};
    if (accept(parser, ",") &&
        (!parse(parser, ANYTHING, &otherwise) || !require(parser, &otherwise, OPERAND_NUMBER)))
        return false;
    *out = (struct operand){
        builder_add(parser->builder, (struct node){op, test, out->node, otherwise.node}),
        out->type == otherwise.type ? out->type : OPERAND_NUMBER};
    return true;
}

static bool parse_given(struct parser *parser, enum op op, struct operand *out)
{
    if (!parse(parser, ANYTHING, out))
        return false;
    *out = (struct operand){build_unary(parser->builder, op, out->node), OPERAND_TRUTH};
    return true;
}

static bool parse_one_number(struct parser *parser, enum op op, struct operand *out)
{
    uint32_t argument;
    if (!parse_typed(parser, ANYTHING, OPERAND_NUMBER, &argument))
        return false;
    *out = (struct operand){build_unary(parser->builder, op, argument)};
    return true;
}

/* max(x, -x, 0). The 0 tells interval arithmetic what it cannot see from the other two. */
static bool parse_abs(struct parser *parser, enum op op, struct operand *out)
{
    struct builder *builder = parser->builder;
    uint32_t x;
    if (!parse_typed(parser, ANYTHING, OPERAND_NUMBER, &x))
        return false;
    const uint32_t larger = build_binary(builder, op, x, build_negation(builder, x));
    *out = (struct operand){build_binary(builder, op, larger, build_constant(builder, 0))};
    return true;
}

static bool parse_many_numbers(struct parser *parser, enum op op, struct operand *out)
{
    *out = (struct operand){0};
    if (!parse_typed(parser, ANYTHING, OPERAND_NUMBER, &out->node))
        return false;
    for (uint32_t next; accept(parser, ",");) {
        if (!parse_typed(parser, ANYTHING, OPERAND_NUMBER, &next))
            return false;
        out->node = build_binary(parser->builder, op, out->node, next);
    }
    return true;
}

static const struct builtin {
    const char *name;
    bool (*parse_arguments)(struct parser *parser, enum op op, struct operand *out);
    enum op op;
} builtins[] = {
    {"if", parse_if, OP_IF},
    {"given", parse_given, OP_GIVEN},
    {"repeat", parse_repeat},
    {"min", parse_many_numbers, OP_MIN},
    {"max", parse_many_numbers, OP_MAX},
    {"abs", parse_abs, OP_MAX},
    {"log", parse_one_number, OP_LOG},
    {"exp", parse_one_number, OP_EXP},
    {"sqrt", parse_one_number, OP_SQRT},
    {"floor", parse_one_number, OP_FLOOR},
    {"logistic", parse_one_number, OP_LOGISTIC},
    {"normal_cdf", parse_one_number, OP_NORMAL_CDF},
};

static bool parse_function(struct parser *parser, const struct symbol *function,
                           struct operand *out)
{
    struct binding arguments[SYMBOL_MAX_PARAMETERS];
    struct parser body = parser_for(parser->scope, function->text, function->pointer, parser->err);
    for (size_t i = 0; function->parameters[i]; i++) {
        const char *name = function->parameters[i];
        arguments[i] = (struct binding){body.bindings, name, strlen(name)};
        if ((i && !expect(parser, ",")) || !parse(parser, ANYTHING, &arguments[i].value))
            return false;
        body.bindings = &arguments[i];
    }
    return parse_to_end(&body, out);
}

static bool refuse_name(const struct parser *parser, const struct token *name, const char *role)
{
    char typed[NAME_MAX_BYTES + 1];
    snprintf(typed, sizeof typed, "%.*s", (int)name->length, name->text);
    const char *nearest = scope_nearest(parser->scope, typed);
    if (nearest && strcmp(nearest, typed) != 0)
        return refuse(parser, "%s is not a known %s; did you mean %s?", typed, role, nearest);
    return refuse(parser, "%s is not a known %s", typed, role);
}

static bool parse_call(struct parser *parser, const struct token *name, struct operand *out)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (token_is(name, builtins[i].name))
            return builtins[i].parse_arguments(parser, builtins[i].op, out);
    const struct symbol *symbol = scope_find(parser->scope, name->text, name->length);
    if (symbol && symbol->kind == SYMBOL_FUNCTION)
        return parse_function(parser, symbol, out);
    if (!symbol || symbol->kind != SYMBOL_TABLE)
        return refuse_name(parser, name, "function or table");
    struct node look_up = symbol->look_up;
    if (!parse_typed(parser, ANYTHING, OPERAND_NUMBER, &look_up.a))
        return false;
    *out = (struct operand){builder_add(parser->builder, look_up)};
    return true;
}

static bool look_up_name(const struct parser *parser, const struct token *name, struct operand *out)
{
    for (const struct binding *binding = parser->bindings; binding; binding = binding->outer) {
        if (binding->length == name->length && !memcmp(binding->name, name->text, name->length)) {
            *out = binding->value;
            return true;
        }
    }
    if (token_is(name, "true") || token_is(name, "false")) {
        *out = (struct operand){build_constant(parser->builder, *name->text == 't'), OPERAND_TRUTH};
        return true;
    }
    struct symbol *symbol = scope_find(parser->scope, name->text, name->length);
    if (!symbol || symbol->kind > SYMBOL_INPUT)
        return refuse_name(parser, name, "value here");
    if (!expression_resolve(parser->scope, symbol, parser->err))
        return false;
    *out = symbol->value;
    return true;
}

static bool parse_operand(struct parser *parser, struct operand *out)
{
    const struct token token = parser->token;
    *out = (struct operand){0};
    if (accept(parser, "("))
        return parse(parser, ANYTHING, out) && expect(parser, ")");
    if (accept(parser, "-") || accept(parser, "not")) {
        const bool minus = token.kind == TOKEN_SIGN;
        out->type = minus ? OPERAND_NUMBER : OPERAND_TRUTH;
        if (!parse_typed(parser, minus ? SIGN : NOT, out->type, &out->node))
            return false;
        out->node = (minus ? build_negation : build_not)(parser->builder, out->node);
        return true;
    }
    if (token.kind != TOKEN_NUMBER && token.kind != TOKEN_LABEL && token.kind != TOKEN_NAME)
        return refuse(parser, "expected a number, a name or a bracket");
    advance(parser);
    if (token.kind == TOKEN_NUMBER)
        out->node = build_constant(parser->builder, token.number);
    else if (token.kind == TOKEN_LABEL)
        *out = (struct operand){NODE_NONE, OPERAND_LABEL, NULL, token.text, token.length};
    else if (accept(parser, "("))
        return parse_call(parser, &token, out) && expect(parser, ")");
    else
        return look_up_name(parser, &token, out);
    return true;
}

static const struct infix {
    const char *sign;
    enum precedence precedence;
    enum op op;
    bool swapped, negated;
} infixes[] = {
    {"+", SUM, OP_ADD},
    {"-", SUM, OP_SUBTRACT},
    {"*", PRODUCT, OP_MULTIPLY},
    {"/", PRODUCT, OP_DIVIDE},
    {"^", POWER},
    {"<", COMPARISON, OP_LESS},
    {"<=", COMPARISON, OP_LESS_EQUAL},
    {">", COMPARISON, OP_LESS, .swapped = true},
    {">=", COMPARISON, OP_LESS_EQUAL, .swapped = true},
    {"==", COMPARISON, OP_EQUAL},
    {"!=", COMPARISON, OP_EQUAL, .negated = true},
    {"and", AND, OP_AND},
    {"or", OR, OP_OR},
};

static bool combine(const struct parser *parser, const struct infix *infix, struct operand *left,
                    struct operand *right)
{
    const enum operand_type wanted = infix->precedence < NOT ? OPERAND_TRUTH : OPERAND_NUMBER;
    if (infix->precedence == COMPARISON
            ? !make_comparable(parser, left, right)
            : !require(parser, left, wanted) || !require(parser, right, wanted))
        return false;
    const uint32_t a = infix->swapped ? right->node : left->node;
    const uint32_t b = infix->swapped ? left->node : right->node;
    const uint32_t node = infix->precedence == POWER
                              ? build_power(parser->builder, a, b)
                              : build_binary(parser->builder, infix->op, a, b);
    *left = (struct operand){infix->negated ? build_not(parser->builder, node) : node,
                             infix->precedence <= COMPARISON ? OPERAND_TRUTH : OPERAND_NUMBER};
    return true;
}

static const struct infix *next_infix(const struct parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (token_is(&parser->token, infixes[i].sign))
            return &infixes[i];
    return NULL;
}

static bool parse_chain(struct parser *parser, enum precedence least, struct operand *out)
{
    if (!parse_operand(parser, out))
        return false;
    bool compared = false;
    for (const struct infix *infix; (infix = next_infix(parser)) && infix->precedence > least;) {
        if (compared && infix->precedence == COMPARISON)
            return refuse(parser, "comparisons do not chain: join them with and");
        compared = infix->precedence == COMPARISON;
        advance(parser);
        struct operand right;
        const enum precedence binds = infix->precedence == POWER ? SIGN : infix->precedence;
        if (!parse(parser, binds, &right) || !combine(parser, infix, out, &right))
            return false;
    }
    return true;
}

static bool parse(struct parser *parser, enum precedence least, struct operand *out)
{
    struct scope *scope = parser->scope;
    if (scope->depth >= MAX_DEPTH)
        return refuse(parser, "the expression is nested more than %d deep", MAX_DEPTH);
    if (scope->tokens > MAX_TOKENS)
        return refuse(parser, "functions and repeats expand to more than %d tokens", MAX_TOKENS);
    scope->depth++;
    const bool parsed = parse_chain(parser, least, out);
    scope->depth--;
    return parsed && builder_check(parser->builder, parser->err);
}

bool expression_resolve(struct scope *scope, struct symbol *symbol, struct error *err)
{
    if (symbol->kind != SYMBOL_TEXT && symbol->kind != SYMBOL_INPUT)
        return true;
    if (symbol->compiling)
        return fail(err, ERR_INVALID, symbol->pointer, "%s is defined by itself", symbol->name);
    struct operand value = {NODE_NONE};
    if (symbol->text) {
        struct parser parser = parser_for(scope, symbol->text, symbol->pointer, err);
        symbol->compiling = true;
        if (!parse_to_end(&parser, &value) || !resolve_label(&parser, &symbol->value, &value))
            return false;
        if (symbol->kind == SYMBOL_INPUT && !require(&parser, &value, symbol->value.type))
            return false;
    }
    if (symbol->kind == SYMBOL_INPUT)
        symbol->value.node =
            builder_add(&scope->builder, (struct node){OP_FACT, value.node, .slot = symbol->slot});
    else
        symbol->value = value;
    symbol->kind = SYMBOL_VALUE;
    return true;
}

bool expression_compile(struct scope *scope, const struct place *place, enum operand_type wanted,
                        uint32_t *node, struct error *err)
{
    const char *text;
    if (!place_read(place, FIELD_TEXT, &text, err))
        return false;
    struct error located;
    place_error(place, &located, "here");
    struct parser parser = parser_for(scope, text, located.field, err);
    struct operand value;
    if (!parse_to_end(&parser, &value) || !require(&parser, &value, wanted))
        return false;
    *node = value.node;
    return true;
}
