#include "core/model/model.h"

#include "core/base/document.h"
#include "core/base/parallel.h"
#include "core/base/sha256.h"
#include "core/genetics/genetics.h"
#include "core/model/loader.h"

#include <sodium.h>
#include <stdlib.h>

enum { FORMAT = 1, MAX_JSON_VALUES = 500000 };

const char *const evidence_names[] = {"published", "reconstructed", "local", "synthetic", NULL};

const struct input *model_input(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->input_count; i++) {
        const struct input *input = &model->inputs[i];
        if (*input->name == *name && strcmp(input->name, name) == 0)
            return input;
        for (const char *const *other = input->other_names; *other; other++)
            if (strcmp(*other, name) == 0)
                return input;
    }
    return NULL;
}

const struct output *model_output(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->output_count; i++)
        if (strcmp(model->outputs[i].name, name) == 0)
            return &model->outputs[i];
    return NULL;
}

const double *load_cuts(struct loader *loader, const struct place *cuts)
{
    const size_t count = place_count(cuts);
    const double *numbers = place_numbers(cuts, count, loader->arena, loader->err);
    for (size_t i = 1; numbers && i < count; i++) {
        if (numbers[i] <= numbers[i - 1]) {
            place_fail(cuts, loader->err, "must rise");
            return NULL;
        }
    }
    return numbers;
}

const char *const *load_names(struct loader *loader, const struct place *names)
{
    const size_t count = place_count(names);
    if (count < 2 || count > MODEL_MAX_NAMES) {
        place_fail(names, loader->err, "must list 2 to %d names", MODEL_MAX_NAMES);
        return NULL;
    }
    const char *const *texts = place_texts(names, loader->arena, loader->err);
    for (size_t i = 0; texts && i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcmp(texts[i], texts[j]) == 0) {
                place_fail(names, loader->err, "lists %s twice", texts[i]);
                return NULL;
            }
        }
    }
    return texts;
}

bool load_at_most(struct loader *loader, const struct place *container, size_t most)
{
    return place_count(container) <= most ||
           place_fail(container, loader->err, "may hold at most %zu entries", most);
}

bool load_symbol(struct loader *loader, const char *name, struct operand *value)
{
    struct symbol *symbol = scope_find(&loader->scope, name, strlen(name));
    if (!expression_resolve(&loader->scope, symbol, loader->err))
        return false;
    *value = symbol->value;
    return true;
}

/* A name goes into URLs, metrics and file names as it is. */
bool model_check_name(const char *name, const char *field, struct error *err)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.");
    if (length && length <= NAME_MAX_BYTES && !name[length] && !strchr("-_.", name[0]))
        return true;
    return fail(err, ERR_INVALID, field,
                "must be 1 to %d lower-case letters, digits, hyphens, underscores and dots, "
                "starting with a letter or digit",
                NAME_MAX_BYTES);
}

static bool load_evidence(struct loader *loader, const struct place *about)
{
    const struct place evidence = place_member(about, "evidence");
    size_t choice = EVIDENCE_LOCAL;
    if (evidence.json && !place_choice(&evidence, evidence_names, &choice, loader->err))
        return false;
    loader->model->evidence = (enum evidence)choice;
    return true;
}

