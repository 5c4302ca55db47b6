/* Every allocator in the process, ours, jansson's and SQLite's alike, ends up in these three. */
#include "tests/support/faults/controls.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

/* The usual model would call into a sanitizer before it has started. */
static _Thread_local bool spared __attribute__((tls_model("initial-exec")));

/* A sanitizer calls this as each thread starts, and aborts if it fails. */
int pthread_getattr_np(pthread_t th, pthread_attr_t *attr)
{
    spared = true;
    __typeof__(pthread_getattr_np) *next = dlsym(RTLD_NEXT, "pthread_getattr_np");
    const int status = next(th, attr);
    spared = false;
    return status;
}

static bool refused(void)
{
    if (spared)
        return false;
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
