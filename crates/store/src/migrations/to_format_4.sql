-- Every table gains a checksum, which SQLite can add only by making the table anew.

DROP INDEX pieces_by_origin;
DROP INDEX earlier_by_search;
DROP INDEX batches_by_origin;
ALTER TABLE notes RENAME TO old_notes;
ALTER TABLE settings RENAME TO old_settings;
ALTER TABLE outcomes RENAME TO old_outcomes;
ALTER TABLE series RENAME TO old_series;
ALTER TABLE pieces RENAME TO old_pieces;
ALTER TABLE searches RENAME TO old_searches;
ALTER TABLE earlier RENAME TO old_earlier;
ALTER TABLE batches RENAME TO old_batches;
ALTER TABLE workers RENAME TO old_workers;
ALTER TABLE audits RENAME TO old_audits;

CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    value BLOB NOT NULL,
    checksum AS (checksum(name, value)) STORED
) WITHOUT ROWID;

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    usual BLOB NOT NULL,
    checksum AS (checksum(name, usual)) STORED
) WITHOUT ROWID;

CREATE TABLE outcomes (
    place INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    is_late INTEGER NOT NULL,
    checksum AS (checksum(place, name, is_late)) STORED
);

CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    arm TEXT NOT NULL,
    method TEXT NOT NULL,
    checksum AS (checksum(id, arm, method)) STORED,
    UNIQUE (arm, method)
);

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

CREATE TABLE audits (
    id INTEGER PRIMARY KEY,
    worker INTEGER NOT NULL,
    piece INTEGER,
    batch INTEGER,
    dissenter INTEGER,
    dissent BLOB,
    checksum AS (checksum(id, worker, piece, batch, dissenter, dissent)) STORED
);

INSERT INTO notes SELECT * FROM old_notes;
INSERT INTO settings SELECT * FROM old_settings;
INSERT INTO outcomes SELECT * FROM old_outcomes;
INSERT INTO series SELECT * FROM old_series;
INSERT INTO searches SELECT * FROM old_searches;
INSERT INTO workers SELECT * FROM old_workers;
INSERT INTO audits SELECT * FROM old_audits;

-- Format 3 did not say which games are an old simulator's. Those that may be count as such.
INSERT INTO pieces
SELECT id, series, start, budget, piece, origin, worker,
       origin = 'earlier' AND EXISTS (SELECT 1 FROM notes WHERE name = 'accepted'), data
FROM old_pieces;
INSERT INTO earlier
SELECT id, series, start, in_batches, EXISTS (SELECT 1 FROM notes WHERE name = 'accepted'), data
FROM old_earlier;
INSERT INTO batches
SELECT id, key, seed, games, origin, worker,
       origin = 'earlier' OR origin = 'stand-in'
           AND id < (SELECT coalesce(max(id), 0) FROM old_batches WHERE origin = 'earlier'),
       worker, NULL, settings, data
FROM old_batches;

DROP TABLE old_notes;
DROP TABLE old_settings;
DROP TABLE old_outcomes;
DROP TABLE old_series;
DROP TABLE old_pieces;
DROP TABLE old_searches;
DROP TABLE old_earlier;
DROP TABLE old_batches;
DROP TABLE old_workers;
DROP TABLE old_audits;
