//! A maze as a graph of nodes, built on first use and shared by every thread.

mod geometry;
mod paths;
mod picture;

use std::hint::select_unpredictable;
use std::sync::OnceLock;

pub use geometry::{BOTTOM_EDGE, Direction, Directions, Node, Point, RIGHT_EDGE, TILE};
use paths::Paths;
pub use picture::Tile;
use picture::{PICTURES, Picture};

use crate::rules::POWER_PILLS;

/// How many mazes there are. The levels take them in turn.
pub const MAZES: usize = 4;

/// No maze has as many nodes, and a power of two spares the bounds checks.
pub(crate) const MOST_NODES: usize = 2048;

const START: Point = Point { x: 54, y: 92 };
const DOOR: Point = Point { x: 54, y: 44 };
const LAIR: Point = Point { x: 50, y: 56 };

/// All that is known of one node, together, since a tick asks for most of it.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Cell {
    /// Only those in open directions mean anything.
    neighbours: [Node; 4],
    open: Directions,
    is_junction: bool,
    point: Point,
    tile: Tile,
}

/// The walls, the food that a level starts with, and the shortest walks between all nodes.
pub struct Maze {
    cells: [Cell; MOST_NODES],
    lair: Node,
    pills: Vec<Node>,
    power_pills: [Node; POWER_PILLS],
    junctions: Vec<Node>,
    start: Node,
    door: Node,
    paths: Paths,
}

impl Maze {
    /// Which of the mazes A to D a level is played in, from 0.
    pub fn number(level: u32) -> usize {
        level as usize % MAZES
    }

