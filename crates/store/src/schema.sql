-- Blobs are messages of uphill.proto. A budget of 0 means none. `worker` is set where `origin` is
-- 'worker'. A change here is a new format, and needs a migration.

CREATE TABLE notes (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID;

-- Every setting that the game has had, with the value that a batch has unless it names another.
CREATE TABLE settings (name TEXT PRIMARY KEY, usual BLOB NOT NULL) WITHOUT ROWID;

-- Every outcome that the game has had, by its place in a stored game. Some games lack a late one.
CREATE TABLE outcomes (place INTEGER PRIMARY KEY, name TEXT NOT NULL, is_late INTEGER NOT NULL);

-- The searches of one arm and method.
CREATE TABLE series (id INTEGER PRIMARY KEY, arm TEXT NOT NULL, method TEXT NOT NULL, UNIQUE (arm, method));

-- Pieces under an earlier budget stay, for their games and for who played them.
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

-- What a search played under earlier versions of its method, as pieces in order.
CREATE TABLE earlier (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL,
    start INTEGER NOT NULL,
    in_batches INTEGER NOT NULL,
    data BLOB NOT NULL
);
CREATE INDEX earlier_by_search ON earlier (series, start);

-- Games on consecutive seeds. Batches with the same settings never overlap.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL, -- a hash of `settings`
    seed INTEGER NOT NULL,
    games INTEGER NOT NULL,
    origin TEXT NOT NULL,
    worker INTEGER,
    settings BLOB NOT NULL, -- those that are not as usual, by name
    data BLOB NOT NULL,
    UNIQUE (key, seed)
);
CREATE INDEX batches_by_origin ON batches (origin, worker);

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
