-- A large artefact is written a piece to a commit, so that scores are recorded in between. Its
-- bytes are these in order, and then those of its row in `artefacts`.
CREATE TABLE artefact_pieces (
    sha256 BLOB NOT NULL,
    number INTEGER NOT NULL,
    bytes  BLOB NOT NULL,
    PRIMARY KEY (sha256, number)
) STRICT;

CREATE TRIGGER artefact_pieces_no_update BEFORE UPDATE ON artefact_pieces
BEGIN SELECT RAISE(ABORT, 'a version never changes'); END;
CREATE TRIGGER artefact_pieces_no_delete BEFORE DELETE ON artefact_pieces
WHEN OLD.sha256 IN (SELECT sha256 FROM versions)
BEGIN SELECT RAISE(ABORT, 'a version never changes'); END;
