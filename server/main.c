/* oncoriskd, the daemon. */
#include "server/api/service.h"
#include "server/program/log.h"
#include "server/program/startup.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    struct settings settings;
    struct error err;
    settings_parse(&settings, argc, argv);
    program_start();
    if (!service_run(&settings, &err)) {
        log_message("error", "cannot_start", err.detail);
        return EXIT_FAILURE;
    }
    log_message("info", "stopped", NULL);
    return EXIT_SUCCESS;
}
