//! The shortest walk between two spots, as arithmetic on a table with a row for each corridor.
//!
//! A walk leaves one corridor by either end and enters the other by either end. The length of each
//! of those four routes is a constant, plus or minus each of the two spots' numbers.

use std::array::from_fn;

use fearless_simd::{Simd, i16x16, i64x4, prelude::*, u64x4};

use super::track::{Corridor, MOST_EXITS, Spot, Track};

/// The constants of the four routes, from one corridor to another.
pub type Routes = [i16; 4];

/// The sign of the spot that a walk starts from, and of the one that it goes to, in each route.
const FROM_SIGNS: Routes = [1, 1, -1, -1];
const TO_SIGNS: Routes = [1, -1, 1, -1];

/// About the length of a route that is never the shortest.
const CLOSED: i16 = 1000;

/// The routes from one corridor, by the number of the other. Any byte is an index.
pub type Row = [Routes; 256];

/// No track has more corridors.
const MOST_CORRIDORS: usize = 80;

/// The rows overlap, so that no cache holds their unused ends.
pub struct RouteTable(Box<[Routes; 256 * MOST_CORRIDORS + 256]>);

/// Four spots to measure to at once.
#[derive(Clone, Copy, Default)]
pub struct Targets {
    /// For each target, its spot with the sign that it has in each route.
    signed_spots: [i16; 16],
    corridors: [u8; MOST_EXITS],
}

impl RouteTable {
    pub fn new(track: &Track) -> Self {
        let between = |from: &Corridor, to: &Corridor| {
            // Within a corridor, one route gives the spots' difference, whose size is the walk.
            if from.first == to.first {
                let closed = |route| CLOSED - (FROM_SIGNS[route] + TO_SIGNS[route]) * from.first.0;
                return [closed(0), 0, closed(2), closed(3)];
            }
            from_fn(|route| {
                let (from_sign, to_sign) = (FROM_SIGNS[route], TO_SIGNS[route]);
                let (exit, entry) = (from.end(-from_sign), to.end(-to_sign));
                let outside = track.maze.path(track.node(exit), track.node(entry));
                i16::from(outside) - from_sign * exit.0 - to_sign * entry.0
            })
        };
        let mut table = vec![Routes::default(); 256 * MOST_CORRIDORS + 256];
        for (from, row) in track.corridors.iter().zip(table.chunks_mut(MOST_CORRIDORS)) {
            for (number, to) in track.corridors.iter().enumerate() {
                row[number] = between(from, to);
            }
        }
        Self(table.try_into().expect("the lengths agree"))
    }

    #[inline(always)]
    pub fn from(&self, corridor: u8) -> &Row {
        self.0[usize::from(corridor) * MOST_CORRIDORS..].first_chunk().expect("it is padded")
    }
}

impl Targets {
    #[inline(always)]
    pub fn new(track: &Track, spots: [Spot; MOST_EXITS]) -> Self {
        Self {
            signed_spots: from_fn(|lane| spots[lane / 4].0 * TO_SIGNS[lane % 4]),
            corridors: spots.map(|spot| track.corridor(spot).number),
        }
    }

    #[inline(always)]
    pub fn spot(&self, target: usize) -> Spot {
        Spot(self.signed_spots[target % MOST_EXITS * 4])
    }

    #[inline(always)]
    pub fn corridor(&self, target: usize) -> u8 {
        self.corridors[target % MOST_EXITS]
    }

    /// The shortest walks to the targets from `spot`, whose corridor has `row`.
    #[inline(always)]
    pub fn paths<S: Simd>(&self, simd: S, row: &Row, spot: Spot) -> i64x4<S> {
        let word = |target: usize| {
            let routes = row[usize::from(self.corridors[target])];
            u64::from_ne_bytes(from_fn(|byte| routes[byte / 2].to_ne_bytes()[byte % 2]))
        };
        let constants: i16x16<S> = u64x4::from_fn(simd, word).bitcast();
        let from = i16x16::load_array(simd, const { tiled(FROM_SIGNS) }) * spot.0;
        let lengths = (constants + from + i16x16::load_array_ref(simd, &self.signed_spots)).abs();
        // The zeros that the shifts bring in leave each target's least length alone in its word.
        let lengths = lengths.min((lengths.bitcast::<u64x4<S>>() >> 32).bitcast::<i16x16<S>>());
        lengths.min((lengths.bitcast::<u64x4<S>>() >> 16).bitcast::<i16x16<S>>()).bitcast()
    }
}

const fn tiled([a, b, c, d]: Routes) -> [i16; 16] {
    [a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d]
}

#[cfg(test)]
mod tests {
    use fearless_simd::Fallback;

    use super::*;
    use crate::batch::tables::track::padded;

    #[test]
    fn routes_give_every_shortest_walk() {
        for track in [0, 1, 2, 3].map(Track::of_level) {
            let (table, spots) = (RouteTable::new(&track), Vec::from_iter(track.spots()));
            for four in spots.chunks(4).map(padded) {
                let targets = Targets::new(&track, four);
                for &from in &spots {
                    let row = table.from(track.corridor(from).number);
                    let walk = |to| i64::from(track.maze.path(track.node(from), track.node(to)));
                    assert_eq!(*targets.paths(Fallback::new(), row, from), four.map(walk));
                }
            }
        }
    }
}
