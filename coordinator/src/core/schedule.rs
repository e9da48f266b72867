//! What is left to play. It walks the study's phases and passes over whatever the journal holds,
//! so starting, resuming, growing and redoing a barred worker's share are all the same walk.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use uphill_game::Settings;
use uphill_proto::wire::Phase;
use uphill_search::{Driver, Pace, Piece, Point, SearchId, Summary};
use uphill_store::{Result, Stretch, WorkerId};
use uphill_study::Plan;

use super::forecast::Forecast;
use super::portion::Portion;
use crate::Ledger;
use crate::contest::Contest;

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
    Batch(Batch),
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub settings: Arc<Settings>,
    pub seeds: Range<u64>,
    owner: Owner,
}

impl Batch {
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

struct Hosted {
    driver: Driver,
    budget: Option<u64>,
}

/// An arm in its playoff, or with no `contest`, in its final.
struct OpenArm {
    contest: Option<Contest>,
    games_missing: u64,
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
    arms: BTreeMap<usize, OpenArm>,
    /// The distinct points that each arm sends to the final.
    finalists: BTreeMap<usize, Vec<Point>>,
    /// Games that are wanted, but not yet looked up in the journal or cut into tasks.
    wanted: VecDeque<Batch>,
    ready: VecDeque<Work>,
    pub forecast: Forecast,
    pub portion: Portion,
}

impl Schedule {
    /// [`Phase::Audit`] means that nothing is left to play.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The next thing to play, unless everything left depends on results that are still out.
    pub fn next(&mut self, ledger: &Ledger) -> Result<Option<Work>> {
        self.prepare(ledger)?;
        Ok(self.ready.pop_front())
    }

    /// Walks on until there is something to play, or something to wait for.
    pub fn prepare(&mut self, ledger: &Ledger) -> Result<()> {
        while self.ready.is_empty() {
            match self.wanted.pop_front() {
                Some(wanted) => self.cut(ledger, wanted)?,
                None if self.take_asked(ledger) || self.open_next(ledger)? => {}
                None => break,
            }
        }
        Ok(())
    }

    /// Takes back games that were given out and not played.
    pub fn want_again(&mut self, games: Batch) {
        if !games.seeds.is_empty() {
            self.wanted.push_front(games);
        }
    }

    /// Notes a piece that is now in the journal.
    pub fn on_piece(&mut self, ledger: &Ledger, id: SearchId, piece: &Piece) -> Result<()> {
        match &piece.summary {
            Some(summary) => self.close_search(ledger, id, summary)?,
            None => self.forecast.on_piece(id, piece.games()),
        }
        Ok(())
    }

    /// Notes a batch that is now in the journal.
    pub fn on_batch(&mut self, ledger: &Ledger, batch: Batch) -> Result<()> {
        match batch.owner {
            Owner::Search { id, number, seed } => {
                let Some(hosted) = self.hosted.get_mut(&id) else { return Ok(()) };
                self.forecast.on_piece(id, batch.seeds.end - batch.seeds.start);
                let numbers = number + (batch.seeds.start - seed)..;
                for (number, score) in numbers.zip(ledger.scores(&batch.settings, batch.seeds)) {
                    hosted.driver.score(number, score?);
                }
                self.drive(ledger, id)
            }
            Owner::Arm(arm) => {
                let Some(mut open) = self.arms.remove(&arm) else { return Ok(()) };
                let games = batch.seeds.end - batch.seeds.start;
                self.forecast.on_validation(games);
                open.games_missing -= games;
                if open.games_missing > 0 {
                    self.arms.insert(arm, open);
                } else if let Some(mut contest) = open.contest {
                    contest.play_round(ledger)?;
                    self.open_round(ledger, arm, contest)?;
                }
                Ok(())
            }
        }
    }

    /// Takes one task, or one stretch of stored games, off the front of `wanted`.
    fn cut(&mut self, ledger: &Ledger, wanted: Batch) -> Result<()> {
        let Stretch { mut seeds, stored } =
            ledger.journal.stretch(&wanted.settings, wanted.seeds.clone())?;
        if !stored {
            seeds.end = seeds.end.min(seeds.start + self.portion.games());
        }
        self.want_again(wanted.part(seeds.end..wanted.seeds.end));
        let batch = Batch { seeds, ..wanted };
        if stored {
            return self.on_batch(ledger, batch);
        }
        self.ready.push_back(Work::Batch(batch));
        Ok(())
    }

    /// Opens the phase's next search or arm, or the next phase. False if it must wait.
    fn open_next(&mut self, ledger: &Ledger) -> Result<bool> {
        let (plan, turn) = (&ledger.plan, self.opened);
        let arms = plan.arms.len() as u64;
        let (turns, next_phase) = match self.phase {
            Phase::Search => (plan.search_count(), Phase::Playoff),
            Phase::Playoff => (arms, Phase::Final),
            Phase::Final => (arms, Phase::Audit),
            Phase::Audit | Phase::Tables | Phase::Done => return Ok(false),
        };
        if turn == turns {
            let closed = self.open_searches == 0 && self.arms.is_empty();
            if closed {
                (self.phase, self.opened) = (next_phase, 0);
            }
            return Ok(closed);
        }
        self.opened += 1;
        match self.phase {
            Phase::Search => {
                let id = search_in_turn(plan, turn);
                if plan.searches.leader_of(id.method).is_none() {
                    self.open_search(ledger, id, plan.searches.budget)?;
                }
            }
            Phase::Playoff => {
                self.open_round(ledger, turn as usize, Contest::new(ledger, turn as usize)?)?;
            }
            _ => {
                let points = self.finalists.remove(&(turn as usize)).unwrap_or_default();
                self.open_arm(ledger, turn as usize, points, plan.final_seeds(), None);
            }
        }
        Ok(true)
    }

