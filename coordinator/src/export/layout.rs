//! What a plan's tables hold.

use uphill_game::Role;
use uphill_study::{ChosenMethod, Plan};
use uphill_tables::{Column, Layout, MethodNote, Sheet};

/// The layout as far as the plan decides it. The journal has the rest.
pub fn layout(plan: &Plan, sheet: Option<&Sheet>) -> Layout {
    let (schema, design, capabilities) = (plan.game.schema(), &plan.design, plan.capabilities());
    let column = |name: &String, kind| Column { name: name.clone(), kind };
    let compared = design.axes.iter().map(|axis| &schema.settings[axis.setting]);
    let further =
        plan.validation.outcomes.iter().filter_map(|name| schema.outcome_index(name).ok());
    // Games on one instance say little of the next, and without a seed they only repeat each other.
    let is_by_instance = plan.instances.has_held_out() || !capabilities.seeded;
    let layout = Layout {
        game: schema.name.clone(),
        compare: compared.map(|it| column(&it.name, it.domain.kind())).collect(),
        tuned: design.space.dimensions.iter().map(|it| column(&it.name, it.range.kind())).collect(),
        outcomes: schema.outcomes.iter().map(|it| column(&it.name, it.kind)).collect(),
        objective: plan.objective,
        compared: further.collect(),
        final_files: plan.study.validate.files.values().cloned().collect(),
        conditional: !design.space.rules.when.is_empty(),
        has_trials: capabilities.costly,
        open_outcomes: capabilities.open_outcomes,
        nullable_outcomes: capabilities.open_outcomes || capabilities.fallible,
        sample_instance: if is_by_instance { schema.outcome_with(Role::Instance) } else { None },
        evolved: design.space.network(),
        methods: plan.searches.methods.iter().map(|method| note(plan, method)).collect(),
        ..Layout::default()
    };
    layout.with_passed(sheet.map_or(&[], Sheet::others))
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
