-- The index of subjects: server/store/subjects.c gives the layout. Rows are only appended, or
-- overwritten at the same size, so SQLite never moves one and leaves a copy that erasure would miss.
CREATE TABLE subjects (
    bucket   INTEGER PRIMARY KEY,
    postings BLOB NOT NULL
) STRICT;

-- Empty, except while the index of idempotency keys is rewritten after an erasure.
CREATE TABLE retries_spare (
    generation INTEGER NOT NULL,
    hash       INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    PRIMARY KEY (generation, hash, number)
) STRICT, WITHOUT ROWID;
