#include "core/genotype_files/pgs_artefact.h"
#include "core/model/model.h"
#include "server/cli/commands.h"
#include "server/cli/output.h"
#include "server/cli/score_input.h"
#include "server/program/options.h"

#include <stdio.h>

struct import {
    struct pgs pgs;
    struct pgs_naming naming;
    const char *panel;
    enum build build, panel_build;
    struct buffer artefact;
};

/* Loading it shows that what is printed will be accepted. */
static struct model *write_and_load(struct import *import, struct error *err)
{
    import->artefact.size = 0;
    pgs_write(&(struct writer){&import->artefact, .pretty = true}, &import->pgs, &import->naming);
    return buffer_check(&import->artefact, err)
               ? model_open(import->artefact.data, import->artefact.size, err)
               : NULL;
}

static void print_summary(const struct import *import)
{
    const struct pgs *pgs = &import->pgs;
    size_t with_frequency = 0;
    for (size_t i = 0; i < pgs->count; i++)
        with_frequency += isnan(pgs->variants[i].frequency) == 0;
    fprintf(stderr, "%zu variants, %zu with a frequency. Outputs: score%s.\n", pgs->count,
            with_frequency, pgs_has_distribution(pgs, &import->naming) ? ", z, percentile" : "");
    if (with_frequency < pgs->count && !import->panel)
        fputs("A patient who lacks a variant without a frequency gets bounds; --panel adds "
              "frequencies.\n",
              stderr);
}

static bool convert(struct import *import, struct table_source source, struct error *err)
{
    struct pgs_naming *naming = &import->naming;
    const struct pgs_options options = {import->build, naming->population};
    if (!pgs_read(&import->pgs, source, &options, err))
        return false;
    if (!naming->population)
        naming->population = import->pgs.population ? import->pgs.population
                                                    : "the sample that the score's authors used";
    struct model *model = write_and_load(import, err);
    if (model && import->panel) {
        const bool learned = pgs_learn_from_panel(&import->pgs, model->genetics, import->panel,
                                                  import->panel_build, err);
        model_close(model);
        model = learned ? write_and_load(import, err) : NULL;
    }
    const bool printed = model && print_document(&import->artefact, NULL, err);
    model_close(model);
    if (printed)
        print_summary(import);
    return printed;
}

static enum build build_named(const struct usage *usage, const char *name)
{
    const enum build build = build_parse(slice_of(name));
    if (name && (int)build >= BUILD_COUNT)
        usage_exit(usage->command, "a build must be GRCh37 or GRCh38");
    return build;
}

bool command_import_pgs(int argc, char **argv, struct error *err)
{
    struct import import = {0};
    const char *build = NULL, *panel_build = NULL;
    int64_t male_x_copies = 2;
    const struct option_row options[] = {
        {"name", OPTION_TEXT, &import.naming.name, "NAME", "The model's name", true},
        {"population", OPTION_TEXT, &import.naming.population, "TEXT",
         "Whose allele frequencies these are"},
        {"build", OPTION_TEXT, &build, "GRCh37|GRCh38",
         "That of chr_position, if the file does not say"},
        {"male-x-copies", OPTION_INTEGER, &male_x_copies, "1|2",
         "What a man's one X allele counts as (default 2)"},
        {"panel", OPTION_TEXT, &import.panel, "FILE",
         "Take frequencies and reference alleles from this VCF or .bed"},
        {"panel-build", OPTION_TEXT, &panel_build, "GRCh37|GRCh38",
         "The panel's, if it does not say"},
        {0},
    };
    const struct usage usage = {
        "oncorisk import pgs",
        "FILE",
        1,
        1,
        "Writes a PGS Catalog scoring file, gzipped or not, to standard output as an artefact.",
        {options}};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    if (male_x_copies != 1 && male_x_copies != 2)
        usage_exit(usage.command, "--male-x-copies must be 1 or 2");
    if (import.panel && !import.naming.population)
        usage_exit(usage.command, "--panel needs --population, to say who is in it");
    import.naming.male_x_copies = (int)male_x_copies;
    import.build = build_named(&usage, build);
    import.panel_build = build_named(&usage, panel_build);
    struct operand_file file;
    const bool imported =
        operand_file_open(&file, operands.items[0], err) && convert(&import, file.source, err);
    operand_file_close(&file);
    pgs_close(&import.pgs);
    buffer_close(&import.artefact);
    return imported;
}
