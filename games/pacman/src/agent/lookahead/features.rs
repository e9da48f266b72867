//! What she weighs in a plan, and the choice among plans.

use std::ops::{Index, IndexMut};

use uphill_game::{Setting, Settings};

use crate::maze::Direction;

const COUNT: usize = 10;
const MAX_WEIGHT: f64 = 1_000_000.0;

/// One thing that she weighs in a plan. More of each is better, so risks and costs are negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The risk of being caught, which counts more the fewer lives she has.
    Life,
    /// The ghosts that could be at her next junction about as soon as she.
    Threat,
    /// The edible ghosts that she can expect to eat.
    Hunt,
    /// The ghosts that she can expect from a power pill at the plan's end.
    Ambush,
    /// Using up a power pill, or eating the last pill too soon.
    Thrift,
    /// The ghosts that she could lead to the nearest power pill.
    Lurk,
    /// The tiles to her next pill.
    Nearness,
    /// The pills on her way.
    Density,
    /// Turning back.
    Inertia,
    /// Going straight on.
    Habit,
}

/// A number for each [`Feature`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Features(pub [f32; COUNT]);

/// What each [`Feature`] is worth to her. None is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights(pub Features);

/// A path through the tree of her moves.
#[derive(Clone, Copy, Debug)]
pub struct MovePlan {
    /// Its first move.
    pub way: Direction,
    /// The expected value of each feature, if she follows it.
    pub features: Features,
}

impl Feature {
    /// Every feature, in the order of [`Features`].
    pub const ALL: [Self; COUNT] = {
        use Feature::*;
        [Life, Threat, Hunt, Ambush, Thrift, Lurk, Nearness, Density, Inertia, Habit]
    };

    /// The setting that holds its weight.
    pub fn setting(self) -> Setting {
        let (name, about, default) = match self {
            Self::Life => ("life", "The cost of risking her last life", 18_000.0),
            Self::Threat => ("threat", "The cost of a ghost at her next junction", 160.0),
            Self::Hunt => ("hunt", "The worth of edible ghosts", 2000.0),
            Self::Ambush => ("ambush", "The worth of the ghosts that a power pill brings", 2000.0),
            Self::Thrift => ("thrift", "The cost of using up a power pill", 250.0),
            Self::Lurk => ("lurk", "The worth of leading ghosts to a power pill", 1400.0),
            Self::Nearness => ("nearness", "The cost of each tile to her next pill", 5.0),
            Self::Density => ("density", "The worth of each pill on her way", 12.0),
            Self::Inertia => ("inertia", "The cost of turning back", 1.0),
            Self::Habit => ("habit", "The worth of going straight on", 0.0),
        };
        Setting::real(name, about, 0.0..=MAX_WEIGHT, default)
    }
}

impl Weights {
    /// Reads each feature's [setting](Feature::setting).
    pub fn new(settings: &Settings) -> Self {
        Self(Features(Feature::ALL.map(|feature| settings.real(&feature.setting().name) as f32)))
    }

    /// The first move of the best plan. The first plan wins a tie.
    pub fn choose(&self, plans: &[MovePlan]) -> Direction {
        let mut best = (f32::NEG_INFINITY, plans[0].way);
        for MovePlan { way, features } in plans {
            let utility = features.0.iter().zip(self.0.0).map(|(it, weight)| it * weight).sum();
            if utility > best.0 {
                best = (utility, *way);
            }
        }
        best.1
    }
}

impl Index<Feature> for Features {
    type Output = f32;

    fn index(&self, feature: Feature) -> &f32 {
        &self.0[feature as usize]
    }
}

impl IndexMut<Feature> for Features {
    fn index_mut(&mut self, feature: Feature) -> &mut f32 {
        &mut self.0[feature as usize]
    }
}
