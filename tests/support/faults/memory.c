/* Every allocator in the process, ours, jansson's and SQLite's alike, ends up in these three. */
#include "tests/support/faults/controls.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

static bool refused(void)
{
    const long long count = ++controls->allocations;
    if (count < controls->fail_allocations_from || count > controls->fail_allocations_to)
        return false;
    errno = ENOMEM;
    return true;
}

/* The next definition is the C library's, or a sanitizer's. */
#define FORWARD(name, ...)                                                                         \
    static __typeof__(name) *_Atomic next;                                                         \
    if (!next)                                                                                     \
        next = dlsym(RTLD_NEXT, #name);                                                            \
    return refused() ? NULL : next(__VA_ARGS__)

void *malloc(size_t size)
{
    FORWARD(malloc, size);
}

void *calloc(size_t nmemb, size_t size)
{
    FORWARD(calloc, nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    FORWARD(realloc, ptr, size);
}
