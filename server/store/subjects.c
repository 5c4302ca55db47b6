/* Generation g holds the entries whose number divided by GENERATION_ENTRIES is g. It has BUCKETS
 * rows, from g × BUCKETS on, and the first byte of a subject's hash picks one. A row lists a
 * posting for each entry: the hash's next four bytes, and the entry's place in the generation. That
 * of an erased entry is all zeros. */
#include "server/store/subjects.h"

#include <stdlib.h>

enum { BUCKETS = 64 };

struct posting {
    unsigned char hash[4];
    unsigned char place[2]; /* low byte first */
};

static size_t posting_place(const struct posting *posting)
{
    return ((size_t)posting->place[1] << 8 | posting->place[0]) % GENERATION_ENTRIES;
}

static bool count_indexed(struct database *database, int64_t *generations, struct error *err)
{
    return database_integer(database, "SELECT (max(bucket) + 1) / ? FROM subjects",
                            SQL_VALUES(sql_integer(BUCKETS)), generations, err);
}

static struct rows select_bucket(struct database *database, int64_t bucket)
{
    return database_select(database, "SELECT postings FROM subjects WHERE bucket = ?",
                           SQL_VALUES(sql_integer(bucket)));
}

static struct rows select_subjects(struct database *database, int64_t first, int64_t below)
{
    return database_select(
        database,
        "SELECT number, subject FROM audit WHERE number >= ? AND number < ? AND length(subject) = "
        "?",
        SQL_VALUES(sql_integer(first), sql_integer(below), sql_integer(LOOKUP_BYTES)));
}

static bool search_log(struct database *database, struct bytes hashes, int64_t first, int64_t below,
                       struct buffer *numbers, struct error *err)
{
    struct rows rows = select_subjects(database, first, below);
    while (rows_next(&rows)) {
        const unsigned char *subject = rows_blob(&rows, 1).data;
        for (size_t at = 0; at < hashes.size; at += LOOKUP_BYTES)
            if (memcmp(subject, hashes.data + at, LOOKUP_BYTES) == 0)
                buffer_append(numbers, &(int64_t){rows_integer(&rows, 0)}, sizeof(int64_t));
    }
    return rows_finish(&rows, err);
}

/* A posting holds only part of the hash, so the log has the last word. */
static bool search_bucket(struct database *database, const unsigned char *hash, int64_t generation,
                          int64_t below, struct buffer *numbers, struct error *err)
{
    struct rows rows = select_bucket(database, generation * BUCKETS + hash[0] % BUCKETS);
    const struct bytes list = rows_next(&rows) ? rows_blob(&rows, 0) : (struct bytes){0};
    const struct posting *postings = (const void *)list.data;
    bool searched = true;
    for (size_t i = 0; searched && i < list.size / sizeof *postings; i++) {
        if (memcmp(postings[i].hash, hash + 1, sizeof postings->hash) != 0)
            continue;
        const int64_t number =
            generation * GENERATION_ENTRIES + (int64_t)posting_place(&postings[i]);
        if (number < below)
            searched = search_log(database, (struct bytes){hash, LOOKUP_BYTES}, number, number + 1,
                                  numbers, err);
    }
    return rows_finish(&rows, err) && searched;
}

static int newest_first(const void *left, const void *right)
{
    const int64_t *a = left, *b = right;
    return (*a < *b) - (*a > *b);
}

bool subjects_find(struct database *database, struct bytes hashes, int64_t *below,
                   struct buffer *numbers, struct error *err)
{
    int64_t indexed;
    bool searched = count_indexed(database, &indexed, err);
    for (numbers->size = 0; searched && numbers->size == 0 && *below > 0;) {
        const int64_t generation = (*below - 1) / GENERATION_ENTRIES;
        const int64_t first = generation * GENERATION_ENTRIES;
        if (generation >= indexed)
            searched = search_log(database, hashes, first, *below, numbers, err);
        for (size_t at = 0; searched && generation < indexed && at < hashes.size;
             at += LOOKUP_BYTES)
            searched = search_bucket(database, hashes.data + at, generation, *below, numbers, err);
        *below = first;
    }
    if (numbers->size)
        qsort(numbers->data, numbers->size / sizeof(int64_t), sizeof(int64_t), newest_first);
    return searched && buffer_check(numbers, err);
}

