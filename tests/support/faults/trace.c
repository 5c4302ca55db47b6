/* A power cut cannot be had by killing a process, since the page cache outlives it. So the shim
 * records what the disk was told, and disk.py works out what it could have kept. */
#include "tests/support/faults/controls.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void trace_step(const char *kind, int descriptor, long long offset, const void *bytes, size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!controls->tracing)
        return;
    char link[32], path[PATH_MAX] = {0};
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    pthread_mutex_lock(&lock);
    FILE *trace = fopen(getenv("FAULT_TRACE"), "a");
    if (!trace || readlink(link, path, sizeof path - 1) < 0)
        abort();
    fprintf(trace, "%s %lld %zu %s\n", kind, offset, size, path);
    if (size)
        fwrite(bytes, 1, size, trace);
    fclose(trace);
    controls->traced++;
    pthread_mutex_unlock(&lock);
}

int sqlite3_exec(sqlite3 *handle, const char *sql, int (*callback)(void *, int, char **, char **),
                 void *context, char **errmsg)
{
    __typeof__(sqlite3_exec) *next = dlsym(RTLD_NEXT, "sqlite3_exec");
    const int status = next(handle, sql, callback, context, errmsg);
    if (controls->sync_normally && strstr(sql, "synchronous"))
        next(handle, "PRAGMA synchronous = NORMAL", NULL, NULL, NULL);
    return status;
}
