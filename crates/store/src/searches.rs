//! Searches in the journal: their pieces, and the summaries of the finished ones.

use prost::Message;
use rusqlite::Params;
use uphill_game::Direction;
use uphill_proto::wire;
use uphill_search::{Piece, Summary};

use crate::{Journal, Result, ResultId, WorkerId};

/// Stands for an arm's values and a method's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeriesId(i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchKey {
    pub series: SeriesId,
    pub start: u64,
    pub budget: Option<u64>,
}

pub struct StoredPiece {
    pub id: ResultId,
    pub key: SearchKey,
    pub worker: WorkerId,
    pub piece: Piece,
}

/// The score by which searches are ranked.
#[derive(Clone, Copy, Debug)]
pub enum Ranking {
    SearchScore,
    Holdout,
}

impl SearchKey {
    fn columns(self) -> (i64, u64, u64) {
        (self.series.0, self.start, self.budget.unwrap_or(0))
    }
}

fn decode_piece(data: &[u8]) -> Result<Piece> {
    Ok(wire::Piece::decode(data)?.try_into()?)
}

fn decode_summary(data: &[u8]) -> Result<Summary> {
    Ok(wire::Summary::decode(data)?.try_into()?)
}

impl Journal {
    pub fn series(&self, arm: &str, method: &str) -> Result<SeriesId> {
        let sql = "SELECT id FROM series WHERE arm = ? AND method = ?";
        let id = match self.one(sql, (arm, method), |row| row.get(0))? {
            Some(id) => Some(id),
            None => self.execute("INSERT INTO series VALUES (NULL, ?, ?)", (arm, method))?,
        };
        Ok(SeriesId(id.unwrap_or_default()))
    }

    /// Stores a piece, unless its place is taken: a result counts once.
    pub fn put_piece(
        &self,
        key: SearchKey,
        piece: &Piece,
        by: WorkerId,
    ) -> Result<Option<ResultId>> {
        let (series, start, budget) = key.columns();
        let encoded = wire::Piece::from(piece);
        if let Some(summary) = &encoded.summary {
            let (score, holdout) = (summary.best_score, summary.best_holdout);
            self.execute(
                "REPLACE INTO searches VALUES (?, ?, ?, ?, ?, ?)",
                (series, start, budget, score, holdout, summary.encode_to_vec()),
            )?;
        }
        let id = self.execute(
            "INSERT OR IGNORE INTO pieces VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (series, start, budget, piece.index, by.0, encoded.encode_to_vec()),
        )?;
        Ok(id.map(ResultId::Piece))
    }

    /// How many pieces a search has stored. They are always its first.
    pub fn piece_count(&self, key: SearchKey) -> Result<u64> {
        let sql = "SELECT piece + 1 FROM pieces WHERE series = ? AND start = ? AND budget = ?
                   ORDER BY piece DESC LIMIT 1";
        Ok(self.one(sql, key.columns(), |row| row.get(0))?.unwrap_or(0))
    }

    pub fn piece(&self, key: SearchKey, index: u64) -> Result<Option<StoredPiece>> {
        let (series, start, budget) = key.columns();
        let place = "series = ? AND start = ? AND budget = ? AND piece = ?";
        self.piece_where(place, (series, start, budget, index))
    }

    /// A start's pieces with this index, under any budget.
    pub fn pieces_at(&self, series: SeriesId, start: u64, index: u64) -> Result<Vec<Piece>> {
        let sql =
            "SELECT data FROM pieces WHERE series = ? AND start = ? AND piece = ? ORDER BY budget";
        let decode = |row: &rusqlite::Row| Ok(decode_piece(row.get_ref(0)?.as_blob()?));
        self.all(sql, (series.0, start, index), decode)?.into_iter().collect()
    }

    pub fn piece_by_id(&self, id: i64) -> Result<Option<StoredPiece>> {
        self.piece_where("id = ?", [id])
    }

    fn piece_where(&self, condition: &str, params: impl Params) -> Result<Option<StoredPiece>> {
        let sql =
            format!("SELECT id, series, start, budget, worker, data FROM pieces WHERE {condition}");
        let row =
            self.one(&sql, params, |row| <(i64, i64, u64, u64, i64, Vec<u8>)>::try_from(row))?;
        let Some((id, series, start, budget, worker, data)) = row else { return Ok(None) };
        Ok(Some(StoredPiece {
            id: ResultId::Piece(id),
            key: SearchKey {
                series: SeriesId(series),
                start,
                budget: (budget > 0).then_some(budget),
            },
            worker: WorkerId(worker),
            piece: decode_piece(&data)?,
        }))
    }

    /// A search's summary, if it has finished under this budget.
    pub fn summary(&self, key: SearchKey) -> Result<Option<Summary>> {
        let sql = "SELECT summary FROM searches WHERE series = ? AND start = ? AND budget = ?";
        let decode = |row: &rusqlite::Row| Ok(decode_summary(row.get_ref(0)?.as_blob()?));
        self.one(sql, key.columns(), decode)?.transpose()
    }

    /// The starts and summaries of a series' best searches, best first. Ties go to the earlier.
    pub fn best_searches(
        &self,
        series: SeriesId,
        ranking: Ranking,
        direction: Direction,
        count: u64,
    ) -> Result<Vec<(u64, Summary)>> {
        let column = match ranking {
            Ranking::SearchScore => "best_score",
            Ranking::Holdout => "best_holdout",
        };
        let sql = format!(
            "SELECT start, summary FROM searches WHERE series = ?
             ORDER BY {column} * ? DESC, start LIMIT ?"
        );
        let params = (series.0, direction.merit(1.0), count);
        let rows = self.all(&sql, params, |row| <(u64, Vec<u8>)>::try_from(row))?;
        rows.into_iter().map(|(start, data)| Ok((start, decode_summary(&data)?))).collect()
    }
}
