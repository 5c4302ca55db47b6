#include "server/cli/score_genotypes.h"

const struct option_row *genotype_flags_declare(struct genotype_flags *flags)
{
    *flags = (struct genotype_flags){
        .rows = {
            {"genotypes", OPTION_TEXT, &flags->path, "FILE",
             "A VCF, a BCF, a consumer's raw data or a PLINK .bed"},
            {"build", OPTION_TEXT, &flags->words.build, "GRCh37|GRCh38",
             "The genome build, where the file does not say"},
            {"strand", OPTION_TEXT, &flags->words.strand, "unknown|plus",
             "Whether alleles are known to be on the plus strand"},
            {"absent", OPTION_TEXT, &flags->words.absent, "missing|reference",
             "What it means that a VCF has no record of a site"},
            {"hard-calls", OPTION_FLAG, &flags->options.hard_calls, NULL,
             "Use GT even where there is DS"},
            {"sample", OPTION_TEXT, &flags->options.sample, "ID", "Score only this sample"},
            {"json", OPTION_FLAG, &flags->json, NULL,
             "Print one sample's whole result, with its counts of variants"},
            {"list", OPTION_FLAG, &flags->options.list, NULL, "The same, and list every variant"},
        }};
    return flags->rows;
}

void genotype_flags_check(struct genotype_flags *flags, const char *command)
{
    const struct genotype_words *words = &flags->words;
    struct error err;
    flags->json |= flags->options.list;
    if (!genotype_options_choose(&flags->options, words, &err))
        usage_exit(command, "--%s %s", strrchr(err.field, '/') + 1, err.detail);
    if (!flags->path && (words->build || words->strand || words->absent || flags->json ||
                         flags->options.hard_calls || flags->options.sample))
        usage_exit(command, "an option for genotypes needs --genotypes FILE");
}

bool genotype_flags_apply(const struct genotype_flags *flags, json_t *request, struct error *err)
{
    const struct genotype_options *options = &flags->options;
    json_t *given =
        json_pack("{s:{s:s*, s:s*, s:s*, s:s*, s:o*, s:o*}}", "genotype_options", "build",
                  flags->words.build, "strand", flags->words.strand, "absent", flags->words.absent,
                  "sample", options->sample, "hard_calls", options->hard_calls ? json_true() : NULL,
                  "list", options->list ? json_true() : NULL);
    const bool applied = given && json_object_update_recursive(request, given) == 0;
    json_decref(given);
    return applied || fail_memory(err);
}
