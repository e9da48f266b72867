//! The table of `uphill model`: a row for each move of each recording, and each predictor.

use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema, SchemaRef};
use uphill_game::Kind;

use crate::batch::batch_rows;
use crate::rows::Cell;
use crate::whole::write_parquet;
use crate::writer::Builder;
use crate::{Error, Problem};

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

#[derive(Clone, Copy, Debug)]
pub struct Prediction<'a> {
    pub recording: &'a str,
    pub predictor: &'a str,
    pub tick: u32,
    pub level: u32,
    pub from: [u8; 2],
    pub is_at_junction: bool,
    pub made: &'a str,
    pub predicted: &'a str,
}

impl<'a> Prediction<'a> {
    /// The file appears only once it is whole.
    pub fn write_all(path: &Path, rows: impl Iterator<Item = Self>) -> Result<(), Error> {
        let field =
            |(name, kind)| Field::new(name, Builder::new(kind).finish().data_type().clone(), false);
        let schema = Arc::new(Schema::new(COLUMNS.map(field).to_vec()));
        let mut rows = rows.peekable();
        let batches = std::iter::from_fn(|| {
            rows.peek()?;
            Some(Self::batch(&schema, rows.by_ref().take(batch_rows(COLUMNS.len()))))
        });
        write_parquet(path, Arc::clone(&schema), batches)
    }

    fn batch(schema: &SchemaRef, rows: impl Iterator<Item = Self>) -> Result<RecordBatch, Problem> {
        let mut columns = COLUMNS.map(|(_, kind)| Builder::new(kind));
        for row in rows {
            columns.iter_mut().zip(row.cells()).try_for_each(|(it, cell)| it.append(cell))?;
        }
        let arrays = columns.iter_mut().map(Builder::finish).collect();
        RecordBatch::try_new(Arc::clone(schema), arrays).map_err(|_| Problem::Misfit)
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
