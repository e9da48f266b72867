//! A maze with its corridors laid end to end, so that a step along one is an addition.

use std::cmp::Reverse;
use std::ops::Range;

use crate::maze::{Maze, Node};

/// Each maze's spots are numbered from its own multiple of this. No track is as long, so a table
/// of this length needs no bounds checks.
pub const SPOTS: usize = 4096;
/// Every corridor takes up a whole number of chunks of this many spots, all on one page.
pub const CHUNK: usize = 16;
pub const PAGE: usize = 4 * CHUNK;
/// No junction has more ways out.
pub const MOST_EXITS: usize = 4;

/// A place on a track. A junction has a spot at the end of each of its corridors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot(pub i16);

impl Spot {
    /// Its place in its own maze's tables.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % SPOTS
    }

    #[inline(always)]
    pub fn chunk(self) -> usize {
        self.index() / CHUNK
    }

    #[inline(always)]
    pub fn page(self) -> usize {
        self.index() / PAGE
    }

    #[inline(always)]
    pub fn plus(self, step: i16) -> Self {
        Self(self.0 + step)
    }
}

/// A value for each spot.
pub type BySpot<T> = [T; SPOTS];
/// A value for each chunk.
pub type ByChunk<T> = [T; SPOTS / CHUNK];

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub struct Corridor {
    pub number: u8,
    /// The spots of its ends. Beyond an end lies a spare spot for each exit past two.
    pub first: Spot,
    pub last: Spot,
    chunks: u8,
    /// The bit of its power pill, or 0. No corridor has two, and none lies on an end.
    pub power_pill: u8,
    pub power_spot: Spot,
}

impl Corridor {
    #[inline(always)]
    pub fn chunks(&self) -> Range<usize> {
        self.first.chunk()..self.first.chunk() + usize::from(self.chunks)
    }

    /// The end that steps of 1 or of -1 lead to.
    pub fn end(&self, step: i16) -> Spot {
        if step > 0 { self.last } else { self.first }
    }
}

pub struct Track {
    pub maze: &'static Maze,
    /// The number of its first spot.
    pub origin: Spot,
    pub corridors: Vec<Corridor>,
    /// The node of each spot. Spare spots have node 0.
    pub nodes: Vec<Node>,
    corridor_of_chunk: ByChunk<Corridor>,
}

impl Track {
    pub fn of_level(level: u32) -> Self {
        let maze = Maze::of_level(level);
        let (corridors, nodes) = Default::default();
        let origin = Spot((Maze::number(level) * SPOTS) as i16);
        let mut track =
            Self { maze, origin, corridors, nodes, corridor_of_chunk: [Corridor::default(); _] };
        let whole = maze.corridors();
        let mut corridors: Vec<_> = whole.iter().flat_map(|nodes| pieces(maze, nodes)).collect();
        // The longest go first, so that the pages fill with few gaps.
        corridors.sort_by_key(|nodes| Reverse(chunks_for(maze, nodes)));
        for nodes in corridors {
            track.lay(nodes);
        }
        track.nodes.resize(track.nodes.len().next_multiple_of(PAGE), Node::default());
        track
    }

    fn lay(&mut self, nodes: &[Node]) {
        let (before, chunks) = (spares(self.maze, nodes[0]), chunks_for(self.maze, nodes));
        let mut begin = self.nodes.len();
        if begin % PAGE + chunks * CHUNK > PAGE {
            begin = begin.next_multiple_of(PAGE);
        }
        self.nodes.resize(begin + before, Node::default());
        self.nodes.extend(nodes);
        self.nodes.resize(begin + chunks * CHUNK, Node::default());

        let spot = |offset| self.origin.plus((begin + before + offset) as i16);
        let find = |(bit, pill)| Some((1_u8 << bit, spot(nodes.iter().position(|at| at == pill)?)));
        let power = self.maze.power_pills().iter().enumerate().find_map(find);
        let (power_pill, power_spot) = power.unwrap_or_default();
        let (first, last) = (spot(0), spot(nodes.len() - 1));
        let number = self.corridors.len() as u8;
        let corridor =
            Corridor { number, first, last, chunks: chunks as u8, power_pill, power_spot };
        self.corridor_of_chunk[first.chunk()..][..chunks].fill(corridor);
        self.corridors.push(corridor);
    }

    /// Every spot that somebody can stand on.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        self.corridors.iter().flat_map(|corridor| corridor.first.0..=corridor.last.0).map(Spot)
    }

    /// A table with a value for each of [those](Track::spots), and the default elsewhere.
    pub fn by_spot<T: Copy + Default>(&self, mut value: impl FnMut(Spot) -> T) -> BySpot<T> {
        let mut table = [T::default(); SPOTS];
        for spot in self.spots() {
            table[spot.index()] = value(spot);
        }
        table
    }

    /// The only spot of a node inside a corridor.
    pub fn spot_of(&self, node: Node) -> Spot {
        let mut inside = self.spots().filter(|&spot| !self.is_end(spot));
        inside.find(|&spot| self.node(spot) == node).expect("the node is inside a corridor")
    }

    /// Where a step from `spot` to the neighbouring node `next` lands, and which way along the
    /// corridor there it goes: 1 or -1.
    pub fn step(&self, spot: Spot, next: Node) -> (Spot, i16) {
        let along: &[_] = if self.is_end(spot) { &[] } else { &[(spot, 1), (spot, -1)] };
        let ends = self.corridors.iter().flat_map(|it| [(it.first, 1), (it.last, -1)]);
        let starts = along
            .iter()
            .copied()
            .chain(ends)
            .filter(|&(from, _)| self.node(from) == self.node(spot));
        let mut steps = starts.map(|(from, step)| (from.plus(step), step));
        steps.find(|&(to, _)| self.node(to) == next).expect("every edge is in a corridor")
    }

    fn is_end(&self, spot: Spot) -> bool {
        let corridor = self.corridor(spot);
        spot == corridor.first || spot == corridor.last
    }

    #[inline(always)]
    pub fn node(&self, spot: Spot) -> Node {
        self.nodes[spot.index()]
    }

    #[inline(always)]
    pub fn corridor(&self, spot: Spot) -> &Corridor {
        &self.corridor_of_chunk[spot.chunk()]
    }
}

/// A corridor, cut up until each piece fits a page and is the shortest walk between its ends.
fn pieces<'a>(maze: &Maze, nodes: &'a [Node]) -> Vec<&'a [Node]> {
    let length = nodes.len() - 1;
    let is_shortest = usize::from(maze.path(nodes[0], nodes[length])) == length;
    if is_shortest && chunks_for(maze, nodes) * CHUNK <= PAGE {
        return vec![nodes];
    }
    [pieces(maze, &nodes[..=length / 2]), pieces(maze, &nodes[length / 2..])].concat()
}

fn chunks_for(maze: &Maze, nodes: &[Node]) -> usize {
    (spares(maze, nodes[0]) + nodes.len() + spares(maze, nodes[nodes.len() - 1])).div_ceil(CHUNK)
}

fn spares(maze: &Maze, end: Node) -> usize {
    maze.exits(end).count() - 2
}

/// Up to four things as exactly four. The last repeats, and so wins no tie.
pub fn padded<T: Copy>(things: &[T]) -> [T; MOST_EXITS] {
    std::array::from_fn(|index| things[index.min(things.len() - 1)])
}
