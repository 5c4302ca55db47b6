/* Files compiled into the programs. The build makes each table (mk/build.mk), which ends with
 * an entry that has no name. */
#pragma once

#include <stddef.h>

struct embedded_file {
    const char *name; /* without its folder */
    const char *data; /* followed by a NUL */
    size_t size;
};
