//! Any outside program as a game: `game = "command"`, described by the study's `[command]` table.

#![cfg(unix)]

mod engine;
mod instances;
pub mod irace;
mod read;
mod reply;
mod spec;
mod words;

use std::sync::{Arc, OnceLock};

use uphill_game::{
    Engine, FAILED, Failure, Fetch, Game, INSTANCE, Kind, Outcome, Outcomes, Program, Schema,
    Settings, Terms,
};
use uphill_study::{Made, Maker, Mistake, Order};

use crate::engine::Depot;
use crate::spec::{Mode, Spec};

/// Changes whenever a simulator would be told, or understood to say, something else.
const RULES: u32 = 1;

pub struct Commands;

struct Command {
    schema: Schema,
    spec: Arc<Spec>,
    depot: OnceLock<Result<Arc<Depot>, Failure>>,
}

impl Maker for Commands {
    fn name(&self) -> &'static str {
        "command"
    }

    fn about(&self) -> &'static str {
        "Your own simulator, in any language"
    }

    fn help(&self) -> &'static str {
        include_str!("help.txt")
    }

    fn make(&self, mut order: Order) -> Result<Made, Mistake> {
        if let Some(it) = order.settings.iter().find(|it| words::OTHER_HOLES.contains(&&*it.name)) {
            let why =
                format_args!("a setting cannot be called `{}`: each game has its own", it.name);
            return Err(order.table.bad_key(why));
        }
        let (spec, table) = read::read(&mut order)?;
        let instance = spec.instances.kind().map(|kind| (INSTANCE, kind));
        let outcomes =
            [(order.objective, Kind::Real), (FAILED, Kind::Bool)].into_iter().chain(instance);
        let outcome =
            |(name, kind): (&str, _)| Outcome { name: name.into(), about: String::new(), kind };
        if [FAILED, INSTANCE, "id"].contains(&order.objective) {
            let why = format_args!("the outcome to tune cannot be called `{}`", order.objective);
            return Err(order.table.bad_key(why));
        }
        let schema = Schema {
            name: self.name().into(),
            about: self.about().into(),
            rules: RULES,
            outcomes: outcomes.map(outcome).collect(),
            settings: order.settings,
        };
        let game = Command { schema, spec: Arc::new(spec), depot: OnceLock::new() };
        Ok(Made { game: Arc::new(game), table })
    }
}

impl Game for Command {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn engine(&self) -> Box<dyn Engine> {
        engine::new(&self.spec, self.depot.get().and_then(|depot| depot.as_ref().ok()))
    }

    fn engine_name(&self) -> &str {
        match self.spec.mode {
            Mode::Run => "run",
            Mode::Serve => "serve",
        }
    }

    fn program(&self) -> Option<&dyn Program> {
        Some(self)
    }
}

impl Program for Command {
    fn terms(&self) -> Terms {
        let Spec { deterministic, cpus, on_failure, ref instances, .. } = *self.spec;
        let [instances, holdout_instances] =
            [&instances.training, &instances.holdout].map(|list| list.len() as u64);
        Terms { deterministic, cpus, on_failure, instances, holdout_instances }
    }

    fn install(&self, fetch: Fetch) -> Result<(), Failure> {
        self.depot.get_or_init(|| Depot::install(&self.spec, fetch).map(Arc::new)).clone().map(drop)
    }

    fn forfeit(&self, seed: u64) -> Option<Outcomes> {
        Some(self.spec.outcomes(self.spec.on_failure?.into(), true, seed))
    }

    fn command_line(&self, settings: &Settings, seed: u64) -> String {
        let spec = &self.spec;
        let (name, is_shipped) =
            (spec.words.program(), spec.shipped.contains_key(spec.words.program()));
        let program = if is_shipped { format!("./{name}") } else { name.to_owned() };
        let words = [program].into_iter().chain(spec.arguments(settings, seed));
        let line = words.map(|word| uphill_study::shell_word(&word)).collect::<Vec<_>>().join(" ");
        match spec.mode {
            Mode::Run => line,
            Mode::Serve => {
                let instance = spec.instances.at(seed).map(|instance| &instance.value);
                let mut request = Vec::new();
                spec::write_request(&mut request, 1, seed, instance, &spec.json(settings));
                let request =
                    uphill_study::shell_word(String::from_utf8_lossy(&request).trim_end());
                format!("printf '%s\\n' {request} | {line}")
            }
        }
    }
}
