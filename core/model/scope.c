#include "core/model/scope.h"

#include "core/base/text.h"

#include <search.h>

static int compare_names(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->name, b->name, a->length);
}

struct symbol *scope_declare(struct scope *scope, const char *name, const struct place *place,
                             struct error *err)
{
    struct symbol *symbol;
    if (!ARENA_NEW(scope->arena, symbol, 1, err))
        return NULL;
    symbol->name = name;
    symbol->length = strlen(name);
    if (symbol->length == 0 || symbol->length > NAME_MAX_BYTES || strpbrk(name, "`/~\r\n\t")) {
        place_fail(place, err, "a name takes 1 to %d bytes, on one line and without ` / or ~",
                   NAME_MAX_BYTES);
        return NULL;
    }
    struct symbol **stored = tsearch(symbol, &scope->symbols, compare_names);
    if (!stored)
        fail_memory(err);
    else if (*stored != symbol)
        place_fail(place, err, "the name %s is already taken", name);
    return stored && *stored == symbol ? symbol : NULL;
}

bool scope_define(struct scope *scope, const char *name, const struct place *place,
                  struct operand value, struct error *err)
{
    struct symbol *symbol = scope_declare(scope, name, place, err);
    if (symbol)
        symbol->value = value;
    return symbol;
}

bool symbol_set_text(struct scope *scope, struct symbol *symbol, const struct place *place,
                     struct error *err)
{
    struct error located;
    place_error(place, &located, "here");
    symbol->pointer = arena_copy(scope->arena, located.field, strlen(located.field), err);
    return symbol->pointer && place_read(place, FIELD_TEXT, &symbol->text, err);
}

struct symbol *scope_find(const struct scope *scope, const char *name, size_t length)
{
    const struct symbol wanted = {.name = name, .length = length};
    struct symbol **found = tfind(&wanted, &scope->symbols, compare_names);
    return found ? *found : NULL;
}

static void offer_symbol(const void *entry, VISIT visit, void *nearest)
{
    if (visit == leaf || visit == postorder)
        nearest_offer(nearest, (*(const struct symbol *const *)entry)->name);
}

const char *scope_nearest(const struct scope *scope, const char *typed)
{
    struct nearest nearest = {.typed = typed};
    twalk_r(scope->symbols, offer_symbol, &nearest);
    return nearest.name;
}

static void leave_to_arena(void *symbol)
{
    (void)symbol;
}

void scope_close(struct scope *scope)
{
    tdestroy(scope->symbols, leave_to_arena);
    scope->symbols = NULL;
    builder_close(&scope->builder);
}
