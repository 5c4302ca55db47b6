#include "core/genotype_files/matching.h"

struct matching {
    struct panel *panel;
    enum build build;
};

static bool add_site(void *context, const struct site *site, struct error *err)
{
    const struct matching *matching = context;
    return panel_add(matching->panel, site, matching->build, err);
}

bool panel_from_file(struct panel *panel, const struct genetics *genetics,
                     struct genotype_file *file, const struct genotype_options *options,
                     size_t budget, struct error *err)
{
    if (!panel_open(panel, genetics, options, file->sample_count, budget, err))
        return false;
    if (options->absent_is_reference && file->format != FORMAT_VCF)
        return fail(err, ERR_INVALID, "",
                    "absent can mean reference only in a VCF: an array lacks what it did not test");
    if (!genotype_file_read(file, add_site, &(struct matching){panel, file->build}, err))
        return false;
    if (file->contradicted)
        panel->placing = PLACING_CONTRADICTED;
    return panel_finish(panel, file->build, err);
}
