//! Everything that the analysis found, and its file, `summary.json`.

use std::path::Path;

use serde::Serialize;
use uphill_game::Direction;
use uphill_tables::{Error, Layout, Pick, Problem};

use crate::{Family, Finalist, Searches, Test};

/// What a study's tables say. It serializes as `summary.json`, and displays as one screen of text.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub game: String,
    pub rules: u32,
    pub partial: bool,
    pub objective: NamedObjective,
    /// The games that failed and got a stand-in for a score.
    #[serde(skip_serializing_if = "is_zero")]
    pub failed_games: u64,
    /// The changes to the simulator across which games were kept.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted_changes: Vec<String>,
    /// Whether the final's samples are the means of held-out instances.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_instance: bool,
    /// The paths of the files that the final played in place of the searches'.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub final_files: Vec<String>,
    /// One for each arm, the best first. The other lists are in the tables' order.
    pub champions: Vec<Finalist>,
    pub baselines: Vec<Finalist>,
    pub top_scores: Vec<Finalist>,
    pub searches: Vec<Searches>,
    pub tests: Vec<Test>,
    #[serde(skip)]
    pub(crate) has_trials: bool,
    /// The place among a finalist's settings of an evolved network.
    #[serde(skip)]
    pub(crate) evolved: Option<usize>,
}

/// The outcome that a study tunes, by name.
#[derive(Clone, Debug, Serialize)]
pub struct NamedObjective {
    pub outcome: String,
    pub direction: Direction,
}

impl Summary {
    pub const FILE_NAME: &str = "summary.json";

    pub(crate) fn new(
        layout: &Layout,
        searches: Vec<Searches>,
        finalists: Vec<Finalist>,
        tests: Vec<Test>,
    ) -> Self {
        let direction = layout.objective.direction;
        let picks = |pick| finalists.iter().filter(|it| it.pick == pick).cloned().collect();
        let mut champions: Vec<_> = picks(Pick::Champion);
        champions.sort_by(|a, b| direction.best_first(a.scores.mean(), b.scores.mean()));
        Self {
            game: layout.game.clone(),
            rules: layout.rules,
            partial: layout.partial,
            objective: NamedObjective { outcome: layout.objective_name().to_owned(), direction },
            failed_games: layout.failed_games,
            accepted_changes: layout.accepted_changes.clone(),
            by_instance: layout.sample_instance.is_some(),
            final_files: layout.final_files.clone(),
            champions,
            baselines: picks(Pick::Baseline),
            top_scores: picks(Pick::TopScore),
            searches,
            tests,
            has_trials: layout.has_trials,
            evolved: layout.evolved,
        }
    }

    /// The tests of the outcome that the study tunes, which come before those of any others.
    pub fn main_tests(&self) -> &[Test] {
        let is_main =
            |test: &Test| test.family != Family::Final || test.a.column == self.objective.outcome;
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
