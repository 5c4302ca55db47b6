#include "server/api/inference/tensors.h"

#include "core/base/place.h"
#include "core/base/text.h"
#include "core/base/writer.h"

#include <math.h>

static bool refuse(const struct tensor *tensor, const char *detail, struct error *err)
{
    return fail(err, ERR_MALFORMED, "", "the tensor %s %s", tensor->name, detail);
}

static bool refuse_name(const struct tensor *tensor, const struct model *model, struct error *err)
{
    struct nearest nearest = {.typed = tensor->name};
    for (size_t i = 0; i < model->input_count; i++)
        nearest_offer(&nearest, model->inputs[i].name);
    if (nearest.name)
        return fail(err, ERR_MALFORMED, "", "the tensor %s is not a known input; did you mean %s?",
                    tensor->name, nearest.name);
    return refuse(tensor, "is not a known input; send one for each in the model's metadata", err);
}

static bool find_use(struct tensor *tensor, const struct model *model, const json_t *vocabulary,
                     struct error *err)
{
    if ((tensor->input = model_input(model, tensor->name)))
        tensor->use = TENSOR_INPUT;
    else if (strcmp(tensor->name, "subject") == 0)
        tensor->use = TENSOR_SUBJECT;
    else if (strcmp(tensor->name, "user") == 0)
        tensor->use = TENSOR_USER;
    else if (json_object_get(vocabulary, tensor->name))
        tensor->use = TENSOR_UNUSED;
    else
        return refuse_name(tensor, model, err);
    return true;
}

static bool is_datatype(const char *text)
{
    static const char *const names[] = {"FP64",   "INT64",  "BYTES", "BOOL", "FP32",
                                        "FP16",   "INT32",  "INT16", "INT8", "UINT64",
                                        "UINT32", "UINT16", "UINT8"};
    for (size_t i = 0; text && i < COUNT_OF(names); i++)
        if (strcmp(text, names[i]) == 0)
            return true;
    return false;
}

static bool read_shape(const struct tensor *tensor, struct view shape, size_t *rows,
                       struct error *err)
{
    double sizes[] = {NAN, 1};
    size_t rank = 0;
    VIEW_EACH(size, shape)
    if (rank++ < COUNT_OF(sizes))
        sizes[rank - 1] = view_number(size);
    if (rank > 2 || sizes[1] != 1 || !(sizes[0] >= 1) || sizes[0] != floor(sizes[0]))
        return refuse(tensor, "must have the shape [N] or [N, 1], for N patients", err);
    if (sizes[0] > TENSOR_MAX_ROWS)
        return fail(err, ERR_TOO_LARGE, "", "a batch may have up to %d rows", TENSOR_MAX_ROWS);
    *rows = (size_t)sizes[0];
    return true;
}

/* The data of [N, 1] may be nested. */
static struct view unwrap(struct view element)
{
    struct view_items items = view_array(element);
    struct view first, second;
    return view_next(&items, &first) && !view_next(&items, &second) ? first : element;
}

static bool index_data(struct tensors *tensors, struct tensor *tensor, struct view data,
                       struct arena *arena, struct error *err)
{
    if (!ARENA_NEW(arena, tensor->chunks, tensors->rows / CHUNK_ROWS + 1, err))
        return false;
    struct view_items items = view_array(data);
    struct view element;
    for (size_t row = 0; row < tensors->rows; row++) {
        if (row % CHUNK_ROWS == 0)
            tensor->chunks[row / CHUNK_ROWS] = items;
        if (!view_next(&items, &element))
            return refuse(tensor, "has less data than its shape says", err);
        const enum view_type type = view_type(unwrap(element));
        if (type == VIEW_ARRAY || type == VIEW_OBJECT)
            return refuse(tensor, "must have one number, string, boolean or null a row", err);
        tensors->has_unknown |= type == VIEW_NULL;
    }
    return !view_next(&items, &element) || refuse(tensor, "has more data than its shape says", err);
}

