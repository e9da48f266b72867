//! The x and y of every spot, for the metrics that go through walls.

use super::track::{SPOTS, Track};
use crate::batch::lanes::WIDTH;
use crate::maze::{MAZES, Point};

/// A point as one number: x in the low byte and y in the high one.
pub type Packed = i16;

pub fn pack(point: Point) -> Packed {
    i16::from_le_bytes([point.x, point.y])
}

/// The mazes that one batch has met, in one table, with each spot's point one place up. Any 16
/// bits are an index, so a look-up needs no check.
pub struct PointTable {
    points: Box<[Packed; (1 << 16) + 3]>,
    added: [bool; MAZES],
}

impl PointTable {
    pub fn new() -> Self {
        let points = vec![0; (1 << 16) + 3].try_into().expect("the lengths agree");
        Self { points, added: [false; _] }
    }

    /// Adds a maze, unless it is there already.
    pub fn add(&mut self, track: &Track) {
        let origin = track.origin.0 as usize;
        if !self.added[origin / SPOTS] {
            self.added[origin / SPOTS] = true;
            for (packed, &node) in self.points[origin + 1..].iter_mut().zip(&track.nodes) {
                *packed = pack(track.maze.point(node));
            }
        }
    }

    /// The points of the spots before, at and after each of `spots`, and one more that makes a word.
    #[inline(always)]
    pub fn look_around(&self, spots: &[i16; WIDTH], found: &mut [[Packed; 4]; WIDTH]) {
        let points = &*self.points;
        for (found, &spot) in found.iter_mut().zip(spots) {
            found.copy_from_slice(&points[usize::from(spot as u16)..][..4]);
        }
    }

    #[inline(always)]
    pub fn look_up(&self, spots: &[i16; WIDTH], found: &mut [Packed; WIDTH]) {
        let points = &*self.points;
        for (found, &spot) in found.iter_mut().zip(spots) {
            *found = points[usize::from(spot as u16) + 1];
        }
    }
}
