#include "server/cli/model_source.h"

#include "core/catalogue/catalogue.h"
#include "server/program/files.h"

#include <unistd.h>

static void explain_no_model(const char *operand, struct error *err)
{
    struct buffer names = {0};
    for (const struct embedded_file *file = catalogue_files; file->name; file++)
        buffer_print(&names, "%s%.*s", names.size ? ", " : "",
                     (int)(strlen(file->name) - strlen(".json")), file->name);
    fail(err, ERR_NOT_FOUND, "", "%s is neither a file nor a shipped model (%s)", operand,
         buffer_string(&names));
    buffer_close(&names);
}

struct model *model_from_operand(const char *operand, struct error *err)
{
    const struct embedded_file *shipped = catalogue_find(operand);
    if (shipped)
        return model_open(shipped->data, shipped->size, err);
    if (strcmp(operand, "-") != 0 && access(operand, F_OK) != 0) {
        explain_no_model(operand, err);
        return NULL;
    }
    struct buffer text = {0};
    struct model *model =
        file_read(operand, &text, err) ? model_open(text.data, text.size, err) : NULL;
    buffer_close(&text);
    return model;
}
