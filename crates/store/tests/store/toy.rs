//! A small game's schema and results, and a file to keep them in.

use std::ops::Range;
use std::path::PathBuf;

use tempfile::TempDir;
use uphill_game::{Kind, Outcome, Outcomes, Schema, Setting, Settings, Value};
use uphill_search::{Piece, Run, SearchSummary};
use uphill_store::{Journal, Origin, Result, SearchKey, WorkerId};

pub const ANN: WorkerId = WorkerId(2);
pub const BOB: WorkerId = WorkerId(4);
pub const BY_ANN: Origin = Origin::Worker(ANN);
pub const BY_BOB: Origin = Origin::Worker(BOB);

/// A place for one journal.
pub struct Shelf(TempDir);

impl Shelf {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("journal.sqlite")
    }

    pub fn try_open(&self) -> Result<Journal> {
        Journal::open(&self.path(), &|_| None)
    }

    pub fn open_as(&self, schema: &Schema) -> Journal {
        let mut journal = self.try_open().unwrap();
        journal.set_schema(schema).unwrap();
        journal
    }

    /// For the game that [`die`] gives settings of.
    pub fn open(&self) -> Journal {
        self.open_as(&die_schema())
    }

    pub fn commit_and_reopen(&self, journal: Journal) -> Journal {
        journal.commit().unwrap();
        drop(journal);
        self.open()
    }
}

/// Each setting comes with its default. All values are integers.
pub fn schema(settings: &[(&str, i64)], outcomes: &[&str]) -> Schema {
    let setting = |&(name, default): &(&str, i64)| Setting::int(name, "", 0..=100, default);
    Schema {
        settings: settings.iter().map(setting).collect(),
        outcomes: outcomes.iter().map(|name| Outcome::new(name, "", Kind::Int)).collect(),
        ..Schema::default()
    }
}

fn die_schema() -> Schema {
    schema(&[("sides", 6)], &["score"])
}

pub fn die(sides: i64) -> Settings {
    let mut settings = die_schema().defaults();
    settings.set(0, sides.into());
    settings
}

pub fn games(scores: &[i64]) -> Vec<Outcomes> {
    scores.iter().map(|&score| Outcomes::new([score.into()])).collect()
}

pub fn stored(journal: &Journal, settings: &Settings, seeds: Range<u64>) -> Vec<Outcomes> {
    journal.games(settings, seeds).map(Result::unwrap).collect()
}

pub fn search(journal: &Journal, start: u64, budget: u64) -> SearchKey {
    SearchKey { series: journal.series("", "climb").unwrap(), start, budget: Some(budget) }
}

/// Two games, from this seed.
pub fn run(seed: u64) -> Run {
    Run {
        evaluation: Some(seed),
        iteration: 0,
        point: [Value::Int(8)].into(),
        seed,
        observations: vec![(seed as f64).into(), 0.5.into()],
    }
}

pub fn piece(index: u64) -> Piece {
    Piece { index, runs: vec![run(2 * index)], summary: None }
}

pub fn last_piece(index: u64) -> Piece {
    let summary = SearchSummary { games: 2 * index + 2, best_score: 7.5, ..Default::default() };
    Piece { summary: Some(summary), ..piece(index) }
}
