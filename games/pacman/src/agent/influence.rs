//! The influence map: she moves to where the weighted pull of everything in the maze is greatest.

use super::interface::{Agent, AgentKind};
use super::moves::best_move;
use crate::maze::{Direction, Node};
use crate::setup::Influence;
use crate::state::{Ghost, State};

pub const KIND: AgentKind = AgentKind {
    name: "influence",
    settings: Vec::new,
    create: |setup| Ok(Box::new(InfluenceMap(setup.influence))),
};

struct InfluenceMap(Influence);

impl Agent for InfluenceMap {
    fn choose(&mut self, state: &State) -> Option<Direction> {
        let (maze, weights, metric) = (state.maze, &self.0, self.0.metric);
        let is_prey = |ghost: &Ghost| ghost.edible_time > weights.blink;
        let is_near = |ghost: &Ghost| {
            metric.gap(maze, state.pacman, ghost.node) <= metric.gap_at(weights.radius)
        };
        let near = state.ghosts_out().filter(|ghost| !is_prey(ghost) && is_near(ghost)).count();

        let hunting = state.ghosts.iter().any(Ghost::is_edible);
        let lured = !hunting && (near >= weights.lure.into() || state.pills.is_empty());
        let power = if lured { weights.power } else { -weights.power };
        let all_pills = weights.pill * maze.pills().len() as i64;
        let pill = all_pills.checked_div(state.pills.len() as i64).unwrap_or(0);
        let junctions = if near >= 2 { maze.junctions() } else { &[] };

        best_move(state, |next| {
            let field = |sources: &[Node]| metric.field(maze, next, sources);
            let ghosts = state.ghosts_out().map(|ghost| {
                field(&[ghost.node]) * if is_prey(ghost) { weights.edible } else { -weights.ghost }
            });
            power * field(&state.power_pills)
                + pill * field(&state.pills)
                + weights.junction * field(junctions)
                + ghosts.sum::<i64>()
        })
    }
}
