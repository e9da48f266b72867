//! What a searcher is given, and how its answer is judged.

use crate::domain::Domain;
use crate::random::{Random, hash, hash_text};

/// A family of tasks, of which each search meets its own.
#[derive(Clone, Copy)]
pub struct Problem {
    pub name: &'static str,
    pub kind: &'static str,
    /// The games of one search.
    pub budget: u64,
    /// A sensible number of games a trial, for searchers that do not choose their own.
    pub games: u64,
    pub draw: fn(&mut Random) -> Task,
}

/// What one search works on.
pub struct Task {
    pub domain: Domain,
    /// The settings that the user has today, which are also the start.
    pub baseline: Option<Vec<f64>>,
    /// A game's instance is its seed modulo this.
    pub instances: u64,
    pub simulator: Box<dyn Simulator>,
}

/// A point, and the seed to play it on.
pub type Game = (Vec<f64>, u64);

/// What plays a task's games.
pub trait Simulator {
    /// The cost of each game.
    fn play(&mut self, games: &[Game]) -> Vec<f64>;

    /// The expected cost at `point`, less that at the optimum if that is known.
    fn loss(&mut self, point: &[f64]) -> f64;

    /// If it does not, the best that anyone has found stands in for the optimum.
    fn knows_optimum(&self) -> bool {
        true
    }
}

impl Problem {
    /// The task of the search with this number.
    pub fn task(&self, search: u64) -> Task {
        (self.draw)(&mut Random::new([hash_text(self.name), search]))
    }

    /// The median loss of a random start.
    pub fn typical_loss(&self) -> f64 {
        let mut task = self.task(0);
        let starts = task.domain.sample(31);
        median(starts.iter().map(|start| task.simulator.loss(start)))
    }

    /// A hash of its first task's settings and of some games' costs, which changes if it does.
    pub fn fingerprint(&self) -> u64 {
        let Task { domain, baseline, instances, mut simulator } = self.task(0);
        let games: Vec<Game> = domain.sample(200).into_iter().zip(0..).collect();
        let mut figures = simulator.play(&games);
        figures.push(simulator.loss(&games[0].0));
        let given = serde_json::json!([self.budget, self.games, domain, baseline, instances]);
        // Single precision hides the last bits, in which maths libraries differ.
        let figures = figures.into_iter().map(|figure| u64::from((figure as f32).to_bits()));
        hash(figures.chain([hash_text(&given.to_string())]))
    }
}

impl Task {
    pub fn new(domain: Domain, simulator: impl Simulator + 'static) -> Self {
        Self { domain, baseline: None, instances: 1, simulator: Box::new(simulator) }
    }
}

/// The middle of at least one value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}
