#include "core/genotype_files/cohort.h"

#include "core/base/buffer.h"
#include "core/genotype_files/genotype_file.h"

#include <math.h>
#include <stdlib.h>

struct open_cohort {
    struct cohort cohort; /* first, so that each leads to the other */
    struct genotype_file *file;
    struct buffer variants;
    struct arena arena;
};

/* `other` is past the last allele where the site has only one. */
static bool add_variant(struct open_cohort *open, const struct site *site, size_t effect,
                        size_t other, struct error *err)
{
    const struct alleles *alleles = &site->alleles;
    struct slice ids = site->ids;
    const struct slice id = slice_cut(&ids, ';');
    struct cohort_variant added = {{.chromosome = site->chromosome, .frequency = NAN},
                                   site->position};
    struct variant *variant = &added.variant;
    if (!(variant->effect = allele_copy(alleles->items[effect], &open->arena, err)) ||
        (other < alleles->count &&
         !(variant->other = allele_copy(alleles->items[other], &open->arena, err))) ||
        (id_is_valid(id) && !(variant->id = arena_copy(&open->arena, id.text, id.length, err))))
        return false;
    if (!allele_is_valid(slice_of(variant->effect)) ||
        (variant->other && (!allele_is_valid(slice_of(variant->other)) ||
                            strcmp(variant->effect, variant->other) == 0)))
        return true;
    variant->reference = open->file->knows_reference ? REFERENCE_OTHER : REFERENCE_UNKNOWN;
    if (!site->count(site, effect, &open->arena, &added.calls, err))
        return false;
    buffer_append(&open->variants, &added, sizeof added);
    return buffer_check(&open->variants, err);
}

static bool add_site(void *context, const struct site *site, struct error *err)
{
    if (site->filtered || !site->alleles.count)
        return true;
    if (!site->alleles.first_is_reference)
        return add_variant(context, site, 0, 1, err);
    for (size_t allele = 1; allele < site->alleles.count; allele++)
        if (!add_variant(context, site, allele, 0, err))
            return false;
    return true;
}

static bool read_cohort(struct open_cohort *open, const char *path, enum build build,
                        struct error *err)
{
    struct genotype_file *file = open->file =
        genotype_file_open((struct genotype_source){path}, &(struct genotype_options){build}, err);
    if (!file)
        return false;
    if (file->format == FORMAT_CONSUMER)
        return fail(err, ERR_UNSUPPORTED, "", "a cohort must be a PLINK .bed, a VCF or a BCF");
    if (!genotype_file_read(file, add_site, open, err))
        return false;
    if (file->contradicted && build != BUILD_UNKNOWN)
        return fail(err, ERR_INVALID, "", "the genotypes are not on the genome build given");
    struct cohort_variant *variants = (struct cohort_variant *)open->variants.data;
    const size_t count = open->variants.size / sizeof *variants;
    build = file->contradicted ? BUILD_UNKNOWN : file->build;
    for (size_t i = 0; (int)build < BUILD_COUNT && i < count; i++)
        if (variants[i].variant.chromosome)
            variants[i].variant.positions[build] = variants[i].position;
    open->cohort = (struct cohort){file->samples, file->sample_count, variants, count, build};
    return true;
}

struct cohort *cohort_open(const char *path, enum build build, struct error *err)
{
    struct open_cohort *open = calloc(1, sizeof *open);
    if (!open) {
        fail_memory(err);
        return NULL;
    }
    open->arena.budget = ARENA_UNLIMITED;
    if (read_cohort(open, path, build, err))
        return &open->cohort;
    cohort_close(&open->cohort);
    return NULL;
}

void cohort_close(struct cohort *cohort)
{
    struct open_cohort *open = (struct open_cohort *)cohort;
    if (!open)
        return;
    genotype_file_close(open->file);
    buffer_close(&open->variants);
    arena_close(&open->arena);
    free(open);
}

void cohort_copies(const struct cohort *cohort, size_t variant, double *copies)
{
    const struct call_row row = cohort->variants[variant].calls;
    for (size_t sample = 0; sample < cohort->sample_count; sample++) {
        const uint16_t dosage = row_dosage(row, sample);
        copies[sample] = dosage <= DOSAGE_TWO ? (double)dosage / DOSAGE_ONE : NAN;
    }
}
