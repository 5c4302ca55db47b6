#include "server/api/genotype_body.h"

/* A VCF of thousands of samples shrinks about 100 times, and deflate can reach 1,000. */
enum { MOST_INFLATION = 300 };
#define ALWAYS_UNPACKED_BYTES MIB(128)
#define GENOTYPES_MAX_BYTES MIB(16384)

const struct form_field score_form[] = {
    {"genotypes", GENOTYPES_MAX_BYTES}, {"request", MIB(1)}, {0}};
const struct form_field batch_form[] = {
    {"genotypes", GENOTYPES_MAX_BYTES}, {"covariates", MIB(1024)}, {0}};

bool genotype_body_find(struct request *request, struct genotype_source *source, struct error *err)
{
    struct exchange *exchange = request->exchange;
    struct body *body =
        exchange->form_fields ? exchange_part(exchange, "genotypes") : &exchange->body;
    if (!body)
        return fail(err, ERR_INVALID, "", "the form must have a part named genotypes");
    if (!body_spool(body, request->service->store->folder, err))
        return false;
    *source = (struct genotype_source){NULL, body->file,
                                       ALWAYS_UNPACKED_BYTES + MOST_INFLATION * body->size,
                                       &exchange->abandoned};
    return true;
}

void genotype_body_discard(struct request *request)
{
    struct body *body = exchange_part(request->exchange, "genotypes");
    if (!body || body->size < MIB(64))
        return;
    body_close(body);
    *body = (struct body){.file = -1};
}