    fn open_search(&mut self, ledger: &Ledger, id: SearchId, budget: Option<u64>) -> Result<()> {
        self.open_searches += 1;
        if let Some(summary) = ledger.journal.summary(ledger.key(id, budget))? {
            self.close_search(ledger, id, &summary)
        } else if is_hosted(&ledger.plan, id, budget) {
            self.hosted.insert(id, Hosted { driver: ledger.plan.driver(id, budget), budget });
            self.drive(ledger, id)
        } else {
            self.ready.push_back(Work::Search { id, budget });
            Ok(())
        }
    }

    fn close_search(&mut self, ledger: &Ledger, id: SearchId, summary: &Summary) -> Result<()> {
        let searches = &ledger.plan.searches;
        self.open_searches -= 1;
        self.forecast.on_search(&ledger.plan, id, summary);
        for method in 0..searches.methods.len() {
            if searches.leader_of(method) == Some(id.method) {
                self.open_search(ledger, SearchId { method, ..id }, Some(summary.games))?;
            }
        }
        Ok(())
    }

    /// Wants the next games that a hosted search asks for. False if none asks.
    fn take_asked(&mut self, ledger: &Ledger) -> bool {
        while let Some(&id) = self.asking.first() {
            if let Some(games) = self.hosted.get_mut(&id).and_then(|it| it.driver.take(u64::MAX)) {
                self.wanted.push_back(Batch {
                    settings: Arc::new(ledger.plan.settings(id.arm, &games.point)),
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
    fn drive(&mut self, ledger: &Ledger, id: SearchId) -> Result<()> {
        let Some(mut hosted) = self.hosted.remove(&id) else { return Ok(()) };
        self.asking.insert(id);
        for piece in hosted.driver.take_pieces() {
            ledger.journal.put_piece(
                ledger.key(id, hosted.budget),
                &piece,
                WorkerId::COORDINATOR,
            )?;
            if let Some(summary) = &piece.summary {
                self.close_search(ledger, id, summary)?;
            }
        }
        if !hosted.driver.is_finished() {
            self.hosted.insert(id, hosted);
        }
        Ok(())
    }

    fn open_round(&mut self, ledger: &Ledger, arm: usize, contest: Contest) -> Result<()> {
        if contest.field().is_empty() {
            let finalists = contest.finalists(ledger)?.into_iter();
            let points = distinct(finalists.map(|finalist| finalist.point));
            self.forecast.on_playoff(points.len() as u64);
            self.finalists.insert(arm, points);
        } else {
            let points = distinct(contest.field().iter().map(|entrant| entrant.point.clone()));
            self.open_arm(ledger, arm, points, contest.seeds(ledger), Some(contest));
        }
        Ok(())
    }

    fn open_arm(
        &mut self,
        ledger: &Ledger,
        arm: usize,
        points: Vec<Point>,
        seeds: Range<u64>,
        contest: Option<Contest>,
    ) {
        let games_missing = points.len() as u64 * (seeds.end - seeds.start);
        self.arms.insert(arm, OpenArm { contest, games_missing });
        self.wanted.extend(points.iter().map(|point| Batch {
            settings: Arc::new(ledger.plan.settings(arm, point)),
            seeds: seeds.clone(),
            owner: Owner::Arm(arm),
        }));
    }
}

/// The searches go in rounds of some starts, so that a stopped study has something of every arm.
/// Within a round they go arm by arm, so that an engine's caches hold one arm's tables at a time.
fn search_in_turn(plan: &Plan, turn: u64) -> SearchId {
    let (methods, starts) = (plan.searches.methods.len(), plan.searches.starts);
    let (series, stride) = ((plan.arms.len() * methods) as u64, starts.div_ceil(ROUNDS));
    let first = turn / (series * stride) * stride;
    let (rest, length) = (turn - first * series, stride.min(starts - first));
    let place = (rest / length) as usize;
    SearchId { arm: place / methods, method: place % methods, start: first + rest % length }
}

/// Whether a search is driven here, with its games shared out, and not by one worker's thread.
fn is_hosted(plan: &Plan, id: SearchId, budget: Option<u64>) -> bool {
    let (searches, are_few) = (&plan.searches, plan.search_count() < MANY_SEARCHES);
    let parallel = if are_few { plan.parallel(id, budget) } else { searches.parallel.unwrap_or(0) };
    let in_play = match searches.methods[id.method].pace {
        Pace::Stepwise => searches.games,
        Pace::Parallel => searches.games.max(parallel),
        Pace::Adaptive => parallel,
        // Workers do not have the user's table, and a generation is there to be shared.
        Pace::Table | Pace::Generational => return true,
    };
    // An outside program's every game is then stored as it comes in.
    plan.terms().is_some() || in_play >= HOSTED_FROM_GAMES || (are_few && !plan.has_lanes(id.arm))
}

fn distinct(points: impl Iterator<Item = Point>) -> Vec<Point> {
    points.collect::<BTreeSet<_>>().into_iter().collect()
}
