-- A withdrawn version scores nobody and is never active again, whatever its activations say.
CREATE TABLE withdrawals (
    version      INTEGER PRIMARY KEY REFERENCES versions,
    reason       TEXT NOT NULL,
    withdrawn_at INTEGER NOT NULL
) STRICT;

CREATE TRIGGER withdrawals_no_update BEFORE UPDATE ON withdrawals
BEGIN SELECT RAISE(ABORT, 'a withdrawal is final'); END;
CREATE TRIGGER withdrawals_no_delete BEFORE DELETE ON withdrawals
BEGIN SELECT RAISE(ABORT, 'a withdrawal is final'); END;
