/* Errors as RFC 9457 problem documents. */
#pragma once

#include "server/api/routes.h"

struct problem_type {
    unsigned status;
    const char *name, *title;
};

struct problem_type problem_type_of(enum error_code code);

error_writer problem_write;
