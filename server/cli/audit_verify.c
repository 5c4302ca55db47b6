#include "server/cli/commands.h"
#include "server/program/options.h"
#include "server/store/verify.h"

#include <stdio.h>

bool command_audit_verify(int argc, char **argv, struct error *err)
{
    const char *folder = NULL;
    const struct option_row options[] = {
        {"data", OPTION_TEXT, &folder, "DIR", "The data folder", .required = true,
         .from_environment = true},
        {0},
    };
    const struct usage usage = {"oncorisk audit verify",
                                .description = "Verifies the audit log's chain and the stored "
                                               "artefacts, or names the first bad entry.",
                                .options = {options}};
    options_parse(&usage, argc, argv, NULL);
    struct head head;
    if (!store_verify(folder, &head, err))
        return false;
    printf("%lld entries chain correctly. The tail is unanchored: a chain alone cannot show a cut "
           "or a rewrite.\n",
           (long long)head.number);
    return true;
}
