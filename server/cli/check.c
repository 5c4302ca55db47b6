#include "server/cli/commands.h"
#include "server/cli/model_source.h"
#include "server/program/options.h"

#include <stdio.h>

bool command_check(int argc, char **argv, struct error *err)
{
    const struct usage usage = {"oncorisk check", "FILE", 1, 1,
                                "Validates an artefact and runs its checks, as an upload would."};
    struct text_list operands = {0};
    options_parse(&usage, argc, argv, &operands);
    struct model *model = model_from_operand(operands.items[0], err);
    if (!model)
        return false;
    const size_t checks = json_array_size(json_object_get(model->document, "checks"));
    printf("%s: ok, %zu check%s passed, sha256 %s\n", model->name, checks, checks == 1 ? "" : "s",
           model->sha256_hex);
    model_close(model);
    return true;
}
