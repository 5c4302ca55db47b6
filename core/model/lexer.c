#include "core/model/lexer.h"

#include "core/base/number.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"

static bool in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

static size_t number_length(const char *text)
{
    size_t length = strspn(text, DIGITS ".");
    if (text[length] == 'e' || text[length] == 'E') {
        length += text[length + 1] == '-' || text[length + 1] == '+' ? 2 : 1;
        length += strspn(text + length, DIGITS);
    }
    return length;
}

/* In a label, two apostrophes stand for one. */
static const char *closing_quote(const char *text)
{
    const char *close = strchr(text + 1, *text);
    while (close && *text == '\'' && close[1] == '\'')
        close = strchr(close + 2, '\'');
    return close;
}

struct token token_at(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    struct token token = {TOKEN_END, text, 0, text, text, 0};
    const char first = *text;
    if (first == '\'' || first == '`') {
        const char *close = closing_quote(text);
        if (!close)
            return (struct token){TOKEN_BAD, text, 1, text, text + 1, 0};
        return (struct token){first == '`' ? TOKEN_NAME : TOKEN_LABEL,
                              text + 1,
                              (size_t)(close - text - 1),
                              text,
                              close + 1,
                              0};
    }
    if (isdigit((unsigned char)first) || first == '.') {
        token.length = number_length(text);
        token.kind = number_parse(text, token.length, &token.number) ? TOKEN_NUMBER : TOKEN_BAD;
    } else if (in_name(first)) {
        token.kind = TOKEN_NAME;
        while (in_name(text[token.length]))
            token.length++;
    } else if (first) {
        token.length = strchr("<>=!", first) && text[1] == '=' ? 2 : 1;
        token.kind = token.length == 2 || strchr("+-*/^(),<>", first) ? TOKEN_SIGN : TOKEN_BAD;
    }
    token.end = text + token.length;
    return token;
}

bool token_is(const struct token *token, const char *text)
{
    return token->text == token->start && token->text[0] == text[0] &&
           strlen(text) == token->length && memcmp(token->text, text, token->length) == 0;
}

bool label_equals(const char *text, size_t length, const char *value)
{
    const char *end = text + length;
    while (text < end && *text == *value)
        text += *value++ == '\'' ? 2 : 1;
    return text == end && !*value;
}

static void spell_label(struct buffer *out, const char *value)
{
    buffer_byte(out, '\'');
    for (; *value; value++)
        buffer_append(out, *value == '\'' ? "''" : value, *value == '\'' ? 2 : 1);
    buffer_byte(out, '\'');
}

void spell_name(struct buffer *out, const char *name)
{
    static const char *const keywords[] = {"and", "or", "not", "true", "false"};
    const struct token token = token_at(name);
    bool plain = token.kind == TOKEN_NAME && token.length == strlen(name);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        plain &= !token_is(&token, keywords[i]);
    buffer_print(out, plain ? "%s" : "`%s`", name);
}

void spell_comparison(struct buffer *out, const char *name, const char *sign, const char *value)
{
    spell_name(out, name);
    buffer_print(out, " %s ", sign);
    spell_label(out, value);
}
