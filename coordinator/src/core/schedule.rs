//! What is left to play. It walks the study's phases and passes over whatever the journal holds,
//! so starting, resuming, growing and redoing a barred worker's share are all the same walk.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use uphill_game::{Outcomes, Settings};
use uphill_proto::wire::Phase;
use uphill_search::{Driver, Piece, SearchId, SearchSummary};
use uphill_store::{Origin, Result, Stretch};
use uphill_study::Plan;

use super::batch_size::BatchSizer;
use super::forecast::Forecast;
use super::leaders::Leaders;
use crate::StudyStore;
use crate::order::{round_of, search_in_turn};
use crate::validation::Validation;

/// What a worker can be asked to play for the study.
#[derive(Clone, Debug)]
pub enum Work {
    Search { id: SearchId, budget: Option<u64> },
    Batch(BatchWork),
}

/// Games at the same settings, on consecutive seeds.
#[derive(Clone, Debug)]
pub struct BatchWork {
    pub settings: Arc<Settings>,
    pub seeds: Range<u64>,
    owner: Owner,
}

impl BatchWork {
    pub fn part(&self, seeds: Range<u64>) -> Self {
        Self { seeds, ..self.clone() }
    }
}

/// Who waits for a batch.
#[derive(Clone, Copy, Debug)]
enum Owner {
    /// A search that is driven here, whose game `number` is the one with `seed`.
    Search { id: SearchId, number: u64, seed: u64 },
    /// An arm's validation. In the final, `finalist` is its number among the [`Leaders`].
    Arm { arm: usize, finalist: Option<usize> },
}

/// A search that has been opened, and has not finished.
struct OpenSearch {
    budget: Option<u64>,
    /// Its driver, unless a worker drives it.
    driver: Option<Box<Driver>>,
    /// How far it is: the games that it has given out here, or else its stored pieces.
    progress: u64,
}

/// A search's round and its progress. The least goes first, so that the arms advance together.
type Rank = (u64, u64);

#[derive(Default)]
pub struct Schedule {
    phase: Phase,
    /// How many of the phase's searches or arms have been opened, in turn.
    opened: u64,
    searches: BTreeMap<SearchId, OpenSearch>,
    /// Those of them that may have work to give. They are taken only as workers have room.
    asking: BTreeSet<(Rank, SearchId)>,
    validations: BTreeMap<usize, Validation>,
    /// How many games each arm that is playing a round still lacks.
    games_missing: BTreeMap<usize, u64>,
    /// Games that are wanted, but not yet looked up in the journal or cut into tasks.
    wanted: VecDeque<BatchWork>,
    /// Likewise those of the final, by their first seed, so that every pick has played the same ones.
    finals: BTreeMap<(u64, usize), BatchWork>,
    ready: VecDeque<Work>,
    pub leaders: Leaders,
    pub forecast: Forecast,
    pub sizer: BatchSizer,
}

impl Schedule {
    /// [`Phase::Audit`] means that nothing is left to play.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The next thing to play, unless everything left depends on results that are still out.
    pub fn next(&mut self, store: &StudyStore) -> Result<Option<Work>> {
        self.prepare(store)?;
        Ok(self.ready.pop_front())
    }

    /// Walks on until there is something to play, or something to wait for.
    pub fn prepare(&mut self, store: &StudyStore) -> Result<()> {
        while self.ready.is_empty() {
            if let Some(wanted) = self.wanted.pop_front() {
                let rest = self.cut(store, wanted)?;
                self.want_again(rest);
            } else if let Some(((_, finalist), wanted)) = self.finals.pop_first() {
                let rest = self.cut(store, wanted)?;
                if !rest.seeds.is_empty() {
                    self.finals.insert((rest.seeds.start, finalist), rest);
                }
            } else if !self.take_asked(store) && !self.open_next(store)? {
                break;
            }
        }
        Ok(())
    }

    /// Takes back games that were given out and not played.
    pub fn want_again(&mut self, games: BatchWork) {
        if !games.seeds.is_empty() {
            self.wanted.push_front(games);
        }
    }

