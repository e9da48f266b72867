//! `neat`: Stanley and Miikkulainen's NeuroEvolution of Augmenting Topologies, which evolves a
//! network's weights and its structure together.
//!
//! A generation is asked for at once, and plays on common seeds. The result is the last one's
//! fittest.

mod genome;
mod mutation;
mod species;

use rand::{Rng, RngExt};
use uphill_game::Value;
use uphill_neural::Shape;

use super::{Ask, Context, Method, Request, fresh_trials};
use crate::{Moments, Point, Range};
use genome::{Genome, History};
use species::{Member, Species, Taxonomy};

/// A parent is the fittest of this many that are drawn from those who may breed.
const TOURNAMENT: usize = 4;

/// The parameters of `neat`. The rates are chances for each child.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evolution {
    pub population: u64,
    /// How many species to aim for.
    pub species: u64,
    pub weight_rate: f64,
    /// Of adding or removing a node, with even odds.
    pub node_rate: f64,
    /// Likewise of a link.
    pub link_rate: f64,
    pub crossover_rate: f64,
    /// The share of each species that lives on unchanged.
    pub elitism: f64,
    /// The share of each species that may breed.
    pub selection: f64,
}

/// Oh and Cho's for Ms. Pac-Man. They give no `species` and no `crossover_rate`.
impl Default for Evolution {
    fn default() -> Self {
        Self {
            population: 100,
            species: 8,
            weight_rate: 0.96,
            node_rate: 0.2,
            link_rate: 0.2,
            crossover_rate: 0.75,
            elitism: 0.1,
            selection: 0.8,
        }
    }
}

struct Neat {
    context: Context,
    history: History,
    taxonomy: Taxonomy,
    generation: u64,
    genomes: Vec<Genome>,
    asked: usize,
    /// Those of this generation that have been told.
    merits: Vec<f64>,
    best: (Point, f64),
}

pub fn build(mut context: Context) -> Box<dyn Method> {
    let Some(&Range::Network(shape)) = context.space.ranges().next() else {
        panic!("a plan gives `neat` one network to evolve");
    };
    let mut history = History::new(shape);
    let founders = 0..context.evolution.population;
    let genomes = founders.map(|_| Genome::minimal(&mut history, shape, &mut context.rng));
    Box::new(Neat {
        genomes: genomes.collect(),
        history,
        taxonomy: Taxonomy::new(),
        generation: 0,
        asked: 0,
        merits: Vec::new(),
        best: (Point::default(), f64::NEG_INFINITY),
        context,
    })
}

/// A network such as the first generation has.
pub fn draw(shape: Shape, rng: &mut impl Rng) -> Value {
    Genome::minimal(&mut History::new(shape), shape, rng).value()
}

/// The network without links.
pub fn blank(shape: Shape) -> Value {
    Genome { shape, genes: Vec::new() }.value()
}

impl Neat {
    fn breed(&mut self) {
        self.history.begin_generation(self.genomes.iter());
        let scored = self.genomes.drain(..).zip(self.merits.drain(..));
        let members: Vec<_> = scored.map(|(genome, merit)| Member { genome, merit }).collect();
        let (population, Evolution { species, elitism, .. }) =
            (members.len(), self.context.evolution);
        let all = self.taxonomy.sort(members, species as usize);
        self.best = ([all[0][0].genome.value()].into(), all[0][0].merit);

        for (species, quota) in all.iter().zip(species::quotas(&all, population)) {
            let elite = &species[..share(elitism, species.len().min(quota))];
            self.genomes.extend(elite.iter().map(|member| member.genome.clone()));
            for _ in elite.len()..quota {
                let child = self.child(species);
                self.genomes.push(child);
            }
        }
        (self.generation, self.asked) = (self.generation + 1, 0);
    }

    fn child(&mut self, species: &Species) -> Genome {
        let Context { evolution, rng, .. } = &mut self.context;
        let breeders = share(evolution.selection, species.len()).max(1);
        let mut parent =
            || (0..TOURNAMENT).fold(breeders, |a, _| a.min(rng.random_range(0..breeders)));
        let (one, other) = (parent(), parent());
        let mut child = match rng.random_bool(evolution.crossover_rate) {
            true => species[one.min(other)].genome.cross(&species[one.max(other)].genome, rng),
            false => species[one].genome.clone(),
        };
        child.mutate(evolution, &mut self.history, rng);
        child
    }
}

fn share(share: f64, of: usize) -> usize {
    (share * of as f64).ceil() as usize
}

impl Method for Neat {
    fn ask(&mut self) -> Ask {
        let Some(genome) = self.genomes.get(self.asked) else { return Ask::Wait };
        self.asked += 1;
        let trials = fresh_trials(self.generation, self.context.games, self.context.lap);
        Ask::Play(Request { point: [genome.value()].into(), trials, iteration: self.generation })
    }

    fn tell(&mut self, merits: &[f64]) {
        self.merits.push(Moments::of(merits).mean());
        if self.merits.len() == self.genomes.len() {
            self.breed();
        }
    }

    fn best(&self) -> (Point, f64) {
        self.best.clone()
    }
}
