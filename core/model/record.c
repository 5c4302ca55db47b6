#include "core/model/record.h"

#include "core/model/genotypes.h"

enum { HAS_OUTPUTS = 1, HAS_BOUNDS = 2, BOUNDS_EXACT = 4 };
enum { STATES_PER_BYTE = 4 };

static void pack_span(struct buffer *out, struct span span)
{
    pack_number(out, span.low);
    pack_number(out, span.high);
}

static void pack_facts(struct buffer *out, const struct patient *patient)
{
    const size_t count = patient->model->fact_count;
    for (size_t first = 0; first < count; first += STATES_PER_BYTE) {
        unsigned states = 0;
        for (size_t i = first; i < count && i < first + STATES_PER_BYTE; i++)
            states |= (unsigned)patient->facts[i].state << 2 * (i - first);
        buffer_byte(out, (int)states);
    }
    for (const struct fact *fact = patient->facts; fact < patient->facts + count; fact++) {
        if (fact->state == FACT_GIVEN)
            pack_number(out, fact->span.low);
        else if (fact->state == FACT_UNKNOWN)
            pack_span(out, fact->span);
    }
}

static void pack_answer(struct buffer *out, const struct model *model, const struct result *result)
{
    pack_whole(out, (result->outputs ? HAS_OUTPUTS : 0U) | (result->bounds ? HAS_BOUNDS : 0U) |
                        (result->bounds_exact ? BOUNDS_EXACT : 0U));
    for (size_t i = 0; result->outputs && i < model->output_count; i++)
        pack_number(out, result->outputs[i]);
    for (size_t i = 0; result->bounds && i < model->output_count; i++)
        pack_span(out, result->bounds[i]);
    size_t band = model->bands.count;
    while (band && model->bands.names[band - 1] != result->band)
        band--;
    pack_whole(out, band);
    pack_whole(out, result->ask_count);
    for (size_t i = 0; i < result->ask_count; i++)
        pack_whole(out, (uint64_t)(result->ask[i] - model->inputs));
    pack_whole(out, result->warning_count);
    for (size_t i = 0; i < result->warning_count; i++)
        pack_text(out, result->warnings[i]->code);
}

void record_pack(struct buffer *out, const struct patient *patient, const struct result *result)
{
    pack_text(out, patient->subject);
    pack_text(out, patient->user);
    pack_text(out, ONCORISK_VERSION);
    pack_facts(out, patient);
    pack_text(out, patient->unused);
    pack_whole(out, result->status);
    if (result->status == STATUS_INVALID) {
        pack_whole(out, patient->problem_count);
        for (const struct problem *problem = patient->problems; problem; problem = problem->next) {
            pack_text(out, problem->error.field);
            pack_text(out, problem->error.detail);
        }
    } else if (result->status == STATUS_NOT_APPLICABLE) {
        pack_whole(out, (uint64_t)(result->exclusion - patient->model->exclusions.items));
    } else {
        pack_answer(out, patient->model, result);
    }
    if (patient->model->genetics)
        genotypes_pack(out, patient, result);
}

static struct span unpack_span(struct unpacker *in)
{
    const double low = unpack_number(in);
    return (struct span){low, unpack_number(in)};
}

static void unpack_facts(struct unpacker *in, struct patient *patient)
{
    const size_t count = patient->model->fact_count;
    const unsigned char *states = unpack_raw(in, (count + STATES_PER_BYTE - 1) / STATES_PER_BYTE);
    for (size_t i = 0; states && i < count; i++) {
        struct fact *fact = &patient->facts[i];
        fact->state = states[i / STATES_PER_BYTE] >> 2 * (i % STATES_PER_BYTE) & 3;
        if (fact->state == FACT_GIVEN)
            fact->span.low = fact->span.high = unpack_number(in);
        else if (fact->state == FACT_UNKNOWN)
            fact->span = unpack_span(in);
    }
}

static void unpack_problems(struct unpacker *in, struct patient *patient)
{
    for (size_t left = unpack_below(in, PATIENT_MAX_PROBLEMS + 1); left && !in->failed; left--) {
        const char *field = unpack_bytes(in, NULL), *detail = unpack_bytes(in, NULL);
        struct error problem, ignored;
        in->failed |= !field || !detail;
        if (!in->failed) {
            error_set(&problem, ERR_INVALID, field, "%s", detail);
            in->failed = !patient_add_problem(patient, &problem, &ignored);
        }
    }
}

