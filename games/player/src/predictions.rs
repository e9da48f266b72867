//! The table of `uphill model`: a row for each move of each recording, and each predictor.

use std::path::Path;

use uphill_game::Kind;
use uphill_tables::{Cell, Error, write_table};

const COLUMNS: [(&str, Kind); 10] = [
    ("recording", Kind::Text),
    ("predictor", Kind::Text),
    ("tick", Kind::Int),
    ("level", Kind::Int),
    ("x", Kind::Int),
    ("y", Kind::Int),
    ("junction", Kind::Bool),
    ("move", Kind::Text),
    ("predicted", Kind::Text),
    ("correct", Kind::Bool),
];

/// One predictor's guess at one recorded move.
#[derive(Clone, Copy, Debug)]
pub struct Prediction<'a> {
    /// The name of the recorded game.
    pub recording: &'a str,
    /// The name of what made the guess.
    pub predictor: &'a str,
    /// The ticks before the move.
    pub tick: u32,
    /// The level, from 0.
    pub level: u32,
    /// Her x and y before the move.
    pub from: [u8; 2],
    /// Whether she had more than two ways to go.
    pub is_at_junction: bool,
    /// The direction that she took.
    pub made: &'a str,
    /// The direction that was guessed.
    pub predicted: &'a str,
}

impl<'a> Prediction<'a> {
    /// Writes the rows to a Parquet file, which appears only once it is whole.
    pub fn write_all(path: &Path, rows: impl Iterator<Item = Self>) -> Result<(), Error> {
        write_table(path, COLUMNS, rows.map(Self::cells))
    }

    fn cells(self) -> [Cell<'a>; COLUMNS.len()] {
        [
            Cell::Text(self.recording),
            Cell::Text(self.predictor),
            Cell::Int(self.tick.into()),
            Cell::Int(self.level.into()),
            Cell::Int(self.from[0].into()),
            Cell::Int(self.from[1].into()),
            Cell::Bool(self.is_at_junction),
            Cell::Text(self.made),
            Cell::Text(self.predicted),
            Cell::Bool(self.made == self.predicted),
        ]
    }
}
