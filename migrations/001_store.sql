-- Times are milliseconds since 1970. docs/audit-log.md describes the audit table's bytes.

CREATE TABLE state (
    name  TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT;

CREATE TABLE keys (
    id         INTEGER PRIMARY KEY,
    client     TEXT NOT NULL,
    roles      INTEGER NOT NULL,
    hash       BLOB NOT NULL,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT;

CREATE TABLE versions (
    id          INTEGER PRIMARY KEY,
    model       TEXT NOT NULL,
    number      INTEGER NOT NULL,
    sha256      BLOB NOT NULL,
    uploaded_at INTEGER NOT NULL,
    uploaded_by INTEGER REFERENCES keys, -- NULL for one that came with a release
    UNIQUE (model, number),
    UNIQUE (model, sha256)
) STRICT;

CREATE TABLE artefacts (
    version INTEGER PRIMARY KEY REFERENCES versions,
    bytes   BLOB NOT NULL
) STRICT;

-- A model's active version is that of its last activation.
CREATE TABLE activations (
    id           INTEGER PRIMARY KEY,
    version      INTEGER NOT NULL REFERENCES versions,
    activated_at INTEGER NOT NULL
) STRICT;

-- No index and no foreign key: each would be paid for in every commit.
CREATE TABLE audit (
    number  INTEGER PRIMARY KEY,
    format  INTEGER NOT NULL,
    time    INTEGER NOT NULL,
    client  TEXT,
    key     INTEGER,
    action  TEXT NOT NULL,
    status  TEXT NOT NULL,
    version INTEGER,
    detail  TEXT,
    subject BLOB,
    retry   BLOB,
    part    BLOB,
    digest  BLOB, -- of subject, retry and part, stored only once they are erased
    hash    BLOB NOT NULL
) STRICT;

-- Idempotency keys, indexed in large steps. Within a generation of entries the index stays small,
-- so a step rewrites few pages however long the log grows.
CREATE TABLE retries (
    generation INTEGER NOT NULL,
    hash       INTEGER NOT NULL,
    number     INTEGER NOT NULL,
    PRIMARY KEY (generation, hash, number)
) STRICT, WITHOUT ROWID;

-- These stop accidents in an SQL shell; the chain is what shows tampering. The daemon's own
-- connection runs without triggers. INSERT OR REPLACE passes UPDATE and DELETE triggers.
CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit
BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
CREATE TRIGGER audit_no_insert BEFORE INSERT ON audit
BEGIN SELECT RAISE(ABORT, 'only the daemon appends to the audit log'); END;
CREATE TRIGGER versions_no_update BEFORE UPDATE ON versions
BEGIN SELECT RAISE(ABORT, 'a version never changes'); END;
CREATE TRIGGER versions_no_delete BEFORE DELETE ON versions
BEGIN SELECT RAISE(ABORT, 'a version never changes'); END;
CREATE TRIGGER artefacts_no_update BEFORE UPDATE ON artefacts
BEGIN SELECT RAISE(ABORT, 'a version never changes'); END;
CREATE TRIGGER artefacts_no_delete BEFORE DELETE ON artefacts
BEGIN SELECT RAISE(ABORT, 'a version never changes'); END;