struct generation {
    int64_t number;
    struct buffer buckets[BUCKETS];
};

static bool gather(struct database *reader, struct generation *generation, struct error *err)
{
    const int64_t first = generation->number * GENERATION_ENTRIES;
    struct rows rows = select_subjects(reader, first, first + GENERATION_ENTRIES);
    while (rows_next(&rows)) {
        const unsigned char *hash = rows_blob(&rows, 1).data;
        const int64_t place = rows_integer(&rows, 0) - first;
        struct posting posting = {.place = {(unsigned char)place, (unsigned char)(place >> 8)}};
        memcpy(posting.hash, hash + 1, sizeof posting.hash);
        buffer_append(&generation->buckets[hash[0] % BUCKETS], &posting, sizeof posting);
    }
    return rows_finish(&rows, err);
}

static bool insert(struct commit *commit, struct database *database, struct error *err)
{
    struct generation *generation = commit->context;
    for (int64_t i = 0; i < BUCKETS; i++) {
        const struct buffer *postings = &generation->buckets[i];
        if (!buffer_check(postings, err) ||
            !database_run(
                database, "INSERT INTO subjects VALUES (?, ?)",
                SQL_VALUES(sql_integer(generation->number * BUCKETS + i),
                           sql_blob(postings->size ? postings->data : "", postings->size)),
                err))
            return false;
    }
    return true;
}

bool subjects_index_next(struct journal *journal, struct database *reader, int64_t *indexed,
                         struct error *err)
{
    if (!count_indexed(reader, indexed, err))
        return false;
    if (journal_figures(journal)->entries / GENERATION_ENTRIES <= *indexed)
        return true;
    struct generation generation = {*indexed};
    const bool added =
        gather(reader, &generation, err) &&
        journal_commit(journal, &(struct commit){.change = insert, .context = &generation}, err);
    for (size_t i = 0; i < BUCKETS; i++)
        buffer_close(&generation.buckets[i]);
    *indexed += added;
    return added;
}

static bool blank_postings(struct database *database, int64_t bucket,
                           const bool erased[GENERATION_ENTRIES], struct error *err)
{
    struct buffer list = {0};
    struct rows rows = select_bucket(database, bucket);
    if (rows_next(&rows)) {
        const struct bytes stored = rows_blob(&rows, 0);
        buffer_append(&list, stored.data, stored.size);
    }
    struct posting *postings = (void *)list.data;
    bool changed = false;
    for (size_t i = 0; i < list.size / sizeof *postings; i++) {
        if (erased[posting_place(&postings[i])]) {
            postings[i] = (struct posting){0};
            changed = true;
        }
    }
    const bool blanked =
        rows_finish(&rows, err) && buffer_check(&list, err) &&
        (!changed ||
         database_run(database, "UPDATE subjects SET postings = ? WHERE bucket = ?",
                      SQL_VALUES(sql_blob(list.data, list.size), sql_integer(bucket)), err));
    buffer_close(&list);
    return blanked;
}

bool subjects_forget(struct database *database, const int64_t *numbers, size_t count,
                     struct error *err)
{
    for (size_t at = 0; at < count;) {
        const int64_t generation = numbers[at] / GENERATION_ENTRIES;
        bool erased[GENERATION_ENTRIES] = {0};
        for (; at < count && numbers[at] / GENERATION_ENTRIES == generation; at++)
            erased[numbers[at] % GENERATION_ENTRIES] = true;
        for (int64_t i = 0; i < BUCKETS; i++)
            if (!blank_postings(database, generation * BUCKETS + i, erased, err))
                return false;
    }
    return true;
}
