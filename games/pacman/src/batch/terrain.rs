//! The tables that no game changes, built on first use and shared by every thread.

use std::sync::OnceLock;

use super::forks::Forks;
use super::marks::Chart;
use super::moves::MoveTable;
use super::pills::PillSums;
use super::routes::RouteTable;
use super::track::{BySpot, Spot, Track};
use super::window::Chunk;
use crate::maze::{MAZES, Maze, Node};
use crate::metric::Metric;
use crate::rules::{BY_POWER_PILL, POWER_PILLS};

/// A maze, whatever the metric.
pub struct Terrain {
    pub track: Track,
    pub routes: RouteTable,
    pub chart: Chart,
    pub forks: Forks,
    pub moves: MoveTable,
    /// A bit for each power pill that she is by, unless it is eaten.
    pub by_power_pills: Box<BySpot<u8>>,
    pub power_spots: [Spot; POWER_PILLS],
    pub start: Spot,
    pub door: Spot,
}

/// The slopes of a maze's fields by one metric, chunk by chunk.
pub struct Fields {
    pub pills: PillSums,
    /// For each set of uneaten power pills, as bits.
    pub power_pills: [Vec<Chunk>; 1 << POWER_PILLS],
    pub junctions: Vec<Chunk>,
}

impl Terrain {
    pub fn of_level(level: u32) -> &'static Self {
        static BUILT: [OnceLock<Terrain>; MAZES] = [const { OnceLock::new() }; _];
        BUILT[Maze::number(level)].get_or_init(|| Self::new(Maze::of_level(level)))
    }

    fn new(maze: &'static Maze) -> Self {
        let track = Track::new(maze);
        let door = track.spot_of(maze.door());
        let by_power_pills = track.by_spot(|spot| {
            let is_by = |&pill| u8::from(maze.path(pill, track.node(spot)) < BY_POWER_PILL);
            maze.power_pills().iter().rev().fold(0, |bits, pill| bits << 1 | is_by(pill))
        });
        Self {
            routes: RouteTable::new(&track),
            chart: Chart::new(&track),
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

impl Fields {
    pub fn of_level(level: u32, metric: Metric) -> &'static Self {
        static BUILT: [[OnceLock<Fields>; MAZES]; Metric::NAMED.len()] =
            [const { [const { OnceLock::new() }; _] }; _];
        let built = &BUILT[metric as usize][Maze::number(level)];
        built.get_or_init(|| Self::new(Terrain::of_level(level), metric))
    }

    fn new(terrain: &Terrain, metric: Metric) -> Self {
        let Terrain { track, moves, .. } = terrain;
        let slopes_of = |sources: &mut dyn Iterator<Item = Node>| {
            let mut sums = vec![0; track.nodes.len()];
            sources.for_each(|source| moves.add_slopes(track, metric, source, &mut sums));
            Chunk::split(&sums).collect()
        };
        let power_pills = std::array::from_fn(|uneaten| {
            let bits = (0..POWER_PILLS).filter(|bit| uneaten >> bit & 1 == 1);
            slopes_of(&mut bits.map(|bit| track.maze.power_pills()[bit]))
        });
        Self {
            pills: PillSums::new(track, moves, metric),
            power_pills,
            junctions: slopes_of(&mut track.maze.junctions().iter().copied()),
        }
    }
}
