/* Splits an expression into tokens, and spells names and labels so that it can. */
#pragma once

#include "core/base/buffer.h"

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

/* Whether the text of a label's token stands for this value. */
bool label_equals(const char *text, size_t length, const char *value);

/* Appends a name, in backticks if it needs them. */
void spell_name(struct buffer *out, const char *name);

/* Appends a comparison of a category with one of its values, as in sex == 'male'. */
void spell_comparison(struct buffer *out, const char *name, const char *sign, const char *value);
