#include "core/catalogue/catalogue.h"

#include "core/base/document.h"
#include "core/base/place.h"

extern const struct embedded_file vocabulary_files[];

const struct embedded_file *catalogue_find(const char *name)
{
    const size_t length = strlen(name);
    for (const struct embedded_file *file = catalogue_files; file->name; file++)
        if (strncmp(file->name, name, length) == 0 && strcmp(file->name + length, ".json") == 0)
            return file;
    return NULL;
}

json_t *vocabulary_open(struct error *err)
{
    json_t *document =
        document_parse(vocabulary_files->data, vocabulary_files->size, SIZE_MAX, err);
    if (!document)
        return NULL;
    const struct place inputs = {json_object_get(document, "inputs")};
    json_t *names = json_copy(inputs.json);
    bool whole = json_object_size(names) == place_count(&inputs);
    for (struct place input = {0}; place_next(&inputs, &input);) {
        const struct place others = place_member(&input, "other_names");
        for (struct place other = {0}; place_next(&others, &other);)
            whole &= json_object_set(names, json_string_value(other.json), input.json) == 0;
    }
    json_decref(document);
    if (whole)
        return names;
    json_decref(names);
    fail_memory(err);
    return NULL;
}