    /// Notes a piece that is now in the journal.
    pub fn on_piece(&mut self, store: &StudyStore, id: SearchId, piece: &Piece) -> Result<()> {
        if let Some(summary) = &piece.summary {
            return self.close_search(store, id, summary);
        }
        self.forecast.on_piece(id, piece.games());
        if let Some(search) = self.searches.get_mut(&id) {
            search.progress = piece.index + 1;
        }
        Ok(())
    }

    /// Has a worker's search wait its turn again, if it has twice the pieces of another in its round.
    /// That is asked only when they have doubled, as whoever goes on must first retrace them.
    pub fn pause_if_ahead(&mut self, plan: &Plan, id: SearchId) -> bool {
        let Some((round, pieces)) = self.rank(plan, id) else { return false };
        if pieces < 2 || !pieces.is_power_of_two() {
            return false;
        }
        let of_workers = self.searches.iter().filter(|(_, search)| search.driver.is_none());
        let ranks = of_workers.map(|(id, search)| (round_of(plan, *id), search.progress));
        let is_ahead = ranks
            .chain(self.next_rank(plan))
            .any(|other| other.0 == round && other.1 <= pieces / 2);
        if is_ahead {
            self.asking.insert(((round, pieces), id));
        }
        is_ahead
    }

    /// Notes the outcomes of a batch for the best so far, if it is of the final.
    pub fn on_outcomes(&mut self, plan: &Plan, batch: &BatchWork, games: &[Outcomes]) {
        if let Owner::Arm { finalist: Some(finalist), .. } = batch.owner {
            self.leaders.on_final_games(plan, finalist, games);
        }
    }

    /// The driver of a search that is hosted and under way.
    pub fn driver(&self, id: SearchId) -> Option<&Driver> {
        self.searches.get(&id)?.driver.as_deref()
    }

    /// How many searches have been opened and have not finished.
    pub fn open_searches(&self) -> u64 {
        self.searches.len() as u64
    }

    /// Asks a few of the hosted searches for their best, in turn.
    pub fn renew_leaders(&mut self) {
        for id in self.leaders.take_stale() {
            if let Some(best) = self.driver(id).and_then(Driver::best) {
                self.leaders.on_best(id, best);
            }
        }
    }

    /// How many of the final's first games every pick has played.
    pub fn final_games_played(&self, store: &StudyStore) -> Result<u64> {
        let mut seeds = store.plan.final_seeds();
        for (arm, validation) in &self.validations {
            for point in validation.round(store).points {
                let settings = store.plan.design.settings(*arm, &point);
                let stored = store.stored_among(&settings, seeds.clone())?;
                seeds.end = stored
                    .first()
                    .filter(|it| it.start == seeds.start)
                    .map_or(seeds.start, |it| it.end);
            }
        }
        Ok(seeds.end - seeds.start)
    }

    /// Notes a batch that is now in the journal.
    pub fn on_batch(&mut self, store: &StudyStore, batch: BatchWork) -> Result<()> {
        let games = batch.seeds.end - batch.seeds.start;
        match batch.owner {
            Owner::Search { id, number, seed } => {
                let search = self.searches.get_mut(&id);
                let Some(driver) = search.and_then(|it| it.driver.as_mut()) else { return Ok(()) };
                self.forecast.on_piece(id, games);
                let numbers = number + (batch.seeds.start - seed)..;
                for (number, game) in numbers.zip(store.scored_games(&batch.settings, batch.seeds))
                {
                    let (score, outcomes) = game?;
                    driver.report(number, score, outcomes);
                }
                self.drive(store, id)
            }
            Owner::Arm { arm, .. } => {
                let Some(missing) = self.games_missing.get_mut(&arm) else { return Ok(()) };
                self.forecast.on_validation(games);
                *missing -= games;
                if *missing == 0 {
                    self.games_missing.remove(&arm);
                    self.close_round(store, arm)?;
                }
                Ok(())
            }
        }
    }

