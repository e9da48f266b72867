//! A core, its workers and the network between them, moved one random step at a time.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use fastrand::Rng;
use uphill_coordinator::{Action, ConnectionId, Core, Error, LoadedStudy, Refusal, StudyStore};
use uphill_game::Failure;
use uphill_proto::wire::task::Work;
use uphill_proto::wire::task_result::Result as Answer;
use uphill_proto::wire::{self, TaskResult};
use uphill_store::Journal;
use uphill_study::{Catalog, Study};

use crate::player::{ALWAYS_FAILS, BROKEN, Failing, Machine, Player};
use crate::weather::Weather;

/// No schedule needs nearly this many, so one that does is stuck.
const MOST_STEPS: u32 = 20_000;

/// Faults stop after this many steps, so that every schedule can end.
const STORMY_STEPS: u32 = 400;

/// What happened in a schedule.
#[derive(Debug, Default)]
pub struct Tally {
    pub restarts: u64,
    pub losses: u64,
    pub duplicates: u64,
    pub barred: u64,
    /// Broken workers that were.
    pub set_aside: u64,
    /// Jobs that failed once, and batches that failed after some of their games.
    pub failed_once: u64,
    pub failed_part_way: u64,
    /// Each failure that stopped the study.
    pub stops: Vec<Failure>,
    pub workers: usize,
    pub steps: u32,
    pub elapsed: Duration,
    /// The search games that workers were given and played, replays aside.
    pub search_games: u64,
}

/// What the study's user does, besides running it.
#[derive(Clone, Copy, Default)]
pub struct Script<'a> {
    /// The study as it is written, which each restart then takes up as the command does.
    pub command: Option<(&'a Study, &'a Catalog)>,
    /// The step from which the study is told to finish, until that is on disk.
    pub finish_at: Option<u32>,
    /// The step at which the coordinator is killed, whatever the weather.
    pub crash_at: Option<u32>,
    /// The step after which it is left unfinished.
    pub stop_at: Option<u32>,
}

struct Worker {
    id: i64,
    machine: Machine,
    /// The chance that it does anything when its turn comes.
    speed: f64,
    failures: u32,
    connection: Option<Connection>,
}

/// A connection. What is queued in it is late, and is lost with it.
#[derive(Default)]
struct Connection {
    number: u64,
    orders: VecDeque<wire::Orders>,
    tasks: Vec<wire::Task>,
    results: VecDeque<TaskResult>,
    /// For each result sent, its task and how many of a batch's games it held.
    unacknowledged: VecDeque<(u64, u64)>,
    acknowledged: u64,
    /// Each batch's first game, by its task.
    batches: BTreeMap<u64, wire::Game>,
    cancelled: BTreeSet<u64>,
    /// Whether the coordinator has taken a game from it.
    is_proven: bool,
}

pub struct World<'a> {
    study: &'a LoadedStudy,
    seed: u64,
    player: Player<'a>,
    rng: Rng,
    weather: Weather,
    script: Script<'a>,
    now: Instant,
    connections: u64,
    workers: Vec<Worker>,
    /// The first game and the length of each batch that must be in the journal.
    acknowledged: Vec<(wire::Game, u64)>,
    honest_work: bool,
    tally: Tally,
}

impl<'a> World<'a> {
    pub fn new(study: &'a LoadedStudy, seed: u64, weather: Weather) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut machines = vec![Machine::Sound; rng.usize(1..4).max(2 * weather.liars.min(1))];
        machines.extend((1..=weather.liars as i64).map(|liar| Machine::Lying(1000 * liar)));
        let broken = [Machine::Broken, Machine::Full].into_iter().cycle().skip(seed as usize % 2);
        machines.extend(broken.take(weather.broken));
        let worker = |(id, machine)| {
            let speed = if id > 1 && rng.u8(..4) == 0 { 0.05 } else { 1.0 };
            Worker { id, machine, speed, failures: 0, connection: None }
        };
        let workers = (1..).zip(machines).map(worker).collect();
        Self {
            study,
            seed,
            player: Player::new(&study.plan, weather.failing),
            rng,
            weather,
            script: Script::default(),
            now: Instant::now(),
            connections: 0,
            workers,
            acknowledged: Vec::new(),
            honest_work: false,
            tally: Tally::default(),
        }
    }

    pub fn with(self, script: Script<'a>) -> Self {
        Self { script, ..self }
    }

    pub fn run(self) -> (StudyStore, Tally) {
        let store = StudyStore::begin(self.study.clone(), Journal::in_memory().unwrap()).unwrap();
        self.run_in(store)
    }

