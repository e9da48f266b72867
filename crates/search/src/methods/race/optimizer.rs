//! One run from the initial design to convergence: which observations the model sees, how many
//! games each new one gets, and what to recommend.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chain::Landscape;
use super::design::{Design, Designer};
use super::disasters;
use super::fit::Fitter;
use super::history::History;
use super::initial::InitialDesign;
use super::model::Model;
use super::observation::{Candidate, Observation};
use super::quantiles::Quantiles;
use super::risk::{self, Risk};
use crate::{Context, Space, earlier};

/// The first model waits for a few more observations than there are axes, within these limits.
const FEWEST_INITIAL: usize = 6;
const MOST_INITIAL: usize = 128;

/// The model knows only the latest observations, which bounds its cost and keeps it on the region
/// in play. In heavy noise each has more games than the last, so they still hold most of the games.
const LEAST_CAPACITY: usize = 160;
const CAPACITY_PER_AXIS: usize = 3;
const MOST_CAPACITY: usize = 340;
const MOST_CAPACITY_FACTOR: f64 = 1.6;

/// A batch is this part of the observations.
const BATCH_PARTS: f64 = 8.0;
const MOST_BATCH_FACTOR: f64 = 2.5;
const SMALLEST_BATCH: usize = 4;
/// While there are wild games, a batch gets this part more from all over the space.
const SCATTERED_PARTS: usize = 2;
/// How many draws may look for each point that has not been played.
const DRAWS_FOR_ONE: usize = 30;

/// An observation gets games until it is this many times as sure as the model. But it has at most
/// this many times an even share of the games so far, so that many points get their turn.
const SURENESS: f64 = 1.5;
const MOST_SHARE: f64 = 1.8;
/// To meet all the instances, it may have this many times more.
const INSTANCE_HASTE: f64 = 2.5;
/// The model holds each game's merit.
const MOST_GAMES: u64 = 16_384;
/// Each time this many games have been played, an observation gets one more, even without noise.
const GAMES_FOR_ONE_MORE: u64 = 4000;
/// The most observations in play.
const MOST_PENDING: u64 = 64;

/// It has converged when the merits' spread is this share of what it was at first, and the places'
/// along some axis this share of the range.
const CONVERGED_MERITS: f64 = 1e-6;
const CONVERGED_PLACES: f64 = 1e-3;

/// An observation is precise if its variance is under this share of the model's.
const PRECISE_NOISE: f64 = 0.2;

/// The result is one of so many leading observations, each marked down by this many standard
/// deviations.
const LEADERS: usize = 40;
const CAUTION: f64 = 0.7;

/// A point replaces the baseline if it leads by this many standard deviations for the root of the
/// number of axes, within limits. The more there are, the likelier that one was lucky.
const SURE_GAIN: f64 = 0.45;
const SURE_GAIN_LIMITS: (f64, f64) = (1.6, 2.6);

pub struct Optimizer {
    /// Where the best was thought to be before any games.
    anchor: Candidate,
    baseline: Option<Candidate>,
    initial: InitialDesign,
    /// The latest ones, oldest first.
    observations: Vec<Observation>,
    /// How many of them the model holds, at the least.
    capacity: usize,
    /// How many observations the first model still waits for.
    awaited: usize,
    /// How many it has had that were not recalled.
    own_observations: usize,
    recalled_games: u64,
    fitters: Fitters,
    designer: Designer,
    batches: u64,
    /// The games in a new observation.
    games: u64,
    /// The spread of the observations' means at the first model.
    first_spread: f64,
    has_converged: bool,
    /// Whether the noise is small beside the model's uncertainty.
    is_precise: bool,
}

/// How far the race has come.
pub struct Progress<'a> {
    pub history: &'a History,
    /// The candidates whose games are in play.
    pub pending: Vec<Candidate>,
    pub most_in_play: u64,
}

#[derive(Clone)]
struct Fitters {
    utility: Fitter,
    safety: Fitter,
    risk: Risk,
}

struct Models {
    utility: Model,
    /// Where the disasters are, if there are any.
    safety: Option<Model>,
    /// The merit below which an observation is one of those.
    threshold: Option<f64>,
}

impl Optimizer {
    pub fn new(context: &mut Context) -> Self {
        let Context { space, rng, start, earlier, .. } = context;
        let baseline = context.baseline.as_ref().map(|point| Candidate::new(space, point));
        let guess = if earlier.is_empty() { space.start(&space.middle()) } else { start.clone() };
        let anchor = match &baseline {
            Some(baseline) if earlier.is_empty() => baseline.clone(),
            _ => Candidate::new(space, &guess),
        };
        let is_informed = baseline.is_some() || guess != space.middle();
        let (axes, fitter) = (space.dimensions.len(), Fitter::new(space, anchor.clone()));
        Self {
            anchor,
            baseline,
            initial: InitialDesign::new(is_informed, rng),
            observations: Vec::new(),
            capacity: (LEAST_CAPACITY + CAPACITY_PER_AXIS * axes).min(MOST_CAPACITY),
            awaited: (FEWEST_INITIAL + axes + axes / 4).min(MOST_INITIAL),
            fitters: Fitters { utility: fitter.clone(), safety: fitter, risk: Risk::None },
            designer: Designer::default(),
            own_observations: 0,
            recalled_games: 0,
            batches: 0,
            games: 1,
            first_spread: 0.0,
            has_converged: false,
            is_precise: false,
        }
    }