static bool read_tensor(struct tensors *tensors, struct tensor *tensor, struct view json,
                        struct arena *arena, struct error *err)
{
    for (const struct tensor *other = tensors->items; other < tensor; other++)
        if (tensor->input ? other->input == tensor->input : strcmp(other->name, tensor->name) == 0)
            return refuse(tensor, "is given twice", err);
    if (!is_datatype(view_member_text(json, "datatype")))
        return refuse(tensor, "needs a datatype, such as FP64, INT64, BOOL or BYTES", err);
    size_t rows = 0;
    if (!read_shape(tensor, view_member(json, "shape"), &rows, err))
        return false;
    if (tensor > tensors->items && rows != tensors->rows)
        return refuse(tensor, "must have as many rows as the first", err);
    tensors->rows = rows;
    return index_data(tensors, tensor, view_member(json, "data"), arena, err);
}

bool tensors_read(struct tensors *tensors, struct view inputs, const struct model *model,
                  const json_t *vocabulary, struct arena *arena, struct error *err)
{
    /* No name may come twice, so the reading fails before it passes this many. */
    const size_t most = model->input_count + json_object_size(vocabulary) + 3;
    *tensors = (struct tensors){0};
    if (!ARENA_NEW(arena, tensors->items, most, err))
        return false;
    VIEW_EACH(json, inputs)
    {
        struct tensor *tensor = &tensors->items[tensors->count++];
        if (!(tensor->name = view_member_text(json, "name")))
            return fail(err, ERR_MALFORMED, "/inputs", "each tensor needs a name");
        if (!find_use(tensor, model, vocabulary, err) ||
            !read_tensor(tensors, tensor, json, arena, err))
            return false;
    }
    return tensors->count || fail(err, ERR_MALFORMED, "/inputs", "must be an array of tensors");
}

static bool read_input(struct patient *patient, const struct input *input, struct view element,
                       struct error *err)
{
    const enum view_type type = view_type(element);
    if (type == VIEW_NULL) {
        patient_set_unknown(patient, input);
        return true;
    }
    struct error why;
    double value;
    bool allowed;
    if (type == VIEW_NUMBER)
        allowed = input_from_number(input, view_number(element), &value, &why);
    else if (type == VIEW_TEXT)
        allowed =
            input_from_text(input, view_text(element), strlen(view_text(element)), &value, &why);
    else
        allowed = input_from_json(input, json_boolean(view_is_true(element)), &value, &why);
    if (allowed)
        patient_set(patient, input, value);
    return allowed || patient_refuse(patient, input->name, why.detail, err);
}

static bool read_reference(struct patient *patient, const struct tensor *tensor,
                           struct view element, struct error *err)
{
    const char *text = view_text(element);
    if (view_type(element) == VIEW_NULL || (text && !*text))
        return true;
    if (text && strlen(text) <= REFERENCE_MAX_BYTES) {
        *(tensor->use == TENSOR_SUBJECT ? &patient->subject : &patient->user) = text;
        return true;
    }
    struct error problem;
    error_set(&problem, ERR_INVALID, "", "must be a string of up to %d bytes", REFERENCE_MAX_BYTES);
    pointer_add_key(&problem, tensor->name, strlen(tensor->name));
    return patient_add_problem(patient, &problem, err);
}

static void keep_unused(struct writer *writer, const char *name, struct view element)
{
    if (!writer->depth)
        write_object(writer, NULL);
    if (view_type(element) == VIEW_BOOL)
        write_bool(writer, name, view_is_true(element));
    else if (view_type(element) == VIEW_NUMBER)
        write_number(writer, name, view_number(element));
    else
        write_text(writer, name, view_text(element));
}

bool tensors_next_row(const struct tensors *tensors, size_t chunk, struct patient *patient,
                      struct error *err)
{
    struct buffer unused = {0};
    struct writer writer = {&unused};
    bool read = true;
    for (size_t i = 0; read && i < tensors->count; i++) {
        const struct tensor *tensor = &tensors->items[i];
        struct view element = {0};
        view_next(&tensor->chunks[chunk], &element);
        element = unwrap(element);
        if (tensor->use == TENSOR_INPUT)
            read = read_input(patient, tensor->input, element, err);
        else if (tensor->use == TENSOR_UNUSED)
            keep_unused(&writer, tensor->name, element);
        else
            read = read_reference(patient, tensor, element, err);
    }
    if (read && writer.depth) {
        write_object_end(&writer);
        read = buffer_check(&unused, err) &&
               (patient->unused = arena_copy(patient->arena, unused.data, unused.size, err));
    }
    buffer_close(&unused);
    return read;
}
