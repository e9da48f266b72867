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

/// The constant of a route that is never the shortest.
const CLOSED: i16 = 12_000;

/// The routes from one corridor, by the number of the other. Any byte is an index.
pub type Row = [Routes; 256];

pub struct RouteTable {
    /// The rows overlap, so that no cache holds their unused ends.
    routes: Vec<Routes>,
    corridors: usize,
}

/// Four spots to measure to at once.
#[derive(Clone, Copy, Default)]
pub struct Targets {
    signed_spots: [i16; 16],
    corridors: [u8; MOST_EXITS],
}

impl RouteTable {
    pub fn new(track: &Track) -> Self {
        let between = |from: &Corridor, to: &Corridor| {
            // Within a corridor, one route gives the spots' difference, whose size is the walk.
            if from.first == to.first {
                return [CLOSED, 0, CLOSED, CLOSED];
            }
            from_fn(|route| {
                let (from_sign, to_sign) = (FROM_SIGNS[route], TO_SIGNS[route]);
                let (exit, entry) = (from.end(-from_sign), to.end(-to_sign));
                let outside = track.maze.path(track.node(exit), track.node(entry));
                i16::from(outside) - from_sign * exit.0 - to_sign * entry.0
            })
        };
        let all = &track.corridors;
        let pairs = all.iter().flat_map(|from| all.iter().map(move |to| between(from, to)));
        Self { routes: pairs.chain([Routes::default(); 256]).collect(), corridors: all.len() }
    }

    #[inline(always)]
    pub fn from(&self, corridor: u8) -> &Row {
        self.routes[usize::from(corridor) * self.corridors..].first_chunk().expect("it is padded")
    }
}

impl Targets {
    #[inline(always)]
    pub fn new(track: &Track, spots: [Spot; MOST_EXITS]) -> Self {
        Self {
            signed_spots: from_fn(|lane| spots[lane / 4].0 * TO_SIGNS[lane % 4]),
            corridors: spots.map(|spot| track.corridor_number(spot)),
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
        let [a, b, c, d] = self.corridors;
        let word = |corridor: u8| {
            let routes = row[usize::from(corridor)];
            u64::from_ne_bytes(from_fn(|byte| routes[byte / 2].to_ne_bytes()[byte % 2]))
        };
        let constants: i16x16<S> =
            u64x4::load_array(simd, [word(a), word(b), word(c), word(d)]).bitcast();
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
    use crate::maze::Maze;

    #[test]
    fn routes_give_every_shortest_walk() {
        for track in [0, 1, 2, 3].map(|level| Track::new(Maze::of_level(level))) {
            let (table, spots) = (RouteTable::new(&track), Vec::from_iter(track.spots()));
            for four in spots.chunks(4).map(super::super::track::padded) {
                let targets = Targets::new(&track, four);
                for &from in &spots {
                    let row = table.from(track.corridor_number(from));
                    let walk = |to| i64::from(track.maze.path(track.node(from), track.node(to)));
                    assert_eq!(*targets.paths(Fallback::new(), row, from), four.map(walk));
                }
            }
        }
    }
}
