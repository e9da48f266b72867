-- Blobs are messages of uphill.proto. A budget of 0 means none.

CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;

-- The searches of one arm and method.
CREATE TABLE series (id INTEGER PRIMARY KEY, arm TEXT NOT NULL, method TEXT NOT NULL, UNIQUE (arm, method));

-- Pieces under an earlier budget stay, for their games and for who played them.
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL,
    start INTEGER NOT NULL,
    budget INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    worker INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (series, start, piece, budget)
);
CREATE INDEX pieces_by_worker ON pieces (worker);

-- Each finished search, under the budget that it last finished with.
CREATE TABLE searches (
    series INTEGER NOT NULL,
    start INTEGER NOT NULL,
    budget INTEGER NOT NULL,
    best_score REAL NOT NULL,
    best_holdout REAL NOT NULL,
    summary BLOB NOT NULL,
    PRIMARY KEY (series, start)
) WITHOUT ROWID;

-- Games on consecutive seeds. Batches with the same settings never overlap.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL, -- a hash of the settings
    seed INTEGER NOT NULL,
    games INTEGER NOT NULL,
    worker INTEGER NOT NULL,
    settings BLOB NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (key, seed)
);
CREATE INDEX batches_by_worker ON batches (worker);

CREATE TABLE workers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    checked INTEGER NOT NULL DEFAULT FALSE,
    barred INTEGER NOT NULL DEFAULT FALSE
);

-- Results that wait to be replayed by another worker, and what one who disagreed got instead.
CREATE TABLE audits (
    id INTEGER PRIMARY KEY,
    worker INTEGER NOT NULL,
    piece INTEGER,
    batch INTEGER,
    dissenter INTEGER,
    dissent BLOB
);