    /// Says what it is waiting for, in the verbose log.
    pub fn log(&self) {
        tracing::debug!(
            phase = ?self.phase,
            has_work_to_give = !self.ready.is_empty(),
            open_searches = self.searches.len(),
            hosted_searches = self.searches.values().filter(|it| it.driver.is_some()).count(),
            arms_in_a_round = self.games_missing.len(),
            games_in_a_batch = self.sizer.games(),
            "the schedule"
        );
    }

    /// Takes one task, or one stretch of stored games, off the front of `wanted`, and gives the rest.
    fn cut(&mut self, store: &StudyStore, wanted: BatchWork) -> Result<BatchWork> {
        let Stretch { mut seeds, stored } =
            store.journal.stretch(&wanted.settings, wanted.seeds.clone())?;
        if !stored {
            seeds.end = seeds.end.min(seeds.start + self.sizer.games());
        }
        let rest = wanted.part(seeds.end..wanted.seeds.end);
        let batch = BatchWork { seeds, ..wanted };
        if !stored {
            self.ready.push_back(Work::Batch(batch));
            return Ok(rest);
        }
        if let Owner::Arm { finalist: Some(_), .. } = batch.owner {
            let games = store.journal.games(&batch.settings, batch.seeds.clone());
            self.on_outcomes(&store.plan, &batch, &games.collect::<Result<Vec<_>>>()?);
        }
        self.on_batch(store, batch)?;
        Ok(rest)
    }

    /// Opens the phase's next search or arm, or the next phase. False if it must wait.
    fn open_next(&mut self, store: &StudyStore) -> Result<bool> {
        let (plan, turn) = (&store.plan, self.opened);
        let arms = plan.design.arms.len() as u64;
        let (turns, next_phase) = match self.phase {
            Phase::Search => (plan.search_count(), Phase::Playoff),
            Phase::Playoff => (arms, Phase::Final),
            Phase::Final => (arms, Phase::Audit),
            Phase::Audit | Phase::Tables | Phase::Done => return Ok(false),
        };
        if turn == turns {
            let is_over = self.searches.is_empty() && self.games_missing.is_empty();
            if is_over {
                tracing::debug!(phase = ?next_phase, "a phase begins");
                (self.phase, self.opened) = (next_phase, 0);
            }
            return Ok(is_over);
        }
        self.opened += 1;
        if self.phase == Phase::Search {
            let id = search_in_turn(plan, turn);
            if plan.searches.leader_of(id.method).is_none() {
                self.open_search(store, id, plan.searches.budget)?;
            }
            return Ok(true);
        }
        if self.phase == Phase::Playoff {
            self.validations.insert(turn as usize, Validation::new(store, turn as usize)?);
            self.open_round(store, turn as usize);
        } else {
            self.opened = arms;
            (0..arms as usize).for_each(|arm| self.open_round(store, arm));
        }
        Ok(true)
    }

    fn open_search(&mut self, store: &StudyStore, id: SearchId, budget: Option<u64>) -> Result<()> {
        let (key, mut driver) = (store.key(id, budget), None);
        let mut summary = store.journal.summary(key)?;
        if summary.is_none() && store.hosts(id, budget)? {
            let keep = |piece| store.journal.put_piece(key, &piece, Origin::Hosted).map(drop);
            driver = Some(Box::new(store.driver(id, budget, keep)?));
            summary = store.journal.summary(key)?;
        }
        if let Some(summary) = summary {
            return self.close_search(store, id, &summary);
        }
        let progress = match &driver {
            Some(driver) => {
                self.forecast.on_piece(id, driver.games_searched());
                driver.games_searched()
            }
            None => store.journal.piece_count(key)?,
        };
        self.searches.insert(id, OpenSearch { budget, driver, progress });
        self.asking.insert(((round_of(&store.plan, id), progress), id));
        self.leaders.on_change(id);
        Ok(())
    }

