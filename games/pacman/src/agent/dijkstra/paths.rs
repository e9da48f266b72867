//! Dijkstra's algorithm, from junction to junction, for the cheapest path that looks far enough.
//!
//! A path costs the tolls of all its tiles, the walk to the best destination on it, and the
//! remainder from there. It costs more if the threats cut it short.

use super::cost_map::CostMap;
use super::costs::Costs;
use super::graph::{TILES, tiles};
use crate::maze::{Direction, Directions};

#[derive(Clone, Copy)]
struct Path {
    first: Direction,
    /// Its last tile, and the way that it leaves that by.
    tile: u16,
    way: Direction,
    ticks: u8,
    tolls: f32,
    /// The least of the walk to a tile and the remainder from there.
    to_goal: f32,
}

/// How a path's run along a corridor ends.
enum End {
    /// At a junction, with these ways on.
    Fork(Directions),
    /// At a power pill, or as far as she looks.
    Safe,
    /// Before a tile whose toll is over the threshold.
    Cut,
}

#[derive(Default)]
pub struct PathFinder {
    /// Few enough that a scan for the cheapest beats a heap.
    open: Vec<Path>,
}

impl Path {
    /// The least that it can cost, however it goes on.
    fn bound(&self) -> f32 {
        self.tolls + self.to_goal.min(tiles(self.ticks))
    }
}

impl PathFinder {
    /// The first step, among `ways`, of the cheapest path that gets her out of her corridor.
    pub fn cheapest(
        &mut self,
        cost_map: &CostMap,
        costs: &Costs,
        ways: Directions,
    ) -> Option<Direction> {
        let state = cost_map.state;
        let tile = cost_map.graph.tile(state.pacman)?;
        self.open.clear();
        self.open.extend(ways.map(|way| {
            let tolls = if state.heading == Some(way.reverse()) { costs.turn } else { 0.0 };
            Path { first: way, tile, way, ticks: 0, tolls, to_goal: f32::INFINITY }
        }));
        // A dearer path is followed along a corridor only if it gets there sooner.
        let mut soonest = [[u8::MAX; 4]; TILES];
        let (mut least, mut best) = (f32::INFINITY, None);
        while let Some(mut path) = self.take_cheapest()
            && path.bound() < least
        {
            let soonest = &mut soonest[usize::from(path.tile)][path.way as usize];
            if *soonest <= path.ticks {
                continue;
            }
            *soonest = path.ticks;
            let has_forked = path.ticks > 0;
            let shortfall = match follow(&mut path, cost_map, costs) {
                End::Fork(ways) => {
                    self.open.extend(ways.map(|way| Path { way, ..path }));
                    continue;
                }
                End::Safe => 0,
                End::Cut if has_forked => costs.foresight - path.ticks,
                End::Cut => continue,
            };
            let cost = path.tolls + path.to_goal + costs.trap * tiles(shortfall);
            if cost < least {
                (least, best) = (cost, Some(path.first));
            }
        }
        best
    }

    fn take_cheapest(&mut self) -> Option<Path> {
        // No cost is negative, so their bits sort as they do.
        let place = (0..self.open.len()).min_by_key(|&it| self.open[it].bound().to_bits())?;
        Some(self.open.swap_remove(place))
    }
}

/// Takes a path along one corridor.
fn follow(path: &mut Path, cost_map: &CostMap, costs: &Costs) -> End {
    loop {
        let step = cost_map.graph.step(path.tile, path.way).expect("a path takes only open ways");
        let ticks = path.ticks + step.ticks;
        let lead = f32::from(cost_map.lead(step, ticks));
        let toll = costs.threat / (lead * lead);
        if toll > costs.threshold {
            return End::Cut;
        }
        (path.tile, path.ticks, path.tolls) = (step.tile, ticks, path.tolls + toll);
        if tiles(ticks) < path.to_goal {
            path.to_goal = path.to_goal.min(tiles(ticks) + cost_map.remainder(step));
        }
        if let Some(waste) = cost_map.waste(step.node) {
            path.tolls += waste;
            return End::Safe;
        }
        if ticks >= costs.foresight {
            return End::Safe;
        }
        match step.onward {
            Some(way) => path.way = way,
            None => {
                let ways = cost_map.state.maze.open(step.node);
                return End::Fork(ways.without(Some(path.way.reverse())));
            }
        }
    }
}
