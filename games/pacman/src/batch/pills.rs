//! One game's uneaten pills, and the exact slopes of their field along her corridor.

use fearless_simd::{Simd, i32x16, prelude::*};

use super::edges::{EdgeList, Edges};
use super::tables::{CHUNKS_PER_PAGE, Corridor, Page, PillSums, Spot, prefetch};

#[derive(Clone)]
pub struct Pills {
    /// Twice the slope along her corridor, plus one where a pill lies. Elsewhere, junk.
    pub readings: Page<i32>,
    table: &'static PillSums,
    edges: Edges,
    /// The weight that the pills have together.
    total_weight: i32,
    left: i32,
}

impl Pills {
    pub fn new(table: &'static PillSums) -> Self {
        Self { readings: Page::default(), table, edges: Edges::default(), total_weight: 0, left: 0 }
    }

    /// Fills a maze with pills that each have `weight`.
    pub fn refill(&mut self, table: &'static PillSums, weight: i32) {
        (self.table, self.left, self.edges) = (table, table.pills.into(), Edges::default());
        self.total_weight = weight * self.left;
        self.edges.toggle(0);
        self.edges.toggle(table.pills);
    }

    #[inline(always)]
    pub fn are_gone(&self) -> bool {
        self.left == 0
    }

    /// The weight of each pill that is left. With none left every slope is 0, so any will do.
    #[inline(always)]
    pub fn weight(&self) -> i32 {
        self.total_weight / self.left.max(1)
    }

    /// Starts to fetch what [`Pills::enter`] needs, which is seldom in a near cache.
    #[inline(always)]
    pub fn approach<S: Simd>(&self, simd: S, corridor: &Corridor, list: &mut EdgeList) {
        self.edges.list(list);
        let rows = &*self.table.rows;
        for chunk in corridor.chunks() {
            for &[start, end] in list.runs() {
                prefetch(simd, &rows[usize::from(start)][chunk]);
                prefetch(simd, &rows[usize::from(end)][chunk]);
            }
        }
    }

    #[inline(always)]
    pub fn enter<S: Simd>(&mut self, simd: S, corridor: &Corridor, list: &EdgeList) {
        let rows = &*self.table.rows;
        for chunk in corridor.chunks() {
            let mut total = i32x16::splat(simd, 0);
            for &[start, end] in list.runs() {
                total += rows[usize::from(end)][chunk].load(simd)
                    - rows[usize::from(start)][chunk].load(simd);
            }
            total.store_array(&mut self.readings.0.as_chunks_mut().0[chunk % CHUNKS_PER_PAGE]);
        }
    }

    #[inline(always)]
    pub fn eat<S: Simd>(&mut self, simd: S, spot: Spot) {
        let (rank, shares) = self.table.pill(spot);
        self.left -= 1;
        self.edges.toggle(rank);
        self.edges.toggle(rank + 1);
        for (held, share) in self.readings.0.as_chunks_mut().0.iter_mut().zip(shares) {
            (i32x16::load_array_ref(simd, held) - share.load(simd)).store_array(held);
        }
    }
}
