#include "tests/support/faults/controls.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static struct controls before_mapping;
struct controls *controls = &before_mapping;

__attribute__((constructor)) static void map_controls(void)
{
    const char *path = getenv("FAULT_CONTROLS");
    const int file = path ? open(path, O_RDWR) : -1;
    if (file < 0)
        return;
    controls = mmap(NULL, sizeof *controls, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
}

int fdatasync(int fildes)
{
    controls->syncs++;
    controls->held_syncs++;
    while (controls->hold_syncs)
        usleep(1000);
    controls->held_syncs--;
    if (controls->fail_syncs > 0 && controls->spared_syncs-- <= 0) {
        controls->fail_syncs--;
        errno = EIO;
        return -1;
    }
    trace_step("sync", fildes, 0, NULL, 0);
    return (int)syscall(SYS_fdatasync, fildes);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    if (++controls->writes == controls->kill_at_write)
        raise(SIGKILL);
    if (controls->disk_full && controls->spared_writes-- <= 0) {
        errno = ENOSPC;
        return -1;
    }
    trace_step("write", fd, offset, buf, n);
    return syscall(SYS_pwrite64, fd, buf, n, offset);
}

int ftruncate64(int fd, off64_t length)
{
    trace_step("truncate", fd, length, NULL, 0);
    return (int)syscall(SYS_ftruncate, fd, length);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int status = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (clock_id == CLOCK_REALTIME)
        tp->tv_sec += controls->clock_offset_s;
    return status;
}
