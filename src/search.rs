//! One search by ask and tell, for a caller who plays the games.

use std::collections::BTreeSet;
use std::sync::Arc;

use uphill_coordinator::LoadedStudy;
use uphill_game::{
    Capabilities, Engine, Failure, FailureKind, Game, Job, Kind, Outcome, Outcomes, Schema,
    Settings, Value, one_by_one,
};
use uphill_search::{Driver, SearchId, SearchSummary};
use uphill_study::{BuiltGame, Catalog, GameConfig, GameFactory, Mistake, Plan, Study};

use crate::{Error, ErrorKind, Result};

/// What the game is called in a study that names none.
const OWN_GAME: &str = "simulator";

/// One search whose games you play yourself, in your own loop. It keeps nothing on disk.
///
/// Trials may be told in any order, and the search is the same. It is the very search that
/// [`Runner`](crate::Runner) makes of the same study, held-out games included, with no final.
///
/// ```
/// use uphill::{Search, Study, Tune};
///
/// // With no game, the settings are those that the study names.
/// let mut study = Study::default();
/// study.tune.insert("angle".into(), Tune::range(5, 85));
/// study.search.budget = Some(300);
///
/// let mut search = Search::new(&study, &uphill::catalog())?;
/// while let Some(trial) = search.ask() {
///     let angle = trial.job.settings.real("angle").to_radians();
///     let wind = (trial.job.seed % 7) as f64 / 100.0;
///     search.tell(&trial, (2.0 * angle).sin() + wind)?;
/// }
/// let result = search.result().unwrap();
/// assert!((result.settings.real("angle") - 45.0).abs() < 5.0);
/// # Ok::<(), uphill::Error>(())
/// ```
pub struct Search {
    plan: Plan,
    driver: Driver,
    untold: BTreeSet<u64>,
    summary: Option<SearchSummary>,
}

/// One game that a [`Search`] wants played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trial {
    /// Its settings, its seed, its instance and its phase.
    pub job: Job,
    number: u64,
}

/// What a [`Search`] has found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchResult {
    /// All the game's settings, with the tuned ones as it recommends.
    pub settings: Settings,
    /// Their mean score on the held-out games, which took no part in choosing them.
    pub score: f64,
    /// The mean score of the settings that it started from, on the same games.
    pub start_score: f64,
    /// How many games it took, without the held-out ones.
    pub games: u64,
}

impl Search {
    /// Begins the search of a study, which must have exactly one: one arm, one method, one start.
    pub fn new(study: &Study, catalog: &Catalog) -> Result<Self> {
        let plan = if study.game.is_empty() {
            let study = Study { game: OWN_GAME.to_owned(), ..study.clone() };
            LoadedStudy::new(&study, &catalog.clone().with_factory(OwnGameFactory))?.plan
        } else {
            LoadedStudy::new(study, catalog)?.plan
        };
        if plan.searches.time.is_some() {
            let why = "ask and tell has no clock: give a `budget` in place of `time`";
            return Err(Error::new(ErrorKind::Study, why));
        } else if plan.search_count() != 1 {
            let why =
                format!("ask and tell runs one search, and this study has {}", plan.search_count());
            return Err(Error::new(ErrorKind::Study, why));
        }
        let driver =
            plan.driver(SearchId { arm: 0, method: 0, start: 0 }, plan.searches.budget, Vec::new());
        Ok(Self { plan, driver, untold: BTreeSet::new(), summary: None })
    }

    /// The next game to play. There is none while the search waits to be told of others, nor once it
    /// has its [result](Self::result). About `parallel` may be out at once.
    pub fn ask(&mut self) -> Option<Trial> {
        let game = self.driver.take(1)?;
        self.untold.insert(game.number);
        let job = self.plan.template(self.plan.design.settings(0, &game.point)).job(game.seed);
        Some(Trial { job, number: game.number })
    }

    /// Gives a trial's score. It is refused, and may be given again, if it is not finite.
    pub fn tell(&mut self, trial: &Trial, score: f64) -> Result {
        let mut outcomes = Outcomes::new(vec![Value::Absent; self.schema().outcomes.len()]);
        outcomes.values[self.plan.objective.outcome] = score.into();
        if self.plan.searches.methods[0].kind.info.supports.outcomes {
            return self.tell_outcomes(trial, outcomes);
        } else if !score.is_finite() {
            return Err(Failure::new(FailureKind::BadResult, "its score is not finite").into());
        }
        self.report(trial, score, outcomes)
    }

    /// Gives all of a trial's outcomes, by the game's [schema](Self::schema), for a method that uses
    /// more than the score.
    pub fn tell_outcomes(&mut self, trial: &Trial, outcomes: Outcomes) -> Result {
        let score = self.plan.score(&outcomes)?;
        self.report(trial, score, outcomes)
    }

    fn report(&mut self, trial: &Trial, score: f64, outcomes: Outcomes) -> Result {
        if !self.untold.remove(&trial.number) {
            return Err(Error::input("this trial has been told already"));
        }
        self.driver.report(trial.number, score, outcomes);
        if let Some(piece) = self.driver.take_pieces().pop() {
            self.summary = piece.summary;
        }
        Ok(())
    }

    /// The game's settings and outcomes.
    pub fn schema(&self) -> &Schema {
        self.plan.game.schema()
    }

    /// What it has found, once every trial has been told.
    pub fn result(&self) -> Option<SearchResult> {
        let summary = self.summary.as_ref()?;
        Some(SearchResult {
            settings: self.plan.design.settings(0, &summary.best),
            score: summary.best_holdout,
            start_score: summary.start_holdout,
            games: summary.games,
        })
    }
}

/// Stands for a simulator that only the caller has.
struct OwnGameFactory;
struct OwnGame(Schema);

impl GameFactory for OwnGameFactory {
    fn name(&self) -> &str {
        OWN_GAME
    }

    fn about(&self) -> &str {
        "The caller's own simulator"
    }

    fn help(&self) -> &str {
        ""
    }

    fn build(&self, config: GameConfig) -> Result<BuiltGame, Mistake> {
        config.options.allow_only(&[])?;
        let mut outcomes = vec![Outcome::new(config.objective, "", Kind::Real)];
        if let Some(kind) = config.instances {
            outcomes.push(Outcome::instance("", kind));
        }
        let schema = Schema {
            name: OWN_GAME.into(),
            settings: config.settings.into(),
            outcomes,
            ..Schema::default()
        };
        Ok(BuiltGame {
            game: Arc::new(OwnGame(schema)),
            options: toml::Table::new(),
            shareable: None,
        })
    }
}

impl Game for OwnGame {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn engine(&self) -> Box<dyn Engine> {
        one_by_one(|_| Err(Failure::new(FailureKind::Setup, "only the caller can play this game")))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { deterministic: false, open_outcomes: true, ..Capabilities::default() }
    }
}
