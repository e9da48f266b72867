//! A core, its workers and the network between them, moved one random step at a time.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use fastrand::Rng;
use uphill_coordinator::{Action, ConnectionId, Core, Error, Refusal, StudyStore};
use uphill_proto::wire::task::Work;
use uphill_proto::wire::{self, TaskResult};
use uphill_store::Journal;
use uphill_study::Plan;

use crate::dice;

/// No schedule needs nearly this many, so one that does is stuck.
const MOST_STEPS: u32 = 20_000;

/// Faults stop after this many steps, so that every schedule can end.
const STORMY_STEPS: u32 = 400;

/// The chance of each fault in a step.
#[derive(Clone, Copy)]
pub struct Weather {
    loss: f64,
    duplication: f64,
    restart: f64,
    liars: usize,
}

impl Weather {
    pub const CALM: Self = Self { loss: 0.0, duplication: 0.0, restart: 0.0, liars: 0 };

    pub fn random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let liars = rng.choice([0, 0, 1, 1, 2]).unwrap();
        Self {
            loss: rng.f64() * 0.2,
            duplication: rng.f64() * 0.5,
            restart: rng.f64() * 0.1,
            liars,
        }
    }
}

#[derive(Default)]
pub struct Tally {
    pub restarts: u64,
    pub barred: u64,
}

struct Worker {
    id: i64,
    /// Added to every score. No two liars share one.
    bias: i64,
    /// The chance that it does anything when its turn comes.
    speed: f64,
    connection: Option<Connection>,
}

/// A connection. What is queued in it is late, and is lost with it.
#[derive(Default)]
struct Connection {
    number: u64,
    orders: VecDeque<wire::Orders>,
    tasks: Vec<wire::Task>,
    results: VecDeque<TaskResult>,
    /// For each result sent, its task if that was a batch.
    unacknowledged: VecDeque<Option<wire::BatchTask>>,
    acknowledged: u64,
    batches: Vec<(u64, wire::BatchTask)>,
}

pub struct World<'a> {
    plan: &'a Plan,
    rng: Rng,
    weather: Weather,
    now: Instant,
    connections: u64,
    workers: Vec<Worker>,
    acknowledged: Vec<wire::BatchTask>,
    honest_work: bool,
    tally: Tally,
}

impl<'a> World<'a> {
    pub fn new(plan: &'a Plan, seed: u64, weather: Weather) -> Self {
        let mut rng = Rng::with_seed(seed);
        let honest = rng.usize(1..4).max(2 * weather.liars.min(1));
        let worker = |place: usize| Worker {
            id: 2 * place as i64 + 1,
            bias: place.checked_sub(honest).map_or(0, |liar| 1000 * (liar as i64 + 1)),
            speed: if place > 0 && rng.u8(..4) == 0 { 0.05 } else { 1.0 },
            connection: None,
        };
        let workers = (0..honest + weather.liars).map(worker).collect();
        let (now, tally) = (Instant::now(), Tally::default());
        Self {
            plan,
            rng,
            weather,
            now,
            connections: 0,
            workers,
            acknowledged: Vec::new(),
            honest_work: false,
            tally,
        }
    }

    pub fn run(mut self) -> (StudyStore, Tally) {
        let store = StudyStore::new(self.plan.clone(), Journal::in_memory().unwrap()).unwrap();
        store.journal.commit().unwrap();
        let mut core = Core::new(store).unwrap();
        for step in 0..MOST_STEPS {
            if step == STORMY_STEPS {
                self.weather = Weather { liars: self.weather.liars, ..Weather::CALM };
            }
            self.now += Duration::from_millis(self.rng.u64(..100));
            for _ in 0..self.rng.u8(1..8) {
                let place = self.rng.usize(..self.workers.len());
                self.turn(&mut core, place);
            }
            // Results are in by now but not committed, which is the worst moment to die.
            if self.chance(self.weather.restart) {
                core = self.restart(core);
            }
            match core.step(self.now) {
                Ok(actions) => actions.into_iter().for_each(|action| self.perform(action)),
                Err(Error::Disagreement(..)) => {
                    assert!(self.weather.liars > 0);
                    // As the message asks: the same command, with one more worker.
                    let id = self.workers.iter().map(|worker| worker.id).max().unwrap() + 100;
                    self.workers.push(Worker { id, bias: 0, speed: 1.0, connection: None });
                    core = self.restart(core);
                }
                Err(error) => panic!("{error}"),
            }
            if core.is_finished() {
                return (core.crash().unwrap(), self.tally);
            }
        }
        panic!("stuck at {:?}", core.progress(self.now));
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.rng.f64() < chance
    }

