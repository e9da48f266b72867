//! Everything that the analysis found, and its file, `summary.json`.

use std::path::Path;

use serde::Serialize;
use uphill_game::Direction;
use uphill_study::Study;
use uphill_tables::{Error, Layout, Pick, Problem, Scope};

use crate::finals::Final;
use crate::{Answer, Finalist, Leader, Searches, Test, leaders};

/// What a study's tables say. It serializes as `summary.json`, and displays as one screen of text.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The game's name.
    pub game: String,
    /// The version of the game's rules.
    pub rules: u32,
    /// Whether the study stopped before its end, so that any figure may yet change.
    pub partial: bool,
    /// The outcome that every score here is of, and which way is better.
    pub objective: NamedObjective,
    /// The settings to use. There is none until some have finished a final game.
    pub answer: Option<Answer>,
    /// In a partial study, what each arm's best search recommends so far, the best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub best_so_far: Vec<Leader>,
    /// What the final's games stand for.
    pub scope: Scope,
    /// How many games failed and got a stand-in for a score.
    #[serde(skip_serializing_if = "is_zero")]
    pub failed_games: u64,
    /// The changes to the simulator across which games were kept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted_changes: Vec<String>,
    /// Whether the final's statistics take one mean for each instance, and not each game's value.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_instance: bool,
    /// The paths of the files that the final played in place of the searches'.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub final_files: Vec<String>,
    /// The settings that won each arm, the best final mean first. An arm of a partial study may
    /// have none. The other lists are in the tables' order.
    pub champions: Vec<Finalist>,
    /// The study's `[baseline]` in each arm, if it has one.
    pub baselines: Vec<Finalist>,
    /// For each arm and method, the settings with the best search score, which show how much of
    /// that score was luck.
    pub top_scores: Vec<Finalist>,
    /// How the searches went, for each arm and method. It is empty if nothing was tuned.
    pub searches: Vec<Searches>,
    /// Every comparison, [family](crate::Family) by family.
    pub tests: Vec<Test>,
    #[serde(skip)]
    pub(crate) has_trials: bool,
    /// Whether a stand-in was better than the usual real score, and so did not count as given.
    #[serde(skip)]
    pub flattering_stand_ins: bool,
    /// Whether the seed was ever seen to change a score.
    #[serde(skip)]
    pub(crate) seed_matters: bool,
    #[serde(skip)]
    pub(crate) study: Study,
    /// The place among a finalist's settings of an evolved network.
    #[serde(skip)]
    pub(crate) evolved: Option<usize>,
}

/// The outcome that a study tunes, by name.
#[derive(Clone, Debug, Serialize)]
pub struct NamedObjective {
    /// The outcome's name.
    pub outcome: String,
    /// Whether higher or lower is better. Scores are never negated.
    pub direction: Direction,
}

impl Summary {
    /// The name of the file that [`write`](Self::write) makes.
    pub const FILE_NAME: &str = "summary.json";

    pub(crate) fn new(
        layout: &Layout,
        study: Study,
        searches: Vec<Searches>,
        finals: &Final,
        answer: Option<usize>,
        tests: Vec<Test>,
    ) -> Self {
        let (direction, finalists) = (layout.objective.direction, &finals.finalists);
        let picks = |pick| finalists.iter().filter(|it| it.pick == pick).cloned().collect();
        let mut champions: Vec<_> = picks(Pick::Champion);
        champions.sort_by(|a, b| direction.best_first(a.scores.mean(), b.scores.mean()));
        let mut summary = Self {
            game: layout.game.clone(),
            rules: layout.rules,
            partial: layout.partial,
            objective: NamedObjective { outcome: layout.objective_name().to_owned(), direction },
            answer: None,
            best_so_far: leaders::read(layout),
            scope: layout.scope,
            failed_games: layout.failed_games,
            accepted_changes: layout.accepted_changes.clone(),
            by_instance: finalists.iter().any(|it| it.is_by_instance),
            final_files: layout.final_files.clone(),
            champions,
            baselines: picks(Pick::Baseline),
            top_scores: picks(Pick::TopScore),
            searches,
            tests,
            has_trials: layout.has_trials,
            flattering_stand_ins: finals.flattering_stand_ins,
            seed_matters: finals.varies(),
            study,
            evolved: layout.evolved,
        };
        let answer = answer.map(|place| &finalists[place]);
        summary.answer =
            answer.map(|it| Answer::new(it, finalists, summary.main_tests(), direction));
        summary
    }

    /// The tests of the outcome that the study tunes, which come before those of any others.
    pub fn main_tests(&self) -> &[Test] {
        let is_main =
            |test: &Test| test.a.pick.is_none() || test.a.column == self.objective.outcome;
        &self.tests[..self.tests.partition_point(is_main)]
    }

    /// Writes `summary.json` in `dir`, whole or not at all.
    pub fn write(&self, dir: &Path) -> Result<(), Error> {
        let path = dir.join(Self::FILE_NAME);
        let written = uphill_tables::write_whole(&path, |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        });
        written.map_err(|error| Problem::Write(error).at(&path))
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
