//! Reads any stretch of rows from a few columns, one batch at a time.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};

use crate::batch::batch_rows;
use crate::reader::TableFile;
use crate::{Error, Field, Layout, Problem, RowBatch};

/// A place in a table. Reading on from where it stands is cheapest, but it can go anywhere.
pub struct Cursor<'a> {
    file: &'a TableFile,
    /// In the table's order, which is the order that they are decoded in.
    fields: Arc<[Field]>,
    mixed: Arc<[Field]>,
    mask: ProjectionMask,
    stream: Option<Stream>,
}

/// A decoder, and the last batch that it gave.
struct Stream {
    decoder: ParquetRecordBatchReader,
    batch: RecordBatch,
    rows: Range<u64>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(file: &'a TableFile, layout: &Layout, wanted: &[Field]) -> Self {
        let all = file.table.fields(layout);
        let (places, fields): (Vec<_>, Vec<_>) =
            all.into_iter().enumerate().filter(|(_, field)| wanted.contains(field)).unzip();
        let mask = ProjectionMask::roots(file.footer.parquet_schema(), places);
        let mixed = fields.iter().copied().filter(|field| field.is_mixed(layout)).collect();
        Self { file, fields: fields.into(), mixed, mask, stream: None }
    }

    /// The rows numbered `rows`, in order, in batches that are never empty.
    pub fn read(&mut self, mut rows: Range<u64>) -> impl Iterator<Item = Result<RowBatch, Error>> {
        std::iter::from_fn(move || {
            if rows.is_empty() {
                return None;
            }
            let batch = self.head(&rows).map_err(|problem| problem.at(&self.file.path));
            match &batch {
                Ok(head) => rows.start += head.num_rows() as u64,
                // An error is the last item.
                Err(_) => rows.start = rows.end,
            }
            let (fields, mixed) = (Arc::clone(&self.fields), Arc::clone(&self.mixed));
            Some(batch.map(|rows| RowBatch { fields, mixed, rows }))
        })
    }

    /// As many of the first of `rows` as lie in one batch.
    fn head(&mut self, rows: &Range<u64>) -> Result<RecordBatch, Problem> {
        let stride = batch_rows(self.fields.len());
        let is_near =
            |held: &Range<u64>| (held.start..held.end + stride as u64).contains(&rows.start);
        let mut stream = match self.stream.take() {
            Some(stream) if is_near(&stream.rows) => stream,
            _ => self.seek(rows.start, stride)?,
        };
        while stream.rows.end <= rows.start {
            let next = stream.decoder.next().ok_or_else(|| Problem::damaged("rows are missing"))?;
            stream.batch = next.map_err(Problem::damaged)?;
            stream.rows = stream.rows.end..stream.rows.end + stream.batch.num_rows() as u64;
        }
        let offset = rows.start - stream.rows.start;
        let count = rows.end.min(stream.rows.end) - rows.start;
        Ok(self.stream.insert(stream).batch.slice(offset as usize, count as usize))
    }

    fn seek(&self, row: u64, stride: usize) -> Result<Stream, Problem> {
        let groups = self.file.footer.metadata().row_groups();
        let (mut first, mut offset) = (0, row);
        while let Some(group) = groups.get(first).filter(|group| group.num_rows() as u64 <= offset)
        {
            offset -= group.num_rows() as u64;
            first += 1;
        }
        let handle = self.file.handle.try_clone().map_err(Problem::Read)?;
        let decoder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(handle, self.file.footer.clone())
                .with_projection(self.mask.clone())
                .with_row_groups((first..groups.len()).collect())
                .with_offset(offset as usize)
                .with_batch_size(stride)
                .build()
                .map_err(Problem::damaged)?;
        let batch = RecordBatch::new_empty(Arc::clone(self.file.footer.schema()));
        Ok(Stream { decoder, batch, rows: row..row })
    }
}
