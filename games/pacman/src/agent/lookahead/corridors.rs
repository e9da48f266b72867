//! A maze as one-way corridors laid end to end, so that walking on is adding to a number.

use std::sync::OnceLock;

use crate::maze::{Direction, Directions, MAZES, Maze, Node};

pub const TILE: usize = crate::maze::TILE as usize;

/// A node, and the way by which someone came to it.
#[derive(Clone, Copy, Debug)]
pub struct Place(u16);

#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub node: Node,
    /// The steps to the next place where there is a choice.
    pub ahead: u8,
    /// Any way but back.
    pub options: Directions,
}

pub struct CorridorTable {
    /// First each node with no heading, then the corridors.
    stops: Vec<Stop>,
    /// Where a step from each node leads. Only the open directions mean anything.
    steps: Vec<[Place; 4]>,
}

impl Place {
    /// Standing on a node, free to go any way.
    pub fn free(node: Node) -> Self {
        Self(node.index() as u16)
    }

    /// So many steps on, which must not pass a choice.
    pub fn after(self, steps: usize) -> Self {
        Self(self.0 + steps as u16)
    }
}

impl CorridorTable {
    pub fn of_level(level: u32) -> &'static Self {
        static BUILT: [OnceLock<CorridorTable>; MAZES] = [const { OnceLock::new() }; MAZES];
        BUILT[Maze::number(level)].get_or_init(|| Self::new(Maze::of_level(level)))
    }

    fn new(maze: &Maze) -> Self {
        let free = |node| Stop { node, ahead: 0, options: maze.open(node) };
        let mut stops: Vec<_> = maze.nodes().map(free).collect();
        let mut steps = vec![[Place(0); 4]; stops.len()];
        let both_ways = |run: Vec<Node>| [run.iter().rev().copied().collect(), run];
        for corridor in maze.corridors().into_iter().flat_map(both_ways) {
            for (ahead, pair) in (0..corridor.len() as u8 - 1).rev().zip(corridor.windows(2)) {
                let (way, node) =
                    maze.exits(pair[0]).find(|exit| exit.1 == pair[1]).expect("they adjoin");
                steps[pair[0].index()][way as usize] = Place(stops.len() as u16);
                let options = maze.open(node).without(Some(way.reverse()));
                stops.push(Stop { node, ahead, options });
            }
        }
        Self { stops, steps }
    }

    pub fn stop(&self, place: Place) -> Stop {
        self.stops[usize::from(place.0)]
    }

    /// The stops from `place` to the next choice, both included.
    pub fn run(&self, place: Place) -> &[Stop] {
        &self.stops[place.0.into()..][..=self.stop(place).ahead.into()]
    }

    pub fn step(&self, from: Node, way: Direction) -> Place {
        self.steps[from.index()][way as usize]
    }

    pub fn place(&self, maze: &Maze, node: Node, heading: Option<Direction>) -> Place {
        let came = |way: Direction| Some(self.step(maze.neighbour(node, way.reverse())?, way));
        heading.and_then(came).unwrap_or(Place::free(node))
    }
}
