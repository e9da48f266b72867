//! A plan's one spelling as a study, with every default filled in.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use uphill_game::{Kind, Value};
use uphill_search::{Dimension, Range, Rules, Step};

use super::instances::{FileLists, Listed};
use crate::{InstanceSource, Plan, SearchSection, Study, Tune, ValidateSection, limits, time};

pub fn study(
    written: &Study,
    plan: &Plan,
    options: toml::Table,
    listed: &Listed,
    files: FileLists,
) -> Study {
    let (schema, design) = (&plan.schema, &plan.design);
    let name = |place: usize| schema.settings[place].name.clone();
    let varies = |place: &usize| {
        design.tuned().contains(place) || design.axes.iter().any(|axis| axis.setting == *place)
    };
    let fixed = (0..design.base.len()).filter(|place| !varies(place));
    let dimensions = design.space.dimensions.iter().enumerate();
    let baseline = |point: &[Value]| {
        let values = design.tuned().iter().zip(point).filter(|(_, value)| **value != Value::Absent);
        values.map(|(&place, value)| (name(place), value.clone())).collect()
    };
    let instances =
        |values: &[Value]| (!values.is_empty()).then(|| InstanceSource::List(values.to_vec()));
    let digests = &plan.files.digests;
    let hashes = digests.iter().map(|(name, digest)| (name.clone(), digest.to_string()));

    let mut game_options = IndexMap::new();
    if !options.is_empty() || !listed.tuning.is_empty() {
        game_options.insert(schema.name.clone(), options);
    }
    Study {
        game: schema.name.clone(),
        seed: Some(plan.seeds.study),
        objective: Some((
            plan.objective.direction,
            schema.outcomes[plan.objective.outcome].name.clone(),
        )),
        forbid: design.space.rules.forbid.iter().map(ToString::to_string).collect(),
        game_options,
        instances: instances(&listed.tuning),
        holdout_instances: instances(&listed.held_out),
        set: fixed.map(|place| (name(place), design.base[place].clone())).collect(),
        compare: design.axes.iter().map(|it| (name(it.setting), it.values.clone())).collect(),
        tune: dimensions
            .map(|(at, it)| (it.name.clone(), tune(it, at, &design.space.rules)))
            .collect(),
        baseline: design.baseline.as_deref().map(baseline),
        search: search(written, plan),
        validate: validate(written, plan),
        files: files.into_iter().collect(),
        hashes: (!digests.is_empty()).then(|| hashes.collect()),
        source: written.source.clone(),
    }
}

fn tune(dimension: &Dimension, at: usize, rules: &Rules) -> Tune {
    fn stride<T: Into<Value>>(step: Step<T>) -> Value {
        match step {
            Step::Fixed(length) => length.into(),
            Step::Percent(percent) => format!("{percent}%").as_str().into(),
        }
    }
    let numbers = |integer, log, step| {
        let [min, max] = dimension.range.ends();
        let (integer, log, step) = (Some(integer), Some(log), Some(step));
        let grid = Some(matches!(dimension.range, Range::Grid(_)));
        Tune { integer, log, step, grid, ..Tune::range(min, max) }
    };
    let range = match dimension.range {
        Range::Int { log, step, .. } => numbers(true, log, stride(step)),
        Range::Real { log, step, .. } => numbers(false, log, stride(step)),
        Range::Grid(grid) => numbers(dimension.range.kind() == Kind::Int, grid.log, grid.step()),
        Range::Choices(ref all) => Tune::choices(all.iter().cloned()),
        Range::Network(_) => Tune::default(),
    };
    Tune {
        start: dimension.start.clone(),
        digits: rules.digits.iter().find(|it| it.0 == at).map(|it| it.1 as u64),
        when: rules.when.iter().find(|it| it.0 == at).map(|it| it.1.to_string()),
        ..range
    }
}

fn search(written: &Study, plan: &Plan) -> SearchSection {
    let searches = &plan.searches;
    let time = searches.time.map(time::spell);
    if searches.methods.is_empty() {
        return SearchSection { time, ..SearchSection::default() };
    }
    let options = searches.methods.iter().flat_map(|method| method.options.named());

    SearchSection {
        methods: Some(searches.methods.iter().map(|method| method.name().to_owned()).collect()),
        table: written.search.table.clone(),
        from: written.search.from.clone(),
        starts: Some(searches.starts),
        sampling: Some(searches.sampling),
        games: Some(searches.games),
        parallel: searches.parallel.or_else(|| common_parallel(plan)),
        budget: if searches.fixed_method().is_some() { None } else { searches.given_budget() },
        time,
        try_baseline: (written.baseline.is_some() && !written.tries_baseline()).then_some(false),
        options: options.map(|(name, value)| (name.to_owned(), value.clone())).collect(),
    }
}

/// The default of `parallel`, if all the searches have the same. If not, each has its method's own,
/// which that method's version answers for.
fn common_parallel(plan: &Plan) -> Option<u64> {
    let searches = &plan.searches;
    let lanes: BTreeSet<_> = (0..plan.design.arms.len()).map(|arm| plan.lanes(arm)).collect();
    let mut defaults = BTreeSet::new();
    for (place, method) in searches.methods.iter().enumerate() {
        let budgets = match searches.leader_of(place) {
            Some(_) => [Some(1), Some(limits::GAMES)],
            None => [searches.budget; 2],
        };
        for budget in budgets {
            defaults
                .extend(lanes.iter().map(|&it| method.kind.factory.default_parallel(budget, it)));
        }
    }
    if defaults.len() == 1 { defaults.first().copied() } else { None }
}

fn validate(written: &Study, plan: &Plan) -> ValidateSection {
    let mut files = written.validate.files.clone();
    files.sort_by_cached_key(|name, _| plan.schema.setting_index(name).ok());
    let validation = &plan.validation;
    ValidateSection {
        holdout_games: (!plan.searches.methods.is_empty()).then_some(validation.holdout_games),
        final_games: Some(validation.final_games),
        outcomes: validation.outcomes.clone(),
        generalize: (!plan.instances.is_empty()).then_some(validation.generalize),
        holdout_share: validation.holdout_share,
        files,
    }
}
