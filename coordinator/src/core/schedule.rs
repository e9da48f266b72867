//! What is left to play. It walks the study's phases and passes over whatever the journal holds,
//! so starting, resuming, growing and redoing a barred worker's share are all the same walk.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use uphill_game::Settings;
use uphill_proto::wire::Phase;
use uphill_search::{Driver, Piece, SearchId, SearchSummary};
use uphill_store::{Origin, Result, Stretch};
use uphill_study::Plan;

use super::batch_size::BatchSizer;
use super::forecast::Forecast;
use crate::StudyStore;
use crate::validation::Validation;

/// A search with this many games in play is driven here, so that all workers share them.
const HOSTED_FROM_GAMES: u64 = 256;

/// This many searches keep the workers busy even if each runs on one thread.
const MANY_SEARCHES: u64 = 256;

/// The starts are taken in at most this many rounds.
const ROUNDS: u64 = 16;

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
    Search {
        id: SearchId,
        number: u64,
        seed: u64,
    },
    Arm(usize),
}

/// A search that is driven here.
struct Hosted {
    driver: Driver,
    budget: Option<u64>,
}

#[derive(Default)]
pub struct Schedule {
    phase: Phase,
    /// How many of the phase's searches or arms have been opened, in turn.
    opened: u64,
    open_searches: u64,
    hosted: BTreeMap<SearchId, Hosted>,
    /// Those of them that may have games to give. They are taken only as workers have room.
    asking: BTreeSet<SearchId>,
    validations: BTreeMap<usize, Validation>,
    /// How many games each arm that is playing a round still lacks.
    games_missing: BTreeMap<usize, u64>,
    /// Games that are wanted, but not yet looked up in the journal or cut into tasks.
    wanted: VecDeque<BatchWork>,
    ready: VecDeque<Work>,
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
                self.cut(store, wanted)?;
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
        match &piece.summary {
            Some(summary) => self.close_search(store, id, summary)?,
            None => self.forecast.on_piece(id, piece.games()),
        }
        Ok(())
    }

    /// Notes a batch that is now in the journal.
    pub fn on_batch(&mut self, store: &StudyStore, batch: BatchWork) -> Result<()> {
        let games = batch.seeds.end - batch.seeds.start;
        match batch.owner {
            Owner::Search { id, number, seed } => {
                let Some(hosted) = self.hosted.get_mut(&id) else { return Ok(()) };
                self.forecast.on_piece(id, games);
                let numbers = number + (batch.seeds.start - seed)..;
                for (number, game) in numbers.zip(store.scored_games(&batch.settings, batch.seeds))
                {
                    let (score, outcomes) = game?;
                    hosted.driver.report(number, score, outcomes);
                }
                self.drive(store, id)
            }
            Owner::Arm(arm) => {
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
            open_searches = self.open_searches,
            hosted_searches = self.hosted.len(),
            arms_in_a_round = self.games_missing.len(),
            games_in_a_batch = self.sizer.games(),
            "the schedule"
        );
    }

    /// Takes one task, or one stretch of stored games, off the front of `wanted`.
    fn cut(&mut self, store: &StudyStore, wanted: BatchWork) -> Result<()> {
        let Stretch { mut seeds, stored } =
            store.journal.stretch(&wanted.settings, wanted.seeds.clone())?;
        if !stored {
            seeds.end = seeds.end.min(seeds.start + self.sizer.games());
        }
        self.want_again(wanted.part(seeds.end..wanted.seeds.end));
        let batch = BatchWork { seeds, ..wanted };
        if stored {
            return self.on_batch(store, batch);
        }
        self.ready.push_back(Work::Batch(batch));
        Ok(())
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
            let is_over = self.open_searches == 0 && self.games_missing.is_empty();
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
        let arm = turn as usize;
        if self.phase == Phase::Playoff {
            self.validations.insert(arm, Validation::new(store, arm)?);
        }
        self.open_round(store, arm);
        Ok(true)
    }

    fn open_search(&mut self, store: &StudyStore, id: SearchId, budget: Option<u64>) -> Result<()> {
        self.open_searches += 1;
        if let Some(summary) = store.journal.summary(store.key(id, budget))? {
            return self.close_search(store, id, &summary);
        }
        // Only the journal has what a search played under an earlier method.
        if store.earlier_runs(id)?.is_empty() && !is_hosted(&store.plan, id, budget) {
            self.ready.push_back(Work::Search { id, budget });
            return Ok(());
        }
        let key = store.key(id, budget);
        let keep = |piece| store.journal.put_piece(key, &piece, Origin::Hosted).map(drop);
        let driver = store.driver(id, budget, keep)?;
        if let Some(summary) = store.journal.summary(key)? {
            return self.close_search(store, id, &summary);
        }
        self.forecast.on_piece(id, driver.games_searched());
        self.hosted.insert(id, Hosted { driver, budget });
        self.drive(store, id)
    }

    fn close_search(
        &mut self,
        store: &StudyStore,
        id: SearchId,
        summary: &SearchSummary,
    ) -> Result<()> {
        let searches = &store.plan.searches;
        self.open_searches -= 1;
        self.forecast.on_search(&store.plan, id, summary);
        for method in 0..searches.methods.len() {
            if searches.leader_of(method) == Some(id.method) {
                self.open_search(store, SearchId { method, ..id }, Some(summary.games))?;
            }
        }
        Ok(())
    }

    /// Wants the next games that a hosted search asks for. False if none asks.
    fn take_asked(&mut self, store: &StudyStore) -> bool {
        while let Some(&id) = self.asking.first() {
            if let Some(games) = self.hosted.get_mut(&id).and_then(|it| it.driver.take(u64::MAX)) {
                self.wanted.push_back(BatchWork {
                    settings: Arc::new(store.plan.design.settings(id.arm, &games.point)),
                    seeds: games.seed..games.seed + games.count,
                    owner: Owner::Search { id, number: games.number, seed: games.seed },
                });
                return true;
            }
            self.asking.remove(&id);
        }
        false
    }

    /// Stores the pieces that a hosted search has completed, and lets it ask for more.
    fn drive(&mut self, store: &StudyStore, id: SearchId) -> Result<()> {
        let Some(hosted) = self.hosted.get_mut(&id) else { return Ok(()) };
        self.asking.insert(id);
        let key = store.key(id, hosted.budget);
        for piece in hosted.driver.take_pieces() {
            store.journal.put_piece(key, &piece, Origin::Hosted)?;
            if let Some(summary) = &piece.summary {
                self.hosted.remove(&id);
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
        self.wanted.extend(round.points.iter().map(|point| BatchWork {
            settings: Arc::new(store.plan.design.settings(arm, point)),
            seeds: round.seeds.clone(),
            owner: Owner::Arm(arm),
        }));
    }

    fn close_round(&mut self, store: &StudyStore, arm: usize) -> Result<()> {
        let Some(validation) = self.validations.get_mut(&arm) else { return Ok(()) };
        if validation.advance(store)?.is_some() {
            self.open_round(store, arm);
        }
        Ok(())
    }
}

/// The searches go in rounds of some starts, so that a stopped study has something of every arm.
/// Within a round they go arm by arm, so that an engine's caches hold one arm's tables at a time.
fn search_in_turn(plan: &Plan, turn: u64) -> SearchId {
    let (methods, starts) = (plan.searches.methods.len(), plan.searches.starts);
    let (series, stride) = ((plan.design.arms.len() * methods) as u64, starts.div_ceil(ROUNDS));
    let first = turn / (series * stride) * stride;
    let (rest, length) = (turn - first * series, stride.min(starts - first));
    let place = (rest / length) as usize;
    SearchId { arm: place / methods, method: place % methods, start: first + rest % length }
}

/// Whether a search is driven here, with its games shared out, and not by one worker's thread.
fn is_hosted(plan: &Plan, id: SearchId, budget: Option<u64>) -> bool {
    let (searches, capabilities) = (&plan.searches, plan.capabilities());
    let method = &searches.methods[id.method].kind;
    // A worker has not the user's table, nor room in a message for a piece full of networks.
    if capabilities.stores_each_game()
        || method.info.supports.table
        || plan.design.space.network().is_some()
    {
        return true;
    }
    let are_few = plan.search_count() < MANY_SEARCHES;
    let parallel = if are_few { plan.parallel(id, budget) } else { searches.parallel.unwrap_or(0) };
    let in_play = method.factory.games_in_play(searches.size(id.method), parallel);
    in_play >= HOSTED_FROM_GAMES || (are_few && plan.lanes(id.arm) == 1)
}
