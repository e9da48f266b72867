//! Estimates of what lies beyond the end of a plan.

use super::config::LookaheadConfig;
use super::corridors::{CorridorTable, Place};
use super::ghosts::PossibleGhost;
use crate::maze::Node;
use crate::rules::{FIRST_BOUNTY, GHOSTS, Timing};
use crate::state::State;

/// Bounties are counted in shares of this, which is all four ghosts'.
pub const FULL_HAUL: f32 = (FIRST_BOUNTY * ((1 << GHOSTS) - 1)) as f32;

/// A ghost is no threat at a junction that she reaches this many ticks before it.
const SAFE_LEAD: f32 = 12.0;
/// The ticks that it takes to gain a node on prey, which flees at half her speed and dodges.
const CHASE_TICKS: f32 = 2.5;
/// A chase may take this many ticks more or less than that.
const CHASE_DOUBT: f32 = 30.0;
/// A ghost that she eats this many ticks from now counts half.
const HUNT_PATIENCE: f32 = 60.0;

pub struct LeafEstimate<'a> {
    pub state: &'a State,
    pub corridors: &'a CorridorTable,
    /// When the plan ends, where she is by then, and where the ghosts may be.
    pub ticks: usize,
    pub place: Place,
    pub possibilities: &'a [PossibleGhost],
}

/// How much a ghost counts that she eats so many ticks from now.
pub fn freshness(ticks: f32) -> f32 {
    HUNT_PATIENCE / (HUNT_PATIENCE + ticks)
}

impl LeafEstimate<'_> {
    /// When she could reach a pill. The last one can wait until the power pills are gone.
    pub fn next_pill(&self) -> usize {
        let State { pills, power_pills, .. } = self.state;
        let food = if pills.len() > 1 || power_pills.is_empty() { pills } else { power_pills };
        self.arrival(food).unwrap_or(self.ticks)
    }

    /// How many ghosts could be at her next junction as soon as she, or nearly so.
    pub fn threat(&self) -> f32 {
        let ahead = self.corridors.stop(self.place).ahead;
        let junction = self.place.after(ahead.into());
        let threat = |possible: &PossibleGhost| {
            let walk = self.walk(junction, possible.place);
            let arrival = walk.saturating_add(possible.lair_time).max(possible.edible_time);
            let closeness = (1.0 - f32::from(arrival.saturating_sub(ahead)) / SAFE_LEAD).max(0.0);
            possible.chance * closeness * closeness
        };
        self.possibilities.iter().map(threat).sum()
    }

    /// Her haul from the ghosts that are still edible, if the next is worth `bounty`.
    pub fn hunt(&self, bounty: f32) -> f32 {
        bounty * self.chase(self.ticks as f32, |possible| possible.edible_time)
    }

    /// Her haul from a power pill that she ate here.
    pub fn ambush(&self) -> f32 {
        let edible_time = Timing::of_level(self.state.tally.level).edible;
        FIRST_BOUNTY as f32 / FULL_HAUL * self.chase(0.0, |_| edible_time)
    }

    /// Her haul from the nearest power pill, if the ghosts stay as close on the way to it.
    pub fn lurk(&self, config: &LookaheadConfig) -> f32 {
        let Some(ticks) = self.arrival(&self.state.power_pills) else { return 0.0 };
        config.soon(ticks) * self.ambush()
    }

    /// What she gets by chasing the nearest ghost, then the nearest to that and so on, in units of
    /// the first one's bounty. Each is taken to be in its likeliest place.
    fn chase(&self, start: f32, edible_time: impl Fn(&PossibleGhost) -> u8) -> f32 {
        let (mut prey, mut chances) = ([None::<&PossibleGhost>; GHOSTS], [0.0; GHOSTS]);
        for possible in
            self.possibilities.iter().filter(|it| it.lair_time == 0 && edible_time(it) > 0)
        {
            let ghost = usize::from(possible.ghost);
            chances[ghost] += possible.chance;
            if prey[ghost].is_none_or(|likeliest| possible.chance > likeliest.chance) {
                prey[ghost] = Some(possible);
            }
        }

        let (mut place, mut ticks, mut bounty, mut haul) = (self.place, 0.0, 1.0, 0.0);
        while let Some(next) =
            prey.into_iter().flatten().min_by_key(|it| self.walk(place, it.place))
        {
            ticks += CHASE_TICKS * f32::from(self.walk(place, next.place));
            let (ghost, spare) = (usize::from(next.ghost), f32::from(edible_time(next)) - ticks);
            let chance = chances[ghost] * (0.5 + 0.5 * spare / CHASE_DOUBT).clamp(0.0, 1.0);
            haul += chance * bounty * freshness(start + ticks);
            bounty *= 1.0 + chance;
            (place, prey[ghost]) = (next.place, None);
        }
        haul
    }

    fn walk(&self, from: Place, to: Place) -> u8 {
        self.state.maze.path(self.corridors.stop(from).node, self.corridors.stop(to).node)
    }

    /// When she could be at the nearest of some nodes.
    fn arrival(&self, nodes: &[Node]) -> Option<usize> {
        let paths = self.state.maze.paths_from(self.corridors.stop(self.place).node);
        Some(self.ticks + usize::from(nodes.iter().map(|node| paths[node.index()]).min()?))
    }
}