    /// Takes in what was played before the race. If that is more than the model can hold, it keeps
    /// the latest observations, and the best of the rest.
    pub fn recall(&mut self, mut earlier: Vec<Observation>) {
        let older = earlier.len().saturating_sub(self.capacity * 3 / 4);
        if earlier.len() > self.capacity {
            earlier[..older].sort_by(|a, b| a.mean().total_cmp(&b.mean()));
        }
        self.recalled_games = earlier.iter().map(|it| it.merits.len() as u64).sum();
        // A few new points remain, as the ranges may have grown.
        self.awaited = self.awaited.saturating_sub(earlier.len()).max(FEWEST_INITIAL);
        self.observations = earlier;
        self.forget();
    }

    pub fn observe(&mut self, observation: Observation) {
        self.awaited = self.awaited.saturating_sub(1);
        self.own_observations += 1;
        self.observations.push(observation);
        self.forget();
    }

    /// The start, the baseline and the anchor.
    pub fn first_batch(&self, context: &Context) -> Vec<Candidate> {
        let mut batch = vec![Candidate::new(&context.space, &context.start)];
        for candidate in self.baseline.iter().chain([&self.anchor]) {
            if batch.iter().all(|other| other.played != candidate.played) {
                batch.push(candidate.clone());
            }
        }
        batch
    }

