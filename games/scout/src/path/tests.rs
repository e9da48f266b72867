//! Holds the path finder to Dijkstra's search, cell by cell.

use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::cell_set::{BitLayout, CellSet};

fn may_step(open: &CellSet, from: Cell, way: Cell) -> bool {
    [way, Cell::new(way.x, 0), Cell::new(0, way.y)].iter().all(|&it| open.has(from + it))
}

fn dijkstra(open: &CellSet, start: Cell) -> BTreeMap<Cell, Cost> {
    let (mut costs, mut queue) = (BTreeMap::new(), BinaryHeap::from([(Reverse(0), start)]));
    while let Some((Reverse(cost), cell)) = queue.pop() {
        if costs.contains_key(&cell) {
            continue;
        }
        costs.insert(cell, cost);
        let ways = (0..9).map(|it| Cell::new(it % 3 - 1, it / 3 - 1));
        let ways = ways.filter(|&way| may_step(open, cell, way));
        queue.extend(ways.map(|way| (Reverse(cost + octile(way)), cell + way)));
    }
    costs
}

#[test]
fn routes_are_legal_and_lead_to_the_cheapest_goal() {
    let (mut rng, mut finder) = (ChaCha8Rng::seed_from_u64(1), PathFinder::default());
    let (mut found, mut cut_off) = (0, 0);
    for round in 0..400 {
        let sizes = [(64, 64), (300, 9), (7, 260), (129, 40), (1, 70), (20, 20)];
        let (width, height) = sizes[round % sizes.len()];
        let layout = BitLayout::new(width, height);
        let any = |rng: &mut ChaCha8Rng| {
            Cell::new(rng.random_range(0..width), rng.random_range(0..height))
        };
        let mut open = CellSet::full(layout);
        let (radius, percent) = (rng.random_range(0..3), [0, 1, 10, 30, 50][round % 5]);
        for _ in 0..width * height * percent / 100 / (2 * radius + 1) / (2 * radius + 1) {
            layout.rectangle(any(&mut rng).square(radius), |word, mask| open[word] &= !mask);
        }
        let start = any(&mut rng);
        open.set(start, true);
        let (grid, costs) = (Grid::of(&open), dijkstra(&open, start));

        for count in [1, 1, 1, 1, 1, 1, 3, 9, 40] {
            let goal =
                |_| Goal { cell: any(&mut rng), handicap: rng.random_range(0..60 * STRAIGHT) };
            let mut goals: Vec<_> = (0..count).map(goal).collect();
            let least =
                goals.iter().filter_map(|it| Some(costs.get(&it.cell)? + it.handicap)).min();
            let paid = finder.route(&grid, start, &mut goals).and_then(|route| {
                let (end, cost) = steps(start, &route).fold((start, 0), |(at, cost), next| {
                    assert!(may_step(&open, at, next - at), "round {round}");
                    (next, cost + octile(next - at))
                });
                goals.iter().filter(|it| it.cell == end).map(|it| cost + it.handicap).min()
            });
            assert_eq!(paid, least, "round {round}");
            if paid.is_some() {
                found += 1;
            } else {
                cut_off += 1;
            }
        }
    }
    assert!(found > 2000 && cut_off > 200, "{found} and {cut_off}");
}
