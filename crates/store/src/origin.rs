//! Where a stored result came from, which says how far it can be checked.

use rusqlite::Row;

/// One worker's process. It is the same across its connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkerId(pub i64);

/// One stored result, by its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultId {
    /// A piece of a search.
    Piece(i64),
    /// Games on consecutive seeds.
    Batch(i64),
}

/// Where a stored result came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A worker played it, and another can be asked to play it again.
    Worker(WorkerId),
    /// The coordinator played it on the game's reference engine, as a probe.
    Reference,
    /// The coordinator put this piece together from games that are stored singly.
    Hosted,
    /// The game kept failing, and this stands in for it.
    StandIn,
    /// Code that has since changed made it, so it cannot be replayed.
    Earlier,
}

impl Origin {
    /// What the columns `origin` and `worker` hold. The statements spell these names too.
    pub(crate) fn columns(self) -> (&'static str, Option<i64>) {
        match self {
            Self::Worker(worker) => ("worker", Some(worker.0)),
            Self::Reference => ("reference", None),
            Self::Hosted => ("hosted", None),
            Self::StandIn => ("stand-in", None),
            Self::Earlier => ("earlier", None),
        }
    }

    pub(crate) fn of(row: &Row) -> rusqlite::Result<Self> {
        if let Some(worker) = row.get("worker")? {
            return Ok(Self::Worker(WorkerId(worker)));
        }
        let name = row.get_ref("origin")?.as_str()?;
        let others = [Self::Reference, Self::Hosted, Self::StandIn, Self::Earlier];
        let origin = others.into_iter().find(|origin| origin.columns().0 == name);
        Ok(origin.ok_or(rusqlite::types::FromSqlError::InvalidType)?)
    }
}
