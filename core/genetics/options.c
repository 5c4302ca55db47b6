#include "core/genetics/options.h"

#include <strings.h>

static bool choose(const char *option, const char *word, const char *usual, const char *other,
                   bool *is_other, struct error *err)
{
    *is_other = word && strcasecmp(word, other) == 0;
    return !word || *is_other || strcasecmp(word, usual) == 0 ||
           fail(err, ERR_INVALID, option, "must be %s or %s", usual, other);
}

bool genotype_options_choose(struct genotype_options *options, const struct genotype_words *words,
                             struct error *err)
{
    options->build = build_parse(slice_of(words->build));
    if (words->build && (int)options->build >= BUILD_COUNT)
        return fail(err, ERR_INVALID, "/genotype_options/build", "must be GRCh37 or GRCh38");
    return choose("/genotype_options/strand", words->strand, "unknown", "plus",
                  &options->plus_strand, err) &&
           choose("/genotype_options/absent", words->absent, "missing", "reference",
                  &options->absent_is_reference, err);
}
