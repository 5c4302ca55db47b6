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

struct token token_at(const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    struct token token = {TOKEN_END, text, 0, text, text, 0};
    const char first = *text;
    if (first == '\'' || first == '`') {
        const char *close = strchr(text + 1, first);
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
