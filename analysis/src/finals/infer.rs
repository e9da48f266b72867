//! Decides which interval and which test one outcome of the final can support, if any.

use uphill_game::Kind;
use uphill_search::RealScores;
use uphill_tables::{Error, Field, Scope, Table, Tables};

use super::read::{OutcomeReader, Sample};
use super::{Compared, Extreme, Finalist};
use crate::stats::{Comparison, Estimate, SampleStats, Uncertainty, Untestable, Variance, wilson};

/// The usual upper bounds of an outcome that is never negative: those of shares and percentages.
const CEILINGS: [f64; 2] = [1.0, 100.0];

/// It takes this many values on one side of a bound to believe in it.
const FEWEST_TO_BOUND: u64 = 5;

/// One outcome, with a sample for each finalist.
pub struct OutcomeSamples {
    pub outcome: usize,
    pub samples: Vec<Sample>,
    pub real_scores: RealScores,
    /// Whether its games are losses, draws and wins.
    pub is_points: bool,
    /// Whether games are known to differ by their seeds. If not, all may be one game over again.
    pub seed_matters: bool,
    is_objective: bool,
    is_rate: bool,
    bounds: [f64; 2],
    scope: Scope,
}

impl OutcomeSamples {
    pub fn read(
        tables: &Tables,
        outcome: usize,
        finalists: &[Finalist],
        real_scores: RealScores,
    ) -> Result<Self, Error> {
        let layout = tables.layout();
        let mut reader = OutcomeReader::new(tables, outcome, real_scores);
        let samples =
            finalists.iter().map(|it| reader.sample(it)).collect::<Result<Vec<_>, _>>()?;
        let filled = || samples.iter().filter(|sample| sample.games.n() > 0);
        let ends = filled().flat_map(|sample| [sample.games.min(), sample.games.max()]);
        let range = SampleStats::of(&ends.collect::<Vec<_>>());

        let is_flag = layout.outcomes[outcome].kind == Kind::Bool;
        let is_objective = outcome == layout.objective.outcome;
        let mut seed_matters = samples.iter().any(Sample::varies_by_seed);
        if !seed_matters && (is_objective || is_flag) {
            seed_matters = varies_elsewhere(tables, finalists)?;
        }
        // An outside program has no other way to declare a flag than to print 0 and 1.
        let may_be_flag = is_flag || layout.open_outcomes && range.varies();
        let is_points = filled().all(|sample| sample.games.is_points())
            && (is_flag || is_objective || range.varies());
        let has_enough = filled().all(|sample| sample.values().n() >= FEWEST_TO_BOUND);
        let mut bounds = [f64::NEG_INFINITY, f64::INFINITY];
        if range.min() >= 0.0 && (is_points || has_enough) {
            let ceiling = CEILINGS.into_iter().find(|ceiling| range.max() <= *ceiling);
            bounds = [0.0, ceiling.unwrap_or(f64::INFINITY)];
        }
        let is_rate = may_be_flag && filled().all(|sample| sample.values().is_binary());
        let scope = layout.scope;
        Ok(Self {
            outcome,
            samples,
            real_scores,
            is_points,
            seed_matters,
            is_objective,
            is_rate,
            bounds,
            scope,
        })
    }

    /// The finalist at `place`, with the interval that misses with chance `alpha`.
    pub fn estimate(&self, place: usize, finalist: &Finalist, alpha: f64) -> Estimate {
        let sample = &self.samples[place];
        let ci = match self.objection(sample, finalist) {
            Some(_) => None,
            None => self.interval(sample, self.missed(finalist), alpha),
        };
        let [mut low, mut high] = self.bounds;
        for extreme in self.extremes(finalist) {
            if extreme.score < low {
                low = f64::NEG_INFINITY;
            } else if extreme.score > high {
                high = f64::INFINITY;
            }
        }
        let ci = ci.map(|ends| ends.map(|end| end.clamp(low, high)));
        Estimate { sample: *sample.values(), ci, is_rate: self.is_rate }
    }

    fn interval(&self, sample: &Sample, missed: [f64; 2], alpha: f64) -> Option<[f64; 2]> {
        let (mean, chances) = (sample.values().mean(), self.chances(sample));
        let spread = self
            .uncertainty(sample)
            .map(|it| it.with_missed(missed, chances).interval(mean, alpha));
        if !self.is_points {
            return spread;
        }
        // No result from 0 to 1 varies more than a win or a loss does, so Wilson's interval holds
        // for any, and needs no spread.
        match spread {
            _ if chances < 2 || !self.seed_matters && !self.are_instances_drawn(sample) => None,
            Some([low, high]) if !self.is_rate && sample.games.is_binary() => {
                let [least, most] = wilson(mean, sample.games.n() as f64, alpha);
                Some([low.min(least), high.max(most)])
            }
            Some(ends) if !self.is_rate => Some(ends),
            _ => Some(wilson(mean, chances as f64, alpha)),
        }
    }

