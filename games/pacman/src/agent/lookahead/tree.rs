//! The tree of her moves. Each path through it is a plan, with the expected value of each feature.

use std::ops::Range;

use super::config::LookaheadConfig;
use super::corridors::{CorridorTable, Place, Stop, TILE};
use super::features::{Feature, Features, MovePlan};
use super::ghosts::{GhostForecast, Leg, Meeting};
use super::leaf::{FULL_HAUL, LeafEstimate, freshness};
use crate::maze::{Direction, Node, Tile};
use crate::rules::{GHOSTS, LEVEL_TICKS};
use crate::state::{Ghost, State};

/// A plan that she is less likely than this to survive is not followed further.
const HOPELESS: f32 = 0.1;

/// The beginning of a plan.
#[derive(Clone)]
struct Branch {
    plan: MovePlan,
    place: Place,
    ticks: usize,
    /// When she eats her first pill.
    first_pill: Option<usize>,
    /// Each ghost's chance to have caught her, and to have been eaten.
    caught: [f32; GHOSTS],
    eaten: [f32; GHOSTS],
    /// Where its [`GhostForecast::possibilities`] are.
    ghosts: Range<usize>,
}

struct Tree<'a, F> {
    state: &'a State,
    corridors: &'static CorridorTable,
    config: &'a LookaheadConfig,
    ghosts: GhostForecast<'a>,
    /// What lies on each node, once she has followed the branch in hand.
    food: Vec<Tile>,
    /// The pills that she has eaten on that branch.
    trail: Vec<Node>,
    is_hunting: bool,
    found: F,
}

impl LookaheadConfig {
    /// Calls `found` with each plan that she has in this state, in the order of their first moves.
    pub fn plans(&self, state: &State, found: impl FnMut(MovePlan)) {
        let mut food = vec![Tile::Empty; state.maze.nodes().len()];
        for pill in &state.pills {
            food[pill.index()] = Tile::Pill;
        }
        for pill in &state.power_pills {
            food[pill.index()] = Tile::PowerPill;
        }
        let mut tree = Tree {
            state,
            corridors: CorridorTable::of_level(state.tally.level),
            config: self,
            ghosts: GhostForecast::new(state, self),
            food,
            trail: Vec::with_capacity(self.depth + 1),
            is_hunting: state.ghosts.iter().any(Ghost::is_edible),
            found,
        };
        for way in state.maze.open(state.pacman) {
            let mut features = Features::default();
            features[Feature::Inertia] = -f32::from(state.heading == Some(way.reverse()));
            features[Feature::Habit] = f32::from(state.heading == Some(way));
            let root = Branch {
                plan: MovePlan { way, features },
                place: Place::free(state.pacman),
                ticks: 0,
                first_pill: None,
                caught: [0.0; GHOSTS],
                eaten: [0.0; GHOSTS],
                ghosts: 0..GHOSTS,
            };
            tree.grow(root, way);
        }
    }
}

