//! What a plan's tables hold.

use uphill_game::{Domain, Kind, Role};
use uphill_study::{ChosenMethod, Plan};
use uphill_tables::{Column, Layout, MethodNote, Scope, Sheet};

/// The layout as far as the plan decides it. The journal has the rest.
pub fn layout(plan: &Plan, sheet: Option<&Sheet>, has_old_games: bool) -> Layout {
    let (schema, design, capabilities) = (plan.game.schema(), &plan.design, plan.capabilities());
    let column = |name: &String, kind| Column { name: name.clone(), kind };
    let compared = design.axes.iter().map(|axis| &schema.settings[axis.setting]);
    let further =
        plan.validation.outcomes.iter().filter_map(|name| schema.outcome_index(name).ok());
    let mixed = schema.settings.iter().filter(|it| matches!(it.domain, Domain::Mixed(_)));
    let scope = scope(plan);
    let layout = Layout {
        game: schema.name.clone(),
        compare: compared.map(|it| column(&it.name, it.domain.kind())).collect(),
        tuned: design.space.dimensions.iter().map(|it| column(&it.name, it.range.kind())).collect(),
        mixed: mixed.map(|setting| setting.name.clone()).collect(),
        outcomes: schema.outcomes.iter().map(|it| column(&it.name, it.kind)).collect(),
        objective: plan.objective,
        compared: further.collect(),
        final_files: plan.study.validate.files.values().cloned().collect(),
        conditional: !design.space.rules.when.is_empty(),
        has_holdout: !plan.searches.methods.is_empty(),
        has_trials: capabilities.costly,
        open_outcomes: capabilities.open_outcomes,
        nullable_outcomes: capabilities.open_outcomes || capabilities.fallible,
        failed_outcome: schema.outcome_with(Role::Failed),
        sample_instance: if scope == Scope::Games {
            None
        } else {
            schema.outcome_with(Role::Instance)
        },
        has_old_games,
        scope,
        evolved: design.space.network(),
        methods: plan.searches.methods.iter().map(|method| note(plan, method)).collect(),
        ..Layout::default()
    };
    layout.with_unique_headings().with_passed(sheet.map_or(&[], Sheet::others))
}

/// Gives the instances a column after the outcomes, if the game does not report them itself.
pub fn add_instance_column(layout: &mut Layout) -> bool {
    let is_lacking = layout.scope != Scope::Games && layout.sample_instance.is_none();
    if is_lacking {
        let column = Column { name: "instance".to_owned(), kind: Kind::Text };
        layout.sample_instance = Some(layout.outcomes.len());
        *layout = layout.clone().with_outcomes(&[&layout.outcomes[..], &[column]].concat());
    }
    is_lacking
}

fn scope(plan: &Plan) -> Scope {
    // Without a seed, a game that picks its own instances only repeats each.
    let picks_its_own =
        !plan.capabilities().seeded && plan.game.schema().outcome_with(Role::Instance).is_some();
    if plan.instances.is_empty() && !picks_its_own {
        Scope::Games
    } else if !plan.instances.is_empty() && !plan.validation.generalize {
        Scope::TheseInstances
    } else if plan.searches.methods.is_empty() || plan.instances.has_held_out() {
        Scope::FreshInstances
    } else {
        Scope::TuningInstances
    }
}

fn note(plan: &Plan, method: &ChosenMethod) -> MethodNote {
    let info = &method.kind.info;
    MethodNote {
        name: info.name.clone(),
        description: info.description.clone(),
        games_per_evaluation: (!info.supports.own_evaluation_size).then_some(plan.searches.games),
        remark: method.kind.factory.remark(&method.options),
    }
}
