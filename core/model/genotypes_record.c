/* Genotypes in a stored record. docs/genotypes.md gives the bytes. */
#include "core/model/genotypes.h"

enum { HAS_GENOTYPES = 1, HAS_CALLS = 2, WANTS_LIST = 4, HAS_PATHWAYS = 8 };
enum { STATE_BITS = 4, STATE_MASK = 15, FRACTIONAL = 3 };

/* The components are kept for the intervals, which the sums alone do not give. */
static size_t kept_components(const struct model *model)
{
    return model->equation.covariance ? model->genetics->pathways->component_count : 0;
}

/* A hard call takes one byte. */
static void pack_call(struct buffer *out, struct call call)
{
    const unsigned copies = call.dosage % DOSAGE_ONE ? FRACTIONAL : call.dosage / DOSAGE_ONE;
    pack_whole(out, copies << STATE_BITS | call.state);
    if (copies == FRACTIONAL)
        pack_whole(out, call.dosage);
}

static struct call unpack_call(struct unpacker *in)
{
    const size_t head = unpack_below(in, (FRACTIONAL + 1) << STATE_BITS);
    const size_t copies = head >> STATE_BITS;
    const size_t dosage = copies == FRACTIONAL ? unpack_below(in, DOSAGE_TWO) : copies * DOSAGE_ONE;
    in->failed |= (head & STATE_MASK) >= CALL_STATE_COUNT;
    return (struct call){(uint16_t)dosage, head & STATE_MASK};
}

void genotypes_pack(struct buffer *out, const struct patient *patient, const struct result *result)
{
    const struct genotypes *genotypes = patient->genotypes;
    const size_t count = patient->model->genetics->variants.count;
    if (!genotypes) {
        pack_whole(out, 0);
        return;
    }
    const bool has_calls = count <= GENETICS_FEW_VARIANTS;
    pack_whole(out, HAS_GENOTYPES | (has_calls ? HAS_CALLS : 0U) |
                        (genotypes->list ? WANTS_LIST : 0U) |
                        (result->pathways ? HAS_PATHWAYS : 0U));
    for (size_t kind = 0; kind < COUNT_KINDS; kind++)
        pack_whole(out, genotypes->account.counts[kind]);
    pack_whole(out, genotypes->placing);
    pack_text(out, genotypes->supplied);
    for (size_t i = 0; has_calls && i < count; i++)
        pack_call(out, genotypes->calls[i]);
    if (!result->pathways)
        return;
    pack_whole(out, result->pathways->count);
    for (size_t i = 0; i < result->pathways->count; i++) {
        pack_whole(out, result->pathways->shares[i].name);
        pack_number(out, result->pathways->shares[i].contribution);
    }
    for (size_t c = 0; c < kept_components(patient->model); c++)
        pack_number(out, result->pathways->components[c]);
}

static struct pathway_report *unpack_pathways(struct unpacker *in, const struct model *model)
{
    const struct pathways *pathways = model->genetics->pathways;
    in->failed |= !pathways;
    struct pathway_report *report = unpack_room(in, 1, sizeof *report);
    if (!report || !pathways)
        return NULL;
    report->count = unpack_below(in, COUNT_OF(report->shares) + 1);
    for (size_t i = 0; i < report->count; i++) {
        report->shares[i].name = unpack_below(in, pathways->name_count);
        report->shares[i].contribution = unpack_number(in);
    }
    report->components = unpack_room(in, kept_components(model), sizeof *report->components);
    for (size_t c = 0; report->components && c < kept_components(model); c++)
        report->components[c] = unpack_number(in);
    return report;
}

void genotypes_unpack(struct unpacker *in, struct patient *patient, struct result *result)
{
    const struct genetics *genetics = patient->model->genetics;
    const uint64_t flags = unpack_whole(in);
    struct genotypes *genotypes = flags ? unpack_room(in, 1, sizeof *genotypes) : NULL;
    if (!genotypes)
        return;
    patient->genotypes = genotypes;
    genotypes->list = flags & WANTS_LIST;
    for (size_t kind = 0; kind < COUNT_KINDS; kind++)
        genotypes->account.counts[kind] = (uint32_t)unpack_below(in, genetics->variants.count + 1);
    genotypes->placing = (enum placing)unpack_below(in, PLACING_COUNT);
    genotypes->supplied = unpack_bytes(in, NULL);
    struct call *calls =
        flags & HAS_CALLS ? unpack_room(in, genetics->variants.count, sizeof *calls) : NULL;
    for (size_t i = 0; calls && i < genetics->variants.count; i++)
        calls[i] = unpack_call(in);
    genotypes->calls = calls;
    if (flags & HAS_PATHWAYS)
        result->pathways = unpack_pathways(in, patient->model);
}
