/* oncorisk, the command. */
#include "core/base/text.h"
#include "server/cli/commands.h"
#include "server/cli/output.h"
#include "server/program/options.h"
#include "server/program/startup.h"

#include <stdio.h>
#include <stdlib.h>

static const struct row {
    const char *name; /* one word or two */
    command *run;
    const char *summary;
} commands[] = {
    {"score", command_score, "Score a patient or a list, offline"},
    {"check", command_check, "Validate an artefact and run its checks"},
    {"evaluate", command_evaluate, "Validate a score or a model on a cohort's outcomes"},
    {"train logistic", command_train_logistic, "Train a logistic model on a table"},
    {"train cox", command_train_cox, "Train a survival model on a table"},
    {"train refit", command_train_refit, "Estimate a model's weights or cuts again"},
    {"train grs", command_train_grs, "Train genetic risk scores on candidate SNPs"},
    {"train causal", command_train_causal, "Learn a causal graph, and a model on it"},
    {"train pathway", command_train_pathway, "Train the lung pathway model on genotypes"},
    {"train prognostic", command_train_prognostic, "Train a prognostic index on gene expression"},
    {"combat", command_combat, "Remove batch effects from expression matrices"},
    {"simulate", command_simulate, "Write a synthetic cohort to try a trainer on"},
    {"import pgs", command_import_pgs, "Turn a PGS Catalog scoring file into an artefact"},
    {"models list", command_models_list, "List a daemon's models"},
    {"models show", command_models_show, "Print a model's card and versions"},
    {"models pull", command_models_pull, "Download a version's artefact"},
    {"models push", command_models_push, "Upload an artefact as a new version"},
    {"models diff", command_models_diff, "List what a version changes"},
    {"models impact", command_models_impact, "Sum up what a version would make of past results"},
    {"models activate", command_models_activate, "Make a version the one that scores"},
    {"models rollback", command_models_rollback, "Go back to the version before"},
    {"models withdraw", command_models_withdraw, "Stop a version from scoring, for good"},
    {"models recall", command_models_recall, "List the subjects whose band a replacement changes"},
    {"models monitor", command_models_monitor, "Show how each version has done on its patients"},
    {"outcomes", command_outcomes, "Post the outcomes of past scores"},
    {"replay", command_replay, "Compute a past result again"},
    {"keys list", command_keys_list, "List a daemon's keys"},
    {"keys create", command_keys_create, "Create a key for a client"},
    {"keys revoke", command_keys_revoke, "Revoke a key"},
    {"keys recover", command_keys_recover, "Replace a data folder's lost admin key"},
    {"audit search", command_audit_search, "Find past results"},
    {"audit export", command_audit_export, "Print a daemon's audit log as NDJSON"},
    {"audit verify", command_audit_verify, "Verify an audit log, in a data folder or an export"},
    {"audit head", command_audit_head, "Print the audit log's signed head"},
    {"erase", command_erase, "Erase a subject's data"},
    {"backup", command_backup, "Back up a data folder"},
    {"restore", command_restore, "Make a data folder from a backup"},
};

static bool starts_with_word(const char *name, const char *word)
{
    const size_t length = strcspn(name, " ");
    return strlen(word) == length && strncmp(name, word, length) == 0;
}

/* How many of the arguments spell the command's name; 0 if they do not. */
static int words_matched(const struct row *row, int argc, char **argv)
{
    const char *second = strchr(row->name, ' ');
    if (!starts_with_word(row->name, argv[1]))
        return 0;
    return !second ? 1 : argc > 2 && strcmp(second + 1, argv[2]) == 0 ? 2 : 0;
}

/* All commands, or those that start with `group`. */
static void list_commands(FILE *stream, const char *group)
{
    fputs(
        "Usage: oncorisk COMMAND [ARGUMENT...]\n\n"
        "Scores patients with cancer-risk models, trains and validates them, and runs a daemon's\n"
        "models, keys and audit log.\n\nCommands:\n",
        stream);
    for (const struct row *row = commands; row < commands + COUNT_OF(commands); row++)
        if (!group || starts_with_word(row->name, group))
            fprintf(stream, "  %-20s%s\n", row->name, row->summary);
    fputs(
        "\n'oncorisk COMMAND --help' describes one, and 'oncorisk --version' prints the version.\n",
        stream);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int no_such_command(int argc, char **argv)
{
    struct nearest nearest = {.typed = argv[1]};
    for (const struct row *row = commands; row < commands + COUNT_OF(commands); row++) {
        nearest_offer(&nearest, row->name);
        if (starts_with_word(row->name, argv[1])) {
            const bool asked = argc > 2 && asks_for_help(argv[2]);
            list_commands(asked ? stdout : stderr, argv[1]);
            return asked ? EXIT_SUCCESS : EXIT_USAGE;
        }
    }
    if (nearest.name)
        usage_exit("oncorisk", "unknown command %s; did you mean %s?", argv[1], nearest.name);
    usage_exit("oncorisk", "unknown command %s", argv[1]);
}

int main(int argc, char **argv)
{
    if (argc < 2 || asks_for_help(argv[1])) {
        list_commands(argc < 2 ? stderr : stdout, NULL);
        return argc < 2 ? EXIT_USAGE : EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0)
        version_exit("oncorisk");
    program_start();
    for (const struct row *row = commands; row < commands + COUNT_OF(commands); row++) {
        const int words = words_matched(row, argc, argv);
        struct error err;
        if (!words)
            continue;
        if (row->run(argc - words, argv + words, &err) &&
            ((fflush(stdout) == 0 && !ferror(stdout)) ||
             fail_errno(&err, "write to", "standard output")))
            return EXIT_SUCCESS;
        print_error(&err);
        return EXIT_FAILURE;
    }
    return no_such_command(argc, argv);
}
