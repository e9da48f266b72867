//! Shortest paths in eight directions that cut no corner: A* over jump points.

mod grid;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub use grid::Grid;

use crate::cell::Cell;

/// A length in whole units, so that equal paths tie exactly.
type Cost = u64;

/// Their ratio is within 10⁻⁹ of √2.
const STRAIGHT: Cost = 33_461;
const DIAGONAL: Cost = 47_321;

/// A diagonal is followed this far before the queue decides whether it is worth going on.
const LONGEST_DIAGONAL: i32 = 16;
/// The search is steered towards this many goals one by one, and towards the rest as a whole.
const LEADERS: usize = 8;

/// A place to go to. Among several, its handicap counts as so much more path.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    cell: Cell,
    handicap: Cost,
}

/// The memory of a search, which serves one after another.
#[derive(Default)]
pub struct PathFinder {
    nodes: Vec<Node>,
    /// Each cell's place in `nodes`. It holds only if that node is the cell's, so it needs no clearing.
    places: Vec<u32>,
    /// The least estimate first, and among equals the newest node.
    queue: BinaryHeap<(Reverse<Cost>, u32)>,
    /// The goals' cells, during a search.
    stops: Grid,
}

#[derive(Clone, Copy)]
struct Node {
    cell: Cell,
    /// The last step on the way here.
    heading: Cell,
    cost: Cost,
    parent: u32,
    is_closed: bool,
}

/// A lower bound on what is left to pay from any cell. It never falls by more than a step costs.
struct Heuristic<'a> {
    start: Cell,
    leaders: &'a [Goal],
    /// The other goals' least handicap, and their least estimate from the start.
    others: Option<(Cost, Cost)>,
}

impl Goal {
    pub fn at(cell: Cell) -> Self {
        Self { cell, handicap: 0 }
    }

    /// With a handicap of so many `cells`. One past any path's length is as good as a greater.
    pub fn behind(cell: Cell, cells: f64) -> Self {
        Self { cell, handicap: (cells.min(1e12) * STRAIGHT as f64) as Cost }
    }

    fn estimate(&self, from: Cell) -> Cost {
        octile(self.cell - from) + self.handicap
    }
}

impl PathFinder {
    /// The turning points on the way to the goal whose path and handicap come to least, if there is a
    /// way to any. Between two of them, the diagonal steps come first.
    pub fn route(&mut self, grid: &Grid, start: Cell, goals: &mut [Goal]) -> Option<Vec<Cell>> {
        let layout = grid.cells().layout;
        if self.stops.cells().layout != layout {
            (self.stops, self.places) = (Grid::empty(layout), vec![0; layout.words() * 64]);
        }
        for goal in goals.iter() {
            self.stops.set(goal.cell, true);
        }
        let end = self.search(grid, start, goals);
        for goal in goals.iter() {
            self.stops.set(goal.cell, false);
        }

        let back = std::iter::successors(Some(end?), |&it| Some(self.nodes[it as usize].parent));
        let turns = back.take_while(|&it| it != 0).map(|it| self.nodes[it as usize].cell);
        let mut route: Vec<_> = turns.collect();
        route.reverse();
        Some(route)
    }

    fn search(&mut self, grid: &Grid, start: Cell, goals: &mut [Goal]) -> Option<u32> {
        if goals.len() > LEADERS {
            goals.select_nth_unstable_by_key(LEADERS, |goal| (goal.estimate(start), goal.cell));
        }
        let estimate = Heuristic::new(start, goals);
        self.nodes.clear();
        self.queue.clear();
        self.offer(&estimate, Node::new(start, Cell::default(), 0, 0));

        let mut best: Option<(Cost, u32)> = None;
        while let Some((Reverse(bound), index)) = self.queue.pop() {
            if best.is_some_and(|(total, _)| total <= bound) {
                break;
            }
            let node = self.nodes[index as usize];
            if node.is_closed {
                continue;
            }
            self.nodes[index as usize].is_closed = true;
            if self.stops.has(node.cell) {
                let here = goals.iter().filter(|goal| goal.cell == node.cell);
                best = here.map(|goal| (node.cost + goal.handicap, index)).chain(best).min();
            }
            grid.onward(node.cell, node.heading, |way| self.jump(grid, &estimate, index, way));
        }
        best.map(|(_, index)| index)
    }

    /// Offers the cells in one direction from a node at which a shortest path may turn or end.
    fn jump(&mut self, grid: &Grid, estimate: &Heuristic, parent: u32, way: Cell) {
        let Node { cell: origin, cost, .. } = self.nodes[parent as usize];
        let node = |cell, heading| Node::new(cell, heading, cost + octile(cell - origin), parent);
        let run = |finder: &mut Self, from, way| {
            if let Some(end) = grid.run(&finder.stops, from, way) {
                finder.offer(estimate, node(end, way));
            }
        };
        if !way.is_diagonal() {
            return run(self, origin, way);
        }
        let (mut at, parts) = (origin, [Cell::new(way.x, 0), Cell::new(0, way.y)]);
        for steps in 1.. {
            if !(grid.has(at + way) && parts.iter().all(|&part| grid.has(at + part))) {
                return;
            }
            at = at + way;
            if steps == LONGEST_DIAGONAL || self.stops.has(at) {
                return self.offer(estimate, node(at, way));
            }
            for part in parts {
                run(self, at, part);
            }
        }
    }

    /// Queues a node, unless its cell has been reached as cheaply.
    fn offer(&mut self, estimate: &Heuristic, node: Node) {
        let place = &mut self.places[self.stops.cells().layout.place(node.cell)];
        match self.nodes.get_mut(*place as usize).filter(|old| old.cell == node.cell) {
            Some(old) if old.cost <= node.cost => return,
            Some(old) => *old = node,
            None => {
                *place = self.nodes.len() as u32;
                self.nodes.push(node);
            }
        }
        self.queue.push((Reverse(node.cost + estimate.of(node.cell)), *place));
    }
}

impl Node {
    fn new(cell: Cell, heading: Cell, cost: Cost, parent: u32) -> Self {
        Self { cell, heading, cost, parent, is_closed: false }
    }
}

impl<'a> Heuristic<'a> {
    /// The leaders come first among `goals`, and then the best of the others.
    fn new(start: Cell, goals: &'a [Goal]) -> Self {
        let (leaders, others) = goals.split_at(goals.len().min(LEADERS));
        let handicap = others.iter().map(|goal| goal.handicap).min();
        Self { start, leaders, others: handicap.zip(others.first().map(|it| it.estimate(start))) }
    }

    fn of(&self, cell: Cell) -> Cost {
        let others = self.others.map(|(handicap, from_start)| {
            from_start.saturating_sub(octile(cell - self.start)).max(handicap)
        });
        self.leaders.iter().map(|goal| goal.estimate(cell)).chain(others).min().unwrap_or(0)
    }
}

/// The cost of a way with nothing on it.
fn octile(way: Cell) -> Cost {
    let [x, y] = [way.x, way.y].map(|along| Cost::from(along.unsigned_abs()));
    STRAIGHT * x.max(y) + (DIAGONAL - STRAIGHT) * x.min(y)
}

/// Each cell that a unit steps on as it follows a route.
pub fn steps(mut at: Cell, route: &[Cell]) -> impl Iterator<Item = Cell> {
    let mut turns = route.iter().peekable();
    std::iter::from_fn(move || {
        at = at + (**turns.peek()? - at).heading();
        turns.next_if_eq(&&at);
        Some(at)
    })
}

#[cfg(test)]
mod tests;
