-- Which entries of the audit log hold outcomes for which score. The outcomes are encrypted there,
-- so no patient data is kept here.
CREATE TABLE outcomes (
    score INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    PRIMARY KEY (score, entry)
) STRICT, WITHOUT ROWID;
