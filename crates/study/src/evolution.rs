//! The keys of `[search]` that belong to `neat`, and what it may be used with.

use uphill_search::{Dimension, Evolution, MethodKind, Pace, Range};

use crate::read::count;
use crate::searches::KEYS;
use crate::{Entry, Mistake, Table, limits};

pub const METHOD: &str = "neat";

const GENERATIONS: u64 = 1000;

/// Its keys are the last so many of [`KEYS`].
const OWN_KEYS: usize = 9;

/// What a search for a network has in place of a budget, and how it breeds.
#[derive(Clone, Copy, Debug)]
pub struct Breeding {
    pub generations: u64,
    pub evolution: Evolution,
}

impl Breeding {
    /// An evaluation has `games`.
    pub(crate) fn read(
        entries: [Option<Entry>; OWN_KEYS],
        games: u64,
        section: &Entry,
    ) -> Result<Self, Mistake> {
        let [generations, population, species, shares @ ..] = entries;
        let mut evolution = Evolution::default();
        evolution.population = count(population, limits::POPULATION, evolution.population)?;
        evolution.species = count(species, limits::SPECIES, evolution.species)?;
        for (entry, share) in shares.into_iter().zip(shares_of(&mut evolution)) {
            let Some(entry) = entry else { continue };
            *share = entry.real()? + 0.0;
            if !(0.0..=1.0).contains(share) {
                return Err(entry.expected("a number from 0 to 1"));
            }
        }
        let (each, most) = (evolution.population * games, limits::PARALLEL);
        if each > most {
            let why = format_args!("a generation has {each} games, and the limit is {most}");
            return Err(section.bad_key(why));
        }
        Ok(Self { generations: count(generations, limits::GAMES / each, GENERATIONS)?, evolution })
    }

    pub(crate) fn budget(self, games: u64) -> u64 {
        self.generations * self.evolution.population * games
    }

    /// Its keys in a study file.
    pub(crate) fn keys(mut self) -> impl Iterator<Item = (String, toml::Value)> {
        let counts = [self.generations, self.evolution.population, self.evolution.species];
        let counts = counts.map(|count| toml::Value::Integer(count as i64));
        let shares = shares_of(&mut self.evolution).map(|share| toml::Value::Float(*share));
        let own = KEYS[KEYS.len() - OWN_KEYS..].iter().map(|&key| key.to_owned());
        own.zip(counts.into_iter().chain(shares))
    }
}

/// In the order of [`KEYS`].
fn shares_of(evolution: &mut Evolution) -> [&mut f64; 6] {
    let Evolution { weight_rate, node_rate, link_rate, crossover_rate, elitism, selection, .. } =
        evolution;
    [weight_rate, node_rate, link_rate, crossover_rate, elitism, selection]
}

/// Whether `[tune]` asks for a network to be evolved, which it must then do alone.
pub fn is_asked(tune: Option<&Entry>, dimensions: &[Dimension]) -> Result<bool, Mistake> {
    let network = dimensions.iter().find(|it| matches!(it.range, Range::Network(_)));
    let Some(Dimension { name, .. }) = network else { return Ok(false) };
    let other = Table::of(tune)?.0.into_iter().find(|entry| entry.name != name);
    other.map_or(Ok(true), |entry| {
        Err(entry.bad_key(format_args!("`{name}` is evolved alone: put this under [set]")))
    })
}

/// Refuses a method that does not suit what is tuned.
pub fn check_method(method: &MethodKind, is_network: bool) -> Result<(), String> {
    match (method.pace == Pace::Generational, is_network) {
        (true, false) => {
            Err(format!("`{METHOD}` needs a network under [tune], as in network = {{}}"))
        }
        (false, true) => Err(format!("`{}` cannot evolve a network: use `{METHOD}`", method.name)),
        _ => Ok(()),
    }
}
