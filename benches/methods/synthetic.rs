//! Simulators whose true loss is a formula, and the shapes that such formulas share.

use crate::domain::Domain;
use crate::problem::{Game, Simulator, Task};
use crate::random::{Random, hash};

/// What a game's cost is made from.
pub struct Play<'a> {
    pub point: &'a [f64],
    pub loss: f64,
    pub seed: u64,
    /// It depends on the point as well as the seed, so that common seeds do not cancel it.
    pub luck: Random,
}

struct Synthetic<L, C> {
    loss: L,
    cost: C,
}

impl<L: Fn(&[f64]) -> f64, C: Fn(Play) -> f64> Simulator for Synthetic<L, C> {
    fn play(&mut self, games: &[Game]) -> Vec<f64> {
        let cost = |(point, seed): &Game| {
            let luck = Random::new([*seed, hash(point.iter().map(|it| it.to_bits()))]);
            (self.cost)(Play { point, loss: (self.loss)(point), seed: *seed, luck })
        };
        games.iter().map(cost).collect()
    }

    fn loss(&mut self, point: &[f64]) -> f64 {
        (self.loss)(point)
    }
}

/// A task whose mean `cost` rises with `loss`, which is 0 at the optimum.
pub fn task(
    domain: Domain,
    loss: impl Fn(&[f64]) -> f64 + 'static,
    cost: impl Fn(Play) -> f64 + 'static,
) -> Task {
    Task::new(domain, Synthetic { loss, cost })
}

/// Normal noise, and an offset so that no searcher can count on a least cost of 0.
pub fn normal_noise(random: &mut Random, sd: f64) -> impl Fn(Play) -> f64 + use<> {
    let offset = random.uniform(-20.0, 20.0);
    move |mut play| offset + play.loss + sd * play.luck.normal()
}

/// Minus the points from a game against an opponent who is `gain` Elo below the optimum. Half of
/// the games between equals are draws.
pub fn match_result(gain: f64) -> impl Fn(Play) -> f64 {
    move |mut play| {
        let expected = 1.0 / (1.0 + 10f64.powf((play.loss - gain) / 400.0));
        let draws = expected.min(1.0 - expected);
        match play.luck.uniform(0.0, 1.0) {
            it if it < draws => -0.5,
            it if it < expected + draws / 2.0 => -1.0,
            _ => 0.0,
        }
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn offsets(point: &[f64], centre: &[f64]) -> Vec<f64> {
    point.iter().zip(centre).map(|(x, centre)| x - centre).collect()
}

pub fn squared_distance(point: &[f64], centre: &[f64]) -> f64 {
    point.iter().zip(centre).map(|(x, centre)| (x - centre).powi(2)).sum()
}

/// `count` weights in equal ratios from `least` to `most`, in a random order.
pub fn weights(random: &mut Random, count: usize, least: f64, most: f64) -> Vec<f64> {
    let weight = |index: usize| least * (most / least).powf(index as f64 / (count - 1) as f64);
    random.shuffled((0..count).map(weight))
}

/// What each of `count` choices loses: one nothing, and the others from `least` to `most`.
pub fn effects(random: &mut Random, count: usize, least: f64, most: f64) -> Vec<f64> {
    let others = random.uniforms(count - 1, least, most);
    random.shuffled(others.into_iter().chain([0.0]))
}

/// A quadratic along the axes.
pub fn bowl(centre: Vec<f64>, weights: Vec<f64>) -> impl Fn(&[f64]) -> f64 + Clone {
    move |point| {
        let terms = point.iter().zip(&centre).zip(&weights);
        terms.map(|((x, centre), weight)| weight * (x - centre).powi(2)).sum()
    }
}

/// A quadratic along random axes, whose centre is well inside the unit cube.
pub fn rotated_bowl(
    random: &mut Random,
    size: usize,
    [least, most]: [f64; 2],
) -> impl Fn(&[f64]) -> f64 + Clone + use<> {
    let centre = random.uniforms(size, 0.15, 0.85);
    let bowl = bowl(vec![0.0; size], weights(random, size, least, most));
    let rotation = Rotation::new(random, size);
    move |point| bowl(&rotation.apply(&offsets(point, &centre)))
}

/// An orthogonal matrix, by rows.
#[derive(Clone)]
pub struct Rotation(pub Vec<Vec<f64>>);

impl Rotation {
    /// A uniform one, by Gram–Schmidt.
    pub fn new(random: &mut Random, size: usize) -> Self {
        let mut rows: Vec<Vec<f64>> = Vec::new();
        for _ in 0..size {
            let mut row: Vec<_> = (0..size).map(|_| random.normal()).collect();
            for earlier in &rows {
                let overlap = dot(&row, earlier);
                row.iter_mut().zip(earlier).for_each(|(x, earlier)| *x -= overlap * earlier);
            }
            let length = dot(&row, &row).sqrt();
            rows.push(row.iter().map(|x| x / length).collect());
        }
        Self(rows)
    }

    pub fn apply(&self, vector: &[f64]) -> Vec<f64> {
        self.0.iter().map(|row| dot(row, vector)).collect()
    }
}
