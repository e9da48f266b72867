//! A checked study: its game, its settings, and the searches, jobs and seeds that they make.

use std::ops::Range;
use std::sync::Arc;

use uphill_game::{
    Capabilities, Failure, FailureKind, Fetch, Game, Job, Objective, Outcomes, Phase, Role, Schema,
    Settings, Value,
};
use uphill_search::{
    Context, Driver, EarlierGames, Rules, SearchId, SearchSeeds, SearchSetup, Seeds, Versions,
};

use crate::{
    Catalog, Design, Error, InputFiles, Instances, JobTemplate, Rows, Sampling, Searches, Size,
    Source, Study, WarmStart, limits, resolve, shell_word,
};

/// A study that can be run: everything in it has been looked up and checked.
#[derive(Clone)]
pub struct Plan {
    /// The study as it is run, with every default filled in and every file's hash. Studies that
    /// mean the same give the same one.
    pub study: Study,
    /// The simulator.
    pub game: Arc<dyn Game>,
    /// The files that travel with it.
    pub files: InputFiles,
    /// What its games are played on.
    pub instances: Instances,
    /// Where its randomness comes from.
    pub seeds: Seeds,
    /// The outcome that is tuned.
    pub objective: Objective,
    /// Which settings are played.
    pub design: Design,
    /// How they are tuned.
    pub searches: Searches,
    /// How what is found is judged.
    pub validation: Validation,
    pub(crate) schema: Arc<Schema>,
    pub(crate) shareable: Option<toml::Table>,
}

/// `[validate]`, checked and with its defaults filled in.
#[derive(Clone, Debug, Default)]
pub struct Validation {
    /// Fresh games for each search's start and result.
    pub holdout_games: u64,
    /// Fresh games for each pick, and about as many for each arm's playoff.
    pub final_games: u64,
    /// The further outcomes that the final compares.
    pub outcomes: Vec<String>,
    /// Whether the results are to hold for other instances than the study's own.
    pub generalize: bool,
    /// The share of the instances that are held out for the final, unless the study has none to
    /// tune on or names those itself.
    pub holdout_share: Option<f64>,
}

/// A guess at a study's games, before any is played.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// Those of one search, held-out games included.
    pub each_search: u64,
    /// Those of one arm's playoff.
    pub each_playoff: u64,
    /// The distinct picks in each arm.
    pub finalists: u64,
}

impl Plan {
    /// Checks all of a study, before any game is played. It does not read the study's `table`.
    pub fn new(study: &Study, catalog: &Catalog) -> Result<Self, Error> {
        resolve::plan(study, catalog).map_err(|mistake| mistake.locate(&study.source))
    }

    /// Supplies the rows of the study's `table`. `name` is that of its copy in a run's folder, and is
    /// made of its hash, which is how the rows become part of the study.
    pub fn set_table(&mut self, name: String, rows: Arc<dyn Rows>) {
        self.study.search.table = Some(name);
        self.searches.rows = Some(rows);
    }

    /// Supplies what each arm has of the runs under `from`. `names` are those of their copies in a run's
    /// folder, which are made of their hashes.
    pub fn set_warm_starts(&mut self, names: Vec<String>, arms: Vec<WarmStart>) {
        self.study.search.from = names;
        self.searches.warm_starts = arms.into();
    }

    /// How its games behave.
    pub fn capabilities(&self) -> Capabilities {
        self.game.capabilities()
    }

    /// The versions of all the code that decides its results.
    pub fn versions(&self) -> Versions {
        let methods = self.searches.methods.iter().map(|method| &method.kind.info);
        let of_forbid = if self.design.space.rules.forbid.is_empty() { 0 } else { Rules::VERSION };
        Versions {
            game: self.schema.name.clone(),
            rules: self.schema.rules,
            seeds: Seeds::VERSION,
            methods: methods.map(|info| (info.name.clone(), info.version + of_forbid)).collect(),
        }
    }

    /// Readies this machine to play, with the files beside the study.
    pub fn install(&self) -> Result<(), Failure> {
        self.install_from(&mut |name, to| self.files.copy(name, to))
    }

    /// Readies this machine to play, with the files that `fetch` gives.
    pub fn install_from(&self, fetch: Fetch) -> Result<(), Failure> {
        self.instances.load(fetch).map_err(|why| Failure::new(FailureKind::Setup, why))?;
        self.game.install(fetch)
    }

