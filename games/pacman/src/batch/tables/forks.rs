//! The places where a ghost chooses its way: the ends of corridors, and the door.

use super::routes::Targets;
use super::track::{ByChunk, MOST_EXITS, Spot, Track, padded};
use crate::maze::{Direction, Node};

/// A ghost's course along a corridor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Way {
    /// 1 or -1, or 0 while it has no heading.
    pub step: i16,
    /// The spot of its next choice.
    pub end: Spot,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Fork {
    /// Where the first step of each option lands, in the order of their directions.
    pub targets: Targets,
    pub ways: [Way; MOST_EXITS],
    pub options: u8,
    /// The option that each wild order leads to, unless it leaves the ghost to its fallback.
    pub after_wild: [Option<u8>; 5],
}

/// By the step with which a ghost reaches a fork, and the chunk of its spot.
pub struct Forks(Box<[ByChunk<Fork>; 4]>);

impl Forks {
    pub fn new(track: &Track, door: Spot) -> Self {
        let mut forks: Box<[ByChunk<Fork>; 4]> = Box::new([[Fork::default(); _]; _]);
        let ends = track.corridors.iter().flat_map(|it| [(it.first, -1), (it.last, 1)]);
        for (spot, step) in ends.chain([(door, 0)]) {
            let behind = if step == 0 { None } else { Some(track.node(spot.plus(-step))) };
            forks[step as usize % 4][spot.chunk()] = Fork::new(track, spot, behind);
        }
        Self(forks)
    }

    #[inline(always)]
    pub fn at(&self, spot: Spot, step: i16) -> &Fork {
        &self.0[step as usize % 4][spot.chunk()]
    }
}

impl Fork {
    /// The fork at `spot` for a ghost that came from `behind`.
    fn new(track: &Track, spot: Spot, behind: Option<Node>) -> Self {
        let (back, options): (Vec<_>, Vec<_>) =
            track.maze.exits(track.node(spot)).partition(|&(_, next)| Some(next) == behind);
        let heading = back.first().map(|(direction, _)| direction.reverse());
        let option = |direction| options.iter().position(|&(way, _)| Some(way) == direction);
        let after_wild = std::array::from_fn(|order| {
            option(Direction::ALL.get(order).copied()).or(option(heading)).map(|way| way as u8)
        });
        let steps = padded(&options).map(|(_, next)| track.step(spot, next));
        Self {
            targets: Targets::new(track, steps.map(|(to, _)| to)),
            ways: steps.map(|(to, step)| Way { step, end: track.corridor(to).end(step) }),
            options: options.len() as u8,
            after_wild,
        }
    }
}
