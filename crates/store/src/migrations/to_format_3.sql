-- The tables that are new or changed in format 3. The batches are copied one by one afterwards.

CREATE TABLE settings (name TEXT PRIMARY KEY, usual BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE outcomes (place INTEGER PRIMARY KEY, name TEXT NOT NULL, is_late INTEGER NOT NULL);
CREATE TABLE earlier (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL,
    start INTEGER NOT NULL,
    in_batches INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE INDEX earlier_by_search ON earlier (series, start);

ALTER TABLE pieces RENAME TO old_pieces;
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL,
    start INTEGER NOT NULL,
    budget INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    origin TEXT NOT NULL,
    worker INTEGER,
    data BLOB NOT NULL,
    UNIQUE (series, start, piece, budget)
);
CREATE INDEX pieces_by_origin ON pieces (origin, worker);
INSERT INTO pieces
SELECT id, series, start, budget, piece, iif(worker = 0, 'hosted', 'worker'), nullif(worker, 0), data
FROM old_pieces;
DROP TABLE old_pieces;

ALTER TABLE batches RENAME TO old_batches;
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL,
    seed INTEGER NOT NULL,
    games INTEGER NOT NULL,
    origin TEXT NOT NULL,
    worker INTEGER,
    settings BLOB NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (key, seed)
);
CREATE INDEX batches_by_origin ON batches (origin, worker);

-- A dissent is in the old encoding, so its audit begins again.
UPDATE audits SET dissenter = NULL, dissent = NULL WHERE batch IS NOT NULL;
