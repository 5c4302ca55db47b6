#include "server/store/artefacts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PIECE_BYTES = 512 << 10 };

struct piece {
    const unsigned char *sha256;
    int64_t number;
    unsigned char *bytes;
};

/* The same bytes may be uploaded twice at once, or again after a failure. */
static bool insert_piece(struct commit *commit, struct database *database, struct error *err)
{
    const struct piece *piece = commit->context;
    return database_run(database, "INSERT OR IGNORE INTO artefact_pieces VALUES (?, ?, ?)",
                        SQL_VALUES(sql_blob(piece->sha256, MODEL_HASH_BYTES),
                                   sql_integer(piece->number), sql_blob(piece->bytes, PIECE_BYTES)),
                        err);
}

bool artefacts_add_pieces(struct journal *journal, const unsigned char *sha256, int file,
                          size_t size, size_t *stored, struct error *err)
{
    struct piece piece = {sha256, 0, malloc(PIECE_BYTES)};
    bool added = piece.bytes || fail_memory(err);
    for (*stored = 0; added && size - *stored > PIECE_BYTES; *stored += PIECE_BYTES, piece.number++)
        added = (pread(file, piece.bytes, PIECE_BYTES, (off_t)*stored) == PIECE_BYTES ||
                 fail_errno(err, "read", "the spooled artefact")) &&
                journal_commit(journal, &(struct commit){.change = insert_piece, .context = &piece},
                               err);
    free(piece.bytes);
    return added;
}

bool artefacts_sweep(struct database *database, struct error *err)
{
    return database_run(
        database, "DELETE FROM artefact_pieces WHERE sha256 NOT IN (SELECT sha256 FROM versions)",
        NULL, err);
}

static bool append(struct artefact_pages *pages, struct bytes bytes, struct error *err)
{
    if (!bytes.size)
        return true;
    const size_t size = pages->size + bytes.size;
    char *data = pages->data
                     ? mremap(pages->data, pages->size, size, MREMAP_MAYMOVE)
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return fail_memory(err);
    memcpy(data + pages->size, bytes.data, bytes.size);
    *pages = (struct artefact_pages){data, size};
    return true;
}

static bool append_rows(struct artefact_pages *pages, struct rows rows, struct error *err)
{
    bool appended = true;
    while (appended && rows_next(&rows))
        appended = append(pages, rows_blob(&rows, 0), err);
    return rows_finish(&rows, err) && appended;
}

bool artefacts_read(struct database *database, const struct version_name *version,
                    struct artefact_pages *pages, struct error *err)
{
    *pages = (struct artefact_pages){0};
    return append_rows(
               pages,
               database_select(database,
                               "SELECT bytes FROM artefact_pieces WHERE sha256 = ? ORDER BY number",
                               SQL_VALUES(sql_blob(version->sha256, MODEL_HASH_BYTES))),
               err) &&
           append_rows(pages,
                       database_select(database, "SELECT bytes FROM artefacts WHERE version = ?",
                                       SQL_VALUES(sql_integer(version->id))),
                       err);
}

void artefact_pages_close(struct artefact_pages *pages)
{
    if (pages->data)
        munmap(pages->data, pages->size);
}