    /// Runs the study in a journal that may hold another size of it.
    pub fn run_in(mut self, store: StudyStore) -> (StudyStore, Tally) {
        let (store, began) = (self.take_up(store), self.now);
        let mut core = Core::new(store).unwrap();
        for step in 0..MOST_STEPS {
            if step == STORMY_STEPS {
                self.weather = self.weather.cleared();
            }
            self.now += Duration::from_millis(self.rng.u64(..100));
            for _ in 0..self.rng.u8(1..8) {
                let place = self.rng.usize(..self.workers.len());
                self.turn(&mut core, place);
            }
            if self.script.finish_at.is_some_and(|at| step >= at) && !core.is_cut() {
                core.finish();
            }
            // Results are in by now but not committed, which is the worst moment to die.
            if self.chance(self.weather.restart) || self.script.crash_at == Some(step) {
                self.tally.restarts += 1;
                core = self.restart(core);
            }
            match core.step(self.now) {
                Ok(actions) => actions.into_iter().for_each(|action| self.perform(action)),
                Err(error) => {
                    self.remedy(error);
                    core = self.restart(core);
                }
            }
            if core.is_finished() || self.script.stop_at == Some(step) {
                self.tally.failed_once = self.player.failed_once.len() as u64;
                (self.tally.steps, self.tally.elapsed) = (step + 1, self.now - began);
                self.tally.search_games = self.player.search_games;
                self.tally.workers = self.workers.len();
                return (self.crash(core), self.tally);
            }
        }
        panic!("schedule {} is stuck at {:?}", self.seed, core.progress(self.now));
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.rng.f64() < chance
    }

    /// Does what a user would, before running the same command again.
    fn remedy(&mut self, error: Error) {
        match error {
            Error::Disagreement(..) => {
                assert!(self.weather.liars > 0);
                let id = self.workers.iter().map(|worker| worker.id).max().unwrap() + 100;
                let machine = Machine::Sound;
                self.workers.push(Worker {
                    id,
                    machine,
                    speed: 1.0,
                    failures: 0,
                    connection: None,
                });
            }
            Error::GameFailed { source, .. } if self.weather.failing == Failing::AsFated => {
                if source.message.starts_with(ALWAYS_FAILS) {
                    self.player.failing = Failing::Never;
                } else {
                    // Until some worker has finished a game, a broken one looks like any other.
                    let mut connections = self.workers.iter().flat_map(|it| &it.connection);
                    let is_excused = self.weather.broken > 0 && !connections.any(|it| it.is_proven);
                    assert!(is_excused, "schedule {} stopped as {source}", self.seed);
                    // The message names a machine that cannot play, which the user takes away.
                    let broken = self.workers.iter().position(|it| it.machine == Machine::Broken);
                    if let Some(place) = broken.filter(|_| source.message.starts_with(BROKEN)) {
                        self.workers.remove(place);
                    }
                }
                self.tally.stops.push(source);
            }
            error => panic!("schedule {}: {error}", self.seed),
        }
    }

    fn restart(&mut self, core: Core) -> Core {
        let store = self.crash(core);
        Core::new(self.take_up(store)).unwrap()
    }

    fn take_up(&self, store: StudyStore) -> StudyStore {
        let Some((study, catalog)) = self.script.command else { return store };
        uphill_coordinator::resume("dir".as_ref(), store.journal, study, catalog).unwrap()
    }

    fn crash(&mut self, core: Core) -> StudyStore {
        let store = core.crash().unwrap();
        self.workers.iter_mut().for_each(|worker| worker.connection = None);
        for (first, games) in self.acknowledged.drain(..).filter(|_| self.weather.liars == 0) {
            let (settings, seed) = first.into_parts(store.plan.game.schema()).unwrap();
            let stored = store.journal.games(&settings, seed..seed + games).count();
            assert_eq!(stored as u64, games, "schedule {} lost an acknowledged result", self.seed);
        }
        store
    }

    fn turn(&mut self, core: &mut Core, place: usize) {
        let is_sound_and_there =
            |worker: &Worker| worker.machine == Machine::Sound && worker.connection.is_some();
        let may_act = match self.workers[place].machine {
            Machine::Sound => true,
            // A liar that is alone cannot be found out, so liars wait for an honest result.
            Machine::Lying(_) => self.honest_work,
            // Nothing is promised of its failures while no sound worker is connected.
            Machine::Broken | Machine::Full => self.workers.iter().any(is_sound_and_there),
        };
        if !may_act {
            return;
        }
        if self.workers[place].connection.is_none() {
            self.join(core, place);
        } else if self.chance(self.weather.loss) {
            self.tally.losses += 1;
            let connection = self.workers[place].connection.take().unwrap();
            // Half the time the coordinator hears nothing of it until the worker is back.
            if self.rng.bool() {
                core.on_leave(ConnectionId(connection.number));
            }
        } else if self.chance(self.workers[place].speed) {
            self.read_orders(place);
            self.play(place);
            self.report(core, place);
        }
    }

    fn join(&mut self, core: &mut Core, place: usize) {
        self.connections += 1;
        let (worker, threads) = (&mut self.workers[place], self.rng.u32(1..3));
        let hello = wire::Hello { worker: worker.id, threads, ..Default::default() };
        core.on_join(ConnectionId(self.connections), hello, self.now).unwrap();
        worker.connection = Some(Connection { number: self.connections, ..Connection::default() });
    }

