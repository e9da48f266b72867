//! Everything about one maze and one metric that does not change during a game.

use std::sync::OnceLock;

use super::chart::{Charts, HerMark, her_mark};
use super::pills::PillSums;
use super::track::{BySpot, Spot, Track, by_spot};
use crate::maze::{MAZES, Maze, Node};
use crate::metric::Metric;
use crate::rules::POWER_PILLS;

/// What she needs to know of the spot that she stands on.
#[derive(Clone, Copy, Default)]
pub struct Site {
    pub behind: HerMark,
    pub here: HerMark,
    pub ahead: HerMark,
    pub junction_slope: i32,
}

pub struct Terrain {
    pub track: &'static Track,
    pub charts: Charts,
    pub sites: Box<BySpot<Site>>,
    pub pills: PillSums,
    /// For each set of uneaten power pills, as bits.
    pub power_slopes: [Box<BySpot<i32>>; 1 << POWER_PILLS],
    pub power_spots: [Spot; POWER_PILLS],
}

impl Terrain {
    pub fn of_level(level: u32, metric: Metric) -> &'static Self {
        static BUILT: [[OnceLock<Terrain>; MAZES]; Metric::NAMED.len()] =
            [const { [const { OnceLock::new() }; _] }; _];
        let built = &BUILT[metric as usize][Maze::number(level)];
        built.get_or_init(|| Self::new(Track::of_level(level), metric))
    }

    fn new(track: &'static Track, metric: Metric) -> Self {
        let slopes_of = |sources: &mut dyn Iterator<Item = &Node>| {
            let mut sums = by_spot([]);
            for &source in sources {
                sums.iter_mut().zip(track.slopes(metric, source)).for_each(|(sum, it)| *sum += it);
            }
            sums
        };
        let junction_slopes = slopes_of(&mut track.maze.junctions().iter());
        let site = |index: usize| {
            let mark = |step| her_mark(track, metric, Spot(index as i16 + step));
            let junction_slope = junction_slopes[index];
            Site { behind: mark(-1), here: mark(0), ahead: mark(1), junction_slope }
        };
        let power_pills = track.maze.power_pills();
        let power_slopes = std::array::from_fn(|uneaten| {
            let bits = (0..POWER_PILLS).filter(|bit| uneaten >> bit & 1 == 1);
            slopes_of(&mut bits.map(|bit| &power_pills[bit]))
        });
        Self {
            track,
            charts: Charts::new(track, metric),
            sites: by_spot((0..track.comparisons.len()).map(site)),
            pills: PillSums::new(track, metric),
            power_slopes,
            power_spots: power_pills.map(|node| track.spot_of(node)),
        }
    }
}
