//! A maze with its corridors laid end to end, so that a step along one is an addition.

use std::ops::Range;

use crate::maze::{Maze, Node};

/// More spots than any track has. A table of this length needs no bounds checks.
const SPOTS: usize = 4096;
/// Every corridor takes up a whole number of chunks of this many spots.
pub const CHUNK: usize = 16;
pub const MOST_CHUNKS: usize = 4;
/// No junction has more ways out.
pub const MOST_EXITS: usize = 4;

/// A place on a track. A junction has a spot at the end of each of its corridors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot(pub i16);

impl Spot {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % SPOTS
    }

    #[inline(always)]
    pub fn plus(self, step: i16) -> Self {
        Self(self.0 + step)
    }
}

/// A value for each spot.
pub type BySpot<T> = [T; SPOTS];

#[derive(Clone, Debug)]
pub struct Corridor {
    /// The spots of its ends.
    pub first: Spot,
    pub last: Spot,
    /// The chunks that hold those, and a spare spot beyond an end for each exit past two.
    pub chunks: Range<usize>,
    /// The bit of its power pill, or 0. No corridor has two, and none lies on an end.
    pub power_pill: u8,
    pub power_spot: Spot,
}

impl Corridor {
    /// The end that steps of 1 or of -1 lead to.
    pub fn end(&self, step: i16) -> Spot {
        if step > 0 { self.last } else { self.first }
    }
}

pub struct Track {
    pub maze: &'static Maze,
    pub corridors: Vec<Corridor>,
    /// The node of each spot. Spare spots repeat the nearest end.
    pub nodes: Vec<Node>,
    corridor_of_chunk: [u8; SPOTS / CHUNK],
}

impl Track {
    pub fn new(maze: &'static Maze) -> Self {
        let mut track =
            Self { maze, corridors: Vec::new(), nodes: Vec::new(), corridor_of_chunk: [0; _] };
        maze.corridors().iter().for_each(|nodes| track.lay(nodes));
        track
    }

    /// Adds a corridor, in pieces if it is too long, or is not the shortest walk between its ends.
    fn lay(&mut self, nodes: &[Node]) {
        let length = nodes.len() - 1;
        let (first, last) = (nodes[0], nodes[length]);
        let [before, after] = [first, last].map(|end| self.maze.exits(end).count() - 2);
        let chunks = (before + nodes.len() + after).div_ceil(CHUNK);
        if chunks > MOST_CHUNKS || usize::from(self.maze.path(first, last)) < length {
            self.lay(&nodes[..=length / 2]);
            return self.lay(&nodes[length / 2..]);
        }

        let begin = self.nodes.len();
        self.nodes.resize(begin + before, first);
        self.nodes.extend(nodes);
        self.nodes.resize(begin + chunks * CHUNK, last);
        let chunks = begin / CHUNK..begin / CHUNK + chunks;
        self.corridor_of_chunk[chunks.clone()].fill(self.corridors.len() as u8);

        let spot = |offset| Spot((begin + before + offset) as i16);
        let find = |(bit, pill)| Some((1_u8 << bit, spot(nodes.iter().position(|at| at == pill)?)));
        let power = self.maze.power_pills().iter().enumerate().find_map(find);
        let (power_pill, power_spot) = power.unwrap_or_default();
        let (first, last) = (spot(0), spot(length));
        self.corridors.push(Corridor { first, last, chunks, power_pill, power_spot });
    }

    /// Every spot that somebody can stand on.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        self.corridors.iter().flat_map(|corridor| corridor.first.0..=corridor.last.0).map(Spot)
    }

    /// A table with a value for each of [those](Track::spots), and the default elsewhere.
    pub fn by_spot<T: Clone + Default>(&self, mut value: impl FnMut(Spot) -> T) -> Box<BySpot<T>> {
        let mut table = vec![T::default(); SPOTS];
        self.spots().for_each(|spot| table[spot.index()] = value(spot));
        table.try_into().ok().expect("the table has a value for each spot")
    }

    /// The only spot of a node inside a corridor.
    pub fn spot_of(&self, node: Node) -> Spot {
        let mut inside = self.spots().filter(|&spot| !self.is_end(spot));
        inside.find(|&spot| self.node(spot) == node).expect("the node is inside a corridor")
    }

    /// Where a step from `spot` to the neighbouring node `next` lands, and which way along the
    /// corridor there it goes: 1 or -1.
    pub fn step(&self, spot: Spot, next: Node) -> (Spot, i16) {
        let along = [(spot, 1), (spot, -1)].into_iter().filter(|_| !self.is_end(spot));
        let ends = self.corridors.iter().flat_map(|it| [(it.first, 1), (it.last, -1)]);
        let starts = along.chain(ends).filter(|&(from, _)| self.node(from) == self.node(spot));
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
    pub fn corridor_number(&self, spot: Spot) -> u8 {
        self.corridor_of_chunk[spot.index() / CHUNK]
    }

    #[inline(always)]
    pub fn corridor(&self, spot: Spot) -> &Corridor {
        &self.corridors[usize::from(self.corridor_number(spot))]
    }
}

/// Up to four things as exactly four. The last repeats, and so wins no tie.
pub fn padded<T: Copy>(things: &[T]) -> [T; MOST_EXITS] {
    std::array::from_fn(|index| things[index.min(things.len() - 1)])
}
