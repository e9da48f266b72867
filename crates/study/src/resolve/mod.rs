//! Turns a [`Study`] into a [`Plan`]: looks everything up, checks it, and fills in the defaults.

mod baseline;
mod canonical;
mod described;
mod design;
mod grid;
mod holdout;
mod instances;
mod rules;
mod searches;
mod tune;
mod validation;
mod vet;

use std::sync::Arc;

use uphill_game::{Direction, Game, Kind, Objective, Role, Schema, Unknown};
use uphill_search::{Point, Range, Seeds};

use self::instances::Listed;
use crate::read::TOP_KEYS;
use crate::{
    BuiltGame, Catalog, CatalogEntry, GameConfig, InputFiles, Key, Mistake, Plan, Study, Table,
    Validation,
};

pub use self::tune::admit;
pub use self::validation::usual as usual_validation;

pub fn plan(study: &Study, catalog: &Catalog) -> Result<Plan, Mistake> {
    let game_key = Key::new(["game"]);
    if study.game.is_empty() {
        return Err(Key::default().bad_key("`game` is missing: `uphill games` lists them"));
    }
    let entry = catalog.find(&study.game).map_err(|why| game_key.bad_value(why))?;
    let (direction, outcome) = study.objective.clone().unwrap_or_else(|| {
        let (direction, outcome) = match entry {
            CatalogEntry::Game(game) => game.default_objective(),
            CatalogEntry::Factory(_) => Objective::DEFAULT,
        };
        (direction, outcome.to_owned())
    });
    refuse_other_tables(study, entry)?;

    let mut files = InputFiles::of(study)?;
    let listed = Listed::read(study, &mut files)?;
    let BuiltGame { game, options, shareable } =
        build(entry, study, &outcome, &listed, &mut files)?;
    game.capabilities().check().map_err(|why| game_key.bad_value(why))?;
    let schema = Arc::new(game.schema().clone());
    let objective = Objective { outcome: tuned_outcome(study, &outcome, &schema)?, direction };

    let design = design::resolve(study, &schema, catalog.methods())?;
    let seed = Key::new(["seed"]).count(study.seed.unwrap_or(0), 0..=i64::MAX as u64)?;
    let seeds = Seeds::new(seed).within(game.capabilities().seed_bits);
    let (mut instances, lists) = instances::resolve(study, &schema, &listed, &mut files)?;
    let generalize = holdout::generalize(study, &instances)?;
    let holdout_share = holdout::share(study, &instances, generalize)?;
    if let Some(share) = holdout_share.filter(|share| *share > 0.0) {
        instances.hold_out(share, seeds);
    }
    let searches = searches::resolve(study, catalog.methods(), &design, &instances, &*game)?;
    let mut plan = Plan {
        study: Study::default(),
        seeds,
        game,
        files,
        instances,
        objective,
        design,
        searches,
        validation: Validation { generalize, holdout_share, ..Validation::default() },
        schema,
        shareable,
    };
    plan.validation = validation::resolve(study, &plan)?;
    searches::check_seeds(&mut plan)?;

    plan.study = canonical::study(study, &plan, options, &listed, lists);
    // A study whose files are elsewhere was checked where they are.
    if plan.files.dir().is_some() || plan.study.files.is_empty() {
        check_with_game(&plan)?;
    }
    Ok(plan)
}

/// Only a game that is built from its table has keys there, and any game may list instances in it.
fn refuse_other_tables(study: &Study, entry: &CatalogEntry) -> Result<(), Mistake> {
    for (name, options) in &study.game_options {
        let key = Key::new([&**name]);
        if *name != study.game {
            let valid = TOP_KEYS.into_iter().chain([&*study.game]);
            Unknown::position("key", name, valid).map_err(|why| key.bad_key(why))?;
        } else if matches!(entry, CatalogEntry::Game(_)) && !options.is_empty() {
            return Err(key.bad_key("a game's settings go under [set], [compare] or [tune]"));
        }
    }
    Ok(())
}

fn build(
    entry: &CatalogEntry,
    study: &Study,
    objective: &str,
    listed: &Listed,
    files: &mut InputFiles,
) -> Result<BuiltGame, Mistake> {
    let factory = match entry {
        CatalogEntry::Factory(factory) => factory,
        CatalogEntry::Game(game) => {
            return Ok(BuiltGame {
                game: Arc::clone(game),
                options: toml::Table::new(),
                shareable: None,
            });
        }
    };
    let options = study.game_options.get(&study.game).cloned().unwrap_or_default();
    let (settings, conditional) = described::settings(study)?;
    factory.build(GameConfig {
        options: Table::new(Key::new([&*study.game]), &options),
        settings,
        conditional,
        objective,
        instances: listed.kind(),
        files,
    })
}

fn tuned_outcome(study: &Study, name: &str, schema: &Schema) -> Result<usize, Mistake> {
    let (key, hint) = match study.objective {
        Some((Direction::Maximize, _)) => ("maximize", ""),
        Some((Direction::Minimize, _)) => ("minimize", ""),
        None => ("game", ". Name one with `maximize` or `minimize`"),
    };
    numeric(name, schema).map_err(|why| Key::new([key]).bad_value(format_args!("{why}{hint}")))
}

/// The place of an outcome that has a mean.
fn numeric(name: &str, schema: &Schema) -> Result<usize, String> {
    let place = schema.outcome_index(name).map_err(|why| why.to_string())?;
    let outcome = &schema.outcomes[place];
    if outcome.kind == Kind::Text || outcome.role == Role::Instance {
        return Err(format!("`{name}` is not a number"));
    }
    Ok(place)
}

/// Has the game check each arm at the baseline and at the corners of the space.
fn check_with_game(plan: &Plan) -> Result<(), Mistake> {
    let design = &plan.design;
    let game: &dyn Game = &*plan.game;
    let corners: Vec<_> = design.space.corners().into_iter().chain(file_choices(plan)).collect();
    for arm in 0..design.arms.len() {
        let check = |point: &Point| plan.template(design.settings(arm, point)).check(game);
        if let Some(baseline) = &design.baseline {
            check(baseline).map_err(|why| Key::new(["baseline"]).bad_key(why))?;
        }
        corners.iter().try_for_each(check).map_err(|why| Key::new(["game"]).bad_value(why))?;
    }
    Ok(())
}

/// A point for each file among the `choices` of a tuned setting.
fn file_choices(plan: &Plan) -> Vec<Point> {
    let (space, mut points) = (&plan.design.space, Vec::new());
    for (at, (dimension, &place)) in space.dimensions.iter().zip(plan.design.tuned()).enumerate() {
        if let Range::Choices(all) = &dimension.range
            && plan.schema.settings[place].domain.is_file()
        {
            for choice in all {
                let mut point = space.middle().to_vec();
                point[at] = choice.clone();
                points.push(point.into());
            }
        }
    }
    points
}
