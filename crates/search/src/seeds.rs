//! Where every seed comes from: a hash of the study's seed and a place in the study.
//!
//! A place is spelled by names and values, never by list positions or counts, so a study can grow
//! without changing what it has.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};
use uphill_game::Phase;

use crate::Sobol;

/// Seeds are below this, so they survive any tool that reads numbers as doubles.
pub const SEED_LIMIT: u64 = 1 << 53;

/// How many consecutive seeds may follow a first one and still be in its phase.
pub const MOST_TRIALS: u64 = 1 << 40;

/// Each phase owns a quarter of the seeds, so no game both chooses settings and judges them.
const QUARTERS: [Phase; 4] = [Phase::Search, Phase::Holdout, Phase::Playoff, Phase::Final];

/// All the randomness of one study. An arm is given by its key, which spells out its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seeds {
    /// The study's `seed`.
    pub study: u64,
    /// The size of each quarter.
    phase_seeds: u64,
}

/// All the randomness of one search.
#[derive(Clone, Debug)]
pub struct SearchSeeds {
    /// The method's own generator.
    pub rng: ChaCha8Rng,
    /// The seed of the method's trial 0.
    pub search: u64,
}

impl Seeds {
    /// Changes whenever any seed or draw could.
    pub const VERSION: u32 = 2;

    /// The seeds of a study with this `seed`.
    pub fn new(study: u64) -> Self {
        Self { study, phase_seeds: SEED_LIMIT / 4 }
    }

    /// For a game whose seeds must fit in `bits`, if that is fewer.
    pub fn within(self, bits: u32) -> Self {
        Self { phase_seeds: (1 << bits.min(SEED_LIMIT.ilog2())) / 4, ..self }
    }

    /// The phase that a seed belongs to. One past them all, as only a user types, is fresh to every
    /// search and is not the final's, so it counts as held out.
    pub fn phase(self, seed: u64) -> Phase {
        QUARTERS.get((seed / self.phase_seeds) as usize).copied().unwrap_or(Phase::Holdout)
    }

    /// [`MOST_TRIALS`], or as many as narrow seeds have room for.
    pub fn most_trials(self) -> u64 {
        MOST_TRIALS.min(self.phase_seeds / 2)
    }

    /// The seeds of one search, by its arm's key, its method's name and its number.
    pub fn search(self, arm: &str, method: &str, start: u64) -> SearchSeeds {
        let place = [arm.as_bytes(), method.as_bytes(), &start.to_le_bytes()];
        SearchSeeds {
            rng: ChaCha8Rng::from_seed(self.hash(b"method", &place)),
            search: self.first(Phase::Search, &place),
        }
    }

    /// The sequence whose points are the starts of an arm and method, if they are not independent.
    pub fn starts(self, arm: &str, method: &str) -> Sobol {
        let hash = self.hash(b"starts", &[arm.as_bytes(), method.as_bytes()]);
        Sobol(u32::from_le_bytes(std::array::from_fn(|index| hash[index])))
    }

    /// The first seed of the held-out games. Every search plays the same, so that none is ranked
    /// ahead of another for having drawn easier ones.
    pub fn holdout(self) -> u64 {
        self.first(Phase::Holdout, &[])
    }

    /// A rank for the instance at this place in its set. The lowest ranks are held out.
    pub fn instance_rank(self, place: usize) -> [u8; 32] {
        self.hash(b"instances", &[&(place as u64).to_le_bytes()])
    }

    /// The first seed of the games that all of a round's entrants play.
    pub fn playoff(self, arm: &str, round: u32) -> u64 {
        self.first(Phase::Playoff, &[arm.as_bytes(), &round.to_le_bytes()])
    }

    /// The first seed of the games that every pick of every arm plays.
    pub fn finals(self) -> u64 {
        self.first(Phase::Final, &[])
    }

    fn first(self, phase: Phase, place: &[&[u8]]) -> u64 {
        let quarter = QUARTERS.iter().position(|it| *it == phase).expect("each phase has one");
        let hash = self.hash(&[quarter as u8], place);
        let word = u64::from_le_bytes(std::array::from_fn(|index| hash[index]));
        quarter as u64 * self.phase_seeds + word % (self.phase_seeds - self.most_trials())
    }

    fn hash(self, purpose: &[u8], place: &[&[u8]]) -> [u8; 32] {
        let mut hasher = Sha256::new_with_prefix(self.study.to_le_bytes());
        for part in [purpose].iter().chain(place) {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        hasher.finalize().into()
    }
}

#[cfg(test)]
mod tests {
    use uphill_game::Value;

    use super::*;
    use crate::{Dimension, Range, Space, Step};

    #[test]
    fn each_phase_keeps_to_its_quarter() {
        for (study, bits) in (0..1000).zip([53, 31].repeat(500)) {
            let seeds = Seeds::new(study).within(bits);
            let search = seeds.search("arm", "climb", study);
            let firsts = [search.search, seeds.holdout(), seeds.playoff("arm", 1), seeds.finals()];
            for (quarter, first) in (0..).zip(firsts) {
                assert_eq!(first >> (bits - 2), quarter);
                assert_eq!(seeds.phase(first), QUARTERS[quarter as usize]);
                assert_eq!((first + seeds.most_trials()) >> (bits - 2), quarter);
            }
        }
    }

    /// A failure here means that stored studies would resume with other games: raise
    /// [`Seeds::VERSION`], or undo the change.
    #[test]
    fn seeds_and_draws_are_pinned() {
        let mut seeds = Seeds::new(1).search("metric=\"path\"", "climb", 0);
        let ranges = [
            Range::Int { min: 1, max: 400, log: false, step: Step::Fixed(1) },
            Range::Real { min: 0.0, max: 1.0, log: false, step: Step::Fixed(0.1) },
        ];
        let dimensions = ranges.map(|range| Dimension { name: String::new(), range, start: None });
        let point = Space::new(dimensions.into()).draw(&mut seeds.rng);
        assert_eq!((seeds.search, Seeds::new(1).holdout()), (486315035023220, 3420345641737997));
        assert_eq!(
            (Seeds::new(1).playoff("", 2), Seeds::new(1).finals()),
            (6617986427821378, 7419909384290746)
        );
        assert_eq!(*point, [Value::Int(242), Value::Real(0.9855531747514159)]);
    }
}
