-- Blobs are messages of uphill.proto. A budget of 0 means none. `worker` is set where `origin` is
-- 'worker', and `is_old` where a simulator that has since changed played the games.
--
-- Each row ends in a checksum of all its other columns in order, which SQLite keeps up to date. A
-- change here is a new format, and needs a migration that leaves the very same statements.

CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    value BLOB NOT NULL,
    checksum AS (checksum(name, value)) STORED
) WITHOUT ROWID;

-- Every setting that the game has had, with the value that a batch has unless it names another.
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    usual BLOB NOT NULL,
    checksum AS (checksum(name, usual)) STORED
) WITHOUT ROWID;

-- Every outcome that the game has had, by its place in a stored game. Some games lack a late one.
CREATE TABLE outcomes (
    place INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    is_late INTEGER NOT NULL,
    checksum AS (checksum(place, name, is_late)) STORED
);

-- The searches of one arm and method.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    arm TEXT NOT NULL,
    method TEXT NOT NULL,
    checksum AS (checksum(id, arm, method)) STORED,
    UNIQUE (arm, method)
);

-- No game can be read without the four tables above, so their rows are stored twice.
CREATE TABLE spares (
    source TEXT NOT NULL,
    a NOT NULL,
    b,
    c,
    checksum AS (checksum(source, a, b, c)) STORED,
    PRIMARY KEY (source, a)
) WITHOUT ROWID;
CREATE TRIGGER spare_note AFTER INSERT ON notes
BEGIN REPLACE INTO spares VALUES ('notes', new.name, new.value, NULL); END;
CREATE TRIGGER spare_setting AFTER INSERT ON settings
BEGIN REPLACE INTO spares VALUES ('settings', new.name, new.usual, NULL); END;
CREATE TRIGGER spare_outcome AFTER INSERT ON outcomes
BEGIN REPLACE INTO spares VALUES ('outcomes', new.place, new.name, new.is_late); END;
CREATE TRIGGER spare_late_outcome AFTER UPDATE ON outcomes
BEGIN REPLACE INTO spares VALUES ('outcomes', new.place, new.name, new.is_late); END;
CREATE TRIGGER spare_series AFTER INSERT ON series
BEGIN REPLACE INTO spares VALUES ('series', new.id, new.arm, new.method); END;

-- Pieces under an earlier budget stay, for their games and for who played them.
CREATE TABLE pieces (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL,
    start INTEGER NOT NULL,
    budget INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    origin TEXT NOT NULL,
    worker INTEGER,
    is_old INTEGER NOT NULL,
    data BLOB NOT NULL,
    checksum AS (checksum(id, series, start, budget, piece, origin, worker, is_old, data)) STORED,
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
    checksum AS (checksum(series, start, budget, best_score, best_holdout, summary)) STORED,
    PRIMARY KEY (series, start)
) WITHOUT ROWID;

-- What a search played under earlier versions of its method, as pieces in order.
CREATE TABLE earlier (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL,
    start INTEGER NOT NULL,
    in_batches INTEGER NOT NULL,
    is_old INTEGER NOT NULL,
    data BLOB NOT NULL,
    checksum AS (checksum(id, series, start, in_batches, is_old, data)) STORED
);
CREATE INDEX earlier_by_search ON earlier (series, start);

-- Games on consecutive seeds. Batches with the same settings never overlap. `settings` are those
-- that are not as usual, by name, and `key` is their hash. `player` is the worker that played them,
-- whatever their origin has become, and `seconds` are those of one game.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL,
    seed INTEGER NOT NULL,
    games INTEGER NOT NULL,
    origin TEXT NOT NULL,
    worker INTEGER,
    is_old INTEGER NOT NULL,
    player INTEGER,
    seconds REAL,
    settings BLOB NOT NULL,
    data BLOB NOT NULL,
    checksum AS (
        checksum(id, key, seed, games, origin, worker, is_old, player, seconds, settings, data)
    ) STORED,
    UNIQUE (key, seed)
);
CREATE INDEX batches_by_origin ON batches (origin, worker);

-- Batches that no longer count: a barred worker's, and an old simulator's final.
CREATE TABLE discarded (
    id INTEGER PRIMARY KEY,
    seed INTEGER NOT NULL,
    is_old INTEGER NOT NULL,
    player INTEGER,
    seconds REAL,
    settings BLOB NOT NULL,
    data BLOB NOT NULL,
    checksum AS (checksum(id, seed, is_old, player, seconds, settings, data)) STORED
);

CREATE TABLE workers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    checked INTEGER NOT NULL DEFAULT FALSE,
    barred INTEGER NOT NULL DEFAULT FALSE,
    checksum AS (checksum(id, name, checked, barred)) STORED
);

-- Results that wait to be replayed by another worker, and what one who disagreed got instead.
CREATE TABLE audits (
    id INTEGER PRIMARY KEY,
    worker INTEGER NOT NULL,
    piece INTEGER,
    batch INTEGER,
    dissenter INTEGER,
    dissent BLOB,
    checksum AS (checksum(id, worker, piece, batch, dissenter, dissent)) STORED
);
