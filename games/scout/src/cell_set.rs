//! Sets of cells, 64 to a word.

use std::ops::{Index, IndexMut};

use crate::cell::{Cell, Disc};

/// Empty rows above and below the map. With the empty word that ends each row, they let any cell's
/// neighbours be read without a test for the border.
const GUARD_ROWS: i32 = 2;

/// Where a map's cells lie among the words. All sets of one map share it, so the same index names the
/// same 64 cells in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BitLayout {
    pub width: i32,
    pub height: i32,
    /// Words to a row.
    stride: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CellSet {
    pub layout: BitLayout,
    words: Vec<u64>,
}

impl BitLayout {
    pub fn new(width: i32, height: i32) -> Self {
        Self { width, height, stride: (width as usize).div_ceil(64) + 1 }
    }

    pub fn transposed(self) -> Self {
        Self::new(self.height, self.width)
    }

    pub fn words(self) -> usize {
        self.stride * (self.height + 2 * GUARD_ROWS) as usize
    }

    pub fn holds(self, cell: Cell) -> bool {
        (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y)
    }

    /// The number of a cell's bit among all.
    pub fn place(self, cell: Cell) -> usize {
        ((cell.y + GUARD_ROWS) * self.stride as i32 * 64 + cell.x) as usize
    }

    /// A word's first cell.
    pub fn first(self, word: usize) -> Cell {
        Cell::new((word % self.stride * 64) as i32, (word / self.stride) as i32 - GUARD_ROWS)
    }

    /// The cells that some bits of a word stand for.
    pub fn cells(self, word: usize, bits: u64) -> impl Iterator<Item = Cell> {
        let first = self.first(word);
        ones(bits).map(move |x| first + Cell::new(x, 0))
    }

    pub fn beside(self, word: usize) -> [usize; 4] {
        [word - self.stride, word + self.stride, word - 1, word + 1]
    }

    /// Visits the words that hold row `y` from `left` to `right`, each with the mask of those cells.
    /// What lies off the map is left out.
    #[inline]
    pub fn span(self, y: i32, [left, right]: [i32; 2], mut visit: impl FnMut(usize, u64)) {
        let (left, right) = (left.max(0), right.min(self.width - 1));
        if left > right || !(0..self.height).contains(&y) {
            return;
        }
        let [from, to] = [left, right].map(|x| self.place(Cell::new(x, y)));
        let mut mask = u64::MAX << (from % 64);
        for word in from / 64..to / 64 {
            visit(word, mask);
            mask = u64::MAX;
        }
        visit(to / 64, mask & u64::MAX >> (63 - to % 64));
    }

    /// The same for the rectangle between two corners.
    #[inline]
    pub fn rectangle(self, [low, high]: [Cell; 2], mut visit: impl FnMut(usize, u64)) {
        for y in low.y.max(0)..=high.y.min(self.height - 1) {
            self.span(y, [low.x, high.x], &mut visit);
        }
    }

    /// The same for a disc.
    #[inline]
    pub fn disc(self, disc: &Disc, center: Cell, mut visit: impl FnMut(usize, u64)) {
        for (y, half) in (center.y - disc.radius..).zip(&disc.halves) {
            self.span(y, [center.x - half, center.x + half], &mut visit);
        }
    }

    pub fn corners(self) -> [Cell; 2] {
        [Cell::new(0, 0), Cell::new(self.width - 1, self.height - 1)]
    }
}

impl CellSet {
    pub fn empty(layout: BitLayout) -> Self {
        Self { layout, words: vec![0; layout.words()] }
    }

    pub fn full(layout: BitLayout) -> Self {
        let mut all = Self::empty(layout);
        layout.rectangle(layout.corners(), |word, mask| all[word] = mask);
        all
    }

    /// For a cell on the map or next to it.
    pub fn has(&self, cell: Cell) -> bool {
        let place = self.layout.place(cell);
        self[place / 64] >> (place % 64) & 1 == 1
    }

    pub fn set(&mut self, cell: Cell, is_in: bool) {
        let place = self.layout.place(cell);
        self[place / 64] =
            self[place / 64] & !(1 << (place % 64)) | u64::from(is_in) << (place % 64);
    }

    /// The 64 cells from `first` to the right, of which one at least is on the map or next to it.
    pub fn window(&self, first: Cell) -> u64 {
        let place = self.layout.place(first);
        let pair = u128::from(self[place / 64 + 1]) << 64 | u128::from(self[place / 64]);
        (pair >> (place % 64)) as u64
    }

    /// The cells of a word that share a side with one of the set.
    pub fn touching(&self, word: usize) -> u64 {
        let [above, below, left, right] = self.layout.beside(word).map(|it| self[it]);
        above | below | self[word] << 1 | left >> 63 | self[word] >> 1 | right << 63
    }

    pub fn count(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    pub fn count_in(&self, disc: &Disc, center: Cell) -> u32 {
        let mut count = 0;
        self.layout.disc(disc, center, |word, mask| count += (self[word] & mask).count_ones());
        count
    }

    /// Visits the set's cells between two corners, row by row.
    pub fn each_in(&self, corners: [Cell; 2], mut visit: impl FnMut(Cell)) {
        self.layout.rectangle(corners, |word, mask| {
            if self[word] & mask != 0 {
                self.layout.cells(word, self[word] & mask).for_each(&mut visit);
            }
        });
    }

    /// The cell that has `before` others of the set before it, row by row.
    pub fn nth(&self, mut before: u32) -> Option<Cell> {
        for (word, &bits) in self.words.iter().enumerate() {
            if before < bits.count_ones() {
                return self.layout.cells(word, bits).nth(before as usize);
            }
            before -= bits.count_ones();
        }
        None
    }

    /// Spreads the set, side to side, over the cells that `open` gives for each word. It looks at the
    /// words in `pending` and at wherever they lead, and tells `gain` each word's new cells.
    pub fn flood(
        &mut self,
        pending: &mut Vec<usize>,
        open: impl Fn(usize) -> u64,
        mut gain: impl FnMut(usize, u64),
    ) {
        while let Some(word) = pending.pop() {
            let room = open(word) & !self[word];
            let seeds = if room == 0 { 0 } else { room & self.touching(word) };
            if seeds != 0 {
                let gained = runs(room, seeds);
                self[word] |= gained;
                gain(word, gained);
                pending.extend(self.layout.beside(word));
            }
        }
    }
}

impl Index<usize> for CellSet {
    type Output = u64;

    fn index(&self, word: usize) -> &u64 {
        &self.words[word]
    }
}

impl IndexMut<usize> for CellSet {
    fn index_mut(&mut self, word: usize) -> &mut u64 {
        &mut self.words[word]
    }
}

/// The places of the ones, from the lowest.
fn ones(mut bits: u64) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let lowest = bits.trailing_zeros() as i32;
        bits &= bits - 1;
        Some(lowest)
    })
}

/// The runs of ones in `room` that hold one of `seeds`.
fn runs(room: u64, seeds: u64) -> u64 {
    // Adding a seed sends a carry up to the end of its run.
    let upwards = |room: u64, seeds: u64| (room.wrapping_add(seeds) ^ room) & room | seeds;
    upwards(room, seeds) | upwards(room.reverse_bits(), seeds.reverse_bits()).reverse_bits()
}
