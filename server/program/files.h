/* Whole files, read and written. */
#pragma once

#include "core/base/buffer.h"

/* Appends the file, or standard input for "-". */
MUST_USE bool file_read(const char *path, struct buffer *contents, struct error *err);

MUST_USE bool file_write_all(int descriptor, const void *bytes, size_t size, struct error *err);

/* Replaces the file in one step, durably, readable by its owner alone. */
MUST_USE bool file_write_private(const char *path, const char *text, struct error *err);

/* Makes the name of a file durable, after it was created or renamed. */
MUST_USE bool file_sync_folder_of(const char *path, struct error *err);

/* A private file in `folder` that has no name, so not even a crash leaves it behind. -1 on
 * failure. */
MUST_USE int file_open_unnamed(const char *folder, struct error *err);