    /// `differences` are those of the finalists at the places in `pair`.
    pub fn compare(
        &self,
        finalists: &[Finalist],
        pair: [usize; 2],
        differences: &Sample,
    ) -> Compared {
        let [a, b] = pair.map(|place| &self.samples[place]);
        let is_unpaired = differences.is_unaligned && self.scope != Scope::TheseInstances;
        // Where the instances are all that matter, no game on them can be less than one sample.
        let by_game = Sample { instances: None, ..*differences };
        let differences = if differences.is_unaligned { &by_game } else { differences };
        let sizes = if is_unpaired { [a, b] } else { [differences; 2] }.map(|it| it.values().n());

        let objection =
            pair.iter().find_map(|&it| self.objection(&self.samples[it], &finalists[it]));
        let comparison = match objection {
            Some(_) if differences.games.n() > 0 && differences.games.scale() == 0.0 => {
                Err(Untestable::Identical)
            }
            Some(reason) => Err(reason),
            None if is_unpaired => Comparison::welch(a.values(), b.values(), Variance::default()),
            None => {
                let [[a_below, a_above], [b_below, b_above]] =
                    pair.map(|it| self.missed(&finalists[it]));
                self.paired([a, b], differences, [a_below.max(b_above), a_above.max(b_below)])
            }
        };
        (sizes, comparison)
    }

    fn paired(
        &self,
        [a, b]: [&Sample; 2],
        differences: &Sample,
        missed: [f64; 2],
    ) -> Result<Comparison, Untestable> {
        let is_stratified =
            differences.instances.is_some() && !self.are_instances_drawn(differences);
        if self.is_rate && !is_stratified {
            let comparison = Comparison::rates(differences.values())?;
            let are_distinct = self.seed_matters || self.are_instances_drawn(differences);
            return if are_distinct { Ok(comparison) } else { Err(Untestable::NoVariance) };
        }
        let uncertainty = self
            .uncertainty(differences)
            .map(|it| it.with_missed(missed, self.chances(differences)));
        let scale = a.games.scale().max(b.games.scale());
        match Comparison::paired(differences.values(), scale, uncertainty)? {
            Comparison::Constant { .. } if is_stratified || !a.values().varies() => {
                Err(Untestable::NoVariance)
            }
            Comparison::Constant { .. } if missed != [0.0; 2] => Err(Untestable::MissedExtremes),
            comparison => Ok(comparison),
        }
    }

    /// Why a finalist's games would mislead, however many there are.
    fn objection(&self, sample: &Sample, finalist: &Finalist) -> Option<Untestable> {
        if self.scope == Scope::TuningInstances {
            Some(Untestable::TuningInstances)
        } else if sample.lacks_failed_games || finalist.is_failing {
            Some(Untestable::Failures)
        } else {
            None
        }
    }

    /// Whether its instances count as a draw from many. They do even where they are all that
    /// matter, if the final was too short to play each twice.
    fn are_instances_drawn(&self, sample: &Sample) -> bool {
        sample.instances.is_some_and(|it| self.scope != Scope::TheseInstances || !it.are_repeated)
    }

    fn uncertainty(&self, sample: &Sample) -> Option<Uncertainty> {
        match sample.instances {
            Some(instances) if !self.are_instances_drawn(sample) => instances.noise,
            _ => Uncertainty::of_mean(sample.values()),
        }
    }

    /// How many independent draws a sample has made.
    fn chances(&self, sample: &Sample) -> u64 {
        if self.are_instances_drawn(sample) { sample.values().n() } else { sample.games.n() }
    }

    /// Those that a finalist's games have missed, which are known for the tuned outcome alone.
    fn extremes<'a>(&self, finalist: &'a Finalist) -> &'a [Extreme] {
        if self.is_objective { &finalist.missed } else { &[] }
    }

    /// How far below and above its mean those lie.
    fn missed(&self, finalist: &Finalist) -> [f64; 2] {
        let mut distances = [0.0; 2];
        for extreme in self.extremes(finalist) {
            let offset = extreme.score - finalist.by_game.mean();
            distances[usize::from(offset > 0.0)] = offset.abs();
        }
        distances
    }
}

/// Whether a search's games, or another outcome of the final, show that the seed is used.
fn varies_elsewhere(tables: &Tables, finalists: &[Finalist]) -> Result<bool, Error> {
    let layout = tables.layout();
    // An evaluation's games differ by their instances too.
    if layout.scope == Scope::Games {
        let mut cursor = tables.cursor(Table::Evaluations, &[Field::Score, Field::Sd]);
        for batch in cursor.read(0..tables.rows(Table::Evaluations)) {
            let batch = batch?;
            let mut spreads = batch.scores(Field::Sd).zip(batch.scores(Field::Score));
            // The sd of equal scores may be a rounding above 0.
            if spreads.any(|it| matches!(it, (Some(sd), Some(mean)) if sd > 1e-7 * mean.abs())) {
                return Ok(true);
            }
        }
    }
    // What a program reports may include a time, which varies whatever it does with its seed.
    if !layout.open_outcomes {
        for outcome in 0..layout.outcomes.len() {
            let real_scores = RealScores::new(layout.objective.direction);
            let mut reader = OutcomeReader::new(tables, outcome, real_scores);
            for finalist in finalists {
                if reader.sample(finalist)?.varies_by_seed() {
                    return Ok(true);
                }
            }
        }
    }
    Ok(false)
}
