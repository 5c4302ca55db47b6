/* Compiles the expression language of docs/artefacts.md into a scope's graph.
 *
 * Functions and repeats are expanded in place, so evaluation never loops. Nesting and the total
 * number of tokens are limited, so compiling ends quickly on any text. */
#pragma once

#include "core/model/scope.h"

/* Compiles the text at `place`. Any number or truth satisfies OPERAND_NUMBER. */
MUST_USE bool expression_compile(struct scope *scope, const struct place *place,
                                 enum operand_type wanted, uint32_t *node, struct error *err);

/* Compiles a symbol's own text now, unless a use already has. Its value is then set. */
MUST_USE bool expression_resolve(struct scope *scope, struct symbol *symbol, struct error *err);
