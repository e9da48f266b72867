//! The keys of `[search]` that belong to `neat`.

use uphill_game::{Setting, Settings};

use crate::MOST_TRIALS;

/// A search holds a generation's networks in memory.
const MOST_POPULATION: i64 = 10_000;

/// Each member of a population is compared with each species.
const MOST_SPECIES: i64 = 100;

/// The values of [`Evolution::options`], which says what each means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evolution {
    pub generations: u64,
    pub population: u64,
    pub species: u64,
    pub weight_rate: f64,
    pub node_rate: f64,
    pub link_rate: f64,
    pub crossover_rate: f64,
    pub elitism: f64,
    pub selection: f64,
}

impl Evolution {
    /// The defaults are Oh and Cho's for Ms. Pac-Man. They give no `species` and no `crossover_rate`.
    pub fn options() -> Vec<Setting> {
        let share = |name, about, default| Setting::real(name, about, 0.0..=1.0, default);
        vec![
            Setting::int("generations", "How many to breed", 1..=MOST_TRIALS as i64, 1000),
            Setting::int("population", "The networks in a generation", 1..=MOST_POPULATION, 100),
            Setting::int("species", "How many species to aim for", 1..=MOST_SPECIES, 8),
            share("weight_rate", "The chance that a child's weights mutate", 0.96),
            share("node_rate", "The chance that it gains or loses a node, with even odds", 0.2),
            share("link_rate", "The same of a link", 0.2),
            share("crossover_rate", "The chance that it has two parents", 0.75),
            share("elitism", "The share of each species that lives on unchanged", 0.1),
            share("selection", "The share of each species that may breed", 0.8),
        ]
    }

    pub fn new(options: &Settings) -> Self {
        Self {
            generations: options.int("generations") as u64,
            population: options.int("population") as u64,
            species: options.int("species") as u64,
            weight_rate: options.real("weight_rate"),
            node_rate: options.real("node_rate"),
            link_rate: options.real("link_rate"),
            crossover_rate: options.real("crossover_rate"),
            elitism: options.real("elitism"),
            selection: options.real("selection"),
        }
    }
}
