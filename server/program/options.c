#include "server/program/options.h"

#include "core/base/number.h"
#include "core/base/text.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIRST_CODE = 256, HELP_COLUMN = 28 };

struct parsing {
    const struct usage *usage;
    const struct option_row *rows[MAX_OPTIONS];
    bool given[MAX_OPTIONS];
    size_t count;
};

void usage_exit(const char *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", command);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry '%s --help'.\n", command);
    exit(EXIT_USAGE);
}

static void variable_name(const struct option_row *row, char *name, size_t size)
{
    snprintf(name, size, "ONCORISK_%s", row->name);
    for (char *c = name; *c; c++)
        *c = *c == '-' ? '_' : (char)toupper((unsigned char)*c);
}

static _Noreturn void help_exit(const struct parsing *parsing)
{
    const struct usage *usage = parsing->usage;
    printf("Usage: %s [OPTION...]%s%s\n\n%s\n\nOptions:\n", usage->command,
           usage->operands ? " " : "", usage->operands ? usage->operands : "", usage->description);
    for (size_t i = 0; i < parsing->count; i++) {
        const struct option_row *row = parsing->rows[i];
        char variable[80];
        variable_name(row, variable, sizeof variable);
        int width = row->letter ? printf("  -%c, ", row->letter) : printf("      ");
        width += printf("--%s%s%s", row->name, row->argument ? " " : "",
                        row->argument ? row->argument : "");
        printf("%*s%s%s", width + 2 < HELP_COLUMN ? HELP_COLUMN - width : 2, "", row->help,
               row->required ? " (required)" : "");
        if (row->from_environment)
            printf(" [%s]", variable);
        putchar('\n');
    }
    printf("%-*s%s\n", HELP_COLUMN, "  -h, --help", "Print this help");
    exit(EXIT_SUCCESS);
}

static void list_add(const struct usage *usage, struct text_list *list, const char *text)
{
    if (list->count == TEXT_LIST_MAX)
        usage_exit(usage->command, "more than %d of one argument", TEXT_LIST_MAX);
    list->items[list->count++] = text;
}

static bool read_flag(const struct usage *usage, const struct option_row *row, const char *text)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; text && i < COUNT_OF(words); i++)
        if (text_matches(text, strlen(text), words[i]))
            return i % 2;
    if (text)
        usage_exit(usage->command, "the variable for --%s must be true or false", row->name);
    return true;
}

static void set_option(struct parsing *parsing, size_t index, const char *text)
{
    const struct usage *usage = parsing->usage;
    const struct option_row *row = parsing->rows[index];
    double number = 0;
    const bool numeric = text && number_parse(text, strlen(text), &number);
    parsing->given[index] = true;
    switch (row->type) {
    case OPTION_FLAG:
        *(bool *)row->into = read_flag(usage, row, text);
        break;
    case OPTION_TEXT:
        *(const char **)row->into = text;
        break;
    case OPTION_INTEGER:
        if (!numeric || number < 0 || number != floor(number) || number > 0x1p53)
            usage_exit(usage->command, "--%s takes a whole number", row->name);
        *(int64_t *)row->into = (int64_t)number;
        break;
    case OPTION_NUMBER:
        if (!numeric)
            usage_exit(usage->command, "--%s takes a number", row->name);
        *(double *)row->into = number;
        break;
    case OPTION_LIST:
        list_add(usage, row->into, text);
        break;
    }
}

static _Noreturn void unknown_exit(const struct parsing *parsing, const char *word)
{
    struct nearest nearest = {.typed = word + strspn(word, "-")};
    for (size_t i = 0; i < parsing->count; i++)
        nearest_offer(&nearest, parsing->rows[i]->name);
    if (nearest.name)
        usage_exit(parsing->usage->command, "unknown option %s; did you mean --%s?", word,
                   nearest.name);
    usage_exit(parsing->usage->command, "unknown option %s", word);
}

static void read_words(struct parsing *parsing, int argc, char **argv)
{
    struct option long_options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_OPTIONS + 3] = ":h", *letters_end = letters + 2;
    for (size_t i = 0; i < parsing->count; i++) {
        const struct option_row *row = parsing->rows[i];
        const bool takes_value = row->type != OPTION_FLAG;
        long_options[i + 1] = (struct option){row->name, takes_value, NULL, FIRST_CODE + (int)i};
        if (row->letter)
            *letters_end++ = row->letter;
        if (row->letter && takes_value)
            *letters_end++ = ':';
    }
    for (int code; (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
        if (code == 'h')
            help_exit(parsing);
        if (code == ':')
            usage_exit(parsing->usage->command, "%s needs a value", argv[optind - 1]);
        if (code == '?')
            unknown_exit(parsing, argv[optind - 1]);
        for (size_t i = 0; i < parsing->count; i++)
            if (code == FIRST_CODE + (int)i || code == parsing->rows[i]->letter)
                set_option(parsing, i, optarg);
    }
}

void options_parse(const struct usage *usage, int argc, char **argv, struct text_list *operands)
{
    struct parsing parsing = {usage};
    for (size_t t = 0; t < COUNT_OF(usage->options); t++)
        for (const struct option_row *row = usage->options[t]; row && row->name; row++)
            parsing.rows[parsing.count++] = row;
    read_words(&parsing, argc, argv);
    for (size_t i = 0; i < parsing.count; i++) {
        char variable[80];
        variable_name(parsing.rows[i], variable, sizeof variable);
        const char *value = parsing.rows[i]->from_environment ? getenv(variable) : NULL;
        if (!parsing.given[i] && value && *value)
            set_option(&parsing, i, value);
        if (!parsing.given[i] && parsing.rows[i]->required)
            usage_exit(usage->command, "--%s is required", parsing.rows[i]->name);
    }
    const size_t count = (size_t)(argc - optind);
    if (count < usage->min_operands || count > usage->max_operands)
        usage_exit(usage->command, "expected %s",
                   usage->operands ? usage->operands : "only options");
    for (size_t i = 0; i < count; i++)
        list_add(usage, operands, argv[(size_t)optind + i]);
}
