//! Fits the games of earlier runs to a study's arms, ranges and instances.
//!
//! A method is told the games that the study could have played itself. An arm that has none of those
//! still begins at the best earlier settings, or the nearest in its ranges.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::{Domain, Phase, Settings, Value};
use uphill_proto::wire::{self, EarlierEvaluation, EarlierRun};
use uphill_search::{Evaluation, Point, best_evaluated};
use uphill_study::{Plan, WarmStart};

/// The names of the instances that some settings are tuned on, and of those that only the final plays.
struct InstanceNames {
    tuning: BTreeSet<Value>,
    held_out: BTreeSet<Value>,
}

/// What became of one run's games.
#[derive(Default)]
struct Tally {
    all: usize,
    told: usize,
    held_out: usize,
}

struct Adapter<'a> {
    plan: &'a Plan,
    /// For each arm, the games that its methods are told.
    told: Vec<Vec<Evaluation>>,
    /// All the games, by the values that they have for the compared settings.
    hints: BTreeMap<Vec<Value>, Vec<Evaluation>>,
    /// Two runs may have played the same game: its arm, point, seed and instance.
    seen: BTreeSet<(usize, Point, u64, Value)>,
    /// By the values of the settings that name files.
    instances: BTreeMap<Vec<Value>, InstanceNames>,
}

/// One for each arm. `is_new` has it say what became of each run.
pub fn to_arms<'a>(
    plan: &Plan,
    runs: impl Iterator<Item = &'a EarlierRun>,
    is_new: bool,
) -> Vec<WarmStart> {
    let mut adapter = Adapter {
        plan,
        told: vec![Vec::new(); plan.design.arms.len()],
        hints: BTreeMap::new(),
        seen: BTreeSet::new(),
        instances: BTreeMap::new(),
    };
    for run in runs {
        let mut tally = Tally::default();
        run.evaluations.iter().for_each(|evaluation| adapter.add(run, evaluation, &mut tally));
        if is_new {
            log(run, &tally);
        }
    }
    let Adapter { told, hints, .. } = adapter;
    let best = |evaluations: &[Evaluation]| best_evaluated(evaluations, plan.searches.games);
    let hints: BTreeMap<_, _> =
        hints.iter().filter_map(|(arm, it)| Some((arm, best(it)?))).collect();
    let overall = hints.values().max_by(|a, b| a.1.total_cmp(&b.1));
    let warm_start = |(arm, evaluations): (&uphill_study::Arm, Vec<Evaluation>)| {
        let best = best(&evaluations).or_else(|| hints.get(&arm.values).or(overall).cloned());
        WarmStart { start: best.map(|(point, _)| point).unwrap_or_default(), evaluations }
    };
    plan.design.arms.iter().zip(told).map(warm_start).collect()
}

impl Adapter<'_> {
    fn add(&mut self, run: &EarlierRun, evaluation: &EarlierEvaluation, tally: &mut Tally) {
        let (plan, design) = (self.plan, &self.plan.design);
        let (settings, is_whole) = settings_of(plan, run, evaluation);
        let found = if is_whole && run.simulator.is_some() { design.find(&settings) } else { None };
        let compared = design.axes.iter().map(|axis| settings[axis.setting].clone()).collect();
        let (hints, hint) = (self.hints.entry(compared).or_default(), nearest(plan, &settings));

        let playable = found.as_ref().map_or_else(|| design.settings(0, &[]), |_| settings.clone());
        let declared = plan.game.schema().settings.iter().zip(playable.iter());
        let files = declared.filter(|it| it.0.domain.is_file()).map(|it| it.1.clone()).collect();
        let names =
            self.instances.entry(files).or_insert_with(|| InstanceNames::of(plan, playable));

        for (index, (seed, score)) in (evaluation.seed..).zip(&evaluation.scores).enumerate() {
            let instance =
                evaluation.instances.get(index).and_then(|it| run.instances.get(*it as usize));
            let instance = instance.map_or(Value::Absent, value);
            tally.all += 1;
            // What will judge the answer must have no part in choosing it.
            if names.held_out.contains(&instance) || plan.seeds.phase(seed) != Phase::Search {
                tally.held_out += 1;
                continue;
            }
            let merit = plan.objective.direction.merit(*score);
            push(hints, &hint, seed, merit);
            if let Some((arm, point)) = &found
                && names.tuning.contains(&instance)
            {
                tally.told += 1;
                if self.seen.insert((*arm, point.clone(), seed, instance)) {
                    push(&mut self.told[*arm], point, seed, merit);
                }
            }
        }
    }
}

