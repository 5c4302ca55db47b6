/* oncoriskd, the daemon. */
#include "server/api/service.h"
#include "server/program/log.h"
#include "server/program/startup.h"

#include <malloc.h>
#include <stdlib.h>

/* Left to itself, glibc raises both thresholds after each large job, until every thread keeps up to
 * 64 MiB that it has freed. */
static void return_large_blocks(void)
{
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
}

int main(int argc, char **argv)
{
    struct settings settings;
    struct error err;
    settings_parse(&settings, argc, argv);
    program_start();
    return_large_blocks();
    if (!service_run(&settings, &err)) {
        log_message("error", "cannot_start", err.detail);
        return EXIT_FAILURE;
    }
    log_message("info", "stopped", NULL);
    return EXIT_SUCCESS;
}
