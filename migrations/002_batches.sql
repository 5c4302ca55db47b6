-- Where each batch lies in the audit log. Its rows are entries between these two, and its result is
-- rebuilt from them, so no patient data is kept here.
CREATE TABLE batches (
    first_entry INTEGER PRIMARY KEY,
    last_entry  INTEGER -- NULL until it is recorded as complete or aborted
) STRICT;