    fn close_search(
        &mut self,
        store: &StudyStore,
        id: SearchId,
        summary: &SearchSummary,
    ) -> Result<()> {
        let searches = &store.plan.searches;
        self.searches.remove(&id);
        self.leaders.on_search(&store.plan, id, summary);
        self.forecast.on_search(&store.plan, id, summary);
        for method in 0..searches.methods.len() {
            if searches.leader_of(method) == Some(id.method) {
                self.open_search(store, SearchId { method, ..id }, Some(summary.games))?;
            }
        }
        Ok(())
    }

    fn rank(&self, plan: &Plan, id: SearchId) -> Option<Rank> {
        Some((round_of(plan, id), self.searches.get(&id)?.progress))
    }

    /// The rank of the next search to be opened.
    fn next_rank(&self, plan: &Plan) -> Option<Rank> {
        let is_left = self.phase == Phase::Search && self.opened < plan.search_count();
        is_left.then(|| (round_of(plan, search_in_turn(plan, self.opened)), 0))
    }

    /// Takes the next work of the search that is furthest behind. False if that has yet to be
    /// opened, or none has any.
    fn take_asked(&mut self, store: &StudyStore) -> bool {
        let unopened = self.next_rank(&store.plan);
        while let Some(&(rank, id)) = self.asking.first()
            && unopened.is_none_or(|unopened| rank <= unopened)
        {
            self.asking.pop_first();
            let Some(search) = self.searches.get_mut(&id) else { continue };
            let Some(driver) = &mut search.driver else {
                self.ready.push_back(Work::Search { id, budget: search.budget });
                return true;
            };
            let Some(games) = driver.take(u64::MAX) else { continue };
            search.progress += games.count;
            self.asking.insert(((rank.0, search.progress), id));
            self.wanted.push_back(BatchWork {
                settings: Arc::new(store.plan.design.settings(id.arm, &games.point)),
                seeds: games.seed..games.seed + games.count,
                owner: Owner::Search { id, number: games.number, seed: games.seed },
            });
            return true;
        }
        false
    }

    /// Stores the pieces that a hosted search has completed, and lets it ask for more.
    fn drive(&mut self, store: &StudyStore, id: SearchId) -> Result<()> {
        let Some(OpenSearch { budget, driver: Some(driver), progress }) =
            self.searches.get_mut(&id)
        else {
            return Ok(());
        };
        self.asking.insert(((round_of(&store.plan, id), *progress), id));
        self.leaders.on_change(id);
        let key = store.key(id, *budget);
        for piece in driver.take_pieces() {
            store.journal.put_piece(key, &piece, Origin::Hosted)?;
            if let Some(summary) = &piece.summary {
                self.close_search(store, id, summary)?;
            }
        }
        Ok(())
    }

    /// Wants the games of an arm's present round. Its final waits until every playoff is decided.
    fn open_round(&mut self, store: &StudyStore, arm: usize) {
        let round = self.validations[&arm].round(store);
        if round.phase == uphill_game::Phase::Final && self.phase == Phase::Playoff {
            return self.forecast.on_playoff(round.points.len() as u64);
        }
        self.games_missing
            .insert(arm, round.points.len() as u64 * (round.seeds.end - round.seeds.start));
        for point in round.points {
            let settings = Arc::new(store.plan.design.settings(arm, &point));
            let finalist =
                (self.phase == Phase::Final).then(|| self.leaders.add_finalist(arm, point));
            let games = BatchWork {
                settings,
                seeds: round.seeds.clone(),
                owner: Owner::Arm { arm, finalist },
            };
            match finalist {
                Some(finalist) => drop(self.finals.insert((games.seeds.start, finalist), games)),
                None => self.wanted.push_back(games),
            }
        }
    }

    fn close_round(&mut self, store: &StudyStore, arm: usize) -> Result<()> {
        let Some(validation) = self.validations.get_mut(&arm) else { return Ok(()) };
        if validation.advance(store)?.is_some() {
            self.open_round(store, arm);
        }
        Ok(())
    }
}
