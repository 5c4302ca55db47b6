/* A file of genotypes, recognised by its content and read once, site by site, in flat memory: VCF,
 * BCF or a consumer's raw data, plain, gzipped or zipped; or a PLINK set. */
#pragma once

#include "core/genetics/options.h"
#include "core/genetics/site.h"

#include <stdatomic.h>

struct genotype_source {
    /* A regular file: opened by its path if there is one, which a .bed needs to find its .bim and
     * .fam. Otherwise the descriptor, which stays the caller's. */
    const char *path;
    int file;
    uint64_t max_text_bytes; /* once unpacked; 0 for no limit */
    const atomic_bool *stop; /* reading fails soon after this is set; or NULL */
};

enum genotype_format { FORMAT_VCF, FORMAT_CONSUMER, FORMAT_PLINK };

struct genotype_file {
    enum genotype_format format;
    /* Each is named once. A consumer's file has one, with the empty name. */
    const char **samples;
    size_t sample_count;
    enum build build;     /* as the caller says, or else the file */
    bool contradicted;    /* by the header or by the rows read so far */
    bool knows_reference; /* each site's first allele is the genome's own */
};

/* Reads up to the first site. With options->sample, the file has that sample alone. */
MUST_USE struct genotype_file *genotype_file_open(struct genotype_source source,
                                                  const struct genotype_options *options,
                                                  struct error *err);
void genotype_file_close(struct genotype_file *file);

/* A site lasts for the call. Rows counted from it last as long as the file and their arena. */
typedef bool site_visitor(void *context, const struct site *site, struct error *err);

/* True only if the file was whole. */
MUST_USE bool genotype_file_read(struct genotype_file *file, site_visitor *visit, void *context,
                                 struct error *err);
