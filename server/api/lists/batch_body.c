/* Where a batch's patients come from. */
#include "server/api/lists/batch.h"

#include "core/genotype_files/unpacking.h"
#include "core/lists/list_file.h"
#include "core/lists/samples.h"
#include "server/api/genotype_body.h"
#include "server/api/lists/table_body.h"

#include <errno.h>

static const struct list_limits limits = {.rows = 20000000, .bytes = MIB(8192)};

static void close_file(struct request *request, void *file)
{
    (void)request;
    list_file_close(file);
}

static void close_samples(struct request *request, void *source)
{
    (void)request;
    samples_close(source);
}

static bool read_genotype_options(const struct exchange *exchange, struct genotype_options *options,
                                  struct error *err)
{
    const struct genotype_words words = {exchange_query(exchange, "build"),
                                         exchange_query(exchange, "strand"),
                                         exchange_query(exchange, "absent")};
    const char *hard_calls = exchange_query(exchange, "hard_calls");
    options->hard_calls = hard_calls && strcmp(hard_calls, "true") == 0;
    if (hard_calls && !options->hard_calls && strcmp(hard_calls, "false") != 0)
        return fail(err, ERR_MALFORMED, "", "hard_calls must be true or false");
    return genotype_options_choose(options, &words, err);
}

static bool read_samples(struct batch *batch, struct genotype_source genotypes,
                         struct mapping *mapping, struct error *err)
{
    struct request *request = batch->request;
    const struct body *part = exchange_part(request->exchange, "covariates");
    const struct table_source covariates = part ? table_source_of(part) : (struct table_source){0};
    struct sample_files files = {genotypes, .budget = MIB(2048),
                                 .covariates = part ? &covariates : NULL, .limits = limits};
    struct list_source *source;
    if (!read_genotype_options(request->exchange, &files.options, err) ||
        !(source = samples_open(&files, mapping, err)))
        return false;
    batch->source = source;
    batch->format = TABLE_CSV;
    return request_own(request, close_samples, source, err);
}

static bool read_table(struct batch *batch, struct mapping *mapping, struct error *err)
{
    struct table_source bytes;
    struct list_file *file;
    if (!table_body_find(batch->request, &bytes, &batch->format, err) ||
        !(file = list_file_open(bytes, batch->format, mapping, limits, err)) ||
        !request_own(batch->request, close_file, file, err))
        return false;
    batch->source = &file->source;
    batch->format = file->format;
    return true;
}

bool batch_read_body(struct batch *batch, struct error *err)
{
    struct request *request = batch->request;
    const bool is_form = request->exchange->form_fields;
    struct mapping_options options;
    struct mapping *mapping;
    struct genotype_source genotypes;
    if (!table_body_options(request, &options, err) ||
        !(mapping = mapping_open(batch->model, &options, request->service->vocabulary,
                                 request->arena, err)))
        return false;
    if (!is_form && !batch->model->genetics)
        return read_table(batch, mapping, err);
    if (!genotype_body_find(request, &genotypes, err))
        return false;
    errno = 0;
    if (is_form || file_holds_variants(genotypes.file))
        return read_samples(batch, genotypes, mapping, err);
    return errno == ENOMEM ? fail_memory(err) : read_table(batch, mapping, err);
}