static bool read_members(struct loader *loader)
{
    struct model *model = loader->model;
    /* First, so that a later format is not reported as a heap of unknown fields. */
    if (json_number_value(json_object_get(model->document, "format")) != FORMAT)
        return fail(loader->err, ERR_INVALID, "/format",
                    "must be %d, the artefact format that this release reads", FORMAT);
    int64_t format;
    struct place about, assumes, read_in_bulk;
    const struct field fields[] = {
        {"format", FIELD_INTEGER, &format, true},
        {"name", FIELD_TEXT, &model->name, true},
        {"title", FIELD_TEXT, &model->title},
        {"kind", FIELD_ANY, &loader->kind, true},
        {"about", FIELD_OBJECT, &about},
        {"inputs", FIELD_OBJECT, &loader->inputs},
        {"tables", FIELD_OBJECT, &loader->tables},
        {"definitions", FIELD_OBJECT, &loader->definitions},
        {"genetics", FIELD_OBJECT, &loader->genetics},
        {"variants", FIELD_ARRAY, &read_in_bulk},
        {"genes", FIELD_ARRAY, &read_in_bulk},
        {"pathways", FIELD_ARRAY, &read_in_bulk},
        {"classes", FIELD_ARRAY, &loader->classes},
        {"reference", FIELD_ANY, &loader->reference},
        {"combination", FIELD_ARRAY, &loader->combination},
        {"intercept", FIELD_ANY, &loader->intercept},
        {"terms", FIELD_ARRAY, &loader->terms},
        {"covariance", FIELD_ARRAY, &loader->covariance},
        {"outputs", FIELD_OBJECT, &loader->outputs, true},
        {"bands", FIELD_OBJECT, &loader->bands},
        {"contradictions", FIELD_ARRAY, &loader->contradictions},
        {"not_applicable", FIELD_ARRAY, &loader->not_applicable},
        {"warnings", FIELD_ARRAY, &loader->warnings},
        {"assumes", FIELD_ARRAY, &assumes},
        {"example", FIELD_OBJECT, &loader->example},
        {"checks", FIELD_ARRAY, &loader->checks, true},
        {0},
    };
    return place_read_fields(&loader->root, fields, loader->err) &&
           model_check_name(model->name, "/name", loader->err) && load_evidence(loader, &about) &&
           (model->assumes = place_texts(&assumes, loader->arena, loader->err));
}

static bool keep_graph(struct loader *loader)
{
    if (!builder_check(loader->builder, loader->err))
        return false;
    const struct graph built = builder_graph(loader->builder);
    const void *nodes =
        arena_copy(loader->arena, built.nodes, built.count * sizeof *built.nodes, loader->err);
    loader->model->graph = (struct graph){nodes, built.count};
    return nodes;
}

static bool compile(struct model *model, struct bulk *bulk, struct error *err)
{
    struct loader loader = {model,      &model->arena, .scope.arena = &model->arena,
                            .err = err, .bulk = bulk,  .root.json = model->document};
    loader.builder = &loader.scope.builder;
    const bool compiled =
        read_members(&loader) && declare_inputs(&loader) && declare_genetics(&loader) &&
        declare_definitions(&loader) && declare_outputs(&loader) && define_sums(&loader) &&
        compile_inputs(&loader) && compile_equation(&loader) && compile_percentile(&loader) &&
        compile_outputs(&loader) && compile_bands(&loader) && compile_rules(&loader) &&
        compile_definitions(&loader) && keep_graph(&loader) && run_checks(&loader);
    scope_close(&loader.scope);
    return compiled;
}

struct opening {
    struct model *model;
    const char *artefact;
    size_t size;
    bool paged;
    struct bulk bulk;
    struct buffer rest;
};

enum { PASS_FIND_BULK, PASS_HASH, PASS_COUNT };

static bool run_pass(void *context, size_t pass, size_t worker, struct error *err)
{
    (void)worker;
    struct opening *opening = context;
    struct model *model = opening->model;
    if (pass == PASS_FIND_BULK)
        return bulk_find(opening->artefact, opening->size, opening->paged, &opening->bulk,
                         &model->arena, &opening->rest, err);
    sha256_of(opening->artefact, opening->size, model->sha256);
    sodium_bin2hex(model->sha256_hex, sizeof model->sha256_hex, model->sha256, MODEL_HASH_BYTES);
    return true;
}

static struct model *open_text(const char *artefact, size_t size, bool paged, struct error *err)
{
    struct model *model = calloc(1, sizeof *model);
    if (!model) {
        fail_memory(err);
        return NULL;
    }
    model->arena.budget = ARENA_UNLIMITED;
    struct opening opening = {model, artefact, size, paged};
    const struct buffer *rest = &opening.rest;
    if (parallel_for(PASS_COUNT, size > MIB(1) ? PASS_COUNT : 1, run_pass, &opening, err))
        model->document = document_parse(rest->size ? rest->data : artefact,
                                         rest->size ? rest->size : size, MAX_JSON_VALUES, err);
    buffer_close(&opening.rest);
    if (model->document && compile(model, &opening.bulk, err))
        return model;
    model_close(model);
    return NULL;
}

struct model *model_open(const char *artefact, size_t size, struct error *err)
{
    return open_text(artefact, size, false, err);
}

struct model *model_open_pages(void *pages, size_t size, struct error *err)
{
    return open_text(pages, size, true, err);
}

void model_close(struct model *model)
{
    if (!model)
        return;
    json_decref(model->document);
    genetics_close(model->genetics);
    arena_close(&model->arena);
    free(model);
}
