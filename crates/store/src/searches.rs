//! Searches in the journal: their pieces, and the summaries of the finished ones.

use prost::Message;
use rusqlite::Params;
use uphill_game::Direction;
use uphill_proto::wire;
use uphill_search::{Piece, SearchSummary};

use crate::{Journal, Origin, Result, ResultId};

/// Stands for an arm's values and a method's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SeriesId(pub(crate) i64);

/// One search, by what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchKey {
    /// Its arm and method.
    pub series: SeriesId,
    /// Its number.
    pub start: u64,
    /// Its most games, if it has a limit.
    pub budget: Option<u64>,
}

/// A piece of a search, as it is stored.
pub struct StoredPiece {
    /// Its row.
    pub id: ResultId,
    /// Its search.
    pub key: SearchKey,
    /// Where it came from.
    pub origin: Origin,
    /// What it holds.
    pub piece: Piece,
}

/// The score by which searches are ranked.
#[derive(Clone, Copy, Debug)]
pub enum Ranking {
    /// The result's score in the search.
    SearchScore,
    /// Its score on the held-out games.
    Holdout,
}

impl SearchKey {
    pub(crate) fn columns(self) -> (i64, u64, u64) {
        (self.series.0, self.start, self.budget.unwrap_or(0))
    }
}

fn decode_summary(data: &[u8]) -> Result<SearchSummary> {
    Ok(wire::Summary::decode(data)?.try_into()?)
}

impl Journal {
    /// The series of an arm's key and a method's name, which is begun if need be.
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
        origin: Origin,
    ) -> Result<Option<ResultId>> {
        let ((series, start, budget), (origin, worker)) = (key.columns(), origin.columns());
        if let Some(summary) = &piece.summary {
            let (score, holdout) = (summary.best_score, summary.best_holdout);
            self.execute(
                "REPLACE INTO searches VALUES (?, ?, ?, ?, ?, ?)",
                (
                    series,
                    start,
                    budget,
                    score,
                    holdout,
                    wire::Summary::from(summary).encode_to_vec(),
                ),
            )?;
        }
        let id = self.execute(
            "INSERT OR IGNORE INTO pieces VALUES (NULL, ?, ?, ?, ?, ?, ?, FALSE, ?)",
            (series, start, budget, piece.index, origin, worker, self.encode_piece(piece)),
        )?;
        Ok(id.map(ResultId::Piece))
    }

    pub(crate) fn encode_piece(&self, piece: &Piece) -> Vec<u8> {
        let mut piece = wire::Piece::from(piece);
        piece.runs.iter_mut().flat_map(|run| &mut run.outcomes).for_each(|it| self.names.store(it));
        piece.encode_to_vec()
    }

    pub(crate) fn decode_piece(&self, data: &[u8]) -> Result<Piece> {
        let mut piece = wire::Piece::decode(data)?;
        piece
            .runs
            .iter_mut()
            .flat_map(|run| &mut run.outcomes)
            .for_each(|it| self.names.restore(it));
        Ok(piece.try_into()?)
    }

    /// Forgets every search. Those whose games are stored singly can be driven again.
    pub fn forget_searches(&self) -> Result<()> {
        self.execute("DELETE FROM searches", [])?;
        self.execute("DELETE FROM pieces", []).map(drop)
    }

    /// How many pieces a search has stored. They are always its first.
    pub fn piece_count(&self, key: SearchKey) -> Result<u64> {
        let sql = "SELECT piece + 1 FROM pieces WHERE series = ? AND start = ? AND budget = ?
                   ORDER BY piece DESC LIMIT 1";
        Ok(self.one(sql, key.columns(), |row| row.get(0))?.unwrap_or(0))
    }

    /// One more than the last start of a series that has a piece.
    pub fn start_count(&self, series: SeriesId) -> Result<u64> {
        let sql = "SELECT start + 1 FROM pieces WHERE series = ? ORDER BY start DESC LIMIT 1";
        Ok(self.one(sql, [series.0], |row| row.get(0))?.unwrap_or(0))
    }

    /// One of a search's pieces.
    pub fn piece(&self, key: SearchKey, index: u64) -> Result<Option<StoredPiece>> {
        let (series, start, budget) = key.columns();
        let place = "series = ? AND start = ? AND budget = ? AND piece = ?";
        Ok(self.pieces_where(place, (series, start, budget, index))?.pop())
    }

    /// A start's pieces with this index, under any budget.
    pub fn pieces_at(&self, series: SeriesId, start: u64, index: u64) -> Result<Vec<StoredPiece>> {
        self.pieces_where(
            "series = ? AND start = ? AND piece = ? ORDER BY budget",
            (series.0, start, index),
        )
    }

    /// All of a start's pieces, in order, those under the largest budget first.
    pub fn pieces_of(&self, series: SeriesId, start: u64) -> Result<Vec<StoredPiece>> {
        self.pieces_where("series = ? AND start = ? ORDER BY budget DESC, piece", (series.0, start))
    }

    /// One piece, by its row.
    pub fn piece_with_id(&self, id: i64) -> Result<Option<StoredPiece>> {
        Ok(self.pieces_where("id = ?", [id])?.pop())
    }

    fn pieces_where(&self, condition: &str, params: impl Params) -> Result<Vec<StoredPiece>> {
        let sql = format!(
            "SELECT id, series, start, budget, data, origin, worker FROM pieces WHERE {condition}"
        );
        let read = |row: &rusqlite::Row| {
            let (id, series, start, budget) = <(i64, i64, u64, u64)>::try_from(row)?;
            let budget = (budget > 0).then_some(budget);
            let (key, origin) =
                (SearchKey { series: SeriesId(series), start, budget }, Origin::of(row)?);
            let piece = self.decode_piece(row.get_ref("data")?.as_blob()?);
            Ok(piece.map(|piece| StoredPiece { id: ResultId::Piece(id), key, origin, piece }))
        };
        self.all(&sql, params, read)?.into_iter().collect()
    }

    /// A search's summary, if it has finished under this budget.
    pub fn summary(&self, key: SearchKey) -> Result<Option<SearchSummary>> {
        let sql = "SELECT summary FROM searches WHERE series = ? AND start = ? AND budget = ?";
        let decode = |row: &rusqlite::Row| Ok(decode_summary(row.get_ref(0)?.as_blob()?));
        self.one(sql, key.columns(), decode)?.transpose()
    }

    /// The starts and summaries of the best of a series' first `starts` searches, best first. Ties go
    /// to the earlier.
    pub fn best_searches(
        &self,
        series: SeriesId,
        starts: u64,
        ranking: Ranking,
        direction: Direction,
        count: u64,
    ) -> Result<Vec<(u64, SearchSummary)>> {
        let column = match ranking {
            Ranking::SearchScore => "best_score",
            Ranking::Holdout => "best_holdout",
        };
        let sql = format!(
            "SELECT start, summary FROM searches WHERE series = ? AND start < ?
             ORDER BY {column} * ? DESC, start LIMIT ?"
        );
        let params = (series.0, starts, direction.merit(1.0), count);
        let rows = self.all(&sql, params, |row| <(u64, Vec<u8>)>::try_from(row))?;
        rows.into_iter().map(|(start, data)| Ok((start, decode_summary(&data)?))).collect()
    }
}
