//! Who played what, how far each worker is trusted, and the results that wait to be checked.

use crate::{Journal, Result, ResultId, WorkerId};

/// How far a worker is trusted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// Its host and process, for messages.
    pub name: String,
    /// It has agreed with another worker on a result.
    pub checked: bool,
    /// It has been found wrong.
    pub barred: bool,
}

/// One audit, by its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AuditId(i64);

/// A result that waits to be replayed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audit {
    /// Its row.
    pub id: AuditId,
    /// Who played the result.
    pub author: WorkerId,
    /// The result.
    pub result: ResultId,
    /// Set once a replay has disagreed.
    pub dissent: Option<Dissent>,
}

/// A replay that came out otherwise.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dissent {
    /// Who played it.
    pub worker: WorkerId,
    /// What it got, encoded.
    pub answer: Vec<u8>,
}

impl Journal {
    /// Notes a worker that has joined, and gives its standing.
    pub fn enrol(&self, worker: WorkerId, name: &str) -> Result<Standing> {
        self.execute("INSERT OR IGNORE INTO workers (id, name) VALUES (?, ?)", (worker.0, name))?;
        self.standing(worker)
    }

    /// How far a worker is trusted.
    pub fn standing(&self, worker: WorkerId) -> Result<Standing> {
        let sql = "SELECT name, checked, barred FROM workers WHERE id = ?";
        let row = self.one(sql, [worker.0], |row| row.try_into())?;
        let (name, checked, barred) = row.unwrap_or_default();
        Ok(Standing { name, checked, barred })
    }

    /// Notes that a worker has agreed with another.
    pub fn mark_checked(&self, worker: WorkerId) -> Result<()> {
        let sql = "UPDATE workers SET checked = TRUE WHERE id = ? AND NOT checked";
        self.execute(sql, [worker.0]).map(drop)
    }

    /// Bars a worker, discards its results, and forgets every search that may have built on one.
    pub fn bar(&self, worker: WorkerId) -> Result<()> {
        const TAINTED: &str = "(series, start) IN (SELECT series, start FROM pieces
            WHERE origin = 'hosted' OR (origin = 'worker' AND worker = ?1))";
        for sql in [
            "UPDATE workers SET barred = TRUE WHERE id = ?1",
            &format!("DELETE FROM searches WHERE {TAINTED}"),
            &format!("DELETE FROM pieces WHERE {TAINTED}"),
            "DELETE FROM audits WHERE worker = ?1
             OR (piece IS NOT NULL AND piece NOT IN (SELECT id FROM pieces))",
            "UPDATE audits SET dissenter = NULL, dissent = NULL WHERE dissenter = ?1",
        ] {
            self.execute(sql, [worker.0])?;
        }
        self.discard("origin = 'worker' AND worker = ?", worker.0)
    }

    /// Every worker that has results, with one of its newest.
    pub fn latest_results(&self) -> Result<Vec<(WorkerId, ResultId)>> {
        let sql = "SELECT id,
                          (SELECT max(id) FROM batches WHERE origin = 'worker' AND worker = workers.id),
                          (SELECT max(id) FROM pieces WHERE origin = 'worker' AND worker = workers.id)
                   FROM workers";
        let latest = |(worker, batch, piece): (i64, Option<i64>, Option<i64>)| {
            Some((WorkerId(worker), batch.map(ResultId::Batch).or(piece.map(ResultId::Piece))?))
        };
        Ok(self.all(sql, [], |row| row.try_into())?.into_iter().filter_map(latest).collect())
    }

    /// Up to `count` pieces and as many batches, spread over the whole journal, and the probes.
    pub fn sample(&self, count: u32) -> Result<Vec<ResultId>> {
        let spread = |table: &str| {
            let sql = format!(
                "WITH RECURSIVE steps (step) AS
                     (SELECT 1 UNION ALL SELECT step + 1 FROM steps WHERE step < ?1)
                 SELECT DISTINCT id FROM steps JOIN {table} ON id = (
                     SELECT min(id) FROM {table}
                     WHERE id >= (SELECT max(id) FROM {table}) * step / ?1)"
            );
            self.all(&sql, [count], |row| row.get(0))
        };
        let probes =
            self.all("SELECT id FROM batches WHERE origin = 'reference'", [], |row| row.get(0))?;
        let batches = spread("batches")?.into_iter().filter(|id| !probes.contains(id));
        let batches = probes.iter().copied().chain(batches).map(ResultId::Batch);
        Ok(batches.chain(spread("pieces")?.into_iter().map(ResultId::Piece)).collect())
    }

    /// Notes that a result is to be replayed.
    pub fn open_audit(&self, author: WorkerId, result: ResultId) -> Result<Audit> {
        let (piece, batch) = match result {
            ResultId::Piece(id) => (Some(id), None),
            ResultId::Batch(id) => (None, Some(id)),
        };
        let sql = "INSERT INTO audits (worker, piece, batch) VALUES (?, ?, ?)";
        let id = AuditId(self.execute(sql, (author.0, piece, batch))?.unwrap_or_default());
        Ok(Audit { id, author, result, dissent: None })
    }

    /// Notes that a replay came out otherwise.
    pub fn record_dissent(&self, audit: AuditId, dissent: &Dissent) -> Result<()> {
        let sql = "UPDATE audits SET dissenter = ?, dissent = ? WHERE id = ?";
        self.execute(sql, (dissent.worker.0, &dissent.answer, audit.0)).map(drop)
    }

    /// Notes that an audit is settled.
    pub fn close_audit(&self, audit: AuditId) -> Result<()> {
        self.execute("DELETE FROM audits WHERE id = ?", [audit.0]).map(drop)
    }

    /// Every audit that is not settled.
    pub fn audits(&self) -> Result<Vec<Audit>> {
        self.all("SELECT id, worker, piece, batch, dissenter, dissent FROM audits", [], |row| {
            let result = match row.get(2)? {
                Some(piece) => ResultId::Piece(piece),
                None => ResultId::Batch(row.get(3)?),
            };
            let dissent = match row.get(4)? {
                Some(worker) => Some(Dissent { worker: WorkerId(worker), answer: row.get(5)? }),
                None => None,
            };
            Ok(Audit { id: AuditId(row.get(0)?), author: WorkerId(row.get(1)?), result, dissent })
        })
    }
}
