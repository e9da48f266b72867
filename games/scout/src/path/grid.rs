//! The cells that a path may use, and where on them it may have to turn.

use crate::cell::Cell;
use crate::cell_set::{BitLayout, CellSet};

/// A run looks at this many cells at once: a word, but for the cell that it stands on.
const STRIDE: i32 = 63;
/// A run rests after so many strides, so that a short search of a wide plain stays short.
const MOST_STRIDES: i32 = 3;

/// A set of cells by rows and again by columns, so that a run along either reads whole words.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    rows: CellSet,
    columns: CellSet,
}

impl Grid {
    pub fn empty(layout: BitLayout) -> Self {
        Self { rows: CellSet::empty(layout), columns: CellSet::empty(layout.transposed()) }
    }

    pub fn of(cells: &CellSet) -> Self {
        let mut grid = Self::empty(cells.layout);
        cells.each_in(cells.layout.corners(), |cell| grid.set(cell, true));
        grid
    }

    pub fn cells(&self) -> &CellSet {
        &self.rows
    }

    pub fn has(&self, cell: Cell) -> bool {
        self.rows.has(cell)
    }

    pub fn set(&mut self, cell: Cell, is_in: bool) {
        self.rows.set(cell, is_in);
        self.columns.set(cell.transposed(), is_in);
    }

    /// As [`CellSet::flood`].
    pub fn flood(
        &mut self,
        pending: &mut Vec<usize>,
        open: impl Fn(usize) -> u64,
        mut gain: impl FnMut(usize, u64),
    ) {
        let layout = self.rows.layout;
        self.rows.flood(pending, open, |word, gained| {
            for cell in layout.cells(word, gained) {
                self.columns.set(cell.transposed(), true);
            }
            gain(word, gained);
        });
    }

    /// Visits the directions in which a shortest path may go on from `cell`, if it takes its diagonal
    /// steps as early as it can. At the start there is no heading.
    pub(super) fn onward(&self, cell: Cell, heading: Cell, mut visit: impl FnMut(Cell)) {
        if heading == Cell::default() {
            for side in Cell::SIDES {
                visit(side);
                visit(side + Cell::new(-side.y, side.x));
            }
        } else if heading.is_diagonal() {
            [Cell::new(heading.x, 0), Cell::new(0, heading.y), heading].into_iter().for_each(visit);
        } else {
            visit(heading);
            for side in [heading.transposed(), heading.transposed() * -1] {
                if self.has(cell + side) && !self.has(cell + side - heading) {
                    visit(side);
                    visit(side + heading);
                }
            }
        }
    }

    /// The first cell in a straight line that is one of `stops`, or just past an obstacle's corner, or
    /// far away. There is none if the line runs into an obstacle before.
    pub(super) fn run(&self, stops: &Self, from: Cell, way: Cell) -> Option<Cell> {
        let (open, stops, start) = match way.y {
            0 => (&self.rows, &stops.rows, from),
            _ => (&self.columns, &stops.columns, from.transposed()),
        };
        let steps = match way.x + way.y {
            1 => run_along_row::<true>(open, stops, start),
            _ => run_along_row::<false>(open, stops, start),
        };
        Some(from + way * steps?)
    }
}

fn run_along_row<const RIGHT: bool>(open: &CellSet, stops: &CellSet, from: Cell) -> Option<i32> {
    // A window has the unit's own cell at one end, and the way ahead towards the other.
    let ahead = |bits: u64| if RIGHT { bits << 1 } else { bits >> 1 };
    let first = |bits: u64| {
        let bits = bits & ahead(u64::MAX);
        (if RIGHT { bits.trailing_zeros() } else { bits.leading_zeros() }) as i32
    };
    for gone in (0..MOST_STRIDES).map(|strides| strides * STRIDE) {
        let x = if RIGHT { from.x + gone } else { from.x - gone - STRIDE };
        let [above, own, below] = [-1, 0, 1].map(|dy| open.window(Cell::new(x, from.y + dy)));
        let corners = above & !ahead(above) | below & !ahead(below);
        let (stop, wall) = (first(corners | stops.window(Cell::new(x, from.y))), first(!own));
        if stop.min(wall) <= STRIDE {
            return if stop < wall { Some(gone + stop) } else { None };
        }
    }
    Some(MOST_STRIDES * STRIDE)
}
