//! `[search]`.

use std::sync::Arc;

use uphill_game::{Game, Phase, Unknown};
use uphill_search::{Length, MOST_PARALLEL, MethodKind, Methods};

use super::design::admit;
use crate::read::SEARCH_KEYS;
use crate::{
    ChosenMethod, Design, Instances, Key, Mistake, Plan, Sampling, SearchSection, Searches, Study,
    limits, time,
};

const DEFAULT_GAMES: u64 = 10;

/// By default an evaluation plays every instance equally often, so that none does better for having
/// drawn easy ones. That takes at most this many games...
const MOST_INSTANCES_IN_EVALUATION: u64 = 100;
/// ...and where games are costly, leaves room in the budget for this many evaluations.
const FEWEST_EVALUATIONS: u64 = 20;

fn key(name: &str) -> Key {
    Key::new(["search", name])
}

pub fn resolve(
    study: &Study,
    catalog: &Methods,
    design: &Design,
    instances: &Instances,
    game: &dyn Game,
) -> Result<Searches, Mistake> {
    let section = &study.search;
    let kinds = methods(section, catalog, evolves_network(design)?)?;
    let time = section.time.as_deref().map(time::parse).transpose();
    let mut searches = Searches {
        methods: with_options(section, kinds, catalog)?,
        starts: key("starts").count(section.starts.unwrap_or(1), 1..=limits::SEARCHES)?,
        sampling: section.sampling.unwrap_or(Sampling::Uniform),
        games: section.games.unwrap_or_else(|| default_games(study, design, instances, game)),
        budget: section.budget,
        time: time.map_err(|why| key("time").bad_value(why))?,
        is_open_ended: false,
        parallel: section.parallel,
        rows: None,
        warm_starts: Arc::default(),
        dimensions: design.tuned().len(),
    };
    key("games").count(searches.games, 1..=limits::EVALUATION_GAMES)?;
    if let Some(parallel) = searches.parallel {
        key("parallel").count(parallel, 1..=MOST_PARALLEL)?;
    }
    let total = (design.arms.len() * searches.methods.len()) as u64 * searches.starts;
    if total > limits::SEARCHES {
        let why =
            format_args!("this makes {total} searches, and the limit is {}", limits::SEARCHES);
        return Err(key("starts").bad_value(why));
    }
    for (place, method) in searches.methods.iter().enumerate() {
        let checked = method.kind.factory.check(searches.size(place));
        checked.map_err(|why| Key::new(["search"]).bad_key(why))?;
    }
    searches.budget = budget(&searches)?;

    if design.tuned().is_empty() {
        if section.table.is_some() {
            return Err(
                key("table").bad_key("list the table's settings, with their ranges, under [tune]")
            );
        }
        if !section.from.is_empty() {
            return Err(
                key("from").bad_key("nothing is tuned, so there is no search to start from it")
            );
        }
        searches.methods.clear();
    } else if searches.budget.is_none() && searches.time.is_some() {
        let most = limits::OPEN_ENDED_SEARCHES;
        if total > most {
            let why = format_args!(
                "this makes {total} searches, and without a `budget` the limit is {most}"
            );
            return Err(key("starts").bad_value(why));
        }
        (searches.budget, searches.is_open_ended) = (Some(limits::GAMES), true);
    } else if searches.budget.is_none()
        && searches.leader_of(0).is_none()
        && searches.own_games(0).is_none()
    {
        let at = if section.methods.is_some() { key("methods") } else { Key::new(["tune"]) };
        let name = searches.methods[0].name();
        return Err(
            at.bad_key(format_args!("`{name}` needs a `budget` under [search]: its most games, or else a `time` such as \"8h\""))
        );
    }
    Ok(searches)
}

fn default_games(study: &Study, design: &Design, instances: &Instances, game: &dyn Game) -> u64 {
    let mut most = MOST_INSTANCES_IN_EVALUATION;
    if let Some(budget) = study.search.budget {
        let evaluations = if game.capabilities().costly { FEWEST_EVALUATIONS } else { 1 };
        most = most.min(budget / evaluations).max(DEFAULT_GAMES);
    }
    let count = instances.count(&design.base, Phase::Search);
    let rounded_up = DEFAULT_GAMES.next_multiple_of(count);
    if rounded_up <= most {
        rounded_up
    } else if count <= most {
        most / count * count
    } else {
        DEFAULT_GAMES
    }
}

/// Whether `[tune]` asks for a network to be evolved, which it must then do alone.
fn evolves_network(design: &Design) -> Result<bool, Mistake> {
    let Some(place) = design.space.network() else { return Ok(false) };
    let name = &design.space.dimensions[place].name;
    if let Some(other) = design.space.dimensions.iter().find(|it| it.name != *name) {
        let why = format_args!("`{name}` is evolved alone: put this under [set]");
        return Err(Key::new(["tune", &other.name]).bad_key(why));
    }
    Ok(true)
}

