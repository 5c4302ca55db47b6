/* The input tensors, read across so that each row is a patient. */
#pragma once

#include "core/base/view.h"
#include "core/model/patient.h"

/* A chunk is scored on one thread and recorded in one commit. */
enum { TENSOR_MAX_ROWS = 1000000, CHUNK_ROWS = 8192 };

struct tensor {
    const char *name;
    enum { TENSOR_INPUT, TENSOR_SUBJECT, TENSOR_USER, TENSOR_UNUSED } use;
    const struct input *input;
    struct view_items *chunks; /* where each has got to */
};

struct tensors {
    struct tensor *items;
    size_t count, rows;
    bool has_unknown;
};

/* Refuses whatever is wrong for all rows alike: a name, a shape or a datatype. */
MUST_USE bool tensors_read(struct tensors *tensors, struct view inputs, const struct model *model,
                           const json_t *vocabulary, struct arena *arena, struct error *err);

/* Fills an open patient from the chunk's next row. A bad value is that patient's problem. */
MUST_USE bool tensors_next_row(const struct tensors *tensors, size_t chunk, struct patient *patient,
                               struct error *err);
