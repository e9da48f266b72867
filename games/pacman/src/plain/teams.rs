//! The orders that each team gives its ghosts.

use super::state::{Ghost, State};
use crate::chance::Draw;
use crate::maze::{Direction, Maze, Node};
use crate::metric::Metric;
use crate::rules::{CROWDED, GHOSTS, SCATTER_CORNERS, SCATTER_DISTANCE};
use crate::setup::Team;

/// Where each ghost is told to go. It gets an order only when it is due and has a choice to make.
pub fn orders(team: Team, state: &State) -> [Option<Direction>; GHOSTS] {
    std::array::from_fn(|number| {
        let ghost = &state.ghosts[number];
        let has_choice = ghost.heading.is_none() || state.maze.is_junction(ghost.node);
        if has_choice && ghost.is_due() { order(team, state, number) } else { None }
    })
}

fn order(team: Team, state: &State, number: usize) -> Option<Direction> {
    let (maze, ghost) = (state.maze, &state.ghosts[number]);
    let toward =
        |target, metric: Metric| least(maze, ghost, |next| metric.gap(maze, target, next).into());
    let chase = |metric| toward(state.pacman, metric);
    let flee = || least(maze, ghost, |next| -i64::from(state.path_to(next)));
    let afraid = || ghost.is_edible() || state.is_by_power_pill();
    let draw = state.chance.choice(state.tally.ticks, number);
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

/// The option whose neighbour costs least. The first wins a tie.
fn least(maze: &Maze, ghost: &Ghost, cost: impl Fn(Node) -> i64) -> Option<Direction> {
    let options = maze.exits(ghost.node).filter(|&(way, _)| ghost.options(maze).contains(way));
    options.min_by_key(|&(_, next)| cost(next)).map(|(direction, _)| direction)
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
