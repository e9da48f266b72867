//! The paper's four ways to choose where to go next.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::cell::Cell;
use crate::frontier::{Outline, Vertices};
use crate::knowledge::Knowledge;
use crate::path::{Cost, Goal, STRAIGHT};
use crate::setup::Setup;
use crate::utility::{Utilities, View};

/// Weights may be negative, and the frontier strategy's gain must stay above zero.
const LEAST_GAIN: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Hierarchical,
    Frontier,
    Visual,
    Random,
}

pub struct Planner<'a> {
    setup: &'a Setup,
    rng: ChaCha8Rng,
    outline: Outline,
    vertices: Vertices,
    /// The visual strategy's directions, each of length 1.
    rays: Vec<[f64; 2]>,
}

pub struct Plan {
    /// At least one. The unit knows a way to each, and stands on none.
    pub goals: Vec<Goal>,
    /// How many places were weighed, which takes time.
    pub weighed: usize,
}

impl Strategy {
    pub const NAMED: [(&str, Self); 4] = [
        ("hierarchical", Self::Hierarchical),
        ("frontier", Self::Frontier),
        ("visual", Self::Visual),
        ("random", Self::Random),
    ];
}

impl<'a> Planner<'a> {
    pub fn new(setup: &'a Setup, knowledge: &Knowledge, rng: ChaCha8Rng) -> Self {
        let layout = knowledge.unknown.layout;
        let ray = |it| libm::sincos(TAU * f64::from(it) / f64::from(setup.rays)).into();
        let (outline, vertices) = (Outline::new(layout), Vertices::new(layout, setup.spacing));
        Self { setup, rng, outline, vertices, rays: (0..setup.rays).map(ray).collect() }
    }

    /// Something that can be seen must still be unknown. Then there is a frontier.
    pub fn plan(&mut self, knowledge: &mut Knowledge, at: Cell) -> Plan {
        let news = knowledge.settle();
        match self.setup.strategy {
            Strategy::Random => self.random(knowledge, at),
            Strategy::Visual => {
                self.outline.update(knowledge, &news);
                self.visual(knowledge, at).unwrap_or_else(|| self.random(knowledge, at))
            }
            Strategy::Frontier => {
                self.redraw(knowledge, &news);
                self.frontier(knowledge)
            }
            Strategy::Hierarchical => {
                self.redraw(knowledge, &news);
                self.hierarchical(knowledge, at)
            }
        }
    }

    fn redraw(&mut self, knowledge: &Knowledge, news: &[usize]) {
        let moved = self.outline.update(knowledge, news);
        self.vertices.update(&self.outline.frontier, &moved);
        self.vertices.forget(knowledge.unknown.layout, news, knowledge.sight.radius);
    }

    fn random(&mut self, knowledge: &Knowledge, at: Cell) -> Plan {
        loop {
            let cell = knowledge.anywhere(&mut self.rng);
            if cell != at {
                return Plan::to(cell, 0);
            }
        }
    }

    /// Weighs the furthest reached cell in sight along each ray. If none would show anything new, it
    /// takes any of them.
    fn visual(&mut self, knowledge: &Knowledge, at: Cell) -> Option<Plan> {
        let (setup, layout) = (self.setup, knowledge.unknown.layout);
        let furthest = |ray: &[f64; 2]| {
            let along = |steps| ray.map(|it| (it * f64::from(steps)).round() as i32);
            let ways = (1..=setup.sight).rev().map(along).map(|[x, y]| Cell::new(x, y));
            let mut cells = ways.filter(|way| way.is_within(setup.sight)).map(|way| at + way);
            cells.find(|&cell| layout.holds(cell) && knowledge.reached.has(cell))
        };
        let cells: Vec<_> = self.rays.iter().filter_map(furthest).collect();
        let view = setup.view(knowledge, &self.outline);
        let promising =
            cells.iter().map(|&it| (it, view.utilities(it))).filter(|it| it.1.grid > 0.0);
        let best = setup.best(at, promising.map(|(cell, it)| (cell, it.weighted(setup.weights))));
        let any =
            || cells.get(self.rng.random_range(0..cells.len().max(1) as u32) as usize).copied();
        Some(Plan::to(best.or_else(any)?, cells.len()))
    }

    /// The vertex with the greatest A·exp(−λL) has the least L − ln(A)/λ. So the path finder can
    /// choose it in one search, without the length L of every path.
    fn frontier(&mut self, knowledge: &Knowledge) -> Plan {
        let Setup { weights: [grid, segment, _], lambda, .. } = *self.setup;
        let view = self.setup.view(knowledge, &self.outline);
        let gain = |it: Utilities| it.weighted([grid, segment, 0.0]) / (grid.abs() + segment.abs());
        let detour = |cell| -libm::log(gain(view.utilities(cell)).max(LEAST_GAIN)) / lambda;
        let vertices = self.vertices.appraised(None, false, detour);
        let goal = |&(cell, detour)| Goal { cell, handicap: (detour * STRAIGHT as f64) as Cost };
        Plan { goals: vertices.iter().map(goal).collect(), weighed: vertices.len() }
    }

    /// Weighs the vertices of the first level that has any.
    fn hierarchical(&mut self, knowledge: &Knowledge, at: Cell) -> Plan {
        let (setup, view) = (self.setup, self.setup.view(knowledge, &self.outline));
        let utility = |cell| view.utilities(cell).weighted(setup.weights);
        let local = setup.levels.map(|radius| (Some((at, radius)), setup.thin));
        let plan = local.into_iter().chain([(None, false)]).find_map(|(range, thin)| {
            let vertices = self.vertices.appraised(range, thin, utility);
            Some(Plan::to(setup.best(at, vertices.iter().copied())?, vertices.len()))
        });
        plan.expect("there is a frontier")
    }
}

impl Plan {
    fn to(cell: Cell, weighed: usize) -> Self {
        Self { goals: vec![Goal::at(cell)], weighed }
    }
}

impl Setup {
    fn view<'a>(&self, knowledge: &'a Knowledge, outline: &'a Outline) -> View<'a> {
        View { knowledge, outline, recognition: self.recognition }
    }

    /// Of some cells and their utilities, the one with the greatest α·nearness + β·utility: the
    /// paper's equations 1 and 7. A tie goes to the nearer.
    fn best(&self, at: Cell, cells: impl Iterator<Item = (Cell, f64)>) -> Option<Cell> {
        let rated = cells.map(|(cell, utility)| {
            let distance = (cell - at).length();
            let nearness = libm::exp((f64::from(self.sight) - distance).min(0.0) / self.falloff);
            (self.alpha * nearness + self.beta * utility, distance, cell)
        });
        rated.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1))).map(|it| it.2)
    }
}
