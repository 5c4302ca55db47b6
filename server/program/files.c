#include "server/program/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

bool file_read(const char *path, struct buffer *contents, struct error *err)
{
    const int descriptor =
        strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(err, "open", path);
    ssize_t count = 1;
    for (char *room; count > 0 && (room = buffer_reserve(contents, READ_BYTES));) {
        count = read(descriptor, room, READ_BYTES);
        contents->size += count > 0 ? (size_t)count : 0;
    }
    const bool whole = count < 0 ? fail_errno(err, "read", path) : buffer_check(contents, err);
    close(descriptor);
    return whole;
}

bool file_write_all(int descriptor, const void *bytes, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, (const char *)bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            return fail_errno(err, "write to", "a file");
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool file_write_private(const char *path, const char *text, struct error *err)
{
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno(err, "create", path);
    const bool written =
        file_write_all(descriptor, text, strlen(text), err) &&
        ((fsync(descriptor) == 0 && rename(draft, path) == 0) || fail_errno(err, "write", path));
    close(descriptor);
    if (!written) {
        unlink(draft);
        return false;
    }
    return file_sync_folder_of(path, err);
}

bool file_sync_folder_of(const char *path, struct error *err)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool synced = (folder >= 0 && fsync(folder) == 0) || fail_errno(err, "write", path);
    if (folder >= 0)
        close(folder);
    return synced;
}

int file_open_unnamed(const char *folder, struct error *err)
{
    const int descriptor = open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        fail_errno(err, "create", "a temporary file");
    return descriptor;
}