    fn read_orders(&mut self, place: usize) {
        let connection = self.workers[place].connection.as_mut().unwrap();
        let is_fallible = self.study.plan.capabilities().fallible;
        let may_be_cut = self.script.finish_at.is_some() || self.study.plan.searches.time.is_some();
        for orders in connection.orders.drain(..self.rng.usize(..=connection.orders.len())) {
            connection.tasks.retain(|task| !orders.cancelled.contains(&task.number));
            connection.cancelled.extend(orders.cancelled);
            connection.tasks.extend(orders.tasks);
            let newly = (orders.acknowledged - connection.acknowledged) as usize;
            for (task, games) in connection.unacknowledged.drain(..newly) {
                // The copy that came first may have failed, and a late result does not count.
                // Nor does one for a task that a cut has dropped.
                let may_be_void =
                    (is_fallible || may_be_cut) && connection.cancelled.contains(&task);
                if games > 0 && !may_be_void {
                    self.acknowledged.push((connection.batches[&task].clone(), games));
                    connection.is_proven = true;
                }
            }
            connection.acknowledged = orders.acknowledged;
        }
    }

    fn play(&mut self, place: usize) {
        let is_sent_twice = self.chance(self.weather.duplication);
        // A study that is run once for each of its steps gets larger batches, and so has fewer.
        let seconds = if self.script.command.is_some() { 0.02 } else { 0.1 };
        let (worker, rng) = (&mut self.workers[place], &mut self.rng);
        let connection = worker.connection.as_mut().unwrap();
        if connection.tasks.is_empty() {
            return;
        }
        let wire::Task { number, work } =
            connection.tasks.swap_remove(rng.usize(..connection.tasks.len()));
        if let Some(Work::Batch(batch)) = &work {
            connection.batches.insert(number, batch.first.clone().unwrap());
        }
        for answer in self.player.answers(work.unwrap(), worker.machine, rng) {
            if let Answer::Failure(_) = answer {
                worker.failures += 1;
                self.tally.failed_part_way += u64::from(batch_games(&answer) > 0);
            }
            let result =
                TaskResult { task: number, result: Some(answer), seconds: rng.f64() * seconds };
            if is_sent_twice {
                self.tally.duplicates += 1;
                connection.results.push_back(result.clone());
            }
            connection.results.push_back(result);
        }
    }

    fn report(&mut self, core: &mut Core, place: usize) {
        let connection = self.workers[place].connection.as_mut().unwrap();
        let results: Vec<_> =
            connection.results.drain(..self.rng.usize(..=connection.results.len())).collect();
        for result in &results {
            let games = batch_games(result.result.as_ref().unwrap());
            connection.unacknowledged.push_back((result.task, games));
        }
        let games = results.iter().filter_map(|it| it.result.as_ref()).map(batch_games).sum();
        let report = wire::Report { results, capacity: self.rng.u32(1..5), games };
        core.on_report(ConnectionId(connection.number), report, self.now).unwrap();
    }

    fn perform(&mut self, action: Action) {
        let (Action::Send(ConnectionId(number), _) | Action::Close(ConnectionId(number), _)) =
            action;
        let is_linked = |worker: &Worker| {
            worker.connection.as_ref().is_some_and(|connection| connection.number == number)
        };
        let Some(place) = self.workers.iter().position(is_linked) else { return };
        let worker = &mut self.workers[place];
        match (action, worker.machine) {
            (Action::Send(_, orders), machine) => {
                self.honest_work |= machine == Machine::Sound && orders.acknowledged > 0;
                worker.connection.as_mut().unwrap().orders.push_back(orders);
            }
            (Action::Close(_, Some(Refusal::Barred)), Machine::Lying(_)) => {
                self.workers.remove(place);
                self.tally.barred += 1;
            }
            (Action::Close(_, Some(Refusal::SetAside(_))), Machine::Broken | Machine::Full)
            | (Action::Close(_, Some(Refusal::CannotPlay(_))), Machine::Full) => {
                self.workers.remove(place);
                self.tally.set_aside += 1;
            }
            // Three times unlucky looks just like broken. Its user starts it again.
            (Action::Close(_, Some(Refusal::SetAside(_))), Machine::Sound) => {
                let is_proven = worker.connection.take().unwrap().is_proven;
                let is_excused = worker.failures >= 3 && !is_proven;
                assert!(is_excused, "schedule {} set a sound worker aside", self.seed);
            }
            (Action::Close(_, why), machine) => {
                panic!("schedule {} sent a {machine:?} worker away: {why:?}", self.seed)
            }
        }
    }
}

/// How many of a batch's games an answer holds.
fn batch_games(answer: &Answer) -> u64 {
    match answer {
        Answer::Batch(batch) | Answer::Failure(wire::Failure { finished: Some(batch), .. }) => {
            batch.games.len() as u64
        }
        Answer::Failure(_) | Answer::Piece(_) | Answer::File(_) => 0,
    }
}
