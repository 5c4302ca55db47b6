#include "server/program/startup.h"

#include "core/base/document.h"
#include "server/program/fetch.h"

#include <jansson.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

void program_start(void)
{
    json_object_seed(0);
    /* simdjson chooses its code at its first use, and aborts if memory is short then. */
    json_decref(document_parse("0", 1, 1, &(struct error){0}));
    if (sodium_init() < 0 || !fetch_start()) {
        fputs("libsodium or libcurl cannot start\n", stderr);
        exit(EXIT_FAILURE);
    }
}

void version_exit(const char *program)
{
    printf("%s %s\n", program, ONCORISK_VERSION);
    exit(EXIT_SUCCESS);
}
