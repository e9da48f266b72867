//! The framework's replay text, in which each line is the state after a tick.

use std::str::FromStr;

use uphill_game::BadLine;

use super::{Events, State};
use crate::maze::{Direction, Maze, Node};
use crate::rules::{FIRST_BOUNTY, GHOSTS};

const FIELDS: usize = 35;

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

    /// Reads a replay's states, of which there is at least one.
    pub fn read_replay(text: &str) -> Result<Vec<Self>, BadLine> {
        Self::replay_lines(text).map(|line| Ok(line?.1)).collect()
    }

    /// Each state of a replay, with its line's number. A replay does not record the seed or the
    /// totals eaten, so those are as at the start of a game from seed 0.
    pub fn replay_lines(text: &str) -> impl Iterator<Item = Result<(usize, Self), BadLine>> {
        let mut lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
        let mut is_empty = text.trim().is_empty();
        let mut bounty = FIRST_BOUNTY;
        std::iter::from_fn(move || {
            if is_empty {
                is_empty = false;
                return Some(Err(BadLine { line: 1, why: "it is empty".into() }));
            }
            let (line, text) = lines.next()?;
            let mut state = match Self::from_replay_line(text) {
                Ok(state) => state,
                Err(why) => return Some(Err(BadLine { line, why })),
            };
            bounty = state.bounty_after(bounty);
            state.bounty = bounty;
            Some(Ok((line, state)))
        })
    }

    /// A replay does not record the bounty, but it follows from the last one and what she ate.
    fn bounty_after(&self, last: u32) -> u32 {
        let Events { lost_life, ate_ghost, ate_power_pill, .. } = self.events;
        if lost_life || self.level_ticks == 0 {
            return FIRST_BOUNTY;
        }
        let before = if ate_power_pill { FIRST_BOUNTY } else { last };
        let eaten = ate_ghost.iter().filter(|&&ate| ate).count();
        (before << eaten).min(FIRST_BOUNTY << GHOSTS)
    }

    fn from_replay_line(line: &str) -> Result<Self, String> {
        let count = line.split(',').count();
        if count != FIELDS {
            return Err(format!(
                "a Pac-Man replay has {FIELDS} fields between commas on a line, and this has {count}"
            ));
        }
        let mut fields = Fields((1..).zip(line.split(',')));
        let mut state = Self::new(0);
        let maze_number: usize = fields.number()?;
        state.tally.ticks = fields.number()?;
        state.tally.score = fields.number()?;
        state.level_ticks = fields.number()?;
        state.tally.level = fields.read(&format!("a level in maze {maze_number}"), |text| {
            text.parse().ok().filter(|&level| Maze::number(level) == maze_number)
        })?;
        let maze = Maze::of_level(state.tally.level);
        state.maze = maze;
        state.pacman = fields.read("a node outside the lair", |text| {
            maze.node(text.parse().ok()?).filter(|&node| node != maze.lair())
        })?;
        state.heading = fields.heading()?;
        state.tally.lives = fields.number()?;
        state.extra_life_given = fields.flag()?;
        for ghost in &mut state.ghosts {
            ghost.node = fields.read("a node of the maze", |text| maze.node(text.parse().ok()?))?;
            ghost.edible_time = fields.number()?;
            ghost.lair_time = fields.number()?;
            ghost.heading = fields.heading()?;
        }
        state.pills = fields.uneaten(maze.pills())?;
        state.power_pills = fields.uneaten(maze.power_pills())?;
        state.last_reversal = fields.read("a tick or -1", |text| match text {
            "-1" => Some(None),
            _ => text.parse().ok().map(Some),
        })?;
        state.events.lost_life = fields.flag()?;
        for eaten in &mut state.events.ate_ghost {
            *eaten = fields.flag()?;
        }
        state.events.ate_pill = fields.flag()?;
        state.events.ate_power_pill = fields.flag()?;
        Ok(state)
    }
}

/// The fields of a line that are still to be read, with their numbers.
struct Fields<I>(I);

impl<'a, I: Iterator<Item = (usize, &'a str)>> Fields<I> {
    fn read<T>(&mut self, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        let (number, text) = self.0.next().expect("the fields were counted");
        parse(text.trim()).ok_or_else(|| {
            let start: String = text.chars().take(24).collect();
            let rest = if start.len() < text.len() { "…" } else { "" };
            format!("field {number} must be {what}, not {start:?}{rest}")
        })
    }

    fn number<T: FromStr>(&mut self) -> Result<T, String> {
        self.read("a whole number in its range", |text| text.parse().ok())
    }

    fn flag(&mut self) -> Result<bool, String> {
        self.read("true or false", |text| text.to_ascii_lowercase().parse().ok())
    }

    fn heading(&mut self) -> Result<Option<Direction>, String> {
        self.read("UP, RIGHT, DOWN, LEFT or NEUTRAL", |text| {
            let mut headings = Direction::ALL.into_iter().map(Some).chain([None]);
            headings.find(|&heading| name(heading).eq_ignore_ascii_case(text))
        })
    }

    fn uneaten(&mut self, all: &[Node]) -> Result<Vec<Node>, String> {
        self.read(&format!("{} ones and zeros", all.len()), |text| {
            let fits = text.len() == all.len() && text.bytes().all(|bit| b"01".contains(&bit));
            if !fits {
                return None;
            }
            let uneaten = all.iter().zip(text.bytes()).filter(|&(_, bit)| bit == b'1');
            Some(uneaten.map(|(&node, _)| node).collect())
        })
    }
}

fn name(heading: Option<Direction>) -> &'static str {
    match heading {
        Some(Direction::Up) => "UP",
        Some(Direction::Right) => "RIGHT",
        Some(Direction::Down) => "DOWN",
        Some(Direction::Left) => "LEFT",
        None => "NEUTRAL",
    }
}

fn bits(all: &[Node], uneaten: &[Node]) -> String {
    all.iter().map(|node| if uneaten.binary_search(node).is_ok() { '1' } else { '0' }).collect()
}