impl<F: FnMut(MovePlan)> Tree<'_, F> {
    /// Adds a leg to a branch, and then every leg that could follow.
    fn grow(&mut self, mut branch: Branch, way: Direction) {
        let from = self.corridors.stop(branch.place).node;
        let (first, ticks_left) =
            (self.corridors.step(from, way), self.config.depth * TILE - branch.ticks);
        let run = self.corridors.run(first);
        let mut leg = Leg { from, stops: &run[..run.len().min(ticks_left)], ticks_left };

        // Besides at junctions, she has a choice a tile before a prize, and on eating a ghost.
        let prize = self.ticks_to_prize(leg.stops);
        let mut pause = prize.map(|ticks| if ticks > TILE { ticks - TILE } else { ticks });
        leg.stops = &leg.stops[..pause.unwrap_or(leg.stops.len())];
        let mut ghosts = self.ghosts.follow(branch.ghosts.clone(), leg);
        let catches = self.ghosts.meetings.iter().filter(|it| it.is_prey && it.chance > 0.5);
        if let Some(ticks) = catches.map(|meeting| meeting.ticks).min() {
            (pause, leg.stops) = (Some(ticks), &leg.stops[..ticks]);
            ghosts = self.ghosts.follow(branch.ghosts.clone(), leg);
        }

        let trail = self.trail.len();
        for meeting in &self.ghosts.meetings {
            self.meet(&mut branch, meeting);
        }
        self.eat(&mut branch, leg.stops);
        let ticks = leg.stops.len();
        (branch.place, branch.ghosts) = (first.after(ticks - 1), ghosts);
        branch.ticks += ticks;
        if prize == Some(ticks) || ticks == ticks_left || branch.survival() < HOPELESS {
            self.finish(branch, prize == Some(ticks));
        } else {
            let Stop { node, options, .. } = leg.stops[ticks - 1];
            for way in if pause.is_some() { self.state.maze.open(node) } else { options } {
                self.grow(branch.clone(), way);
            }
        }
        for pill in self.trail.drain(trail..) {
            self.food[pill.index()] = Tile::Pill;
        }
    }

    /// A prize ends a plan. It is a power pill, or the last pill.
    fn ticks_to_prize(&self, stops: &[Stop]) -> Option<usize> {
        let mut pills = self.state.pills.len() - self.trail.len();
        let is_prize = |stop: &Stop| {
            let food = self.food[stop.node.index()];
            pills -= usize::from(food == Tile::Pill);
            food == Tile::PowerPill || (food == Tile::Pill && pills == 0)
        };
        stops.iter().position(is_prize).map(|index| index + 1)
    }

    fn meet(&self, branch: &mut Branch, meeting: &Meeting) {
        let (ghost, ticks) = (usize::from(meeting.ghost), branch.ticks + meeting.ticks);
        let survival = branch.survival();
        if meeting.is_prey {
            let bounty = self.bounty(branch) / (1.0 + branch.eaten[ghost]);
            branch.eaten[ghost] += meeting.chance;
            branch.plan.features[Feature::Hunt] +=
                survival * meeting.chance * bounty * freshness(ticks as f32);
        } else {
            branch.caught[ghost] += meeting.chance;
            let stake = self.config.soon(ticks) / self.state.tally.lives.max(1) as f32;
            branch.plan.features[Feature::Life] -= (survival - branch.survival()) * stake;
        }
    }

    fn eat(&mut self, branch: &mut Branch, stops: &[Stop]) {
        let survival = branch.survival();
        for (ticks, stop) in (branch.ticks + 1..).zip(stops) {
            if self.food[stop.node.index()] == Tile::Pill {
                self.food[stop.node.index()] = Tile::Empty;
                self.trail.push(stop.node);
                branch.first_pill.get_or_insert(ticks);
                branch.plan.features[Feature::Density] += survival * self.config.soon(ticks);
            }
        }
    }

    /// Adds what she may expect after a plan's end.
    fn finish(&mut self, branch: Branch, is_at_prize: bool) {
        let Self { state, corridors, config, .. } = *self;
        let (survival, bounty) = (branch.survival(), self.bounty(&branch));
        let Branch { mut plan, place, ticks, first_pill, ghosts, .. } = branch;
        let leaf = LeafEstimate {
            state,
            corridors,
            ticks,
            place,
            possibilities: &self.ghosts.possibilities[ghosts],
        };
        let (features, soon) = (&mut plan.features, config.soon(ticks));

        let first_pill = first_pill.unwrap_or_else(|| leaf.next_pill());
        features[Feature::Nearness] = -(first_pill as f32) / TILE as f32;
        let is_power = self.food[corridors.stop(place).node.index()] == Tile::PowerPill;
        let food_left = state.pills.len() - self.trail.len() + state.power_pills.len();
        // A power pill is worth nothing once the level's time is up.
        let waste = soon * (1.0 - state.level_ticks as f32 / LEVEL_TICKS as f32);
        if !is_at_prize {
            features[Feature::Threat] = -(1.0 - survival) - survival * leaf.threat();
            if self.is_hunting {
                features[Feature::Hunt] += survival * leaf.hunt(bounty);
            } else {
                features[Feature::Lurk] = survival * leaf.lurk(config);
            }
        } else if is_power && food_left > 1 {
            features[Feature::Ambush] = survival * soon * leaf.ambush();
            features[Feature::Thrift] = -waste;
        } else if !is_power && (self.is_hunting || food_left > 0) {
            // The level ends with the last food, and any hunt with it. So a pill should be last.
            features[Feature::Thrift] = -waste;
        }
        (self.found)(plan);
    }

    /// What she expects for the next ghost.
    fn bounty(&self, branch: &Branch) -> f32 {
        let doubled: f32 = branch.eaten.iter().map(|chance| 1.0 + chance).product();
        self.state.bounty as f32 / FULL_HAUL * doubled
    }
}

impl Branch {
    fn survival(&self) -> f32 {
        self.caught.iter().map(|chance| 1.0 - chance).product()
    }
}
