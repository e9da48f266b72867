//! Any outside program as a game: `game = "command"`, described by the study's `[command]` table.
//!
//! [`CommandFactory`] builds the game, and [`irace`] writes such a study from an irace scenario.
//!
//! ```
//! use uphill_study::{Catalog, Plan, Study};
//!
//! let study = Study::parse("game = 'command'\ncommand.run = ['echo', '{seed}']")?;
//! let plan = Plan::new(&study, &Catalog::default().with_factory(uphill_command::CommandFactory))?;
//! plan.install()?;
//! let job = plan.template(plan.design.base.clone()).job(7);
//! let outcomes = uphill_game::play_all(plan.game.engine(), [job]).next().unwrap()?;
//! assert_eq!(plan.objective.score(&outcomes), Some(7.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg(unix)]

mod advice;
mod engine;
mod environments;
pub mod irace;
mod pattern;
mod python;
mod read;
mod reply;
mod resume;
mod secrets;
mod sharing;
mod spec;
mod watch;
mod words;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use uphill_game::{
    Capabilities, Engine, Failure, Fetch, Fingerprint, Game, Job, Kind, Outcome, Outcomes, Schema,
};
use uphill_study::{BuiltGame, GameConfig, GameFactory, Impact, Mistake, Study};

use crate::engine::Machine;
use crate::secrets::Secrets;
use crate::spec::Spec;
use crate::watch::Watch;

/// Changes whenever a simulator would be told, or understood to say, something else.
const RULES: u32 = 1;

/// Many programs take a seed as a signed 32-bit integer.
const SEED_BITS: u32 = 31;

/// Builds the game `command` from a study's `[command]` table.
pub struct CommandFactory;

struct Command {
    schema: Schema,
    spec: Arc<Spec>,
    /// The secrets that the coordinator has sent.
    given: OnceLock<BTreeMap<String, String>>,
    /// That of a machine which does not play, as a coordinator's need not.
    watch: OnceLock<Watch>,
    machine: OnceLock<Result<Arc<Machine>, Failure>>,
}

impl Command {
    fn installed(&self) -> Option<&Arc<Machine>> {
        self.machine.get()?.as_ref().ok()
    }
}

/// The outcomes that every game has, in the order of [`Spec::outcomes`].
fn outcomes(objective: &str, instances: Option<Kind>) -> Vec<Outcome> {
    let mut outcomes = vec![Outcome::new(objective, "", Kind::Real), Outcome::failed()];
    if let Some(kind) = instances {
        outcomes.push(Outcome::instance("", kind));
    }
    outcomes
}

impl GameFactory for CommandFactory {
    fn name(&self) -> &str {
        "command"
    }

    fn about(&self) -> &str {
        "Your own simulator, in any language"
    }

    fn help(&self) -> &str {
        include_str!("help.txt")
    }

    fn build(&self, mut config: GameConfig) -> Result<BuiltGame, Mistake> {
        let (key, objective) = (config.options.key().clone(), config.objective);
        let (spec, options) = read::read(&mut config)?;
        if ["failed", "instance", "id"].contains(&objective) {
            return Err(
                key.bad_key(format_args!("the outcome to tune cannot be called `{objective}`"))
            );
        }
        let schema = Schema {
            name: self.name().into(),
            about: self.about().into(),
            rules: RULES,
            outcomes: outcomes(objective, config.instances),
            settings: config.settings.into(),
        };
        let shareable = Some(sharing::shareable(&spec, &schema.settings, &options));
        let (given, watch, machine) = Default::default();
        let game = Command { schema, spec: Arc::new(spec), given, watch, machine };
        Ok(BuiltGame { game: Arc::new(game), options, shareable })
    }

    fn impact(&self, key: &str, earlier: &toml::Table) -> Impact {
        match key {
            // The stored time-outs were results, under the earlier limit and score.
            "timeout" | "on_timeout" if earlier.contains_key("on_timeout") => Impact::Simulator,
            "timeout" | "on_timeout" | "on_failure" | "deterministic" | "cpus" | "gpus"
            | "keep" | "secrets" | "environments" => Impact::None,
            "run" | "serve" | "folder" | "files" | "env" | "pattern" | "exit_codes" | "measure" => {
                Impact::Simulator
            }
            _ => Impact::Study,
        }
    }

    fn resume(&self, study: &Study, earlier: &Study) -> Option<Study> {
        resume::keep_shipping(study, earlier)
    }
}

impl Game for Command {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn engine(&self) -> Box<dyn Engine> {
        engine::new(&self.spec, self.installed())
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            deterministic: self.spec.deterministic,
            seeded: true,
            fallible: true,
            costly: true,
            open_outcomes: true,
            needs_trust: true,
            interruptible: true,
            seed_bits: SEED_BITS,
            cpus: self.spec.cpus,
        }
    }

    fn install(&self, fetch: Fetch) -> Result<(), Failure> {
        let install = || {
            let given = self.given.get_or_init(BTreeMap::new);
            let secrets = Secrets::gather(&self.spec.secrets, given)?;
            Machine::install(&self.spec, secrets, fetch).map(Arc::new)
        };
        self.machine.get_or_init(install).clone().map(drop)
    }

    fn most_at_once(&self) -> Option<usize> {
        self.installed()?.gpus.most_at_once()
    }

    fn fingerprints(&self) -> Vec<Fingerprint> {
        let beside_study = |name: &str| Some(self.spec.home.as_ref()?.join(name));
        let watch = match (self.watch.get(), self.installed()) {
            (None, Some(machine)) => &machine.watch,
            _ => self.watch.get_or_init(|| Watch::begin(&self.spec, &beside_study)),
        };
        watch.fingerprints()
    }

    fn secrets(&self) -> BTreeMap<String, String> {
        secrets::in_environment(&self.spec.secrets)
    }

    fn set_secrets(&self, secrets: BTreeMap<String, String>) {
        self.given.get_or_init(|| secrets);
    }

    fn engine_name(&self) -> &str {
        self.spec.mode.name()
    }

    fn mismatch_advice(&self) -> &str {
        "If any outcome can vary, a time included, remove `deterministic = true`"
    }

    fn stand_in(&self, job: &Job) -> Option<Outcomes> {
        Some(self.spec.outcomes(self.spec.on_failure?.into(), true, job))
    }

    fn advice(&self, failure: &Failure) -> Option<String> {
        advice::advice(&self.spec, failure)
    }
}