fn methods(
    section: &SearchSection,
    catalog: &Methods,
    network: bool,
) -> Result<Vec<MethodKind>, Mistake> {
    let has_table = section.table.is_some();
    let Some(names) = &section.methods else {
        let method = catalog.default_for(network, has_table);
        let none = || key("table").bad_key("no method can evolve a network from a table");
        return Ok(vec![method.ok_or_else(none)?.clone()]);
    };
    let find = |key: &Key, name: &String| {
        let method = catalog.find(name).map_err(|why| key.bad_value(why))?;
        let supports = method.info.supports;
        if supports.networks && !network {
            let why = format_args!("`{name}` needs a network under [tune], as in network = {{}}");
            Err(key.bad_value(why))
        } else if network && !supports.networks {
            let able =
                catalog.default_for(true, false).map(|it| format!(": use `{}`", it.info.name));
            let able = able.unwrap_or_default();
            Err(key.bad_value(format_args!("`{name}` cannot evolve a network{able}")))
        } else if supports.table && !has_table {
            Err(key.bad_value(format_args!("`{name}` needs a file, as in table = \"sets.csv\"")))
        } else {
            Ok(method.clone())
        }
    };
    let methods = key("methods").set(names, find, |method| method.info.name.clone())?;
    if has_table && !methods.iter().any(|method| method.info.supports.table) {
        let reader = catalog.default_for(false, true).map_or("", |it| &it.info.name);
        return Err(key("table").bad_key(format_args!("`{reader}` is not among the `methods`")));
    }
    Ok(methods)
}

/// Hands each of the further keys to the method that has it.
fn with_options(
    section: &SearchSection,
    kinds: Vec<MethodKind>,
    catalog: &Methods,
) -> Result<Vec<ChosenMethod>, Mistake> {
    for name in section.options.keys() {
        if kinds.iter().any(|kind| kind.has_option(name)) {
            continue;
        }
        if let Some(owner) = catalog.iter().find(|kind| kind.has_option(name)) {
            let why = format_args!("`{}` is not among the `methods`", owner.info.name);
            return Err(key(name).bad_key(why));
        }
        let options = catalog.iter().flat_map(|kind| &kind.info.options).map(|it| &*it.name);
        Unknown::position("key", name, SEARCH_KEYS.into_iter().chain(options))
            .map_err(|why| key(name).bad_key(why))?;
    }
    let mut methods = Vec::new();
    for kind in kinds {
        let mut options = kind.default_options();
        for (place, option) in kind.info.options.iter().enumerate() {
            let value = section.options.get(&option.name).unwrap_or(&option.default);
            options.set(place, admit(&key(&option.name), option, value)?);
        }
        methods.push(ChosenMethod { kind, options });
    }
    Ok(methods)
}

/// The study's `budget`, or that which a method's options fix.
fn budget(searches: &Searches) -> Result<Option<u64>, Mistake> {
    for (place, method) in searches.methods.iter().enumerate() {
        let Length::Fixed(games) = searches.length(place) else { continue };
        let (name, option) = (method.name(), method.kind.info.budget_option.as_deref());
        if searches.budget.is_some() {
            let option = option.unwrap_or("its options");
            return Err(
                key("budget").bad_key(format_args!("`{name}` takes `{option}` in place of this"))
            );
        } else if games > limits::GAMES {
            let why = format_args!("this makes {games} games, and the limit is {}", limits::GAMES);
            return Err(option.map_or(Key::new(["search"]), key).bad_value(why));
        }
        return Ok(Some(games));
    }
    let Some(budget) = searches.budget else { return Ok(None) };
    key("budget").count(budget, 1..=limits::GAMES)?;
    if has_fixed_evaluations(searches) && budget < searches.games {
        let why = format_args!("this is less than one evaluation's {} games", searches.games);
        return Err(key("budget").bad_value(why));
    }
    Ok(Some(budget))
}

fn has_fixed_evaluations(searches: &Searches) -> bool {
    searches.methods.iter().any(|method| !method.kind.info.supports.own_evaluation_size)
}

/// Refuses a budget with which a search would run out of its own seeds. One that is open-ended
/// gets as many games as they allow.
pub fn check_seeds(plan: &mut Plan) -> Result<(), Mistake> {
    let searches = &plan.searches;
    let mut stride = searches.games;
    if has_fixed_evaluations(searches) {
        stride = stride.next_multiple_of(plan.instance_count());
    }
    let trials = (searches.budget.unwrap_or(0) / searches.games).saturating_mul(stride);
    if searches.is_open_ended {
        let most = (plan.seeds.most_trials() - 1) / stride * searches.games;
        plan.searches.budget = Some(most.min(limits::GAMES));
    } else if trials >= plan.seeds.most_trials() {
        let bits = plan.capabilities().seed_bits.min(uphill_search::SEED_LIMIT.ilog2());
        let why = format_args!("the `budget` is too large for the game's {bits}-bit seeds");
        return Err(Key::new(["search"]).bad_key(why));
    }
    Ok(())
}
