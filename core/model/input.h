/* One thing that a model asks about a patient, and how its value is read. Every value is held as
 * a double: 0 or 1 for a boolean, an index for a category. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/place.h"

enum input_type { INPUT_NUMBER, INPUT_INTEGER, INPUT_BOOLEAN, INPUT_CATEGORY };

extern const char *const input_type_names[];

/* Another spelling of a value. One with a refusal is recognised in order to be turned down. */
struct alias {
    const char *text;
    double value;
    const char *refusal;
};

struct input {
    const char *name;
    const char *const *other_names; /* ends with NULL */
    enum input_type type;
    double min, max;
    const double *studied;     /* a number's lowest and highest, or NULL */
    const char *const *values; /* of a category, ending with NULL */
    const struct alias *aliases;
    size_t alias_count;
    const char *title, *description, *unit;
    const char *question; /* to put to the patient */
    const char *assumes;  /* said in a reply when the input has no value */
    bool optional;        /* context: checked against who the model is for, never needed */
    uint32_t node;        /* its value, given or derived */
    uint32_t estimate;    /* what stands in when it is unknown, or NODE_NONE */
    const json_t *declaration;
};

/* Reads a member of an artefact's `inputs`, but for its expressions. Borrows from the JSON. */
MUST_USE bool input_read(const struct place *declaration, struct arena *arena, struct input *input,
                         struct error *err);

/* Each is false, with err->detail saying what is allowed, if the value is not. */
MUST_USE bool input_from_number(const struct input *input, double number, double *value,
                                struct error *err);
/* A cell or a word: any letter case, yes and no, a level's name, a number. */
MUST_USE bool input_from_text(const struct input *input, const char *text, size_t length,
                              double *value, struct error *err);
/* Stricter than text: a number or a boolean in quotes is the wrong type. */
MUST_USE bool input_from_json(const struct input *input, const json_t *json, double *value,
                              struct error *err);

enum { INPUT_DESCRIPTION_BYTES = sizeof((struct error *)0)->detail };

/* For instance "a number from 18 to 110 (year)", which may be in `text`. */
const char *input_describe(const struct input *input, char text[INPUT_DESCRIPTION_BYTES]);
