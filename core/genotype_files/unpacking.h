/* Turns gzip, BGZF, BCF or zip into text on a pipe. The door to htslib and libzip.
 *
 * They run in a child process, since htslib can exit. It has limited memory and can open no file,
 * and it works while the caller parses what it has written. */
#pragma once

#include "core/base/error.h"

#include <sys/types.h>

/* Start from {0}. */
struct unpacking {
    pid_t child; /* 0 if there is none */
    int pipe;
};

/* Whether the file starts as a VCF or a BCF does, gzipped or not. */
bool file_holds_variants(int file);

/* Sets *text to the pipe, or to `file` if that needs no unpacking. Both stay open. */
MUST_USE bool unpacking_start(struct unpacking *unpacking, int file, int *text, struct error *err);

/* Ends the child. True if `read_all` and the packing was sound. A fault in the packing replaces
 * any error already in err, which it will have caused. */
bool unpacking_end(struct unpacking *unpacking, bool read_all, struct error *err);