    /// The maze that a level is played in. Levels count from 0.
    pub fn of_level(level: u32) -> &'static Self {
        static BUILT: [OnceLock<Box<Maze>>; MAZES] = [const { OnceLock::new() }; MAZES];
        let number = Self::number(level);
        BUILT[number].get_or_init(|| Self::new(&PICTURES[number]).into())
    }

    fn new(picture: &Picture) -> Self {
        let nodes = picture.nodes();
        let find = |point: Point| {
            let found = nodes.binary_search_by_key(&(point.y, point.x), |(at, _)| (at.y, at.x));
            found.ok().map(|index| Node(index as u16))
        };
        let holding = |wanted| -> Vec<Node> {
            let numbered = (0..).map(Node).zip(&nodes);
            numbered.filter(|(_, (_, tile))| *tile == wanted).map(|(node, _)| node).collect()
        };
        let cell = |(point, tile): (Point, Tile), ways: [Option<Node>; 4]| Cell {
            neighbours: ways.map(Option::unwrap_or_default),
            open: Direction::ALL.into_iter().filter(|&way| ways[way as usize].is_some()).collect(),
            is_junction: ways.iter().flatten().count() > 2,
            point,
            tile,
        };
        let mut cells = [cell((LAIR, Tile::Empty), [None; 4]); MOST_NODES];
        for (place, &node) in cells.iter_mut().zip(&nodes) {
            *place = cell(node, Direction::ALL.map(|way| find(node.0.step(way))));
        }
        let mut maze = Self {
            cells,
            lair: Node(nodes.len() as u16),
            pills: holding(Tile::Pill),
            power_pills: holding(Tile::PowerPill).try_into().expect("four power pills"),
            junctions: Vec::new(),
            start: find(START).expect("her start is a node"),
            door: find(DOOR).expect("the door is a node"),
            paths: Paths::default(),
        };
        maze.junctions = maze.nodes().filter(|&node| maze.is_junction(node)).collect();
        let neighbours = |node| maze.exits(node).map(|(_, next)| next);
        maze.paths = Paths::new(nodes.len(), &maze.junctions, &maze.corridors(), neighbours);
        maze
    }

    /// Every node but the lair.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node> + Clone + use<> {
        (0..self.lair().0).map(Node)
    }

    /// The node with this number, which may be the lair.
    pub fn node(&self, number: u16) -> Option<Node> {
        if Node(number) <= self.lair() { Some(Node(number)) } else { None }
    }

    /// The nodes that hold a pill when a level starts, in order.
    pub fn pills(&self) -> &[Node] {
        &self.pills
    }

    /// The nodes that hold a power pill when a level starts, in order.
    pub fn power_pills(&self) -> &[Node; POWER_PILLS] {
        &self.power_pills
    }

    /// The nodes with more than two ways out, in order.
    pub fn junctions(&self) -> &[Node] {
        &self.junctions
    }

    /// Where she starts.
    pub fn start(&self) -> Node {
        self.start
    }

    /// Where ghosts come out of the lair.
    pub fn door(&self) -> Node {
        self.door
    }

    /// Where ghosts wait. No walk leads to it.
    pub fn lair(&self) -> Node {
        self.lair
    }

    #[inline]
    fn cell(&self, node: Node) -> &Cell {
        &self.cells[node.index() % MOST_NODES]
    }

    /// Where a node lies on the screen.
    #[inline]
    pub fn point(&self, node: Node) -> Point {
        self.cell(node).point
    }

    /// The next node in a direction, unless a wall is in the way.
    #[inline]
    pub fn neighbour(&self, node: Node, direction: Direction) -> Option<Node> {
        let next = self.cell(node).neighbours[direction as usize];
        if self.open(node).contains(direction) { Some(next) } else { None }
    }

    /// The directions from a node that no wall blocks.
    #[inline]
    pub fn open(&self, node: Node) -> Directions {
        self.cell(node).open
    }

    /// The open directions from a node, in order, each with the neighbour that it leads to.
    #[inline]
    pub fn exits(&self, node: Node) -> impl Iterator<Item = (Direction, Node)> + use<> {
        let neighbours = self.cell(node).neighbours;
        self.open(node).map(move |direction| (direction, neighbours[direction as usize]))
    }

    /// Of some open `ways` from a node, the one whose neighbour costs least. The first wins a tie.
    /// Every direction is costed, as that is quicker than a branch on each.
    #[inline]
    pub fn cheapest(
        &self,
        node: Node,
        ways: Directions,
        cost: impl Fn(Node) -> u32,
    ) -> Option<Direction> {
        let key = |way: Direction| {
            let key = cost(self.cell(node).neighbours[way as usize]) << 2 | way as u32;
            select_unpredictable(ways.contains(way), key, u32::MAX)
        };
        let least = Direction::ALL.map(key).into_iter().fold(u32::MAX, u32::min);
        if least == u32::MAX { None } else { Some(Direction::ALL[least as usize % 4]) }
    }

    /// Whether a node has more than two ways out.
    #[inline]
    pub fn is_junction(&self, node: Node) -> bool {
        self.cell(node).is_junction
    }

    /// Whether a node is the middle of a tile. Those lie on the grid of the pills, and at every
    /// corner and junction off it.
    #[inline]
    pub fn is_on_tile(&self, node: Node) -> bool {
        let Cell { open, point, .. } = *self.cell(node);
        let runs = |way: Direction| open.without(Some(way)).without(Some(way.reverse())).len() == 0;
        let is_between = runs(Direction::Up) && !point.y.is_multiple_of(TILE)
            || runs(Direction::Left) && !point.x.is_multiple_of(TILE);
        !is_between
    }

    /// What lies on a node when a level starts.
    #[inline]
    pub fn tile(&self, node: Node) -> Tile {
        self.cell(node).tile
    }

    /// The length of the shortest walk between two nodes, neither of them the lair.
    #[inline]
    pub fn path(&self, from: Node, to: Node) -> u8 {
        self.paths.from(from)[to.index()]
    }

    /// The length of the shortest walk to each node, by its number.
    #[inline]
    pub fn paths_from(&self, from: Node) -> &[u8] {
        self.paths.from(from)
    }

    /// Whether the shortest walk between two nodes is `limit` or less.
    #[inline]
    pub fn is_within(&self, from: Node, to: Node, limit: u8) -> bool {
        // Mostly the points tell, which spares a look into a table that no near cache holds.
        self.point(from).walk_without_walls(self.point(to)) <= limit && self.path(from, to) <= limit
    }

    /// Each run of nodes from one junction to the next, both included, listed in one direction.
    pub fn corridors(&self) -> Vec<Vec<Node>> {
        let mut corridors = Vec::new();
        for &junction in &self.junctions {
            for (_, first) in self.exits(junction) {
                let mut corridor = vec![junction, first];
                while let [.., behind, here] = corridor[..]
                    && !self.is_junction(here)
                {
                    let onward = self.exits(here).map(|(_, next)| next);
                    corridor.extend(onward.filter(|&next| next != behind));
                }
                if corridor.iter().lt(corridor.iter().rev()) {
                    corridors.push(corridor);
                }
            }
        }
        corridors
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mazes_have_the_frameworks_counts() {
        let counts = [0, 1, 2, 3]
            .map(Maze::of_level)
            .map(|maze| (maze.nodes().len() + 1, maze.pills().len(), maze.junctions().len()));
        assert_eq!(counts, [(1293, 220, 38), (1319, 240, 36), (1380, 238, 44), (1309, 234, 40)]);
    }

    /// Only the true distances are 0 at the source and one more than the best neighbour elsewhere.
    #[test]
    fn paths_are_shortest_walks() {
        for maze in [0, 1, 2, 3].map(Maze::of_level) {
            for (from, to) in maze.nodes().flat_map(|from| maze.nodes().map(move |to| (from, to))) {
                let by_neighbour = maze.exits(to).map(|(_, next)| maze.path(from, next) + 1).min();
                let expected = if from == to { Some(0) } else { by_neighbour };
                assert_eq!(Some(maze.path(from, to)), expected);
            }
        }
    }
}