    fn restart(&mut self, core: Core) -> Core {
        let store = core.crash().unwrap();
        self.tally.restarts += 1;
        self.workers.iter_mut().for_each(|worker| worker.connection = None);
        for batch in self.acknowledged.drain(..).filter(|_| self.weather.liars == 0) {
            let (settings, seed) = batch.first.unwrap().into_parts().unwrap();
            let stored = store.journal.games(&settings, seed..seed + batch.games).count();
            assert_eq!(stored as u64, batch.games, "an acknowledged result was lost");
        }
        Core::new(store).unwrap()
    }

    fn turn(&mut self, core: &mut Core, place: usize) {
        let (lost, twice) = (self.chance(self.weather.loss), self.chance(self.weather.duplication));
        // A liar that is alone cannot be found out, so liars wait for an honest result.
        let may_join = self.workers[place].bias == 0 || self.honest_work;
        let (worker, rng) = (&mut self.workers[place], &mut self.rng);
        let Some(connection) = &mut worker.connection else {
            if may_join {
                self.connections += 1;
                let hello =
                    wire::Hello { worker: worker.id, threads: rng.u32(1..3), ..Default::default() };
                core.on_join(ConnectionId(self.connections), hello, self.now).unwrap();
                worker.connection =
                    Some(Connection { number: self.connections, ..Connection::default() });
            }
            return;
        };
        if lost {
            // Half the time the coordinator hears nothing of it until the worker is back.
            if rng.bool() {
                core.on_leave(ConnectionId(connection.number));
            }
            worker.connection = None;
            return;
        }
        if rng.f64() >= worker.speed {
            return;
        }

        for orders in connection.orders.drain(..rng.usize(..=connection.orders.len())) {
            connection.tasks.retain(|task| !orders.cancelled.contains(&task.number));
            connection.tasks.extend(orders.tasks);
            let newly = (orders.acknowledged - connection.acknowledged) as usize;
            self.acknowledged.extend(connection.unacknowledged.drain(..newly).flatten());
            connection.acknowledged = orders.acknowledged;
        }
        if !connection.tasks.is_empty() {
            let wire::Task { number, work } =
                connection.tasks.swap_remove(rng.usize(..connection.tasks.len()));
            if let Some(Work::Batch(batch)) = &work {
                connection.batches.push((number, batch.clone()));
            }
            for answer in dice::answers(self.plan, work.unwrap(), worker.bias) {
                let seconds = rng.f64() * 0.1;
                let result = TaskResult { task: number, result: Some(answer), seconds };
                connection.results.extend(std::iter::repeat_n(result, if twice { 2 } else { 1 }));
            }
        }
        let results: Vec<_> =
            connection.results.drain(..rng.usize(..=connection.results.len())).collect();
        for result in &results {
            let batch = connection.batches.iter().find(|(number, _)| *number == result.task);
            connection.unacknowledged.push_back(batch.map(|(_, batch)| batch.clone()));
        }
        let report = wire::Report { results, capacity: rng.u32(1..5), games: 1 };
        core.on_report(ConnectionId(connection.number), report, self.now).unwrap();
    }

    fn perform(&mut self, action: Action) {
        let (Action::Send(ConnectionId(number), _) | Action::Close(ConnectionId(number), _)) =
            action;
        let is_linked = |worker: &Worker| {
            worker.connection.as_ref().is_some_and(|connection| connection.number == number)
        };
        let Some(place) = self.workers.iter().position(is_linked) else { return };
        match action {
            Action::Send(_, orders) => {
                self.honest_work |= self.workers[place].bias == 0 && orders.acknowledged > 0;
                self.workers[place].connection.as_mut().unwrap().orders.push_back(orders);
            }
            Action::Close(_, Some(Refusal::Barred)) => {
                assert_ne!(self.workers.remove(place).bias, 0, "an honest worker was barred");
                self.tally.barred += 1;
            }
            Action::Close(_, why) => panic!("a sound worker was sent away: {why:?}"),
        }
    }
}
