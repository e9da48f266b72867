//! What there is of searches that have not finished, for a cut and for partial tables.

use std::ops::Range;

use uphill_game::{Settings, Value};
use uphill_search::{Driver, Piece, Point, Run, SearchId};
use uphill_store::{Result, SearchKey};
use uphill_tables::Leader;

use crate::StudyStore;

/// A search as far as its stored games go.
pub struct Unfinished {
    key: SearchKey,
    /// The games that follow those in the pieces under its `key`.
    rest: Vec<Run>,
    /// Its games, without the held-out ones.
    pub games: u64,
    /// Whether it has yet to choose its result.
    pub is_searching: bool,
    best: Option<(Point, f64)>,
}

impl Unfinished {
    /// It gives nothing for a search that has no game, and writes nothing.
    pub fn of(store: &StudyStore, id: SearchId) -> Result<Option<Self>> {
        let Some(key) = store.current_key(id)? else { return Ok(None) };
        if !store.hosts(id, key.budget)?
            && store.journal.pieces_at(key.series, key.start, 0)?.is_empty()
        {
            return Ok(None);
        }
        let (stored, mut rest) = (store.journal.piece_count(key)?, Vec::new());
        let keep = |piece: Piece| {
            if piece.index >= stored {
                rest.extend(piece.runs);
            }
            Ok(())
        };
        let driver = retrace(store, id, key, keep)?;
        // A piece closes at the game after its last, so one that is stored may still be open here.
        if driver.open_piece() >= stored {
            rest.extend(driver.unrecorded());
        }
        if stored == 0 && rest.is_empty() {
            return Ok(None);
        }
        let (games, is_searching, best) =
            (driver.games_searched(), driver.is_searching(), driver.best());
        Ok(Some(Self { key, rest, games, is_searching, best }))
    }
}

/// A driver that has been told every stored game that it asks for.
fn retrace(
    store: &StudyStore,
    id: SearchId,
    key: SearchKey,
    mut on_piece: impl FnMut(Piece) -> Result<()>,
) -> Result<Driver> {
    let mut driver = store.driver(id, key.budget, &mut on_piece)?;
    while let Some(games) = driver.take(u64::MAX) {
        let settings = store.plan.design.settings(id.arm, &games.point);
        for seeds in store.stored_among(&settings, games.seed..games.seed + games.count)? {
            let numbers = games.number + (seeds.start - games.seed)..;
            for (number, game) in numbers.zip(store.scored_games(&settings, seeds)) {
                let (score, outcomes) = game?;
                driver.report(number, score, outcomes);
            }
        }
        driver.take_pieces().into_iter().try_for_each(&mut on_piece)?;
    }
    Ok(driver)
}

impl StudyStore {
    /// Takes in the searches that have games and have not finished, for tables that are to be partial.
    pub(crate) fn find_unfinished(&mut self) -> Result<()> {
        for arm in 0..self.plan.design.arms.len() {
            for id in self.plan.search_ids(arm) {
                if self.finished(id)?.is_none()
                    && let Some(search) = Unfinished::of(self, id)?
                {
                    self.unfinished.insert(id, search);
                }
            }
        }
        Ok(())
    }

    /// A search's games in order, if it has finished or is among the [`unfinished`](Self::unfinished).
    pub(crate) fn runs(&self, id: SearchId) -> Result<impl Iterator<Item = Result<Run>>> {
        let (key, rest) = match self.unfinished.get(&id) {
            Some(search) => (Some(search.key), &search.rest[..]),
            None => (self.finished(id)?.map(|(key, _)| key), &[][..]),
        };
        let count = key.map_or(Ok(0), |key| self.journal.piece_count(key))?;
        let pieces =
            (0..count).filter_map(move |index| self.journal.piece(key?, index).transpose());
        let runs = pieces.flat_map(|stored| match stored {
            Ok(stored) => stored.piece.runs.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        Ok(runs.chain(rest.iter().cloned().map(Ok)))
    }

    /// The stretches of `seeds` whose games are stored.
    pub(crate) fn stored_among(
        &self,
        settings: &Settings,
        mut seeds: Range<u64>,
    ) -> Result<Vec<Range<u64>>> {
        let mut found: Vec<Range<u64>> = Vec::new();
        while !seeds.is_empty() {
            let stretch = self.journal.stretch(settings, seeds.clone())?;
            seeds.start = stretch.seeds.end;
            match found.last_mut() {
                _ if !stretch.stored => {}
                Some(last) if last.end == stretch.seeds.start => last.end = stretch.seeds.end,
                _ => found.push(stretch.seeds),
            }
        }
        Ok(found)
    }

    /// Each arm's best search so far: by its held-out score if it has one, and else by its own.
    pub(crate) fn leaders(&self) -> Result<Vec<Leader>> {
        let (plan, mut leaders) = (&self.plan, Vec::new());
        for arm in 0..plan.design.arms.len() {
            let mut best: Option<(f64, Leader)> = None;
            for id in plan.search_ids(arm) {
                let so_far = self.unfinished.get(&id).and_then(|search| search.best.clone());
                let (point, score, is_held_out) = match (so_far, self.finished(id)?) {
                    (Some((point, score)), _) => (point, score, false),
                    (None, Some((_, summary))) => (summary.best, summary.best_holdout, true),
                    (None, None) => continue,
                };
                if best
                    .as_ref()
                    .is_none_or(|(best, _)| plan.objective.direction.beats(score, *best))
                {
                    let leader = Leader {
                        arm: plan.design.arms[arm].values.clone(),
                        method: plan.searches.methods[id.method].name().to_owned(),
                        settings: point.to_vec(),
                        score: Value::Real(score),
                        is_held_out,
                    };
                    best = Some((score, leader));
                }
            }
            leaders.extend(best.map(|(_, leader)| leader));
        }
        Ok(leaders)
    }
}
