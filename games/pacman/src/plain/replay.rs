//! A state as one line of the framework's replay text.

use super::state::{Events, State};
use crate::maze::{Direction, Maze, Node};

impl State {
    /// The 35 comma-separated fields that the framework records after a tick, with no line end.
    pub fn replay_line(&self) -> String {
        let Self { maze, tally, level_ticks, extra_life_given, .. } = self;
        let Events { lost_life, ate_ghost, ate_pill, ate_power_pill } = self.events;
        let mut fields = vec![
            format!("{},{},{}", Maze::number(tally.level), tally.ticks, tally.score),
            format!("{level_ticks},{}", tally.level),
            format!("{},{}", self.pacman.index(), name(self.heading)),
            format!("{},{extra_life_given}", tally.lives),
        ];
        fields.extend(self.ghosts.map(|ghost| {
            let (node, heading) = (ghost.node.index(), name(ghost.heading));
            format!("{node},{},{},{heading}", ghost.edible_time, ghost.lair_time)
        }));
        fields.push(bits(maze.pills(), &self.pills));
        fields.push(bits(maze.power_pills(), &self.power_pills));
        fields.push(self.last_reversal.map_or(-1, i64::from).to_string());
        let flags = [lost_life].into_iter().chain(ate_ghost).chain([ate_pill, ate_power_pill]);
        fields.extend(flags.map(|flag| flag.to_string()));
        fields.join(",")
    }
}

fn name(heading: Option<Direction>) -> &'static str {
    heading.map_or("NEUTRAL", |direction| ["UP", "RIGHT", "DOWN", "LEFT"][direction as usize])
}

fn bits(all: &[Node], uneaten: &[Node]) -> String {
    all.iter().map(|node| if uneaten.binary_search(node).is_ok() { '1' } else { '0' }).collect()
}
