//! A checked study: its arms, its searches, and the settings and seeds of each.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use uphill_game::{Game, Kind, Objective, Schema, Settings, Value};
use uphill_search::{Context, Driver, Pace, Point, Search, SearchId, Seeds, Space};
use uphill_tables::{Column, Layout};

use crate::{Catalog, Files, GameTable, Sampling, Searches, Stock, shell_word};

/// Arms and methods are in the tables' order, which is that of their values.
#[derive(Clone)]
pub struct Plan {
    pub game: Arc<dyn Game>,
    /// What the game was made from, unless it is built in.
    pub game_table: GameTable,
    pub files: Files,
    /// Those of the files that settings name. `game` is handed them.
    pub stock: Arc<Stock>,
    /// What messages call the study file, and the games that it was read with.
    pub file: String,
    pub catalog: Catalog,
    pub seeds: Seeds,
    pub objective: Objective,
    /// The further outcomes that the final compares.
    pub compared: Vec<String>,
    /// The game's defaults, under `[set]`.
    pub base: Settings,
    pub axes: Vec<Axis>,
    pub arms: Vec<Arm>,
    pub space: Arc<Space>,
    /// The place among the game's settings of each of the space's dimensions.
    pub tuned: Vec<usize>,
    /// The tuned settings as the user has them today. They may lie outside the space.
    pub baseline: Option<Point>,
    pub searches: Searches,
    pub final_games: u64,
}

/// One line of `[compare]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub setting: usize,
    pub values: Vec<Value>,
}

/// One combination of the compared values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arm {
    pub values: Vec<Value>,
    /// Names the arm by what it is, for seeds and the journal.
    pub key: String,
}

/// A guess at a study's games, before any is played.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// Held-out games included.
    pub each_search: u64,
    pub each_playoff: u64,
    /// The distinct picks in each arm.
    pub finalists: u64,
}

impl Arm {
    pub(crate) fn every(axes: &[Axis], schema: &Schema) -> Vec<Self> {
        axes.iter().fold(vec![Self::default()], |arms, axis| {
            let name = &schema.settings[axis.setting].name;
            let extend = |arm: &Self, value: &Value| Self {
                values: arm.values.iter().chain([value]).cloned().collect(),
                // The length keeps text with separators in it from making two keys alike.
                key: format!("{}{name}:{}={value};", arm.key, value.to_string().len()),
            };
            arms.iter().flat_map(|arm| axis.values.iter().map(|value| extend(arm, value))).collect()
        })
    }
}

impl Plan {
    pub fn search_count(&self) -> u64 {
        (self.arms.len() * self.searches.methods.len()) as u64 * self.searches.starts
    }

    /// Every search, in the tables' order.
    pub fn search_ids(&self) -> impl Iterator<Item = SearchId> + use<> {
        let (methods, starts) = (self.searches.methods.len(), self.searches.starts);
        (0..self.arms.len()).flat_map(move |arm| {
            (0..methods).flat_map(move |method| {
                (0..starts).map(move |start| SearchId { arm, method, start })
            })
        })
    }

    pub fn has_search(&self, id: SearchId) -> bool {
        id.arm < self.arms.len()
            && id.method < self.searches.methods.len()
            && id.start < self.searches.starts
    }

    /// All the game's settings for an arm, with the tuned ones at `point`.
    pub fn settings(&self, arm: usize, point: &[Value]) -> Settings {
        let mut settings = self.base.clone();
        for (axis, value) in self.axes.iter().zip(&self.arms[arm].values) {
            settings.set(axis.setting, value.clone());
        }
        for (&index, value) in self.tuned.iter().zip(point) {
            let value = match (self.game.schema().settings[index].domain.kind(), value) {
                (Kind::Real, &Value::Int(int)) => Value::Real(int as f64),
                // A setting that does not apply keeps its default, if the game has one.
                (_, Value::Absent) => continue,
                _ => value.clone(),
            };
            settings.set(index, value);
        }
        settings
    }

    /// The outcome that the study tunes, unless a game gave no finite number for it.
    pub fn score(&self, outcomes: &[Value]) -> Option<f64> {
        outcomes.get(self.objective.outcome)?.as_score().filter(|score| score.is_finite())
    }

    pub fn driver(&self, id: SearchId, budget: Option<u64>) -> Driver {
        let method = self.searches.methods[id.method];
        let (arm, space) = (&self.arms[id.arm].key, &self.space_of(id.arm));
        let mut seeds = self.seeds.search(arm, method.name, id.start);
        let drawn = match self.searches.sampling {
            Sampling::Uniform => space.draw(&mut seeds.rng),
            Sampling::Sobol => space.draw_by(&mut seeds.rng, |_| {
                self.seeds.starts(arm, method.name).place(id.start, self.tuned.len())
            }),
        };
        let context = Context {
            space: Arc::clone(space),
            start: space.start(&drawn),
            baseline: self.baseline.as_ref().map(|baseline| space.nearest(baseline)),
            rows: Box::new(self.table_rows()),
            games: self.searches.games,
            lap: self.lap(),
            budget,
            parallel: self.parallel(id, budget),
            evolution: self.searches.breeding.map(|it| it.evolution).unwrap_or_default(),
            rng: seeds.rng,
        };
        Driver::new(Search {
            method: (method.build)(context),
            space: Arc::clone(space),
            direction: self.objective.direction,
            budget,
            seed: seeds.search,
            holdout_seed: seeds.holdout,
            holdout_games: self.searches.holdout_games,
        })
    }