static void unpack_answer(struct unpacker *in, const struct model *model, struct result *result)
{
    const uint64_t flags = unpack_whole(in);
    double *outputs =
        flags & HAS_OUTPUTS ? unpack_room(in, model->output_count, sizeof *outputs) : NULL;
    struct span *bounds =
        flags & HAS_BOUNDS ? unpack_room(in, model->output_count, sizeof *bounds) : NULL;
    for (size_t i = 0; outputs && i < model->output_count; i++)
        outputs[i] = unpack_number(in);
    for (size_t i = 0; bounds && i < model->output_count; i++)
        bounds[i] = unpack_span(in);
    result->outputs = outputs;
    result->bounds = bounds;
    result->bounds_exact = flags & BOUNDS_EXACT;
    const size_t band = unpack_below(in, model->bands.count + 1);
    result->band = band ? model->bands.names[band - 1] : NULL;

    result->ask_count = unpack_below(in, model->fact_count + 1);
    result->ask = unpack_room(in, result->ask_count, sizeof *result->ask);
    for (size_t i = 0; result->ask && i < result->ask_count; i++)
        result->ask[i] = &model->inputs[unpack_below(in, model->fact_count)];

    result->warning_count = unpack_below(in, (size_t)(in->end - in->at));
    struct rule *warnings = unpack_room(in, result->warning_count, sizeof *warnings);
    result->warnings = unpack_room(in, result->warning_count, sizeof *result->warnings);
    for (size_t i = 0; result->warnings && i < result->warning_count; i++) {
        warnings[i] = (struct rule){.code = unpack_bytes(in, NULL), .detail = ""};
        in->failed |= !warnings[i].code;
        result->warnings[i] = &warnings[i];
    }
}

bool record_unpack(struct record *record, const struct model *model, const void *bytes, size_t size,
                   struct arena *arena, struct error *err)
{
    struct patient *patient = &record->patient;
    struct unpacker in = {bytes, (const unsigned char *)bytes + size, arena};
    if (!patient_open(patient, model, arena, err))
        return false;
    patient->subject = unpack_bytes(&in, NULL);
    patient->user = unpack_bytes(&in, NULL);
    record->engine = unpack_bytes(&in, NULL);
    unpack_facts(&in, patient);
    patient->unused = unpack_bytes(&in, NULL);
    record->result = (struct result){(enum status)unpack_below(&in, STATUS_INVALID + 1)};
    if (record->result.status == STATUS_INVALID)
        unpack_problems(&in, patient);
    else if (record->result.status == STATUS_NOT_APPLICABLE)
        record->result.exclusion =
            &model->exclusions.items[unpack_below(&in, model->exclusions.count)];
    else
        unpack_answer(&in, model, &record->result);
    if (model->genetics)
        genotypes_unpack(&in, patient, &record->result);
    return (!in.failed && in.at == in.end) ||
           fail(err, ERR_STORAGE, "", "a stored result cannot be read");
}

bool record_explain(struct record *record, struct result *fresh, struct error *err)
{
    struct patient again = record->patient;
    struct result *stored = &record->result;
    if (!ARENA_NEW(again.arena, again.facts, again.model->fact_count, err))
        return false;
    memcpy(again.facts, record->patient.facts, again.model->fact_count * sizeof *again.facts);
    if (stored->status == STATUS_INVALID) {
        *fresh = *stored; /* what was refused was not kept */
        return true;
    }
    if (!score_patient(&again, fresh, err))
        return false;
    if (stored->status != STATUS_NOT_APPLICABLE && !fresh->values)
        return fail(err, ERR_STORAGE, "", "this release refuses the inputs of a stored result");
    stored->values = fresh->values;
    for (size_t i = 0, next = 0; i < stored->warning_count; i++) {
        for (size_t j = next; j < fresh->warning_count; j++) {
            if (strcmp(stored->warnings[i]->code, fresh->warnings[j]->code) == 0) {
                stored->warnings[i] = fresh->warnings[j];
                next = j + 1;
                break;
            }
        }
    }
    return true;
}
