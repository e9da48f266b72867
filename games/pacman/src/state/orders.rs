//! The orders that each team gives its ghosts.

use super::{Ghost, State};
use crate::maze::{Direction, Maze};
use crate::metric::Metric;
use crate::rng::Draw;
use crate::rules::{CROWDED, GHOSTS, SCATTER_CORNERS, SCATTER_DISTANCE};
use crate::team::Team;

/// Where each ghost is told to go. It gets an order only when it is due and has a choice to make.
#[inline]
pub fn orders(team: Team, state: &State) -> [Option<Direction>; GHOSTS] {
    let mut orders = [None; GHOSTS];
    for (number, ghost) in state.ghosts.iter().enumerate() {
        if ghost.has_choice(state.maze) & ghost.is_due() {
            orders[number] = order(team, state, number);
        }
    }
    orders
}

#[inline(never)]
fn order(team: Team, state: &State, number: usize) -> Option<Direction> {
    let (maze, ghost) = (state.maze, &state.ghosts[number]);
    let options = ghost.options(maze);
    let toward = |target, metric: Metric| {
        maze.cheapest(ghost.node, options, |next| metric.gap(maze, target, next))
    };
    let chase = |metric| toward(state.pacman, metric);
    let flee = || maze.cheapest(ghost.node, options, |next| (!state.path_to(next)).into());
    let afraid = || ghost.is_edible() || state.is_by_power_pill();
    let draw = state.rng.choice(state.tally.ticks, number);
    // One wild order in five is no direction at all.
    let wild = || Direction::ALL.get(draw.pick(5)).copied();

    match team {
        Team::Starter if afraid() => flee(),
        Team::Starter if draw.attacks() => chase(Metric::Path),
        Team::Starter => Some(random_option(maze, ghost, draw)),
        Team::Aggressive => chase(Metric::Path),
        Team::Random => wild(),
        Team::Legacy => match number {
            0 => chase(Metric::Path),
            1 => chase(Metric::Euclidean),
            2 => chase(Metric::Manhattan),
            _ => wild(),
        },
        Team::Legacy2 if is_crowded(state) && state.path_to(ghost.node) >= SCATTER_DISTANCE => {
            toward(maze.power_pills()[SCATTER_CORNERS[number]], Metric::Path)
        }
        Team::Legacy2 if afraid() => flee(),
        Team::Legacy2 => chase(Metric::Path),
    }
}

pub fn random_option(maze: &Maze, ghost: &Ghost, draw: Draw) -> Direction {
    let mut options = ghost.options(maze);
    options.nth(draw.pick(options.len())).expect("no maze has a dead end")
}

fn is_crowded(state: &State) -> bool {
    let mut spread = 0;
    for (number, one) in state.ghosts.iter().enumerate() {
        for other in &state.ghosts[..number] {
            spread += match (one.is_out(), other.is_out()) {
                (true, true) => state.maze.path(one.node, other.node).into(),
                (false, false) => 0,
                _ => -1,
            };
        }
    }
    spread < CROWDED
}
