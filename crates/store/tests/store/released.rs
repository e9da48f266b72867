//! Copies of the journals that the first release wrote, and SQLite's view of a journal.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use rusqlite::Connection;
use rusqlite::types::Value as Cell;
use toml::Table;
use uphill_game::{Domain, Kind, Outcome, Schema, Setting, Value};

use crate::toy::Shelf;

const CASES: [&str; 7] = ["climb", "long-climb", "neat", "program", "race", "scout", "table"];

/// One of a case's two run folders.
#[derive(Clone, Copy)]
pub struct Released {
    pub case: &'static str,
    pub state: &'static str,
}

impl Released {
    pub fn all() -> impl Iterator<Item = Self> {
        CASES.into_iter().flat_map(|case| ["half", "finished"].map(|state| Self { case, state }))
    }

    fn dir(self) -> PathBuf {
        let manifest = env::var_os("CARGO_MANIFEST_DIR").expect("cargo runs the tests");
        Path::new(&manifest).join("../../tests/released").join(self.case)
    }

    /// Its journal, with any write-ahead log. The original must never be opened.
    pub fn copy(self) -> Shelf {
        let (shelf, state) = (Shelf::new(), self.dir().join(self.state).join(".state"));
        for name in ["journal.sqlite", "journal.sqlite-wal"] {
            if state.join(name).exists() {
                let bytes = fs::read(state.join(name)).unwrap();
                fs::write(shelf.path().with_file_name(name), bytes).unwrap();
            }
        }
        shelf
    }

    /// The study as its user wrote it.
    pub fn written(self) -> Table {
        read_toml(&self.dir().join("s.toml"))
    }

    /// The study as the release ran it.
    pub fn as_run(self) -> Table {
        read_toml(&self.dir().join(self.state).join("study.toml"))
    }

    /// Its game, with settings and outcomes in the order of the release's rows. The journal reads
    /// only their names.
    pub fn schema(self) -> Schema {
        let (settings, outcomes): (Vec<String>, Vec<String>) = if self.case == "program" {
            let names = |names: [&str; 3]| names.map(String::from).into();
            (names(["depth", "mode", "speed"]), names(["score", "failed", "instance"]))
        } else {
            let games: Table =
                include_str!("../../src/migrations/released_games.toml").parse().unwrap();
            let game = &games[self.written()["game"].as_str().unwrap()];
            let settings = game["settings"].as_table().unwrap().keys().cloned().collect();
            (settings, game["outcomes"].clone().try_into().unwrap())
        };
        let setting = |name: &String| Setting::new(name, "", Domain::Bool, Value::Absent);
        Schema {
            settings: settings.iter().map(setting).collect(),
            outcomes: outcomes.iter().map(|name| Outcome::new(name, "", Kind::Real)).collect(),
            ..Schema::default()
        }
    }
}

impl fmt::Display for Released {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.case, self.state)
    }
}

fn read_toml(path: &Path) -> Table {
    fs::read_to_string(path).unwrap().parse().unwrap()
}

pub fn rows<T>(
    shelf: &Shelf,
    sql: &str,
    read: impl Fn(&rusqlite::Row) -> rusqlite::Result<T>,
) -> Vec<T> {
    let db = Connection::open(shelf.path()).unwrap();
    let mut statement = db.prepare(sql).unwrap();
    statement.query_map([], read).unwrap().map(Result::unwrap).collect()
}

pub fn cells(shelf: &Shelf, sql: &str) -> Vec<Vec<Cell>> {
    rows(shelf, sql, |row| (0..row.as_ref().column_count()).map(|column| row.get(column)).collect())
}

/// The format's number, and all that SQLite says of the tables, their columns and their indexes.
pub fn structure(shelf: &Shelf) -> Vec<Vec<Cell>> {
    let queries = [
        "PRAGMA user_version",
        "SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name",
        "SELECT * FROM pragma_table_list ORDER BY name",
        "SELECT t.name, c.* FROM sqlite_schema t, pragma_table_info(t.name) c
         WHERE t.type = 'table' ORDER BY t.name, c.cid",
        "SELECT t.name, i.name, i.\"unique\", i.origin, i.partial, c.*
         FROM sqlite_schema t, pragma_index_list(t.name) i, pragma_index_xinfo(i.name) c
         WHERE t.type = 'table' ORDER BY t.name, i.name, c.seqno",
    ];
    queries.iter().flat_map(|sql| cells(shelf, sql)).collect()
}

/// Every row of every table.
pub fn contents(shelf: &Shelf) -> BTreeMap<String, Vec<Vec<Cell>>> {
    let names =
        rows(shelf, "SELECT name FROM sqlite_schema WHERE type = 'table'", |row| row.get(0));
    let table = |name: String| (name.clone(), cells(shelf, &format!("SELECT * FROM {name}")));
    names.into_iter().map(table).collect()
}
