//! The one table that depends on the workers: who played each game, and how long that took.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema, SchemaRef};
use atomic_write_file::AtomicWriteFile;
use parquet::arrow::ArrowWriter;
use uphill_game::{Kind, Phase};

use crate::batch::batch_rows;
use crate::rows::Cell;
use crate::whole::plain_properties;
use crate::writer::Builder;
use crate::{Error, Problem, checksum};

/// Its name in a study's folder.
pub const PROVENANCE_FILE: &str = "provenance.parquet";

/// Each column's name and kind, and whether it can be null.
const COLUMNS: [(&str, Kind, bool); 9] = [
    ("trial", Kind::Int, true),
    ("phase", Kind::Text, false),
    ("settings", Kind::Text, false),
    ("seed", Kind::Int, false),
    ("score", Kind::Real, true),
    ("worker", Kind::Text, true),
    ("seconds", Kind::Real, true),
    ("barred", Kind::Bool, false),
    ("old_simulator", Kind::Bool, false),
];

/// One game that was played, whether or not it counts.
#[derive(Clone, Copy, Debug)]
pub struct ProvenanceRow<'a> {
    /// The number of its row in `trials.parquet`, unless it was discarded.
    pub trial: Option<u64>,
    /// What it was played for.
    pub phase: Phase,
    /// Its settings, as `uphill play` takes them.
    pub settings: &'a str,
    /// Its seed.
    pub seed: u64,
    /// The outcome that the study tunes.
    pub score: Option<f64>,
    /// The host and process that played it.
    pub worker: Option<&'a str>,
    /// How long it took.
    pub seconds: Option<f64>,
    /// Whether the worker was barred.
    pub barred: bool,
    /// Whether a simulator that has since changed played it.
    pub old_simulator: bool,
}

/// Streams rows into [`PROVENANCE_FILE`], which appears only once it is whole.
pub struct ProvenanceWriter {
    path: PathBuf,
    schema: SchemaRef,
    builders: [Builder; COLUMNS.len()],
    buffered: usize,
    parquet: ArrowWriter<AtomicWriteFile>,
}

impl ProvenanceWriter {
    /// Begins the table in `dir`, which must exist.
    pub fn create(dir: &Path) -> Result<Self, Error> {
        let path = dir.join(PROVENANCE_FILE);
        let fields = COLUMNS.map(|(name, kind, nullable)| {
            Field::new(name, Builder::new(kind).finish().data_type().clone(), nullable)
        });
        let schema = Arc::new(Schema::new(fields.to_vec()));
        let file = checksum::create(&path).map_err(|problem| problem.at(&path))?;
        let parquet = ArrowWriter::try_new(file, Arc::clone(&schema), Some(plain_properties()))
            .map_err(|cause| Problem::unwritten(cause).at(&path))?;
        let builders = COLUMNS.map(|(_, kind, _)| Builder::new(kind));
        Ok(Self { path, schema, builders, buffered: 0, parquet })
    }

    /// Appends a row.
    pub fn push(&mut self, row: &ProvenanceRow) -> Result<(), Error> {
        let cells = [
            row.trial.map_or(Cell::Null, |trial| Cell::Int(trial as i64)),
            Cell::Text(row.phase.name()),
            Cell::Text(row.settings),
            Cell::Int(row.seed as i64),
            row.score.map_or(Cell::Null, Cell::Real),
            row.worker.map_or(Cell::Null, Cell::Text),
            row.seconds.map_or(Cell::Null, Cell::Real),
            Cell::Bool(row.barred),
            Cell::Bool(row.old_simulator),
        ];
        for (builder, cell) in self.builders.iter_mut().zip(cells) {
            builder.append(cell).map_err(|problem| problem.at(&self.path))?;
        }
        self.buffered += 1;
        if self.buffered == batch_rows(COLUMNS.len()) {
            self.flush().map_err(|problem| problem.at(&self.path))?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Problem> {
        let arrays = self.builders.iter_mut().map(Builder::finish).collect();
        let batch =
            RecordBatch::try_new(Arc::clone(&self.schema), arrays).map_err(|_| Problem::Misfit)?;
        self.buffered = 0;
        self.parquet.write(&batch).map_err(Problem::unwritten)
    }

    /// Puts the file in place.
    pub fn finish(mut self) -> Result<(), Error> {
        let closed = self.flush().and_then(|()| checksum::close(self.parquet));
        let committed = closed.and_then(|file| file.commit().map_err(Problem::Write));
        committed.map_err(|problem| problem.at(&self.path))
    }
}
