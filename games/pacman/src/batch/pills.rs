//! The exact slope of the pill field along her corridor, from a few running sums.
//!
//! The pills are ranked along one tour of the maze. She eats them in rows, so those that are left
//! form only a few runs of ranks, and a run's field is the difference of two running sums.

use fearless_simd::{Simd, i32x16, prelude::*};

use super::edges::{EdgeList, Edges};
use super::moves::MoveTable;
use super::track::{BySpot, CHUNK, Corridor, Spot, Track};
use super::window::{Chunk, Slopes};
use crate::maze::{Maze, Node};
use crate::metric::Metric;

/// A chunk's sums over the first 0, 1, 2, … pills of the tour. Any byte is an index, and the odd
/// length keeps the same sum of different chunks out of the same cache set.
type Sums = [Chunk; 257];

/// Every number here is twice a slope, plus one at a spot where a pill lies.
pub struct PillSums {
    by_chunk: Vec<Sums>,
    /// Each pill's own share of its corridor's chunks. The sums hold that too, but far apart.
    shares: Vec<Chunk>,
    pill_at: Box<BySpot<Pill>>,
    pills: u8,
}

#[derive(Clone, Copy, Default)]
struct Pill {
    rank: u8,
    first_share: u16,
}

impl PillSums {
    pub fn new(track: &Track, moves: &MoveTable, metric: Metric) -> Self {
        let tour = tour(track.maze);
        let mut ranks = vec![None; track.maze.nodes().len()];
        let mut by_chunk = vec![[Chunk::default(); 257]; track.nodes.len() / CHUNK];
        let mut slopes = vec![0; track.nodes.len()];
        for (rank, &pill) in tour.iter().enumerate() {
            ranks[pill.index()] = Some(rank);
            moves.add_slopes(track, metric, pill, &mut slopes);
            let chunks = Chunk::split(&slopes).zip(track.nodes.as_chunks::<CHUNK>().0);
            for (sums, (Chunk(slopes), nodes)) in by_chunk.iter_mut().zip(chunks) {
                let has_pill =
                    |spot: usize| sums[rank].0[spot] & 1 | i32::from(nodes[spot] == pill);
                sums[rank + 1] =
                    Chunk(std::array::from_fn(|spot| 2 * slopes[spot] + has_pill(spot)));
            }
        }

        let mut shares = Vec::new();
        let pill_at = track.by_spot(|spot| {
            let Some(rank) = ranks[track.node(spot).index()] else { return Pill::default() };
            let first_share = shares.len() as u16;
            shares.extend(by_chunk[track.corridor(spot).chunks.clone()].iter().map(|sums| {
                Chunk(std::array::from_fn(|spot| sums[rank + 1].0[spot] - sums[rank].0[spot]))
            }));
            Pill { rank: rank as u8, first_share }
        });
        Self { by_chunk, shares, pill_at, pills: tour.len() as u8 }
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

/// One game's uneaten pills.
#[derive(Clone)]
pub struct Pills {
    /// The part of the table for her corridor.
    sums: &'static [Sums],
    table: &'static PillSums,
    edges: Edges,
    /// The weight that the pills have together.
    total_weight: i32,
    left: u8,
    first_chunk: u8,
}

impl Pills {
    pub fn new(table: &'static PillSums) -> Self {
        Self { sums: &[], table, edges: Edges::default(), total_weight: 0, left: 0, first_chunk: 0 }
    }

    /// Fills a maze with pills that each have `weight`.
    pub fn refill(&mut self, table: &'static PillSums, weight: i32) {
        (self.table, self.left, self.edges) = (table, table.pills, Edges::default());
        self.total_weight = weight * i32::from(table.pills);
        self.edges.toggle(0);
        self.edges.toggle(table.pills);
    }

    #[inline(always)]
    pub fn are_gone(&self) -> bool {
        self.left == 0
    }

    /// The weight of each pill that is left.
    #[inline(always)]
    pub fn weight(&self) -> i32 {
        self.total_weight / i32::from(self.left.max(1))
    }

    /// Starts to fetch what [`Pills::sum`] needs, which is seldom in a near cache.
    #[inline(always)]
    pub fn enter<S: Simd>(&mut self, simd: S, corridor: &Corridor, list: &mut EdgeList) {
        self.sums = &self.table.by_chunk[corridor.chunks.clone()];
        self.first_chunk = corridor.chunks.start as u8;
        self.edges.list(list);
        for sums in self.sums {
            for &edge in list.ranks() {
                sums[usize::from(edge)].prefetch(simd);
            }
        }
    }

    #[inline(always)]
    pub fn sum<S: Simd>(&self, simd: S, list: &EdgeList, slopes: &mut Slopes) {
        for (chunk, sums) in (usize::from(self.first_chunk)..).zip(self.sums) {
            let mut total = i32x16::splat(simd, 0);
            for &[start, end] in list.ranks().as_chunks().0 {
                total += sums[usize::from(end)].load(simd) - sums[usize::from(start)].load(simd);
            }
            total.store_array(slopes.chunk_mut(chunk));
        }
    }

    #[inline(always)]
    pub fn eat<S: Simd>(&mut self, simd: S, spot: Spot, slopes: &mut Slopes) {
        let Pill { rank, first_share } = self.table.pill_at[spot.index()];
        self.left -= 1;
        self.edges.toggle(rank);
        self.edges.toggle(rank + 1);
        let shares = &self.table.shares[first_share.into()..][..self.sums.len()];
        for (chunk, share) in (usize::from(self.first_chunk)..).zip(shares) {
            let held = slopes.chunk_mut(chunk);
            (i32x16::load_array_ref(simd, held) - share.load(simd)).store_array(held);
        }
    }
}
