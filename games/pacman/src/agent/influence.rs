//! The influence map: she moves to where the weighted pull of everything in the maze is greatest.

use super::{Agent, best_move};
use crate::maze::{Direction, Node};
use crate::plain::{Ghost, State};
use crate::setup::Influence;

impl Agent for Influence {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let (maze, metric) = (state.maze, self.metric);
        let is_prey = |ghost: &Ghost| ghost.edible_time > self.blink;
        let is_near = |ghost: &Ghost| {
            metric.gap(maze, state.pacman, ghost.node) <= metric.gap_at(self.radius)
        };
        let near = state.ghosts_out().filter(|ghost| !is_prey(ghost) && is_near(ghost)).count();

        let hunting = state.ghosts.iter().any(Ghost::is_edible);
        let lured = !hunting && (near >= self.lure.into() || state.pills.is_empty());
        let power = if lured { self.power } else { -self.power };
        let all_pills = self.pill * maze.pills().len() as i64;
        let pill = all_pills.checked_div(state.pills.len() as i64).unwrap_or(0);
        let junctions = if near >= 2 { maze.junctions() } else { &[] };

        best_move(state, |next| {
            let field = |sources: &[Node]| metric.field(maze, next, sources);
            let ghosts = state.ghosts_out().map(|ghost| {
                field(&[ghost.node]) * if is_prey(ghost) { self.edible } else { -self.ghost }
            });
            power * field(&state.power_pills)
                + pill * field(&state.pills)
                + self.junction * field(junctions)
                + ghosts.sum::<i64>()
        })
    }
}