    /// The baseline as one arm plays it.
    pub fn baseline_of(&self, arm: usize) -> Option<Point> {
        self.space_of(arm).rules.apply(self.baseline.as_ref()?).ok()
    }

    pub fn final_seeds(&self) -> Range<u64> {
        let first = self.seeds.finals();
        first..first + self.final_games
    }

    /// Games spread over the arms and the ranges, on seeds from 0, to time or to test a game by.
    pub fn sample_games(&self, count: u64) -> Vec<(Arc<Settings>, u64)> {
        let (mut rng, arms) = (self.seeds.search("", "", 0).rng, self.arms.len() as u64);
        let game = |seed| {
            let arm = (seed * arms / count) as usize;
            let space = self.space_of(arm);
            (Arc::new(self.settings(arm, &space.realize(&space.draw(&mut rng)))), seed)
        };
        (0..count).map(game).collect()
    }

    /// Says that a game failed, and how to see it fail again.
    pub fn describe_failure(&self, why: impl Display, game: &(Arc<Settings>, u64)) -> String {
        let direct = self.game.program().map(|program| program.command_line(&game.0, game.1));
        let direct = direct.map(|line| format!("\nor, from the study file's folder: {line}"));
        let command = self.play_command(game);
        format!("a game failed: {why}\nTo reproduce it: {command}{}", direct.unwrap_or_default())
    }

    /// The command that plays one game again.
    pub fn play_command(&self, (settings, seed): &(Arc<Settings>, u64)) -> String {
        format!("uphill play {}", self.game_words(settings, *seed))
    }

    /// What names one game on a command line.
    pub fn game_words(&self, settings: &Settings, seed: u64) -> String {
        let schema = self.game.schema();
        let mut words = schema.assignments(settings);
        let has_files = !self.stock.lists.is_empty();
        if has_files {
            // A path that is typed would be from elsewhere, and would hold for the final too.
            let fixed = schema.assignments(&self.base);
            words.retain(|word| !fixed.contains(word));
        }
        let subject = if has_files || self.terms().is_some() { &self.file } else { &schema.name };
        let words = [subject].into_iter().chain(&words).map(|word| shell_word(word));
        format!("{} --seed {seed}", words.collect::<Vec<_>>().join(" "))
    }

    /// On a noisy game a climb averages about six evaluations for each setting.
    pub(crate) fn climb_games(&self) -> u64 {
        (6 * self.tuned.len() as u64 + 1) * self.searches.games
    }

    pub fn estimate(&self) -> Estimate {
        let Searches { ref methods, starts, games, budget, holdout_games, .. } = self.searches;
        let own_games = |method: usize| match methods[method].pace {
            Pace::Stepwise => self.climb_games(),
            Pace::Table => self.sheet().map_or(0, |sheet| sheet.rows() as u64 * games),
            Pace::Parallel | Pace::Adaptive | Pace::Generational => u64::MAX,
        };
        let search_games = |method| {
            let leader = self.searches.leader_of(method).unwrap_or(method);
            own_games(leader).min(budget.unwrap_or(u64::MAX))
        };
        let count = methods.len() as u64;
        let searched = (0..methods.len()).map(search_games).sum::<u64>().checked_div(count);
        let picks = if starts > 1 { count + 1 } else { count.max(1) };
        Estimate {
            each_search: searched.map_or(0, |games| games + 2 * holdout_games),
            each_playoff: if count * starts > 1 { self.final_games } else { 0 },
            finalists: picks + u64::from(self.baseline.is_some()),
        }
    }

    /// The versions of all the code that decides this study's results.
    pub fn versions(&self) -> Vec<String> {
        let schema = self.game.schema();
        let methods = self.searches.methods.iter().map(|method| (method.name, method.version));
        let all =
            [(&*schema.name, schema.rules), ("seeds", Seeds::VERSION)].into_iter().chain(methods);
        all.map(|(name, version)| format!("{name} {version}")).collect()
    }

    pub fn layout(&self) -> Layout {
        let schema = self.game.schema();
        let column = |name: &String, kind| Column { name: name.clone(), kind };
        let compared = self.axes.iter().map(|axis| &schema.settings[axis.setting]);
        Layout {
            game: schema.name.clone(),
            rules: schema.rules,
            study: self.to_toml(),
            compare: compared.map(|it| column(&it.name, it.domain.kind())).collect(),
            tuned: self
                .space
                .dimensions
                .iter()
                .map(|it| column(&it.name, it.range.kind()))
                .collect(),
            outcomes: schema.outcomes.iter().map(|it| column(&it.name, it.kind)).collect(),
            passed: Vec::new(),
            objective: self.objective,
            partial: false,
            compared: self
                .compared
                .iter()
                .filter_map(|name| schema.outcome_index(name).ok())
                .collect(),
            final_files: self.stock.finals.values().cloned().collect(),
            conditional: !self.space.rules.when.is_empty(),
            trials: self.trials(),
        }
        .passing(self.sheet().map_or(&[], |sheet| sheet.others()))
    }
}
