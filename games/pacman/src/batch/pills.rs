//! The exact slope of the pill field along her corridor, from a few running sums.
//!
//! The pills are ranked along one tour of the maze. She eats them in rows, so those that are left
//! form only a few runs of ranks, and a run's field is the difference of two running sums.

use fearless_simd::{Simd, i32x16, prelude::*};

use super::track::{CHUNK, Corridor, Spot, Track};
use crate::maze::{Maze, Node};
use crate::metric::Metric;

/// No corridor has more chunks than this.
const MOST_CHUNKS: usize = 8;

/// For each of a chunk's spots, twice a slope, plus one if a pill lies there.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Chunk([i32; CHUNK]);

pub struct PillSums {
    /// For each chunk of the track, the sums over the first 0, 1, 2, … pills of the tour.
    sums: Vec<Chunk>,
    sums_per_chunk: usize,
    rank_at: Vec<u8>,
}

impl PillSums {
    pub fn new(track: &Track, metric: Metric) -> Self {
        let (maze, tour) = (track.maze, tour(track.maze));
        let mut rank_at = vec![0; maze.nodes().len()];
        (0..=u8::MAX).zip(&tour).for_each(|(rank, pill)| rank_at[pill.index()] = rank);

        let sums_per_chunk = tour.len() + 1;
        let mut sums = vec![Chunk::default(); track.comparisons.len() / CHUNK * sums_per_chunk];
        let mut running = vec![0; track.comparisons.len()];
        for (rank, &pill) in tour.iter().enumerate() {
            let spots = track.slopes(metric, pill).zip(track.places.iter());
            for (sum, (slope, place)) in running.iter_mut().zip(spots) {
                *sum += 2 * slope + i32::from(place.node == pill);
            }
            for (sums, &chunk) in sums.chunks_mut(sums_per_chunk).zip(running.as_chunks().0) {
                sums[rank + 1] = Chunk(chunk);
            }
        }
        Self { sums, sums_per_chunk, rank_at }
    }

    #[inline(always)]
    fn of_chunk(&self, chunk: usize) -> &[Chunk] {
        &self.sums[chunk * self.sums_per_chunk..][..self.sums_per_chunk]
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
#[derive(Clone, Default)]
pub struct Pills {
    /// The chunks of her corridor, each at its number modulo the length.
    corridor: [Chunk; MOST_CHUNKS],
    /// A bit for each rank at which a run starts, or just before which one ends.
    edges: [u64; 4],
    pub left: i32,
}

impl Pills {
    pub fn refill(&mut self, maze: &Maze) {
        self.left = maze.pills().len() as i32;
        self.edges = [0; 4];
        self.toggle_edge(0);
        self.toggle_edge(maze.pills().len());
    }

    /// Twice the slope at a spot of her corridor, plus one if a pill lies there.
    #[inline(always)]
    pub fn reading(&self, spot: Spot) -> i32 {
        self.corridor[spot.index() / CHUNK % MOST_CHUNKS].0[spot.index() % CHUNK]
    }

    #[inline(always)]
    pub fn slope(&self, spot: Spot) -> i32 {
        self.reading(spot) >> 1
    }

    #[inline(always)]
    pub fn enter<S: Simd>(&mut self, simd: S, table: &PillSums, corridor: &Corridor) {
        let mut edges = [0; 256];
        let mut count = 0;
        for (word, &(mut bits)) in self.edges.iter().enumerate() {
            while bits != 0 {
                edges[count % 256] = (word * 64) as u8 + bits.trailing_zeros() as u8;
                count += 1;
                bits &= bits - 1;
            }
        }
        for chunk in corridor.chunks.clone() {
            let sums = table.of_chunk(chunk);
            let mut total = i32x16::splat(simd, 0);
            for &[start, end] in edges[..count].as_chunks().0 {
                total += sums[usize::from(end)].load(simd) - sums[usize::from(start)].load(simd);
            }
            total.store_array(&mut self.corridor[chunk % MOST_CHUNKS].0);
        }
    }

    #[inline(always)]
    pub fn eat<S: Simd>(&mut self, simd: S, table: &PillSums, corridor: &Corridor, pill: Node) {
        let rank = usize::from(table.rank_at[pill.index()]);
        self.left -= 1;
        self.toggle_edge(rank);
        self.toggle_edge(rank + 1);
        for chunk in corridor.chunks.clone() {
            let sums = table.of_chunk(chunk);
            let held = &mut self.corridor[chunk % MOST_CHUNKS];
            let eaten = sums[rank + 1].load(simd) - sums[rank].load(simd);
            (held.load(simd) - eaten).store_array(&mut held.0);
        }
    }

    #[inline(always)]
    fn toggle_edge(&mut self, rank: usize) {
        self.edges[rank / 64 % 4] ^= 1 << (rank % 64);
    }
}

impl Chunk {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }
}
