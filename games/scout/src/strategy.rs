//! The paper's four ways to choose where to go next.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::cell::{Cell, Disc};
use crate::frontier::{Outline, Vertices};
use crate::knowledge::Knowledge;
use crate::path::Goal;
use crate::setup::Setup;
use crate::utility::{Utilities, View};

/// Weights may be negative, and the frontier strategy's gain must stay above zero.
const LEAST_GAIN: f64 = 1e-9;
/// The toll is for so many cells of path.
const TOLL_CELLS: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Hierarchical,
    Frontier,
    Visual,
    Random,
}

pub struct Planner<'a> {
    outline: Outline,
    horizon: Option<Disc>,
    chooser: GoalChooser<'a>,
}

struct GoalChooser<'a> {
    setup: &'a Setup,
    rng: ChaCha8Rng,
    vertices: Vertices,
    /// The visual strategy's directions, each of length 1.
    rays: Vec<[f64; 2]>,
}

pub struct GoalChoice {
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
        let rays = (0..setup.rays).map(ray).collect();
        Self {
            outline: Outline::new(layout),
            horizon: if setup.weights.openness == 0.0 {
                None
            } else {
                Some(Disc::new(setup.horizon))
            },
            chooser: GoalChooser {
                setup,
                rng,
                vertices: Vertices::new(layout, setup.spacing),
                rays,
            },
        }
    }

    /// Something that can be seen must still be unknown. Then there is a frontier.
    pub fn plan(&mut self, knowledge: &mut Knowledge, at: Cell) -> GoalChoice {
        let Self { outline, horizon, chooser } = self;
        let Setup { strategy, sight, recognition, .. } = *chooser.setup;
        let changed = knowledge.settle();
        let moved = outline.update(knowledge, &changed);
        if matches!(strategy, Strategy::Hierarchical | Strategy::Frontier) {
            let reach = match horizon {
                Some(disc) => disc.radius.max(sight),
                None => sight,
            };
            chooser.vertices.update(&outline.frontier, &moved);
            chooser.vertices.forget(knowledge.unknown.layout, &changed, reach);
        }
        let view = View { knowledge, outline, recognition, horizon: horizon.as_ref() };
        match strategy {
            Strategy::Hierarchical => chooser.hierarchical(view, at),
            Strategy::Frontier => chooser.frontier(view),
            Strategy::Visual => {
                chooser.visual(view, at).unwrap_or_else(|| chooser.random(knowledge, at))
            }
            Strategy::Random => chooser.random(knowledge, at),
        }
    }
}

impl GoalChooser<'_> {
    fn random(&mut self, knowledge: &Knowledge, at: Cell) -> GoalChoice {
        loop {
            let cell = knowledge.anywhere(&mut self.rng);
            if cell != at {
                return GoalChoice { goals: vec![Goal::at(cell)], weighed: 0 };
            }
        }
    }

    /// Weighs the furthest reached cell in sight along each ray. If none would show anything new, it
    /// takes any of them.
    fn visual(&mut self, view: View, at: Cell) -> Option<GoalChoice> {
        let (setup, reached) = (self.setup, view.knowledge.reached.cells());
        let furthest = |ray: &[f64; 2]| {
            let along = |steps| ray.map(|it| (it * f64::from(steps)).round() as i32);
            let ways = (1..=setup.sight).rev().map(along).map(|[x, y]| Cell::new(x, y));
            let mut cells = ways.filter(|way| way.is_within(setup.sight)).map(|way| at + way);
            cells.find(|&cell| reached.layout.holds(cell) && reached.has(cell))
        };
        let cells: Vec<_> = self.rays.iter().filter_map(furthest).collect();
        let promising = cells.iter().filter_map(|&cell| {
            let utilities = view.utilities(cell);
            if utilities.grid > 0.0 {
                Some((cell, utilities.weighted(setup.weights)))
            } else {
                None
            }
        });
        if let Some(goals) = choose(setup, at, promising) {
            return Some(GoalChoice { goals, weighed: cells.len() });
        }
        let any = self.rng.random_range(0..cells.len().max(1) as u32);
        let cell = *cells.get(any as usize)?;
        Some(GoalChoice { goals: vec![Goal::at(cell)], weighed: cells.len() })
    }

    /// The vertex with the greatest A·exp(−λL) has the least L − ln(A)/λ. So the path finder can
    /// choose it in one search, without the length L of every path.
    fn frontier(&mut self, view: View) -> GoalChoice {
        let Setup { weights: Utilities { grid, segment, .. }, lambda, .. } = *self.setup;
        let weights = Utilities { grid, segment, ..Utilities::default() };
        let gain = |cell| view.utilities(cell).weighted(weights) / (grid.abs() + segment.abs());
        let handicap = |cell| -libm::log(gain(cell).max(LEAST_GAIN)) / lambda;
        let vertices = self.vertices.rated(None, false, handicap);
        let goals = vertices.iter().map(|&(cell, handicap)| Goal::behind(cell, handicap));
        GoalChoice { goals: goals.collect(), weighed: vertices.len() }
    }

    /// Weighs the vertices of the first level that has any.
    fn hierarchical(&mut self, view: View, at: Cell) -> GoalChoice {
        let setup = self.setup;
        let utility = |cell| view.utilities(cell).weighted(setup.weights);
        let local = setup.levels.map(|radius| (Some((at, radius)), setup.thin));
        for (range, thin) in local.into_iter().chain([(None, false)]) {
            let vertices = self.vertices.rated(range, thin, utility);
            let weighed = vertices.len();
            if let Some(goals) = choose(setup, at, vertices.into_iter()) {
                return GoalChoice { goals, weighed };
            }
        }
        unreachable!("there is a frontier")
    }
}

/// Rates some cells from their utilities as α·nearness + β·utility, by the paper's equations 1 and 7.
/// The best is the goal, or in a tie the nearer. With a toll on paths, the path finder has the last word.
fn choose(setup: &Setup, at: Cell, cells: impl Iterator<Item = (Cell, f64)>) -> Option<Vec<Goal>> {
    let rate = |(cell, utility): (Cell, f64)| {
        let distance = (cell - at).length();
        let nearness = libm::exp((f64::from(setup.sight) - distance).min(0.0) / setup.falloff);
        (cell, setup.alpha * nearness + setup.beta * utility, distance)
    };
    let rated: Vec<_> = cells.map(rate).collect();
    let &(best, top, _) =
        rated.iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.2.total_cmp(&a.2)))?;
    if setup.toll == 0.0 {
        return Some(vec![Goal::at(best)]);
    }
    let goal = |(cell, rating, _)| Goal::behind(cell, (top - rating) / setup.toll * TOLL_CELLS);
    Some(rated.into_iter().map(goal).collect())
}