    /// What makes the jobs of these settings.
    pub fn template(&self, settings: Settings) -> JobTemplate {
        self.instances.template(settings, self.seeds)
    }

    /// Jobs spread over the arms and the ranges, on seeds from 0, to time or to test a game by.
    pub fn sample_jobs(&self, count: u64) -> Vec<Job> {
        let (mut rng, arms) = (self.seeds.search("", "", 0).rng, self.design.arms.len() as u64);
        let job = |seed| {
            let arm = (seed * arms / count) as usize;
            let space = self.design.space_of(arm);
            let point = space.realize(&space.draw(&mut rng));
            self.template(self.design.settings(arm, &point)).job(seed)
        };
        (0..count).map(job).collect()
    }

    /// A game's score, if its outcomes are what the game declares.
    pub fn score(&self, outcomes: &Outcomes) -> Result<f64, Failure> {
        outcomes.check(&*self.game)?;
        match self.objective.score(outcomes) {
            Some(score) => Ok(score),
            None => Err(Failure::new(FailureKind::BadResult, "its score is not finite")),
        }
    }

    /// The seeds that every pick plays in the final.
    pub fn final_seeds(&self) -> Range<u64> {
        let first = self.seeds.finals();
        first..first + self.validation.final_games
    }

    /// The seeds that every search's start and result play.
    pub fn holdout_seeds(&self) -> Range<u64> {
        let first = self.seeds.holdout();
        first..first + self.validation.holdout_games
    }

    /// Whether a game's outcomes are a stand-in for those of one that failed.
    pub fn is_stand_in(&self, outcomes: &Outcomes) -> bool {
        let mark = self.schema.outcome_with(Role::Failed);
        mark.is_some_and(|place| outcomes.values[place] == Value::Bool(true))
    }

    /// How many searches it has in all.
    pub fn search_count(&self) -> u64 {
        (self.design.arms.len() * self.searches.methods.len()) as u64 * self.searches.starts
    }

    /// An arm's searches, in the tables' order.
    pub fn search_ids(&self, arm: usize) -> impl Iterator<Item = SearchId> + use<> {
        let starts = self.searches.starts;
        let of_method = move |method| (0..starts).map(move |start| SearchId { arm, method, start });
        (0..self.searches.methods.len()).flat_map(of_method)
    }

    /// Whether it can drive this search. That may be past its `starts`, as a study that has shrunk
    /// still has the rest checked.
    pub fn has_search(&self, id: SearchId) -> bool {
        id.arm < self.design.arms.len()
            && id.method < self.searches.methods.len()
            && id.start < limits::SEARCHES
    }

    /// How many of an arm's games are played side by side on one thread.
    pub fn lanes(&self, arm: usize) -> usize {
        self.game.lanes(&self.design.settings(arm, &[]))
    }

    /// How many games a search may ask for ahead of their scores.
    pub fn parallel(&self, id: SearchId, budget: Option<u64>) -> u64 {
        let factory = &self.searches.methods[id.method].kind.factory;
        self.searches
            .parallel
            .unwrap_or_else(|| factory.default_parallel(budget, self.lanes(id.arm)))
    }

    /// How far apart the trials of a search must be to meet the same instance. It is 1 if an
    /// evaluation cannot meet them all, so that evaluations take them in turn and none is left out.
    pub fn instance_count(&self) -> u64 {
        let count = self.instances.count(&self.design.base, Phase::Search);
        if count <= self.searches.games { count } else { 1 }
    }

    /// The randomness of one search. One that starts from earlier runs has its own, or it would play
    /// their games again.
    pub fn search_seeds(&self, id: SearchId) -> SearchSeeds {
        let mut method = self.searches.methods[id.method].name().to_owned();
        for name in &self.study.search.from {
            method = format!("{method} {name}");
        }
        self.seeds.search(&self.design.arms[id.arm].key, &method, id.start)
    }

