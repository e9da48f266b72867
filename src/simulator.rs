//! Plays games at fixed settings, outside any run.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use uphill_analysis::Finalist;
use uphill_coordinator::LoadedStudy;
use uphill_game::{Game, Job, Outcomes, Settings, Value};
use uphill_search::Seeds;
use uphill_study::{Catalog, CatalogEntry, Instances, JobTemplate, Plan, Study};

use crate::{Error, Result, stream};

/// A game at some settings, ready to be played on any seeds, as `uphill play` does.
///
/// ```
/// use std::num::NonZeroUsize;
///
/// let mut pacman = uphill::Simulator::of_game("pacman", &uphill::catalog())?;
/// pacman.set([("metric", "manhattan"), ("power", "43")])?;
/// let mut total = 0;
/// pacman.play(0..=99, NonZeroUsize::MIN, |games| {
///     for game in games {
///         let (_seed, outcomes) = game?;
///         total += outcomes.get(pacman.game().schema(), "score").unwrap().as_int().unwrap();
///     }
///     Ok(())
/// })?;
/// assert!(total > 0);
/// # Ok::<(), uphill::Error>(())
/// ```
pub struct Simulator {
    game: Arc<dyn Game>,
    settings: Settings,
    instances: Instances,
    plan: Option<Plan>,
}

impl Simulator {
    /// The game with this name, at its defaults.
    pub fn of_game(name: &str, catalog: &Catalog) -> Result<Self> {
        let CatalogEntry::Game(game) = catalog.find(name)? else {
            return Err(Error::input(format!(
                "a `{name}` game needs its study: give the study file"
            )));
        };
        game.capabilities().check()?;
        let (settings, instances) = (game.schema().defaults(), Instances::new(game.schema()));
        Ok(Self { game: Arc::clone(game), settings, instances, plan: None })
    }

    /// A study's game at its `[set]`, on its instances.
    pub fn of_study(study: &Study, catalog: &Catalog) -> Result<Self> {
        let plan = LoadedStudy::unvetted(study, catalog)?.plan;
        let (settings, instances) = (plan.design.base.clone(), plan.instances.clone());
        Ok(Self { game: Arc::clone(&plan.game), settings, instances, plan: Some(plan) })
    }

    /// The game.
    pub fn game(&self) -> &dyn Game {
        &*self.game
    }

    /// The study's plan, if it came from one.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    /// Changes settings, each given by its name and its value as it is typed. A path is from the
    /// working directory, unless the study names it too and is a run's, or it leads nowhere from here.
    pub fn set<'a>(&mut self, changes: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result {
        let is_a_runs = self.plan.as_ref().is_some_and(|plan| plan.files.is_sealed());
        for (name, text) in changes {
            let schema = self.game.schema();
            self.settings = schema.assign(self.settings.clone(), [(name, text)])?;
            let place = schema.setting_index(name)?;
            let is_the_studys =
                self.instances.has(place, text) && (is_a_runs || !Path::new(text).exists());
            if !is_the_studys {
                self.instances.insert_typed(place, text)?;
            }
        }
        Ok(())
    }

    /// Changes the settings to those of a run's answer or another of its finalists, its arm's included.
    pub fn set_to(&mut self, finalist: &Finalist) -> Result {
        let chosen =
            finalist.arm.iter().chain(&*finalist.settings).filter(|it| it.1 != Value::Absent);
        let chosen: Vec<_> = chosen.map(|(name, value)| (name, value.to_string())).collect();
        self.set(chosen.iter().map(|(name, value)| (&***name, &**value)))
    }

    /// The settings as they have been given. A game without defaults may still lack some.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The job with this seed. A setting that has no value gets its first compared one, the
    /// baseline's, its `start` or the middle of its range.
    pub fn job(&self, seed: u64) -> Result<Job> {
        Ok(self.template()?.job(seed))
    }

    /// Plays on up to `cores` cores, and hands `consume` each seed with its outcomes, in order. Only a
    /// few are in memory at once.
    pub fn play<T>(
        &self,
        seeds: RangeInclusive<u64>,
        cores: NonZeroUsize,
        consume: impl FnOnce(&mut dyn Iterator<Item = Result<(u64, Outcomes)>>) -> Result<T>,
    ) -> Result<T> {
        let capabilities = self.game.capabilities();
        if seeds.end().checked_shr(capabilities.seed_bits).is_some_and(|above| above > 0) {
            return Err(Error::input(format!(
                "the seeds must be below 2^{}",
                capabilities.seed_bits
            )));
        }
        let template = self.template()?;
        if let Some(plan) = &self.plan {
            plan.install()?;
        } else {
            self.game.install(&mut |_, _| Err(std::io::ErrorKind::NotFound.into()))?;
        }
        let threads =
            NonZeroUsize::new(cores.get() / capabilities.cpus).unwrap_or(NonZeroUsize::MIN);
        stream::play(&*self.game, &template, seeds, threads, consume)
    }

    fn template(&self) -> Result<JobTemplate> {
        let settings = match &self.plan {
            Some(plan) => plan.design.complete(&self.settings)?,
            None => self.settings.clone(),
        };
        let seeds = Seeds::new(0).within(self.game.capabilities().seed_bits);
        let template = self.instances.template(settings, seeds);
        template.check(&*self.game)?;
        Ok(template)
    }
}