impl InstanceNames {
    fn of(plan: &Plan, settings: Settings) -> Self {
        let jobs = plan.template(settings);
        let names = |phase, first: u64| -> BTreeSet<_> {
            let seeds = first..first + plan.instances.count(jobs.settings(), phase);
            seeds.map(|seed| jobs.job(seed).instance_name()).collect()
        };
        let tuning = names(Phase::Search, 0);
        Self { held_out: &names(Phase::Final, plan.seeds.finals()) - &tuning, tuning }
    }
}

/// The game's settings as they were in force, and whether it still has them all. One that is new since
/// has its default.
fn settings_of(plan: &Plan, run: &EarlierRun, evaluation: &EarlierEvaluation) -> (Settings, bool) {
    let (schema, design) = (plan.game.schema(), &plan.design);
    let (mut settings, mut is_whole) = (schema.defaults(), true);
    let fixed = run.fixed.iter().filter_map(|it| Some((&it.name, it.value.as_ref()?)));
    for (name, stored) in fixed.chain(run.varied.iter().zip(&evaluation.values)) {
        let (Ok(place), value) = (schema.setting_index(name), value(stored)) else {
            is_whole &= value(stored) == Value::Absent;
            continue;
        };
        let domain = &schema.settings[place].domain;
        let is_fixed =
            !design.tuned().contains(&place) && design.axes.iter().all(|it| it.setting != place);
        if is_fixed && plan.instances.are_named_by(place) && !evaluation.instances.is_empty() {
            // Another glob may name the same instances, and each game is held to its own.
            settings.set(place, design.base[place].clone());
        } else if matches!(domain, Domain::Mixed(_)) {
            settings.set(place, value);
        } else {
            settings.set(place, value.convert(domain.kind()).unwrap_or(value));
        }
    }
    (settings, is_whole)
}

/// The tuned settings moved into their ranges. One with no nearest value is absent.
fn nearest(plan: &Plan, settings: &Settings) -> Point {
    let dimensions = plan.design.space.dimensions.iter().zip(plan.design.tuned());
    dimensions
        .map(|(dimension, place)| {
            dimension.range.nearest(&settings[*place]).unwrap_or(Value::Absent)
        })
        .collect()
}

/// Adds a game to the last evaluation if it follows on from that, and otherwise begins another.
fn push(evaluations: &mut Vec<Evaluation>, point: &Point, seed: u64, merit: f64) {
    match evaluations.last_mut() {
        Some(last) if last.point == *point && last.seed + last.merits.len() as u64 == seed => {
            last.merits.push(merit)
        }
        _ => evaluations.push(Evaluation {
            point: point.clone(),
            seed,
            merits: vec![merit],
            outcomes: Vec::new(),
        }),
    }
}

fn value(stored: &wire::Value) -> Value {
    stored.clone().try_into().unwrap_or(Value::Absent)
}

fn log(run: &EarlierRun, Tally { all, told, held_out }: &Tally) {
    let origin = &run.origin;
    if run.simulator.is_none() {
        tracing::warn!(
            "the simulator has changed since {origin}, so its games only say where to begin"
        );
    } else if *told == 0 {
        tracing::warn!(
            "this study could have played none of the games of {origin}, so they only say where to begin"
        );
    } else {
        tracing::info!("the searches start from {told} of the {all} search games of {origin}");
    }
    if *held_out > 0 {
        tracing::warn!(
            "{held_out} games of {origin} are left out, as this study holds their instances out for its final. \
             They did steer that run, so name other instances for a final that is wholly fresh"
        );
    }
}
