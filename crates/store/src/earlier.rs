//! What is kept when the code that made some results is gone.

use uphill_search::{Piece, Run};

use crate::{Journal, Result, SearchKey, SeriesId};

/// Runs are stored this many to a row.
const RUNS_IN_A_ROW: usize = 1024;

/// What a search played under earlier versions of its method.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EarlierRuns {
    /// Those that a worker played as it drove the search. These are the only record of their games.
    pub recorded: Vec<Run>,
    /// Those whose games are also stored singly, which is where their results are to be taken from.
    pub in_batches: Vec<Run>,
}

impl EarlierRuns {
    /// Whether the search has only ever had today's method.
    pub fn is_empty(&self) -> bool {
        self.recorded.is_empty() && self.in_batches.is_empty()
    }
}

impl Journal {
    /// It is asked for each search and each piece, and is hardly ever so.
    fn has_earlier(&self) -> Result<bool> {
        if self.has_earlier.get().is_none() {
            let has_runs = self.one("SELECT 1 FROM earlier LIMIT 1", [], |_| Ok(()))?.is_some();
            self.has_earlier.set(Some(has_runs || !self.accepted_changes()?.is_empty()));
        }
        Ok(self.has_earlier.get() == Some(true))
    }

    /// What a search played under earlier versions of its method. It is seldom anything.
    pub fn earlier_runs(&self, series: SeriesId, start: u64) -> Result<EarlierRuns> {
        let sql = "SELECT in_batches, data FROM earlier WHERE series = ? AND start = ? ORDER BY id";
        let mut earlier = EarlierRuns::default();
        if !self.has_earlier()? {
            return Ok(earlier);
        }
        for (in_batches, data) in
            self.all(sql, (series.0, start), |row| <(bool, Vec<u8>)>::try_from(row))?
        {
            let runs = if in_batches { &mut earlier.in_batches } else { &mut earlier.recorded };
            runs.extend(self.decode_piece(&data)?.runs);
        }
        Ok(earlier)
    }

    /// Sets a search's pieces aside, as its method has changed, and keeps `earlier` for it to go on
    /// from. If it has finished, its pieces and its summary stay as they are.
    pub fn retire_search(&self, series: SeriesId, start: u64, earlier: &EarlierRuns) -> Result<()> {
        self.has_earlier.set(None);
        const SEARCH: &str = "series = ?1 AND start = ?2";
        let is_old = !self.old_runs(series, start)?.is_empty();
        for sql in [
            format!("DELETE FROM audits WHERE piece IN (SELECT id FROM pieces WHERE {SEARCH})"),
            format!(
                "DELETE FROM pieces WHERE {SEARCH}
                 AND budget NOT IN (SELECT budget FROM searches WHERE {SEARCH})"
            ),
            format!("UPDATE pieces SET origin = 'earlier', worker = NULL WHERE {SEARCH}"),
            format!("DELETE FROM earlier WHERE {SEARCH}"),
        ] {
            self.execute(&sql, (series.0, start))?;
        }
        for (in_batches, runs) in [(false, &earlier.recorded), (true, &earlier.in_batches)] {
            for runs in runs.chunks(RUNS_IN_A_ROW) {
                let data = self.encode_piece(&Piece { runs: runs.to_vec(), ..Piece::default() });
                let sql = "INSERT INTO earlier VALUES (NULL, ?, ?, ?, ?, ?)";
                self.execute(sql, (series.0, start, in_batches, is_old, data))?;
            }
        }
        Ok(())
    }

    /// Keeps the workers' pieces, but has none replayed, as a worker would now drive them otherwise.
    pub fn retire_pieces(&self) -> Result<()> {
        self.execute("DELETE FROM audits WHERE piece IS NOT NULL", [])?;
        let sql = "UPDATE pieces SET origin = 'earlier', worker = NULL WHERE origin = 'worker'";
        self.execute(sql, []).map(drop)
    }

    /// Whether this piece of a search may reuse games of an earlier simulator, from the pieces that
    /// the search has under another budget.
    pub fn may_reuse_kept_games(&self, key: SearchKey, index: u64) -> Result<bool> {
        if !self.has_earlier()? || self.accepted_changes()?.is_empty() {
            return Ok(false);
        }
        let sql =
            "SELECT 1 FROM pieces WHERE series = ? AND start = ? AND budget != ? AND piece >= ?
                   AND origin = 'earlier'";
        let (series, start, budget) = key.columns();
        Ok(self.one(sql, (series, start, budget, index), |_| Ok(()))?.is_some())
    }

    /// Puts all games down to an earlier simulator, so that none is replayed as a check. Those whose
    /// seed `is_void` are discarded, to be played again. It counts the others.
    pub fn retire_games(&self, is_void: impl Fn(u64) -> bool) -> Result<u64> {
        self.retire_pieces()?;
        self.execute("DELETE FROM audits", [])?;
        self.execute("DELETE FROM batches WHERE origin = 'reference'", [])?;
        self.execute(
            "UPDATE batches SET origin = 'earlier', worker = NULL WHERE origin = 'worker'",
            [],
        )?;
        self.execute("UPDATE batches SET is_old = TRUE", [])?;
        self.execute("UPDATE pieces SET is_old = TRUE WHERE origin != 'hosted'", [])?;
        self.execute("UPDATE earlier SET is_old = TRUE", [])?;
        self.execute("UPDATE discarded SET is_old = TRUE", [])?;
        let batches = self.all("SELECT id, seed FROM batches", [], |row| row.try_into())?;
        for (id, _) in batches.into_iter().filter(|&(_, seed): &(i64, u64)| is_void(seed)) {
            self.discard("id = ?", id)?;
        }

        let sql = "SELECT coalesce(sum(games), 0) FROM batches";
        let in_batches = self.one(sql, [], |row| row.get(0))?.unwrap_or(0);
        let count = |row: &rusqlite::Row| {
            Ok(self.decode_piece(row.get_ref(0)?.as_blob()?).map(|it| it.games()))
        };
        let in_pieces = self.all("SELECT data FROM pieces WHERE origin = 'earlier'", [], count)?;
        in_pieces.into_iter().try_fold(in_batches, |sum, games| Ok(sum + games?))
    }
}
