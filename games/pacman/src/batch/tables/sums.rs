//! Running sums of the pills' slopes, from which those of any set of pills follow in a few steps.
//!
//! The pills are ranked along one tour of the maze. She eats them in rows, so those that are left
//! form only a few runs of ranks, and a run's slopes are the difference of two running sums.
//!
//! Each number here is a *reading*: twice a slope, plus one at a spot where a pill lies. Readings
//! add up as slopes do, so the same look-up that steers her also tells when she eats.

use std::array::from_fn;

use super::moves::MoveTable;
use super::pages::{CHUNKS_PER_PAGE, Chunk};
use super::track::{BySpot, CHUNK, Spot, Track};
use crate::maze::{Maze, Node};
use crate::metric::Metric;

/// More than any track has. An odd number spreads a chunk's sums over all cache sets.
const CHUNKS_PER_ROW: usize = 137;

/// The sums over the first 0, 1, 2, … pills of the tour. Any byte is an index.
pub type Rows = [[Chunk; CHUNKS_PER_ROW]; 256];

pub struct PillSums {
    pub rows: Box<Rows>,
    pub pills: u8,
    /// Each pill's own readings along its corridor. The rows hold them too, but far apart.
    shares: Vec<Chunk>,
    pill_at: BySpot<Pill>,
}

#[derive(Clone, Copy, Default)]
struct Pill {
    rank: u8,
    /// Where its page would start among the shares.
    page_start: u16,
}

impl PillSums {
    pub fn new(track: &Track, moves: &MoveTable, metric: Metric) -> Self {
        let tour = tour(track.maze);
        let mut ranks = vec![None; track.maze.nodes().len()];
        for (rank, pill) in tour.iter().enumerate() {
            ranks[pill.index()] = Some(rank);
        }
        let rank_at = |spot| ranks[track.node(spot).index()];
        let mut pill_spots = vec![Vec::new(); tour.len()];
        for (spot, rank) in track.spots().filter_map(|spot| Some((spot, rank_at(spot)?))) {
            pill_spots[rank].push(spot);
        }

        let mut rows = vec![[Chunk::default(); CHUNKS_PER_ROW]];
        rows.reserve_exact(255);
        let mut readings = [0; CHUNKS_PER_ROW * CHUNK];
        for (&pill, spots) in tour.iter().zip(pill_spots) {
            let slopes = moves.slopes(track, metric, pill);
            for (reading, slope) in readings.iter_mut().zip(slopes) {
                *reading += 2 * slope;
            }
            for spot in spots.iter() {
                readings[spot.index()] += 1;
            }
            rows.push(from_fn(|chunk| Chunk(readings.as_chunks().0[chunk])));
        }
        rows.resize(256, rows[0]);

        let padding = [Chunk::default(); CHUNKS_PER_PAGE];
        let mut shares = padding.to_vec();
        let pill_at = track.by_spot(|spot| {
            let Some(rank) = rank_at(spot) else { return Pill::default() };
            let chunks = track.corridor(spot).chunks();
            let page_start = (shares.len() - chunks.start % CHUNKS_PER_PAGE) as u16;
            let share =
                |chunk: usize, at: usize| rows[rank + 1][chunk].0[at] - rows[rank][chunk].0[at];
            shares.extend(chunks.map(|chunk| Chunk(from_fn(|at| share(chunk, at)))));
            Pill { rank: rank as u8, page_start }
        });
        shares.extend(padding);
        let rows = rows.try_into().ok().expect("the lengths agree");
        Self { rows, pills: tour.len() as u8, shares, pill_at }
    }

    /// The rank of the pill at a spot, and its own readings over the spot's page. Outside its
    /// corridor those are junk, but a fixed length is quicker to work on than a varying one.
    #[inline(always)]
    pub fn pill(&self, spot: Spot) -> (u8, &[Chunk]) {
        let Pill { rank, page_start } = self.pill_at[spot.index()];
        (rank, &self.shares[page_start.into()..][..CHUNKS_PER_PAGE])
    }
}

/// The pills in the order of a walk that always goes on to the nearest one left.
fn tour(maze: &Maze) -> Vec<Node> {
    let mut tour = maze.pills().to_vec();
    for next in 1..tour.len() {
        let nearest = (next..tour.len()).min_by_key(|&at| maze.path(tour[next - 1], tour[at]));
        tour.swap(next, nearest.unwrap_or(next));
    }
    tour
}
