#include "core/model/patient.h"

#include "core/base/place.h"
#include "core/base/text.h"
#include "core/model/genotypes.h"

#include <stdio.h>

bool patient_open(struct patient *patient, const struct model *model, struct arena *arena,
                  struct error *err)
{
    *patient = (struct patient){model, arena, .genotype_options = GENOTYPE_DEFAULTS};
    return ARENA_NEW(arena, patient->facts, model->fact_count, err);
}

static struct fact *fact_of(const struct patient *patient, const struct input *input)
{
    return &patient->facts[input - patient->model->inputs];
}

void patient_set(struct patient *patient, const struct input *input, double value)
{
    *fact_of(patient, input) = (struct fact){FACT_GIVEN, {value, value}};
}

void patient_set_unknown(struct patient *patient, const struct input *input)
{
    *fact_of(patient, input) = (struct fact){FACT_UNKNOWN, {input->min, input->max}};
}

bool patient_add_problem(struct patient *patient, const struct error *problem, struct error *err)
{
    if (patient->problem_count == PATIENT_MAX_PROBLEMS)
        return true;
    struct problem **last = &patient->problems;
    while (*last)
        last = &(*last)->next;
    if (!ARENA_NEW(patient->arena, *last, 1, err))
        return false;
    (*last)->error = *problem;
    patient->problem_count++;
    return true;
}

bool patient_refuse(struct patient *patient, const char *name, const char *detail,
                    struct error *err)
{
    struct error problem;
    error_set(&problem, ERR_INVALID, "/inputs", "%s", detail);
    if (name)
        pointer_add_key(&problem, name, strlen(name));
    const struct input *input = name ? model_input(patient->model, name) : NULL;
    if (input)
        fact_of(patient, input)->state = FACT_REFUSED;
    return patient_add_problem(patient, &problem, err);
}

const char *problem_absent_input(const struct problem *problem)
{
    const struct error *error = &problem->error;
    const bool absent = strncmp(error->detail, INPUT_REQUIRED, strlen(INPUT_REQUIRED)) == 0;
    return absent ? strrchr(error->field, '/') + 1 : NULL;
}

static bool refuse_unknown_name(struct patient *patient, const char *name, const json_t *vocabulary,
                                struct error *err)
{
    struct nearest nearest = {.typed = name};
    for (size_t i = 0; i < patient->model->input_count; i++)
        nearest_offer(&nearest, patient->model->inputs[i].name);
    const struct place words = {(json_t *)vocabulary};
    for (struct place word = {0}; place_next(&words, &word);)
        nearest_offer(&nearest, word.key);
    char detail[160] = "is not a known input; the model's card lists them";
    if (nearest.name)
        snprintf(detail, sizeof detail, "is not a known input; did you mean %s?", nearest.name);
    return patient_refuse(patient, name, detail, err);
}

static bool read_input(struct patient *patient, const struct input *input,
                       const struct place *member, struct error *err)
{
    struct error why;
    double value;
    if (fact_of(patient, input)->state != FACT_ABSENT)
        return patient_refuse(patient, member->key, "is given twice, under two of its names", err);
    if (json_is_null(member->json))
        patient_set_unknown(patient, input);
    else if (input_from_json(input, member->json, &value, &why))
        patient_set(patient, input, value);
    else
        return patient_refuse(patient, member->key, why.detail, err);
    return true;
}

bool patient_read_inputs(struct patient *patient, json_t *inputs, const json_t *vocabulary,
                         struct error *err)
{
    const struct place object = {inputs};
    struct buffer unused = {0};
    struct writer writer = {&unused};
    bool read = true;
    for (struct place member = {0};
         read && patient->problem_count < PATIENT_MAX_PROBLEMS && place_next(&object, &member);) {
        const struct input *input = model_input(patient->model, member.key);
        const bool is_genotypes = !input && strcmp(member.key, GENOTYPES) == 0;
        if (input) {
            read = read_input(patient, input, &member, err);
        } else if (is_genotypes && patient->model->genetics) {
            read = genotypes_read(patient, &member, err);
        } else if (json_object_get(vocabulary, member.key)) {
            if (unused.size == 0)
                write_object(&writer, NULL);
            if (is_genotypes && place_count(&member) > GENETICS_FEW_VARIANTS)
                write_integer(&writer, member.key, (int64_t)place_count(&member));
            else
                write_json(&writer, member.key, member.json);
        } else {
            read = refuse_unknown_name(patient, member.key, vocabulary, err);
        }
    }
    if (read && (unused.size || unused.failed)) {
        write_object_end(&writer);
        read = buffer_check(&unused, err) &&
               (patient->unused = arena_copy(patient->arena, unused.data, unused.size, err));
    }
    buffer_close(&unused);
    return read;
}

static bool read_reference(struct patient *patient, const struct place *place, const char **kept,
                           struct error *err)
{
    const size_t length = json_string_length(place->json);
    if (!place->json || json_is_null(place->json))
        return true;
    if (length && length <= REFERENCE_MAX_BYTES)
        return (*kept = arena_copy(patient->arena, json_string_value(place->json), length, err));
    struct error problem;
    place_error(place, &problem, "must be a string of 1 to %d bytes", REFERENCE_MAX_BYTES);
    return patient_add_problem(patient, &problem, err);
}

/* Every unknown field is a problem of its own, so that all can be put right at once. */
static bool check_fields(struct patient *patient, const struct place *root,
                         const struct field *fields, struct error *err)
{
    struct error problem;
    if (place_read_fields(root, fields, &problem))
        return true;
    bool any_unknown = false;
    for (struct place member = {0}; patient->problem_count < PATIENT_MAX_PROBLEMS &&
                                    place_next(root, &member) && member.key;) {
        if (place_check_known(&member, fields, &problem))
            continue;
        any_unknown = true;
        if (!patient_add_problem(patient, &problem, err))
            return false;
    }
    return any_unknown || patient_add_problem(patient, &problem, err);
}

bool patient_read_request(struct patient *patient, json_t *request, const json_t *vocabulary,
                          struct error *err)
{
    const struct place root = {request};
    struct place ignored;
    const struct field fields[] = {
        {"subject", FIELD_ANY, &ignored},
        {"user", FIELD_ANY, &ignored},
        {"genotype_options", FIELD_ANY, &ignored},
        {"inputs", FIELD_OBJECT, &ignored, true},
        {0},
    };
    struct error problem;
    if (!check_fields(patient, &root, fields, err))
        return false;
    const struct place options = place_member(&root, "genotype_options");
    if (!genotype_options_read(&options, &patient->genotype_options, &problem) &&
        !patient_add_problem(patient, &problem, err))
        return false;
    const struct place subject = place_member(&root, "subject"), user = place_member(&root, "user");
    json_t *inputs = json_object_get(request, "inputs");
    if (!json_is_object(inputs))
        for (size_t i = 0; i < patient->model->fact_count; i++)
            patient->facts[i].state = FACT_REFUSED; /* so that each is not also called missing */
    return read_reference(patient, &subject, &patient->subject, err) &&
           read_reference(patient, &user, &patient->user, err) &&
           (!json_is_object(inputs) || patient_read_inputs(patient, inputs, vocabulary, err));
}
