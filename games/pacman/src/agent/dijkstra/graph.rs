//! A maze as a graph of tiles, four nodes apart, with how long a ghost takes to reach each.

use std::collections::VecDeque;
use std::sync::OnceLock;

use crate::maze::{Direction, MAZES, Maze, Node, TILE};
use crate::state::Ghost;

/// Room for the tiles of any maze.
pub const TILES: usize = 352;

/// A number of ticks for each tile.
pub type Times = [u8; TILES];

/// A move to the next tile.
#[derive(Clone, Copy)]
pub struct Step {
    pub node: Node,
    pub tile: u16,
    pub ticks: u8,
    /// The only way on, unless the tile is a junction.
    pub onward: Option<Direction>,
}

pub struct TileGraph {
    /// By node, for those that are tiles.
    numbers: Vec<Option<u16>>,
    /// By tile and direction.
    steps: Vec<[Option<Step>; 4]>,
    /// For a ghost on each tile, by its heading.
    walks: Vec<[Times; 4]>,
    from_door: Times,
}

pub fn tiles(ticks: u8) -> f32 {
    f32::from(ticks) / f32::from(TILE)
}

impl TileGraph {
    pub fn of_level(level: u32) -> &'static Self {
        static BUILT: [OnceLock<TileGraph>; MAZES] = [const { OnceLock::new() }; MAZES];
        BUILT[Maze::number(level)].get_or_init(|| Self::new(Maze::of_level(level)))
    }

    fn new(maze: &Maze) -> Self {
        let tiles: Vec<_> = maze.nodes().filter(|&node| maze.is_on_tile(node)).collect();
        assert!(tiles.len() <= TILES);
        let number = |node| tiles.binary_search(&node).ok().map(|tile| tile as u16);
        let step = |from, way: Direction| {
            let ahead = std::iter::successors(Some(from), |&node| maze.neighbour(node, way));
            ahead.zip(0..).skip(1).find_map(|(node, ticks)| {
                let mut ways = maze.open(node).without(Some(way.reverse()));
                let onward = if ways.len() == 1 { ways.next() } else { None };
                Some(Step { node, tile: number(node)?, ticks, onward })
            })
        };
        let walk = |node, heading| {
            let ticks = ghost_walks(maze, node, heading);
            std::array::from_fn(|tile| tiles.get(tile).map_or(u8::MAX, |it| ticks[it.index()]))
        };
        Self {
            numbers: maze.nodes().map(number).collect(),
            steps: tiles.iter().map(|&it| Direction::ALL.map(|way| step(it, way))).collect(),
            walks: tiles.iter().map(|&it| Direction::ALL.map(|way| walk(it, Some(way)))).collect(),
            from_door: walk(maze.door(), None),
        }
    }

    pub fn tile(&self, node: Node) -> Option<u16> {
        self.numbers[node.index()]
    }

    pub fn step(&self, tile: u16, way: Direction) -> Option<Step> {
        self.steps[usize::from(tile)][way as usize]
    }

    /// A ghost's shortest walk to each tile: some ticks that all take, and then each one's own.
    pub fn walks(&self, maze: &Maze, ghost: &Ghost) -> (u8, &Times) {
        let Some(heading) = ghost.heading else { return (ghost.lair_time, &self.from_door) };
        let ahead = std::iter::successors(Some(ghost.node), |&node| maze.neighbour(node, heading));
        let next = (0..).zip(ahead).find_map(|(ticks, node)| Some((ticks, self.tile(node)?)));
        let (ticks, tile) = next.expect("between tiles the way is straight");
        (ticks, &self.walks[usize::from(tile)][heading as usize])
    }
}

/// The length of the shortest walk to each node that never turns back.
fn ghost_walks(maze: &Maze, start: Node, heading: Option<Direction>) -> Vec<u8> {
    let mut lengths = vec![[u8::MAX; 4]; maze.nodes().len()];
    // No ghost comes to a node out of a wall.
    let is_possible = heading.is_none_or(|way| maze.open(start).contains(way.reverse()));
    let mut frontier = VecDeque::new();
    if is_possible {
        frontier.push_back((start, heading, 0u8));
    }
    while let Some((node, heading, length)) = frontier.pop_front() {
        for (way, next) in maze.exits(node).filter(|(way, _)| heading != Some(way.reverse())) {
            let known = &mut lengths[next.index()][way as usize];
            if length + 1 < *known {
                *known = length + 1;
                frontier.push_back((next, Some(way), length + 1));
            }
        }
    }
    lengths[start.index()] = [0; 4];
    lengths.iter().map(|ways| ways.iter().copied().fold(u8::MAX, u8::min)).collect()
}
