//! Single steps that several agents take.

use crate::maze::{Direction, Node};
use crate::state::State;

/// Her move to the neighbour with the greatest merit. The first direction wins a tie.
pub fn best_move(state: &State, merit: impl Fn(Node) -> i64) -> Option<Direction> {
    let exits = state.maze.exits(state.pacman);
    exits.min_by_key(|&(_, next)| -merit(next)).map(|(direction, _)| direction)
}

#[inline]
pub fn toward(state: &State, target: Node) -> Option<Direction> {
    let (maze, paths) = (state.maze, state.maze.paths_from(target));
    maze.cheapest(state.pacman, maze.open(state.pacman), |next| paths[next.index()].into())
}

#[inline]
pub fn away_from(state: &State, danger: Node) -> Option<Direction> {
    let (maze, paths) = (state.maze, state.maze.paths_from(danger));
    maze.cheapest(state.pacman, maze.open(state.pacman), |next| (!paths[next.index()]).into())
}
