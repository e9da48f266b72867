//! What the unit expects to gain by looking from a cell: the paper's equations 2 to 5.

use crate::cell::{Cell, Disc};
use crate::frontier::Outline;
use crate::knowledge::Knowledge;
use crate::map::Resource;

/// All that a strategy may judge by.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub knowledge: &'a Knowledge<'a>,
    pub outline: &'a Outline,
    /// A resource is found once more than this share of it has been seen.
    pub recognition: f64,
    /// What [`Utilities::openness`] looks at, if that is wanted.
    pub horizon: Option<&'a Disc>,
}

/// A cell's utilities, each from 0 to 1, or their weights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Utilities {
    /// The share of the cells in sight that are unknown.
    pub grid: f64,
    /// The share of the outline in sight that is frontier, and not wall.
    pub segment: f64,
    /// How much it would show of resources that have been glimpsed.
    pub feature: f64,
    /// The share of the cells within the horizon that are unknown. It is not in the paper. With a
    /// negative weight the unit clears up pockets, and keeps alongside the ground that it knows.
    pub openness: f64,
}

impl View<'_> {
    pub fn utilities(self, cell: Cell) -> Utilities {
        let Knowledge { map, sight, unknown, .. } = self.knowledge;
        let sets = [unknown, &self.outline.frontier, &self.outline.walls];
        let mut counts = [0; 3];
        unknown.layout.disc(sight, cell, |word, mask| {
            for (count, set) in counts.iter_mut().zip(sets) {
                *count += (set[word] & mask).count_ones();
            }
        });
        let [hidden, frontier, walls] = counts;
        Utilities {
            grid: ratio(hidden, sight.area),
            segment: ratio(frontier, frontier + walls),
            feature: map.resources.iter().map(|it| self.feature(it, cell)).fold(0.0, f64::max),
            openness: match self.horizon {
                Some(disc) => ratio(unknown.count_in(disc, cell), disc.area),
                None => 0.0,
            },
        }
    }

    /// The share of the resource's known part that is in sight, times the share that would be new.
    fn feature(self, resource: &Resource, from: Cell) -> f64 {
        let Knowledge { sight, unknown, .. } = self.knowledge;
        if !(resource.center - from).is_within(sight.radius + resource.disc.radius) {
            return 0.0;
        }
        let share = self.knowledge.share_of(resource);
        if share == 0.0 || share > self.recognition {
            return 0.0;
        }
        let (mut known, mut known_in_sight, mut new) = (0, 0, 0);
        for cell in resource.disc.cells(resource.center) {
            let in_sight = u32::from((cell - from).is_within(sight.radius));
            if unknown.has(cell) {
                new += in_sight;
            } else {
                known += 1;
                known_in_sight += in_sight;
            }
        }
        ratio(known_in_sight, known) * ratio(new, new + known)
    }
}

impl Utilities {
    pub fn weighted(self, Self { grid, segment, feature, openness }: Self) -> f64 {
        grid * self.grid
            + segment * self.segment
            + feature * self.feature
            + openness * self.openness
    }
}

fn ratio(part: u32, whole: u32) -> f64 {
    f64::from(part) / f64::from(whole.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cell_set::{BitLayout, CellSet};
    use crate::map::Map;

    /// The unit has looked from `U` with a sight of 2, and judges `P`. The resource is the five `r`,
    /// in capitals where it has been seen. Each `?` is unknown too.
    ///
    /// ```text
    /// ? ? . ? ? ? ?
    /// ? . . . r ? ?
    /// . . U R R r ?
    /// ? . . P r ? ?
    /// ? ? . ? ? ? ?
    /// ```
    #[test]
    fn a_small_case_comes_out_as_counted() {
        let (layout, resource) =
            (BitLayout::new(7, 5), Resource { center: Cell::new(4, 2), disc: Disc::new(1) });
        let mut ground = CellSet::full(layout);
        for cell in resource.disc.cells(resource.center) {
            ground.set(cell, false);
        }
        let map = Map::new(ground, vec![resource]);
        let (mut knowledge, mut outline) =
            (Knowledge::new(&map, 2, Cell::new(2, 2)), Outline::new(layout));
        let changed = knowledge.settle();
        outline.update(&knowledge, &changed);

        let horizon = Some(&Disc::new(1));
        let view = View { knowledge: &knowledge, outline: &outline, recognition: 0.9, horizon };
        let counted = Utilities {
            grid: 4.0 / 13.0,
            segment: 4.0 / 5.0,
            feature: 1.0 / 3.0,
            openness: 2.0 / 5.0,
        };
        assert_eq!(view.utilities(Cell::new(3, 3)), counted);
        assert_eq!(View { recognition: 0.3, ..view }.utilities(Cell::new(3, 3)).feature, 0.0);
    }
}
