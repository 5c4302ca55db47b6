#include "server/cli/score_input.h"

#include "server/program/files.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_BYTES = 4 << 20, PIECE_BYTES = 64 << 10 };

static bool read_start(struct operand_file *file, const char *path, struct error *err)
{
    while (!file->is_whole && file->start.size < START_BYTES) {
        char *room = buffer_reserve(&file->start, PIECE_BYTES);
        if (!room)
            return fail_memory(err);
        const ssize_t size = read(file->source.file, room, PIECE_BYTES);
        if (size < 0)
            return fail_errno(err, "read", path);
        file->start.size += (size_t)size;
        file->is_whole = size == 0;
    }
    return true;
}

static bool spool(struct operand_file *file, const char *path, struct error *err)
{
    const char *folder = getenv("TMPDIR");
    const int pipe = file->source.file;
    const int copy = file->source.file = file_open_unnamed(folder ? folder : "/tmp", err);
    bool copied = copy >= 0 && file_write_all(copy, file->start.data, file->start.size, err);
    char piece[PIECE_BYTES];
    for (ssize_t size; copied && (size = read(pipe, piece, sizeof piece));)
        copied = size < 0 ? fail_errno(err, "read", path)
                          : file_write_all(copy, piece, (size_t)size, err);
    close(pipe);
    return copied;
}

static int open_operand(const char *path)
{
    return strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
}

bool operand_seekable(const char *operand, const char **path, int *copy, struct error *err)
{
    struct stat status;
    if (strcmp(operand, "-") != 0 && stat(operand, &status) == 0 && S_ISREG(status.st_mode)) {
        *path = operand;
        return true;
    }
    struct operand_file file = {.source.file = open_operand(operand)};
    const bool copied =
        file.source.file < 0 ? fail_errno(err, "open", operand) : spool(&file, operand, err);
    *copy = file.source.file;
    return copied;
}

bool operand_file_open(struct operand_file *file, const char *path, struct error *err)
{
    *file = (struct operand_file){.source.file = open_operand(path)};
    struct stat status;
    if (file->source.file < 0 || fstat(file->source.file, &status) != 0)
        return fail_errno(err, "open", path);
    if (!read_start(file, path, err))
        return false;
    if (file->is_whole) {
        file->source.bytes = file->start.data;
        file->source.size = file->start.size;
    }
    return file->is_whole || S_ISREG(status.st_mode) || spool(file, path, err);
}

void operand_file_close(struct operand_file *file)
{
    if (file->source.file >= 0)
        close(file->source.file);
    buffer_close(&file->start);
}

/* Outside NDJSON, a line that starts with { never follows one that ends with }. */
bool operand_file_is_document(const struct operand_file *file)
{
    const char *at = file->start.data, *const end = at + file->start.size;
    while (at < end && (isspace((unsigned char)*at) || strchr("\xef\xbb\xbf", *at)))
        at++;
    if (at == end || *at != '{' || !file->is_whole)
        return false;
    char last = 0;
    for (bool new_line = false; at < end; at++) {
        if (*at == '{' && last == '}' && new_line)
            return false;
        new_line = *at == '\n' || *at == '\r' || (new_line && isspace((unsigned char)*at));
        if (!isspace((unsigned char)*at))
            last = *at;
    }
    return true;
}
