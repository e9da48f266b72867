//! `neat`: Stanley and Miikkulainen's NeuroEvolution of Augmenting Topologies, which evolves a
//! network's weights and its structure together.
//!
//! A generation is asked for at once, and plays on common seeds. The result is the last one's
//! fittest.

mod genome;
mod mutation;
mod options;
mod species;

use rand::{Rng, RngExt};
use uphill_game::{Settings, Value};
use uphill_neural::{Network, Shape};

use crate::{
    Ask, Context, Length, MOST_PARALLEL, Method, MethodFactory, MethodInfo, Point, Range, Request,
    Results, SearchSize, Supports,
};
use genome::{Genome, History};
use options::Evolution;
use species::{Member, Species, Taxonomy};

/// A parent is the fittest of this many that are drawn from those who may breed.
const TOURNAMENT: usize = 4;

pub struct NeatFactory;

struct Neat {
    context: Context,
    evolution: Evolution,
    history: History,
    taxonomy: Taxonomy,
    generation: u64,
    genomes: Vec<Genome>,
    asked: usize,
    /// Those of this generation that have been told.
    merits: Vec<f64>,
    best: (Point, f64),
}

impl MethodFactory for NeatFactory {
    fn info(&self) -> MethodInfo {
        MethodInfo {
            options: Evolution::options(),
            budget_option: Some("generations".into()),
            supports: Supports { networks: true, ..Supports::default() },
            ..MethodInfo::new("neat", "NEAT")
        }
    }

    fn build(&self, mut context: Context) -> Box<dyn Method> {
        let Some(&Range::Network(shape)) = context.space.ranges().next() else {
            panic!("a plan gives `neat` one network to evolve");
        };
        let (evolution, mut history) = (Evolution::new(&context.options), History::new(shape));
        let latest = context.earlier.iter().rev().take(evolution.population as usize);
        let networks = latest.filter_map(|it| Network::parse(it.point[0].as_text()?).ok());
        let mut genomes: Vec<_> = networks.map(|it| Genome::of(&it, &mut history)).collect();
        while (genomes.len() as u64) < evolution.population {
            genomes.push(Genome::minimal(&mut history, shape, &mut context.rng));
        }
        Box::new(Neat {
            evolution,
            genomes,
            history,
            taxonomy: Taxonomy::new(),
            generation: 0,
            asked: 0,
            merits: Vec::new(),
            best: (Point::default(), f64::NEG_INFINITY),
            context,
        })
    }

    fn check(&self, size: SearchSize) -> Result<(), String> {
        let games = Evolution::new(size.options).population * size.games;
        if games > MOST_PARALLEL {
            return Err(format!(
                "a generation has {games} games, and the limit is {MOST_PARALLEL}"
            ));
        }
        Ok(())
    }

    fn length(&self, size: SearchSize) -> Length {
        let Evolution { generations, population, .. } = Evolution::new(size.options);
        Length::Fixed(generations.saturating_mul(population * size.games))
    }

    fn games_in_play(&self, size: SearchSize, _parallel: u64) -> u64 {
        Evolution::new(size.options).population * size.games
    }

    fn remark(&self, options: &Settings) -> Option<String> {
        let Evolution { generations, population, .. } = Evolution::new(options);
        let plural = |count| if count == 1 { "" } else { "s" };
        Some(format!(
            "A search had {generations} generation{} of {population} network{}.",
            plural(generations),
            plural(population)
        ))
    }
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
        let (population, Evolution { species, elitism, .. }) = (members.len(), self.evolution);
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
        let (evolution, rng) = (&self.evolution, &mut self.context.rng);
        let breeders = share(evolution.selection, species.len()).max(1);
        let mut parent =
            || (0..TOURNAMENT).fold(breeders, |a, _| a.min(rng.random_range(0..breeders)));
        let (one, other) = (parent(), parent());
        let mut child = if rng.random_bool(evolution.crossover_rate) {
            species[one.min(other)].genome.cross(&species[one.max(other)].genome, rng)
        } else {
            species[one].genome.clone()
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
        let trials = self.context.fresh_trials(self.generation);
        Ask::Play(Request { point: [genome.value()].into(), trials, iteration: self.generation })
    }

    fn tell(&mut self, results: Results) {
        let merit = results.mean();
        // What is left of a budget after earlier games may not cover one generation.
        if self.generation == 0 && merit > self.best.1 {
            self.best = ([self.genomes[self.merits.len()].value()].into(), merit);
        }
        self.merits.push(merit);
        if self.merits.len() == self.genomes.len() {
            self.breed();
        }
    }

    fn best(&self) -> (Point, f64) {
        self.best.clone()
    }
}
