//! The tables that no game changes, built on first use and shared by every thread.

mod forks;
mod moves;
mod pages;
mod point_table;
mod routes;
mod sums;
mod track;

use std::array::from_fn;
use std::sync::OnceLock;

use forks::Forks;
pub use forks::{Fork, Way};
use moves::MoveTable;
pub use moves::Moves;
pub use pages::{CHUNKS_PER_PAGE, Page, prefetch};
#[cfg(test)]
pub use point_table::pack;
pub use point_table::{Packed, PointTable};
use routes::RouteTable;
pub use routes::{Row, Targets};
pub use sums::PillSums;
use track::{BySpot, Track};
pub use track::{CHUNK, Corridor, MOST_EXITS, PAGE, Spot};

use crate::maze::{MAZES, Maze, Node};
use crate::metric::Metric;
use crate::rules::{BY_POWER_PILL, POWER_PILLS};

/// A maze, whatever the metric.
pub struct MazeTables {
    pub track: Track,
    pub routes: RouteTable,
    pub forks: Forks,
    pub moves: MoveTable,
    /// A bit for each power pill that she is by, unless it is eaten.
    pub by_power_pills: BySpot<u8>,
    pub power_spots: [Spot; POWER_PILLS],
    pub start: Spot,
    pub door: Spot,
}

/// The slope of the power pills' field, and twice that of the junctions' plus one if the slope's
/// move wins a tie with the baseline.
pub type Landmarks = [i32; 2];

/// The slopes of a maze's fields by one metric.
pub struct FieldTables {
    pub pills: PillSums,
    /// For each set of uneaten power pills, as bits.
    landmarks: [Vec<Page<Landmarks>>; 1 << POWER_PILLS],
}

impl MazeTables {
    pub fn of_level(level: u32) -> &'static Self {
        static BUILT: [OnceLock<MazeTables>; MAZES] = [const { OnceLock::new() }; _];
        BUILT[Maze::number(level)].get_or_init(|| Self::new(Track::of_level(level)))
    }

    fn new(track: Track) -> Self {
        let maze = track.maze;
        let door = track.spot_of(maze.door());
        let by_power_pills = track.by_spot(|spot| {
            let is_by = |&pill| u8::from(maze.path(pill, track.node(spot)) < BY_POWER_PILL);
            maze.power_pills().iter().rev().fold(0, |bits, pill| bits << 1 | is_by(pill))
        });
        Self {
            routes: RouteTable::new(&track),
            forks: Forks::new(&track, door),
            moves: MoveTable::new(&track),
            by_power_pills,
            power_spots: maze.power_pills().map(|node| track.spot_of(node)),
            start: track.spot_of(maze.start()),
            door,
            track,
        }
    }
}

impl FieldTables {
    /// Those on a spot's page, while some power pills are uneaten.
    #[inline(always)]
    pub fn landmarks(&self, power_pills: u8, spot: Spot) -> &Page<Landmarks> {
        &self.landmarks[usize::from(power_pills) % (1 << POWER_PILLS)][spot.page()]
    }

    pub fn of_level(level: u32, metric: Metric) -> &'static Self {
        static BUILT: [[OnceLock<FieldTables>; MAZES]; Metric::NAMED.len()] =
            [const { [const { OnceLock::new() }; _] }; _];
        let built = &BUILT[metric as usize][Maze::number(level)];
        built.get_or_init(|| Self::new(MazeTables::of_level(level), metric))
    }

    fn new(tables: &MazeTables, metric: Metric) -> Self {
        let MazeTables { track, moves, .. } = tables;
        let slopes_of = |sources: &[Node]| {
            let mut sums = vec![0; track.nodes.len()];
            for &source in sources {
                let slopes = moves.slopes(track, metric, source);
                for (sum, slope) in sums.iter_mut().zip(slopes) {
                    *sum += slope;
                }
            }
            sums
        };
        let junctions = slopes_of(track.maze.junctions()).into_iter().zip(&moves.wins_tie);
        let junctions = Vec::from_iter(junctions.map(|(slope, &wins)| 2 * slope + i32::from(wins)));
        let landmarks = from_fn(|uneaten| {
            let bits = (0..POWER_PILLS).filter(|bit| uneaten >> bit & 1 == 1);
            let power = slopes_of(&Vec::from_iter(bits.map(|bit| track.maze.power_pills()[bit])));
            let pages = power.as_chunks::<PAGE>().0.iter().zip(junctions.as_chunks::<PAGE>().0);
            pages.map(|(power, junctions)| Page(from_fn(|at| [power[at], junctions[at]]))).collect()
        });
        Self { pills: PillSums::new(track, moves, metric), landmarks }
    }
}
