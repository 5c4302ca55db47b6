/* A daemon's comparisons of two versions, printed for people. */
#pragma once

#include "server/cli/table.h"

MUST_USE bool difference_print(const json_t *difference, struct error *err);
