/* Splits an expression into tokens. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct token {
    enum { TOKEN_END, TOKEN_NUMBER, TOKEN_NAME, TOKEN_LABEL, TOKEN_SIGN, TOKEN_BAD } kind;
    const char *text; /* without any quotes */
    size_t length;
    const char *start, *end; /* with them */
    double number;
};

struct token token_at(const char *text);

/* Whether the token is this sign or bare word. */
bool token_is(const struct token *token, const char *text);
