//! Maps as they truly are, and what on them counts as there to be seen.

mod builder;
pub mod moving_ai;
pub mod patterns;

use crate::cell::{Cell, Disc};
use crate::cell_set::CellSet;

/// The most cells along either side of a map.
pub const LONGEST_SIDE: i32 = 4096;

#[derive(Clone, Debug)]
pub struct Map {
    pub ground: CellSet,
    /// The largest stretch of ground that hangs together. The unit starts on it, and so stays on it.
    pub mainland: CellSet,
    /// The obstacles' cells that share a side with the mainland.
    pub edges: CellSet,
    /// How many cells the mainland has, and how many the edges.
    pub counts: CellCounts,
    /// Those that stand on or beside the mainland.
    pub resources: Vec<Resource>,
}

/// So many cells of what can be seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CellCounts {
    pub ground: u32,
    pub edges: u32,
}

/// A round obstacle that is worth finding.
#[derive(Clone, Debug)]
pub struct Resource {
    pub center: Cell,
    pub disc: Disc,
}

impl Map {
    pub fn new(ground: CellSet, mut resources: Vec<Resource>) -> Self {
        let (layout, mainland) = (ground.layout, largest_stretch(&ground));
        let mut edges = CellSet::empty(layout);
        layout.rectangle(layout.corners(), |word, mask| {
            edges[word] = mainland.touching(word) & !ground[word] & mask;
        });
        resources.retain(|it| edges.count_in(&it.disc, it.center) > 0);
        let counts = CellCounts { ground: mainland.count(), edges: edges.count() };
        Self { ground, mainland, edges, counts, resources }
    }
}

impl CellCounts {
    pub fn total(self) -> u32 {
        self.ground + self.edges
    }
}

/// A diagonal step needs both cells beside it, so cells hang together only by their sides.
fn largest_stretch(ground: &CellSet) -> CellSet {
    let (layout, mut pending) = (ground.layout, Vec::new());
    let mut claim = |claimed: &mut CellSet, (word, bit): (usize, u64)| {
        let mut size = 1;
        claimed[word] |= bit;
        pending.extend(layout.beside(word).into_iter().chain([word]));
        claimed.flood(&mut pending, |it| ground[it], |_, gained| size += gained.count_ones());
        size
    };
    let (mut claimed, mut largest) = (CellSet::empty(layout), None);
    for word in 0..layout.words() {
        while let left @ 1.. = ground[word] & !claimed[word] {
            let seed = (word, 1 << left.trailing_zeros());
            largest = largest.max(Some((claim(&mut claimed, seed), seed)));
        }
    }
    let mut stretch = CellSet::empty(layout);
    if let Some((_, seed)) = largest {
        claim(&mut stretch, seed);
    }
    stretch
}
