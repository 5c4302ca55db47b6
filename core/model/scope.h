/* The names that an artefact's expressions can use, and the graph that they compile into.
 *
 * A name defined by text is compiled at its first use, so the order of an artefact's members
 * does not matter. */
#pragma once

#include "core/base/place.h"
#include "core/model/graph.h"

enum operand_type {
    OPERAND_NUMBER,
    OPERAND_TRUTH,    /* 0 or 1, and usable as a number */
    OPERAND_CATEGORY, /* an index into labels; it can only be compared */
    OPERAND_LABEL,    /* quoted text, waiting for the category that it is compared with */
};

struct operand {
    uint32_t node;
    enum operand_type type;
    const char *const *labels; /* of a category, ending with NULL */
    const char *label;
    size_t label_length;
};

enum { SYMBOL_MAX_PARAMETERS = 12, NAME_MAX_BYTES = 64 };

enum symbol_kind {
    SYMBOL_VALUE,
    SYMBOL_TEXT,  /* becomes a value at its first use */
    SYMBOL_INPUT, /* likewise */
    SYMBOL_FUNCTION,
    SYMBOL_TABLE,
    SYMBOL_AWAITED, /* taken, for a value that is not computed yet */
};

struct symbol {
    const char *name;
    size_t length;
    enum symbol_kind kind;
    struct operand value; /* once compiled; an input has its type from the start */
    const char *text;     /* a definition, or how an input is derived */
    const char *pointer;  /* to that text in the artefact */
    const char *parameters[SYMBOL_MAX_PARAMETERS + 1];
    size_t slot;
    struct node look_up; /* a table or a spline, lacking only its operand */
    bool compiling;
};

struct scope {
    struct builder builder;
    struct arena *arena; /* the model's */
    void *symbols;       /* a tsearch tree */
    size_t depth, tokens;
};

/* Adds a name, declared at `place`. The caller fills in the rest. */
MUST_USE struct symbol *scope_declare(struct scope *scope, const char *name,
                                      const struct place *place, struct error *err);
MUST_USE bool scope_define(struct scope *scope, const char *name, const struct place *place,
                           struct operand value, struct error *err);

/* Gives a symbol the expression at `place`, to compile later. */
MUST_USE bool symbol_set_text(struct scope *scope, struct symbol *symbol, const struct place *place,
                              struct error *err);

struct symbol *scope_find(const struct scope *scope, const char *name, size_t length);
const char *scope_nearest(const struct scope *scope, const char *typed);
void scope_close(struct scope *scope);
