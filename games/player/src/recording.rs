//! The moves in a recorded game, each with the plans that she had.

use uphill_game::BadLine;
use uphill_pacman::State;
use uphill_pacman::agent::lookahead::{LookaheadConfig, MovePlan, Weights};
use uphill_pacman::maze::{Direction, Point};

/// Each state in which she made a move, and that move. She makes one whenever she leaves a tile,
/// and whenever she turns between two. There is at least one.
pub struct Recording(Vec<(State, Direction)>);

/// One move that she made, with the plans that the look-ahead agent sees in her place.
pub struct Move {
    /// The ticks before it.
    pub tick: u32,
    /// The level, from 0.
    pub level: u32,
    /// Where she stood.
    pub from: Point,
    /// Whether she had more than two ways to go.
    pub is_at_junction: bool,
    /// The direction that she took.
    pub made: Direction,
    /// The guess that she keeps going: straight on, or else the first way that is not back.
    pub onward: Direction,
    plans: Box<[MovePlan]>,
}

impl Recording {
    /// Reads the replay text of one whole game, or says which line is wrong.
    pub fn read(text: &str) -> Result<Self, BadLine> {
        let (mut moves, mut previous, mut last_line) = (Vec::new(), None, 1);
        for line in State::replay_lines(text) {
            let (line, after) = line?;
            // The line before the first tick is always the same, and most files leave it out.
            if previous.is_none() && after.tally.ticks == 1 {
                previous = Some(State::new(0));
            }
            if let Some(before) = previous.take()
                && let Some(made) = step(&before, &after).map_err(|why| BadLine { line, why })?
                && (before.maze.is_on_tile(before.pacman) || before.heading != Some(made))
            {
                moves.push((before, made));
            }
            previous = Some(after);
            last_line = line;
        }
        if moves.is_empty() {
            return Err(BadLine { line: last_line, why: "it ends before her first move".into() });
        }
        Ok(Self(moves))
    }

    /// Builds the tree of each move. This is the slow part, and any weights can then share it.
    pub fn moves(&self, config: &LookaheadConfig) -> Vec<Move> {
        self.0.iter().map(|(state, made)| Move::new(state, *made, config)).collect()
    }
}

/// The way that she went, unless she stood still or was put back at her start.
fn step(before: &State, after: &State) -> Result<Option<Direction>, String> {
    let [earlier, later] = [before, after].map(|state| state.tally.ticks);
    if earlier.checked_add(1) != Some(later) {
        return Err(format!("tick {later} follows tick {earlier}, so this is not one whole game"));
    }
    let was_reset = after.events.lost_life && after.tally.lives > 0;
    if was_reset || after.tally.level != before.tally.level || after.pacman == before.pacman {
        return Ok(None);
    }
    let step = before.maze.exits(before.pacman).find(|exit| exit.1 == after.pacman);
    let [from, to] = [before, after].map(|state| state.pacman.index());
    let jump = || format!("she jumps from node {from} to node {to}, which is not beside it");
    step.map(|(way, _)| Some(way)).ok_or_else(jump)
}

impl Move {
    fn new(state: &State, made: Direction, config: &LookaheadConfig) -> Self {
        // No weight is negative, so a plan is idle beside one that starts alike and is nowhere worse.
        let covers = |one: &MovePlan, other: &MovePlan| {
            one.way == other.way
                && one.features.0.iter().zip(&other.features.0).all(|(a, b)| a >= b)
        };
        let mut plans = Vec::new();
        config.plans(state, |plan| {
            if !plans.iter().any(|kept| covers(kept, &plan)) {
                plans.retain(|kept| !covers(&plan, kept));
                plans.push(plan);
            }
        });
        let mut options =
            state.maze.open(state.pacman).without(state.heading.map(Direction::reverse));
        let straight = state.heading.filter(|&way| options.contains(way));
        Self {
            tick: state.tally.ticks,
            level: state.tally.level,
            from: state.maze.point(state.pacman),
            is_at_junction: state.maze.is_junction(state.pacman),
            made,
            onward: straight.or(options.next()).expect("no maze has a dead end"),
            plans: plans.into(),
        }
    }

    /// The move that the look-ahead agent makes here.
    pub fn predict(&self, weights: &Weights) -> Direction {
        weights.choose(&self.plans)
    }

    pub(crate) fn is_predicted_by(&self, weights: &Weights) -> bool {
        self.predict(weights) == self.made
    }
}