    pub fn next_batch(&mut self, context: &mut Context, progress: &Progress) -> Vec<Candidate> {
        let Context { space, rng, instance_count, .. } = context;
        let Progress { history, pending, .. } = progress;
        let means = self.observations.iter().map(Observation::mean);
        let spread = if self.awaited > 0 { None } else { Quantiles::of(means).upper_spread() };
        // While every game has ended alike, there is nothing to model either.
        let Some(spread) = spread else {
            self.games = progress.fewest_games();
            return vec![self.initial.next(space, &self.anchor, rng)];
        };

        let Models { utility, safety, .. } = self.fitters.fit(space, &self.observations);
        let risk = self.fitters.risk;
        let landscape = Landscape::new(space, &utility, safety.as_ref());
        let is_known = |candidate: &Candidate| {
            let is_pending = || pending.iter().any(|other| other.played == candidate.played);
            history.is_noise_free() && (history.has_played(candidate) || is_pending())
        };
        let (size, noise) = (self.batch_size(), utility.noise_of_game() / self.games as f64);
        let Design { mut batch, uncertainty } =
            self.designer.design(&landscape, pending, is_known, size, noise, rng);
        if risk == Risk::Even {
            // A search that closed in on one spot could never learn that others have fewer wild
            // games. These points share their rounds with the rest, so that they compare.
            for place in (1..=batch.len()).rev().step_by(SCATTERED_PARTS) {
                batch.insert(place, self.initial.next(space, &self.anchor, rng));
            }
        } else if history.is_noise_free() {
            // The draws may all have been played. If every point has, the best plays on.
            let draws =
                (0..DRAWS_FOR_ONE * size).map(|_| self.initial.next(space, &self.anchor, rng));
            let mut seen: BTreeSet<_> = batch.iter().map(|it| it.played.clone()).collect();
            let unplayed = draws.filter(|it| !is_known(it) && seen.insert(it.played.clone()));
            batch.extend(unplayed.take(size - batch.len()));
            batch.resize(size, batch[0].clone());
        }

        // Only many games at a point tell a wild game from a bad point.
        let even =
            if risk == Risk::None { utility.noise_of_game() / uncertainty } else { f64::MAX };
        self.games = self.next_games(even, *instance_count, progress);

        self.is_precise = noise < PRECISE_NOISE * uncertainty;
        if self.batches == 0 {
            self.first_spread = spread;
        }
        self.has_converged = spread < CONVERGED_MERITS * self.first_spread
            && utility.frame.narrowest() < CONVERGED_PLACES;
        self.batches += 1;
        // The baseline must stay in the model's sight, and noise may have hidden so far.
        if self.batches.is_multiple_of(2) {
            batch.extend(self.record(space, history).or_else(|| self.baseline.clone()));
        }
        batch
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn has_model(&self) -> bool {
        self.batches > 0
    }

    /// Whether it has found the top of its hill, so that more games are better spent on another.
    pub fn has_converged(&self) -> bool {
        self.has_converged
    }

    /// The played point that the model thinks best, or the baseline unless that one is likely better.
    pub fn recommend(&self, space: &Space, history: &History) -> Option<Candidate> {
        if let Some(record) = self.record(space, history) {
            return Some(record);
        } else if self.observations.is_empty() {
            return None;
        }
        let Models { utility: model, safety, threshold } =
            self.fitters.clone().fit(space, &self.observations);
        let best = surest_leader(&Landscape::new(space, &model, safety.as_ref()));
        let Some(baseline) = self.baseline.clone().filter(|it| history.has_played(it)) else {
            return Some(best);
        };
        let (gain, sd) = model.posterior(&[best.clone(), baseline.clone()]).difference(0, 1);
        let (least, most) = SURE_GAIN_LIMITS;
        let sure = (SURE_GAIN * (space.dimensions.len() as f64).sqrt()).clamp(least, most);
        let is_disaster = threshold.is_some_and(|threshold| history.mean(&baseline) < threshold);
        Some(if gain > sure * sd || is_disaster { best } else { baseline })
    }

    /// The best point of all, if there is no noise to doubt it by. A tie goes to the baseline.
    fn record(&self, space: &Space, history: &History) -> Option<Candidate> {
        if !history.is_noise_free() {
            return None;
        }
        let record =
            Candidate::new(space, &earlier::complete(history.record()?, &self.anchor.point));
        match &self.baseline {
            Some(it) if history.has_played(it) && history.mean(it) >= history.mean(&record) => {
                Some(it.clone())
            }
            _ => Some(record),
        }
    }

    /// `even` games would make an observation as sure as the model is of such points already.
    fn next_games(&self, even: f64, instances: u64, progress: &Progress) -> u64 {
        let history = progress.history;
        let most =
            MOST_SHARE * (history.games() - self.recalled_games) as f64 / self.capacity as f64;
        let wanted = if history.is_noise_free() { 1.0 } else { SURENESS * even };
        // The instances may disagree, so an observation meets them all, as often each, if it can.
        let wanted =
            wanted.min(most).max((instances as f64).min(INSTANCE_HASTE * most)).round() as u64;
        let games = wanted.max(progress.fewest_games()).min(MOST_GAMES);
        if games > instances { games - games % instances } else { games }
    }

    /// When observations have many games, a fit costs little beside them, and comes more often.
    fn batch_size(&self) -> usize {
        let parts = BATCH_PARTS * (self.games as f64).sqrt().min(MOST_BATCH_FACTOR);
        (self.observations.len().min(self.own_observations) / parts as usize).max(SMALLEST_BATCH)
    }

    /// For the same reason, the model then holds more of them.
    fn forget(&mut self) {
        let factor = (self.games as f64 / 2.0).sqrt().clamp(1.0, MOST_CAPACITY_FACTOR);
        let capacity = (self.capacity as f64 * factor) as usize;
        while self.observations.len() > capacity {
            // To drop the worst of the older half zooms in faster, but under noise it would be a bias.
            let last = if self.is_precise { capacity / 2 } else { 0 };
            let means = self.observations[..=last].iter().map(Observation::mean).enumerate();
            let worst = means.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
            self.observations.remove(worst);
        }
    }
}

impl Progress<'_> {
    /// The games that an observation gets even without noise. They bound the cost of a long search,
    /// and keep many games in play from being more points than the model can take in.
    fn fewest_games(&self) -> u64 {
        let for_cost = 1 + self.history.games() / GAMES_FOR_ONE_MORE;
        for_cost.max(self.most_in_play.div_ceil(MOST_PENDING)).min(MOST_GAMES)
    }
}

impl Fitters {
    fn fit(&mut self, space: &Space, observations: &[Observation]) -> Models {
        let threshold = disasters::threshold(observations);
        let is_safe = |it: &&Observation| threshold.is_none_or(|threshold| it.mean() > threshold);
        let safe: Arc<[_]> = observations.iter().filter(is_safe).cloned().collect();
        self.risk = risk::assess(space, &safe, self.risk);
        let labels = threshold.map(|threshold| disasters::labels(observations, threshold));
        Models {
            utility: self.utility.fit(space, safe, self.risk),
            safety: labels.map(|labels| self.safety.fit(space, labels.into(), Risk::None)),
            threshold,
        }
    }
}

/// The played point with the highest lower bound, as a lone lucky one has a wide interval.
fn surest_leader(landscape: &Landscape) -> Candidate {
    let model = landscape.model;
    let ranked = || model.ranking.iter().map(|&index| model.observations[index].candidate.clone());
    // A survivor in the midst of disasters was only lucky.
    let mut leaders: Vec<_> = ranked().filter(|it| landscape.is_safe(it)).take(LEADERS).collect();
    if leaders.is_empty() {
        leaders.extend(ranked().take(LEADERS));
    }
    let posterior = model.posterior(&leaders);
    let bound =
        |it: usize| posterior.means[it] - CAUTION * posterior.covariance(it, it).max(0.0).sqrt();
    let best = (0..leaders.len()).max_by(|&a, &b| bound(a).total_cmp(&bound(b)));
    leaders.swap_remove(best.expect("a model has an observation"))
}