    /// Begins a search, with the games that it played under an `earlier` version of its method.
    pub fn driver(&self, id: SearchId, budget: Option<u64>, earlier: Vec<EarlierGames>) -> Driver {
        let method = &self.searches.methods[id.method];
        let (arm, mut space) = (&self.design.arms[id.arm].key, self.design.space_of(id.arm));
        let mut seeds = self.search_seeds(id);
        // A table's result must be one of its rows.
        let warm_start =
            self.searches.warm_starts.get(id.arm).filter(|_| !method.kind.info.supports.table);
        if let (Some(warm_start), 0) = (warm_start, id.start) {
            let dimensions = Arc::make_mut(&mut space).dimensions.iter_mut();
            for (dimension, value) in
                dimensions.zip(&*warm_start.start).filter(|it| *it.1 != Value::Absent)
            {
                dimension.start.get_or_insert_with(|| value.clone());
            }
        }
        let drawn = match self.searches.sampling {
            Sampling::Uniform => space.draw(&mut seeds.rng),
            Sampling::Sobol => {
                let sequence = self.seeds.starts(arm, method.name());
                space.at(&sequence.place(id.start, space.dimensions.len()))
            }
        };
        let start = space.allowed_start(&drawn, &mut seeds.rng);
        let points = |rows: Arc<dyn Rows>| (0..rows.count()).map(move |row| rows.point(row));
        let baseline =
            if self.study.tries_baseline() { self.design.baseline.as_ref() } else { None };
        let context = Context {
            start: start.unwrap_or_else(|| space.nearest_allowed(&space.start(&drawn))),
            baseline: baseline.map(|baseline| space.nearest(baseline)),
            space,
            options: method.options.clone(),
            rows: Box::new(self.searches.rows.clone().into_iter().flat_map(points)),
            earlier: warm_start.map(|it| it.evaluations.clone()).unwrap_or_default(),
            schema: Arc::clone(&self.schema),
            games: self.searches.games,
            instance_count: self.instance_count(),
            budget,
            parallel: self.parallel(id, budget),
            lanes: self.lanes(id.arm),
            rng: seeds.rng,
        };
        Driver::new(SearchSetup {
            method: method.kind.clone(),
            context,
            direction: self.objective.direction,
            seed: seeds.search,
            holdout_seed: self.seeds.holdout(),
            holdout_games: self.validation.holdout_games,
            earlier,
        })
    }

    /// A guess at its games.
    pub fn estimate(&self) -> Estimate {
        self.estimate_at(&self.size())
    }

    /// A guess at the games of one of a method's searches at this size, without the held-out ones.
    pub fn estimate_search(&self, method: usize, size: &Size) -> u64 {
        let leader = self.searches.leader_of(method).unwrap_or(method);
        self.searches.own_games(leader).into_iter().chain(size.budget).min().unwrap_or(0)
    }

    /// A guess at its games, if it had this size.
    pub fn estimate_at(&self, size: &Size) -> Estimate {
        let searches = &self.searches;
        let search_games = |method| self.estimate_search(method, size);
        let count = searches.methods.len() as u64;
        let searched =
            (0..searches.methods.len()).map(search_games).sum::<u64>().checked_div(count);
        let picks = if size.starts > 1 { count + 1 } else { count.max(1) };
        Estimate {
            each_search: searched.map_or(0, |games| games + 2 * size.holdout_games),
            each_playoff: if count * size.starts > 1 { size.final_games } else { 0 },
            finalists: picks + u64::from(self.design.baseline.is_some()),
        }
    }

    /// Says that a game failed, and how to see it fail again.
    pub fn describe_failure(&self, failure: &Failure, job: &Job) -> String {
        let (why, words) = (failure.advised(&*self.game), self.job_words(job));
        format!("a game failed: {why}\nTo reproduce it: uphill play {words}")
    }

    /// What names one game on a command line.
    pub fn job_words(&self, job: &Job) -> String {
        let mut words = job.settings.assignments();
        if !self.study.files.is_empty() {
            // A path that is typed would be from elsewhere, and would hold for the final too.
            let fixed = self.design.base.assignments();
            words.retain(|word| !fixed.contains(word));
        }
        let needs_study = !self.study.files.is_empty() || !self.study.game_options.is_empty();
        let subject = match &self.study.source {
            _ if !needs_study => self.schema.name.clone(),
            Source::File { path, .. } => path.display().to_string(),
            Source::Code | Source::Stored => "study.toml".to_owned(),
        };
        let words = [subject].into_iter().chain(words).map(|word| shell_word(&word));
        format!("{} --seed {}", words.collect::<Vec<_>>().join(" "), job.seed)
    }
}
