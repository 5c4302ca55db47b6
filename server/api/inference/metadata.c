#include "server/api/inference/inference.h"

#include "core/base/number.h"
#include "server/api/health.h"
#include "server/api/inference/columns.h"

void inference_error(struct reply *reply, const struct error *err, const struct problem *problems)
{
    struct buffer text = {0};
    problems_describe(&text, problems ? problems : &(struct problem){.error = *err});
    struct writer writer = {&reply->body};
    reply->content_type = "application/json";
    write_object(&writer, NULL);
    write_text(&writer, "error", buffer_string(&text));
    write_object_end(&writer);
    buffer_close(&text);
}

bool inference_server_get(struct request *request, struct error *err)
{
    (void)err;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_text(writer, "name", "oncorisk");
    write_text(writer, "version", ONCORISK_VERSION);
    write_array(writer, "extensions");
    write_array_end(writer);
    write_object_end(writer);
    return true;
}

static bool reply_with_health(struct request *request, bool ready)
{
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_bool(writer, "live", true);
    write_bool(writer, "ready", ready);
    write_object_end(writer);
    return true;
}

bool inference_live_get(struct request *request, struct error *err)
{
    return reply_with_health(request, service_is_ready(request->service, err));
}

bool inference_ready_get(struct request *request, struct error *err)
{
    return service_is_ready(request->service, err) && reply_with_health(request, true);
}

static const struct model *named_model(struct request *request, struct error *err)
{
    struct version *version =
        scoring_version(request, request->parameters[0], request->parameters[1], err);
    return version ? request_model(request, version, err) : NULL;
}

bool inference_model_ready_get(struct request *request, struct error *err)
{
    const struct model *model = named_model(request, err);
    if (!model || !service_is_ready(request->service, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_text(writer, "name", model->name);
    write_bool(writer, "ready", true);
    write_object_end(writer);
    return true;
}

static void write_tensor(struct writer *writer, const char *name, const char *datatype)
{
    write_object(writer, NULL);
    write_text(writer, "name", name);
    write_text(writer, "datatype", datatype);
    write_numbers(writer, "shape", &(double){-1}, 1);
    write_object_end(writer);
}

static void write_versions(struct writer *writer, struct request *request, const char *model)
{
    write_array(writer, "versions");
    const struct version *version;
    for (int64_t n = 1; (version = versions_find(request->service->store->versions, model, n));
         n++) {
        char number[NUMBER_TEXT_BYTES];
        struct error refusal;
        number_format((double)version->name.number, number);
        if (scoring_version(request, model, number, &refusal))
            write_text(writer, NULL, number);
    }
    write_array_end(writer);
}

bool inference_model_get(struct request *request, struct error *err)
{
    static const char *const datatypes[] = {[INPUT_NUMBER] = "FP64",
                                            [INPUT_INTEGER] = "INT64",
                                            [INPUT_BOOLEAN] = "BOOL",
                                            [INPUT_CATEGORY] = "BYTES"};
    const struct model *model = named_model(request, err);
    struct columns columns;
    if (!model || !columns_list(&columns, model, request->arena, err))
        return false;
    struct writer *writer = reply_json(request, 200);
    write_object(writer, NULL);
    write_text(writer, "name", model->name);
    write_versions(writer, request, model->name);
    write_text(writer, "platform", "oncorisk_artefact");
    write_array(writer, "inputs");
    for (size_t i = 0; i < model->input_count; i++)
        write_tensor(writer, model->inputs[i].name, datatypes[model->inputs[i].type]);
    write_array_end(writer);
    write_array(writer, "outputs");
    for (size_t i = 0; i < columns.count; i++)
        write_tensor(writer, columns.items[i].name, column_datatype(&columns.items[i]));
    write_array_end(writer);
    write_object_end(writer);
    return true;
}
