//! The places where a ghost has a choice, with its ways toward and away from every node.

use super::track::{Spot, Track};
use crate::maze::{Direction, Node};

/// One of a ghost's options.
#[derive(Clone, Copy, Debug, Default)]
pub struct Way {
    /// Where the first step lands.
    pub to: Spot,
    pub step: i16,
    /// The next junction.
    pub end: Spot,
    /// The node of `to`.
    pub node: Node,
}

/// A junction as reached by one of its corridors, or the door.
pub struct Fork {
    /// The options, in the order of their directions.
    ways: [Way; 4],
    pub options: usize,
    /// The option that each wild order leads to, unless it leaves the ghost to its fallback.
    pub after_wild: [Option<u8>; 5],
    /// For each node, the option toward it in the low two bits, and the one away from it above.
    bearings: Box<[u8]>,
}

#[derive(Default)]
pub struct Forks {
    forks: Vec<Fork>,
    number_at: Vec<u8>,
}

impl Forks {
    pub fn new(track: &Track) -> Self {
        let ends = track.corridors.iter().flat_map(|it| [(it.first, -1), (it.last, 1)]);
        let arrivals = ends.map(|(end, step)| (end, Some(track.node(end.plus(-step)))));
        let mut this = Self { forks: Vec::new(), number_at: vec![0; track.comparisons.len()] };
        for (spot, behind) in arrivals.chain([(track.door, None)]) {
            this.number_at[spot.index()] = this.forks.len() as u8;
            this.forks.push(Fork::new(track, spot, behind));
        }
        this
    }

    #[inline(always)]
    pub fn at(&self, spot: Spot) -> &Fork {
        &self.forks[usize::from(self.number_at[spot.index()])]
    }
}

impl Fork {
    fn new(track: &Track, spot: Spot, behind: Option<Node>) -> Self {
        let (back, options): (Vec<_>, Vec<_>) =
            track.maze.exits(track.node(spot)).partition(|&(_, next)| Some(next) == behind);
        let heading = back.first().map(|(direction, _)| direction.reverse());
        let option = |direction| options.iter().position(|&(way, _)| Some(way) == direction);
        let after_wild = std::array::from_fn(|order| {
            option(Direction::ALL.get(order).copied()).or(option(heading)).map(|way| way as u8)
        });

        let mut ways = [Way::default(); 4];
        for (way, &(_, node)) in ways.iter_mut().zip(&options) {
            let (to, step) = track.step(spot, node);
            *way = Way { to, step, end: track.corridor(to).end(step), node };
        }
        // A fork with two options repeats the last, which wins no tie.
        let [a, b, c] = [0, 1, options.len() - 1].map(|way| track.maze.paths_from(ways[way].node));
        let bearing = |((&a, &b), &c): ((&u8, &u8), &u8)| {
            let toward = if c < a.min(b) { 2 } else { u8::from(b < a) };
            let away = if c > a.max(b) { 2 } else { u8::from(b > a) };
            toward | away << 2
        };
        let bearings = a.iter().zip(b).zip(c).map(bearing).collect();
        Self { ways, options: options.len(), after_wild, bearings }
    }

    #[inline(always)]
    pub fn way(&self, option: usize) -> Way {
        self.ways[option % self.ways.len()]
    }

    #[inline(always)]
    pub fn toward(&self, node: Node) -> usize {
        usize::from(self.bearings[node.index()] & 3)
    }

    #[inline(always)]
    pub fn away_from(&self, node: Node) -> usize {
        usize::from(self.bearings[node.index()] >> 2)
    }
}
