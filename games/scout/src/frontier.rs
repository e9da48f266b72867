//! The outline of the reached ground, and the vertices on it that strategies choose among.
//!
//! Both are redrawn only where the unit has learnt something.

use crate::cell::Cell;
use crate::cell_set::{BitLayout, CellSet};
use crate::knowledge::Knowledge;

pub struct Outline {
    /// The reached cells that share a side with an unknown one.
    pub frontier: CellSet,
    /// The known obstacles' cells that share a side with a reached one.
    pub walls: CellSet,
}

/// The map is cut into square tiles, and the middle one of a tile's frontier cells is its vertex.
pub struct Vertices {
    spacing: i32,
    /// The tiles that have a vertex.
    tiles: CellSet,
    /// By their tiles' places.
    all: Vec<Vertex>,
}

#[derive(Clone, Copy, Default)]
struct Vertex {
    cell: Cell,
    /// What the strategy made of it, if nothing in sight of it has changed since.
    worth: Option<f64>,
}

impl Outline {
    pub fn new(layout: BitLayout) -> Self {
        Self { frontier: CellSet::empty(layout), walls: CellSet::empty(layout) }
    }

    /// Redraws round the words in `changed`, and returns the cells that joined or left the frontier.
    pub fn update(&mut self, knowledge: &Knowledge, changed: &[usize]) -> Vec<Cell> {
        let Knowledge { map, unknown, reached, .. } = knowledge;
        let (layout, reached, mut moved) = (unknown.layout, reached.cells(), Vec::new());
        for word in changed.iter().flat_map(|&it| layout.beside(it).into_iter().chain([it])) {
            self.walls[word] = reached.touching(word) & !map.ground[word] & !unknown[word];
            let frontier = reached[word] & unknown.touching(word);
            if frontier != self.frontier[word] {
                moved.extend(layout.cells(word, frontier ^ self.frontier[word]));
                self.frontier[word] = frontier;
            }
        }
        moved
    }
}

impl Vertices {
    pub fn new(map: BitLayout, spacing: i32) -> Self {
        let layout = BitLayout::new((map.width - 1) / spacing + 1, (map.height - 1) / spacing + 1);
        let all = vec![Vertex::default(); layout.words() * 64];
        Self { spacing, tiles: CellSet::empty(layout), all }
    }

    /// Chooses anew in the tiles where the frontier has `moved`.
    pub fn update(&mut self, frontier: &CellSet, moved: &[Cell]) {
        let mut tiles: Vec<_> = moved.iter().map(|&cell| self.tile_of(cell)).collect();
        tiles.sort_unstable();
        tiles.dedup();
        let mut cells = Vec::new();
        for tile in tiles {
            let first = tile * self.spacing;
            let last = first + Cell::new(self.spacing - 1, self.spacing - 1);
            cells.clear();
            frontier.each_in([first, last], |cell| cells.push(cell));
            self.tiles.set(tile, !cells.is_empty());
            if let Some(&cell) = cells.get(cells.len() / 2) {
                self.all[self.tiles.layout.place(tile)] = Vertex { cell, worth: None };
            }
        }
    }

    /// Forgets the worth of the vertices that have any of the words in `changed` within `radius`.
    pub fn forget(&mut self, map: BitLayout, changed: &[usize], radius: i32) {
        // Words in one column and one row of tiles disturb much the same vertices.
        let corner = |&word| map.first(word);
        let mut strips: Vec<_> =
            changed.iter().map(corner).map(|it| (it.x, it.y / self.spacing)).collect();
        strips.sort_unstable();
        strips.dedup();
        for (x, row) in strips {
            // A change moves the outline one cell further out.
            let [low, _] = Cell::new(x, row * self.spacing).square(radius + 1);
            let [_, high] = Cell::new(x + 63, (row + 1) * self.spacing - 1).square(radius + 1);
            let (corners, layout) = ([low, high].map(|it| self.tile_of(it)), self.tiles.layout);
            self.tiles.each_in(corners, |tile| self.all[layout.place(tile)].worth = None);
        }
    }

    /// The vertices within a radius of a cell, or all. `rate` is asked only for the worth of
    /// those that have none. To `thin` them leaves out every second one along a stretch of frontier.
    pub fn rated(
        &mut self,
        range: Option<(Cell, i32)>,
        thin: bool,
        rate: impl Fn(Cell) -> f64,
    ) -> Vec<(Cell, f64)> {
        let (tiles, mut found) = (&self.tiles, Vec::new());
        let corners = match range {
            Some((center, radius)) => center.square(radius).map(|corner| self.tile_of(corner)),
            None => tiles.layout.corners(),
        };
        let is_spare = |tile: Cell| {
            (tile.x + tile.y) % 2 == 0 && Cell::SIDES.iter().any(|&side| tiles.has(tile + side))
        };
        tiles.each_in(corners, |tile| {
            let Vertex { cell, worth } = &mut self.all[tiles.layout.place(tile)];
            let is_near = range.is_none_or(|(center, radius)| (*cell - center).is_within(radius));
            if is_near && !(thin && is_spare(tile)) {
                found.push((*cell, *worth.get_or_insert_with(|| rate(*cell))));
            }
        });
        found
    }

    fn tile_of(&self, cell: Cell) -> Cell {
        Cell::new(cell.x / self.spacing, cell.y / self.spacing)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::map::patterns::{self, PATTERNS};
    use crate::utility::{Utilities, View};

    #[test]
    fn redrawing_only_the_news_gives_what_a_fresh_look_would() {
        let weights = Utilities { grid: 1.0, segment: 1.0, feature: 1.0, openness: 0.0 };
        for (spacing, (_, pattern)) in [3, 7, 16, 20, 64].into_iter().zip(PATTERNS) {
            let (layout, mut rng) = (BitLayout::new(256, 150), ChaCha8Rng::seed_from_u64(1));
            let map = patterns::draw(pattern, layout, &mut rng);
            let mut knowledge = Knowledge::new(&map, 14, map.mainland.nth(5000).unwrap());
            let (mut outline, mut kept) = (Outline::new(layout), Vertices::new(layout, spacing));
            for round in 0..60 {
                let changed = knowledge.settle();
                let moved = outline.update(&knowledge, &changed);
                kept.update(&outline.frontier, &moved);
                kept.forget(layout, &changed, knowledge.sight.radius);

                let (reached, mut frontier) = (knowledge.reached.cells(), Vec::new());
                reached.each_in(layout.corners(), |cell| {
                    let sides = Cell::SIDES.map(|side| cell + side);
                    for side in sides.into_iter().filter(|&side| layout.holds(side)) {
                        let is_known = !knowledge.unknown.has(side);
                        assert_eq!(reached.has(side), is_known && map.ground.has(side));
                        assert_eq!(outline.walls.has(side), is_known && !map.ground.has(side));
                    }
                    if sides.iter().any(|&it| knowledge.unknown.has(it)) {
                        frontier.push(cell);
                    }
                });
                assert_eq!(outline.frontier.count() as usize, frontier.len());
                let mut fresh = Vertices::new(layout, spacing);
                fresh.update(&outline.frontier, &frontier);

                let view = View {
                    knowledge: &knowledge,
                    outline: &outline,
                    recognition: 0.9,
                    horizon: None,
                };
                let rate = |cell| view.utilities(cell).weighted(weights);
                let [kept, fresh] = [&mut kept, &mut fresh].map(|it| it.rated(None, false, rate));
                assert!(kept == fresh && !kept.is_empty());
                knowledge.look(kept[round % kept.len()].0);
            }
        }
    }
}
