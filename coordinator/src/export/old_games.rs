//! Tells the games that were kept from an earlier simulator from those of today's.

use std::collections::BTreeSet;
use std::ops::Range;

use uphill_search::{Point, SearchId};

use crate::{Result, StudyStore};

pub struct OldGames<'a> {
    store: &'a StudyStore,
    /// Hardly any study has them, and then nothing is looked up.
    are_any: bool,
    /// Those of the search at hand that a worker played as it drove it, which are in no batch.
    in_pieces: BTreeSet<(u64, Point)>,
}

impl<'a> OldGames<'a> {
    pub fn new(store: &'a StudyStore, are_any: bool) -> Self {
        Self { store, are_any, in_pieces: BTreeSet::new() }
    }

    /// Turns to a search, or away from any.
    pub fn set_search(&mut self, id: Option<SearchId>) -> Result<()> {
        self.in_pieces.clear();
        let Some(id) = id.filter(|_| self.are_any) else { return Ok(()) };
        for run in self.store.journal.old_runs(self.store.series(id.arm, id.method), id.start)? {
            self.in_pieces.extend(run.seeds().map(|seed| (seed, run.point.clone())));
        }
        Ok(())
    }

    /// Whether any of these games is old.
    pub fn has_any(&self, arm: usize, point: &Point, seeds: Range<u64>) -> Result<bool> {
        if !self.are_any {
            return Ok(false);
        }
        let settings = self.store.plan.design.settings(arm, point);
        Ok(seeds.clone().any(|seed| self.in_pieces.contains(&(seed, point.clone())))
            || self.store.journal.is_any_old(&settings, seeds)?)
    }
}
