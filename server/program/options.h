/* A program's options as one table, which also gives its --help. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Each type names what `into` points at. It keeps its value unless the option is given. */
enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_INTEGER, /* int64_t, not negative */
    OPTION_NUMBER,  /* double */
    OPTION_LIST,    /* struct text_list; the option may be repeated */
};

enum { EXIT_USAGE = 2, TEXT_LIST_MAX = 256 };

struct text_list {
    const char *items[TEXT_LIST_MAX];
    size_t count;
};

struct option_row {
    const char *name; /* without the dashes */
    enum option_type type;
    void *into;
    const char *argument; /* what the help calls its value */
    const char *help;
    bool required;
    char letter;
    bool from_environment; /* ONCORISK_NAME sets it too */
};

struct usage {
    const char *command;  /* "oncorisk score" */
    const char *operands; /* "MODEL FILE" */
    size_t min_operands, max_operands;
    const char *description;
    const struct option_row *options[4]; /* tables, each ending with {0}; commands can share one */
};

/* Returns only if the words fit the usage. --help prints it and exits with 0; a mistake is
 * explained and exits with 2. */
void options_parse(const struct usage *usage, int argc, char **argv, struct text_list *operands);

_Noreturn void usage_exit(const char *command, const char *format, ...) PRINTF_LIKE(2);
