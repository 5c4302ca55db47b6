#include "core/model/card.h"

#include "core/model/dependence.h"
#include "core/model/genotypes.h"

static void copy_members(struct writer *writer, const struct model *model, const char *const *keys)
{
    for (; *keys; keys++)
        write_json(writer, *keys, json_object_get(model->document, *keys));
}

json_t *model_example(const struct model *model)
{
    json_t *example = json_object_get(model->document, "example");
    json_t *first_check = json_array_get(json_object_get(model->document, "checks"), 0);
    return json_is_object(example) ? example : json_object_get(first_check, "inputs");
}

static void write_input_schema(struct writer *writer, const struct input *input)
{
    static const char *const json_types[] = {"number", "integer", "boolean", "string"};
    write_object(writer, input->name);
    write_array(writer, "type");
    write_text(writer, NULL, json_types[input->type]);
    write_text(writer, NULL, "null");
    write_array_end(writer);
    write_optional_text(writer, "title", input->title);
    write_optional_text(writer, "description", input->description);
    if (input->type == INPUT_CATEGORY) {
        write_array(writer, "enum");
        for (const char *const *value = input->values; *value; value++)
            write_text(writer, NULL, *value);
        write_null(writer, NULL);
        write_array_end(writer);
    } else if (input->type != INPUT_BOOLEAN) {
        write_number(writer, "minimum", input->min);
        write_number(writer, "maximum", input->max);
    }
    write_optional_text(writer, "x-unit", input->unit);
    write_optional_text(writer, "x-question", input->question);
    write_json(writer, "x-studied", json_object_get(input->declaration, "studied"));
    write_json(writer, "x-aliases", json_object_get(input->declaration, "aliases"));
    write_json(writer, "x-other-names", json_object_get(input->declaration, "other_names"));
    write_json(writer, "x-derived", json_object_get(input->declaration, "derived"));
    write_json(writer, "x-estimate", json_object_get(input->declaration, "estimate"));
    if (input->optional)
        write_bool(writer, "x-optional", true);
    write_object_end(writer);
}

static bool write_schema(struct writer *writer, const struct model *model, struct arena *arena,
                         struct error *err)
{
    bool *required;
    if (!ARENA_NEW(arena, required, model->input_count, err) ||
        !dependence_required(model, required, arena, err))
        return false;
    write_object(writer, "input_schema");
    write_text(writer, "$schema", "https://json-schema.org/draft/2020-12/schema");
    write_text(writer, "type", "object");
    write_object(writer, "properties");
    for (size_t i = 0; i < model->input_count; i++)
        write_input_schema(writer, &model->inputs[i]);
    genetics_write_schema(writer, model);
    write_object_end(writer);
    write_array(writer, "required");
    for (size_t i = 0; i < model->input_count; i++)
        if (required[i] && !model->inputs[i].other_names[0])
            write_text(writer, NULL, model->inputs[i].name);
    write_optional_text(writer, NULL, model->genetics ? GENOTYPES : NULL);
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

void summary_write(struct writer *writer, const struct model *model)
{
    write_text(writer, "name", model->name);
    write_text(writer, "title", model->title ? model->title : model->name);
    write_text(writer, "kind", model->kind);
    write_text(writer, "sha256", model->sha256_hex);
    write_text(writer, "evidence", evidence_names[model->evidence]);
    write_text(writer, "primary_output", model->outputs[model->primary].name);
    copy_members(writer, model, (const char *const[]){"outputs", "bands", NULL});
}

bool card_write(struct writer *writer, const struct model *model, struct arena *arena,
                struct error *err)
{
    summary_write(writer, model);
    copy_members(writer, model,
                 (const char *const[]){"about", "assumes", "not_applicable", "contradictions",
                                       "warnings", NULL});
    write_object(writer, "equation");
    write_text(writer, "scale", model->equation.scale);
    copy_members(writer, model,
                 (const char *const[]){"classes", "reference", "combination", "intercept", "terms",
                                       "definitions", "tables", NULL});
    write_object_end(writer);
    genetics_write_card(writer, model);
    write_object(writer, "example");
    write_json(writer, "inputs", model_example(model));
    write_object_end(writer);
    return write_schema(writer, model, arena, err);
}
