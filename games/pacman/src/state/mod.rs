//! Everything that there is to know about a game between two ticks, and the rules that change it.

mod orders;
mod replay;
mod tick;

use crate::maze::{Direction, Directions, Maze, Node};
use crate::rng::{Draw, GameRng};
use crate::rules::{BY_POWER_PILL, FIRST_BOUNTY, GHOSTS, Timing};
use crate::tally::Tally;

/// A game between two ticks. An agent may read all of it but the random numbers.
#[derive(Clone)]
pub struct State {
    /// The maze of this level.
    pub maze: &'static Maze,
    /// Where she is.
    pub pacman: Node,
    /// The way that she last moved, or `None` if a wall stopped her.
    pub heading: Option<Direction>,
    /// Blinky, Pinky, Inky and Sue.
    pub ghosts: [Ghost; GHOSTS],
    /// The uneaten pills, in order.
    pub pills: Vec<Node>,
    /// The uneaten power pills, in order.
    pub power_pills: Vec<Node>,
    /// The score, the lives and the other totals so far.
    pub tally: Tally,
    /// The ticks completed on this level.
    pub level_ticks: u32,
    /// What the next ghost eaten scores.
    pub bounty: u32,
    /// Whether her score has earned the one extra life.
    pub extra_life_given: bool,
    /// The tick in which a ghost last turned round.
    pub last_reversal: Option<u32>,
    /// What happened in the latest tick.
    pub events: Events,
    /// Whether she has lost her last life, or time has run out.
    pub over: bool,
    rng: GameRng,
}

/// One of the four ghosts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ghost {
    /// Where it is, which may be the lair.
    pub node: Node,
    /// The way that it last moved, or `None` until its first step from the lair's door.
    pub heading: Option<Direction>,
    /// The ticks for which it stays edible.
    pub edible_time: u8,
    /// The ticks until it leaves the lair.
    pub lair_time: u8,
}

/// What happened in the latest tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Events {
    /// A ghost caught her.
    pub lost_life: bool,
    /// For each ghost, whether she ate it.
    pub ate_ghost: [bool; GHOSTS],
    /// She ate a pill.
    pub ate_pill: bool,
    /// She ate a power pill.
    pub ate_power_pill: bool,
}

impl State {
    /// The state before the first tick.
    pub fn new(seed: u64) -> Self {
        let mut state = Self {
            maze: Maze::of_level(0),
            pacman: Node::default(),
            heading: None,
            ghosts: Default::default(),
            pills: Vec::new(),
            power_pills: Vec::new(),
            tally: Tally::at_start(),
            level_ticks: 0,
            bounty: FIRST_BOUNTY,
            extra_life_given: false,
            last_reversal: None,
            events: Events::default(),
            over: false,
            rng: GameRng::new(seed),
        };
        state.start_level(0);
        state
    }

    /// The ghosts that are not in the lair.
    pub fn ghosts_out(&self) -> impl Iterator<Item = &Ghost> {
        self.ghosts.iter().filter(|ghost| ghost.is_out())
    }

    /// The length of her shortest walk to a node.
    pub fn path_to(&self, node: Node) -> u8 {
        self.maze.path(self.pacman, node)
    }

    /// Whether she is so near an uneaten power pill that wary ghosts flee.
    pub fn is_by_power_pill(&self) -> bool {
        self.power_pills
            .iter()
            .any(|&node| self.maze.is_within(node, self.pacman, BY_POWER_PILL - 1))
    }

    /// This tick's random number for an agent. It tells nothing of the ghosts'.
    pub(crate) fn agent_draw(&self) -> Draw {
        self.rng.agent_draw(self.tally.ticks)
    }

    fn timing(&self) -> Timing {
        Timing::of_level(self.tally.level)
    }

    fn start_level(&mut self, level: u32) {
        self.tally.level = level;
        self.level_ticks = 0;
        self.maze = Maze::of_level(level);
        self.pills = self.maze.pills().to_vec();
        self.power_pills = self.maze.power_pills().to_vec();
        self.reset();
    }

    fn reset(&mut self) {
        self.pacman = self.maze.start();
        self.heading = Some(Direction::Left);
        self.ghosts = self.timing().lair.map(|time| Ghost::in_lair(self.maze, time));
        self.bounty = FIRST_BOUNTY;
    }
}

impl Ghost {
    fn in_lair(maze: &Maze, lair_time: u8) -> Self {
        Self { node: maze.lair(), heading: None, edible_time: 0, lair_time }
    }

    /// Whether it has left the lair.
    pub fn is_out(&self) -> bool {
        self.lair_time == 0
    }

    /// Whether she would eat it if they met.
    pub fn is_edible(&self) -> bool {
        self.edible_time > 0
    }

    /// Whether it moves in this tick. An edible ghost moves in every other.
    pub fn is_due(&self) -> bool {
        self.is_out() & ((self.edible_time == 0) | (self.edible_time % 2 == 1))
    }

    /// Whether it has more than one way to go.
    pub fn has_choice(&self, maze: &Maze) -> bool {
        self.heading.is_none() | maze.is_junction(self.node)
    }

    /// The ways that it may go: any but back.
    pub fn options(&self, maze: &Maze) -> Directions {
        maze.open(self.node).without(self.heading.map(Direction::reverse))
    }
}
