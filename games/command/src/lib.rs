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

mod engine;
pub mod irace;
mod read;
mod reply;
mod spec;
mod words;

use std::sync::{Arc, OnceLock};

use uphill_game::{
    Capabilities, Engine, Failure, Fetch, Game, Job, Kind, Outcome, Outcomes, Schema,
};
use uphill_study::{BuiltGame, GameConfig, GameFactory, Impact, Mistake, shell_word};

use crate::engine::FileCache;
use crate::spec::{Mode, Spec};

/// Changes whenever a simulator would be told, or understood to say, something else.
const RULES: u32 = 1;

/// Many programs take a seed as a signed 32-bit integer.
const SEED_BITS: u32 = 31;

/// Builds the game `command` from a study's `[command]` table.
pub struct CommandFactory;

struct Command {
    schema: Schema,
    spec: Arc<Spec>,
    cache: OnceLock<Result<Arc<FileCache>, Failure>>,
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
        let mut names = config.settings.iter().map(|setting| &*setting.name);
        if let Some(name) = names.find(|name| words::OTHER_PLACEHOLDERS.contains(name)) {
            return Err(key.bad_key(format_args!(
                "a setting cannot be called `{name}`: each game has its own"
            )));
        }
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
        let game = Command { schema, spec: Arc::new(spec), cache: OnceLock::new() };
        Ok(BuiltGame { game: Arc::new(game), options })
    }

    fn impact(&self, key: &str) -> Impact {
        match key {
            "deterministic" | "timeout" | "on_failure" | "cpus" => Impact::None,
            "run" | "serve" | "folder" | "files" => Impact::Simulator,
            _ => Impact::Study,
        }
    }
}

impl Game for Command {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn engine(&self) -> Box<dyn Engine> {
        engine::new(&self.spec, self.cache.get().and_then(|cache| cache.as_ref().ok()))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            deterministic: self.spec.deterministic,
            seeded: true,
            fallible: true,
            costly: true,
            open_outcomes: true,
            needs_trust: true,
            seed_bits: SEED_BITS,
            cpus: self.spec.cpus,
        }
    }

    fn install(&self, fetch: Fetch) -> Result<(), Failure> {
        let cache = self.cache.get_or_init(|| FileCache::install(&self.spec, fetch).map(Arc::new));
        cache.clone().map(drop)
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

    fn command_line(&self, job: &Job) -> Option<String> {
        let (spec, name) = (&self.spec, self.spec.words.program());
        let program =
            if spec.shipped.contains_key(name) { format!("./{name}") } else { name.to_owned() };
        let words = [program].into_iter().chain(spec.arguments(job));
        let line = words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ");
        if spec.mode == Mode::Run {
            return Some(line);
        }
        let (mut request, instance) = (Vec::new(), job.instance.as_ref().map(|it| &it.name));
        spec::write_request(&mut request, 1, job.seed, instance, &spec::json(&job.settings));
        let request = shell_word(String::from_utf8_lossy(&request).trim_end());
        Some(format!("printf '%s\\n' {request} | {line}"))
    }
}
