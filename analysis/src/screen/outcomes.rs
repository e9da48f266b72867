//! What a reader must know about how the scores came about, and the further outcomes of the final.

use uphill_tables::Pick;

use super::grid::{Align, grid};
use super::numbers::{self, Precision};
use super::{Screen, words};
use crate::{Arm, Finalist, SampleStats, Test};

const MOST_PICKS: usize = 6;
const MOST_TESTS: usize = 6;

impl Screen<'_> {
    /// Sentences that belong right under the answer.
    pub(super) fn caveats(&self) -> Vec<String> {
        let summary = self.summary;
        let mut sentences = Vec::new();
        if summary.failed_games > 0 {
            let games = words::counted(summary.failed_games, "game", "games");
            let marked =
                if summary.has_trials { ", marked `failed` in trials.parquet" } else { "" };
            sentences.push(format!("FAILED: {games} gave no score and got a stand-in{marked}."));
        }
        sentences.extend(summary.final_files.iter().map(|path| {
            let path = words::plain(path);
            format!("The final played other files ({path}), so its scores and the searches' do not compare.")
        }));
        let changed = |change: &String| format!("CHANGED: {}.", words::plain(change));
        sentences.extend(summary.accepted_changes.iter().map(changed));
        sentences
    }

    /// What a final's intervals are made from, such as "300 fresh games".
    pub(super) fn final_games(&self, finalist: &Finalist) -> String {
        let games = words::counted(finalist.games(), "fresh game", "fresh games");
        let instances = words::counted(finalist.scores.n(), "instance", "instances");
        if self.summary.by_instance {
            format!("{games}, as a mean for each of {instances}")
        } else if finalist.scores.is_rate() {
            format!("{games}, as a rate")
        } else {
            games
        }
    }

    pub(super) fn outcomes(&self) -> Option<String> {
        let summary = self.summary;
        let names = summary.champions.first()?.outcomes.keys();
        let picks = || summary.champions.iter().chain(&summary.baselines).take(MOST_PICKS);
        let section = |name: &String| {
            let samples = || picks().filter_map(|pick| Some((pick, pick.outcomes.get(name)?)));
            let precision = Precision::suiting(samples().map(|it| it.1).filter(|it| it.n() > 0));
            let rows = samples().map(|(pick, sample)| {
                let mut mean = mean_with_interval(sample, precision);
                // Games that were played before the outcome existed have no value for it.
                if (1..pick.scores.n()).contains(&sample.n()) {
                    let unit = if summary.by_instance { "instances" } else { "games" };
                    let [some, all] = [sample.n(), pick.scores.n()].map(numbers::count);
                    mean += &format!(", in the {some} of {all} {unit} that have it");
                }
                vec![self.pick_name(&pick.arm, Some(pick.pick)), mean]
            });
            let is_shown =
                |test: &&Test| test.a.column == *name && test.b.pick != Some(Pick::TopScore);
            let tests = self.by_rank(&summary.tests).into_iter().filter(is_shown).take(MOST_TESTS);
            let sentences: String =
                tests.map(|test| format!("\n  {}", self.difference(test))).collect();
            let table = grid(&[Align::Wrap, Align::Left], rows);
            format!("Also in the final: {}\n{table}{sentences}", words::plain(name))
        };
        names.map(section).reduce(|all, next| format!("{all}\n\n{next}"))
    }

    pub(super) fn pick_name(&self, arm: &Arm, pick: Option<Pick>) -> String {
        let pick = match pick {
            Some(pick) if self.is_tuned() || arm.is_empty() => pick.into(),
            _ => "",
        };
        format!("{} {pick}", words::arm(arm)).trim().to_owned()
    }

    /// Nobody has said which way is better for these outcomes, so the words take no side.
    pub(super) fn difference(&self, test: &Test) -> String {
        let [a, b] = [&test.a, &test.b].map(|sample| self.pick_name(&sample.arm, sample.pick));
        let p = numbers::p_value(test.p_bonferroni().unwrap_or(1.0));
        match test.outcome {
            Err(reason) => format!("{a} and {b}: no test, as {reason}"),
            Ok(_) if !test.is_clear() => format!("{a} and {b}: no clear difference ({p})"),
            Ok(statistics) => {
                let side = if statistics.difference > 0.0 { "above" } else { "below" };
                format!("{a} is {} {side} {b} ({p})", numbers::amount(statistics.difference.abs()))
            }
        }
    }
}

pub(super) fn mean_with_interval(sample: &SampleStats, precision: Precision) -> String {
    if sample.n() == 0 {
        return "no game gave a number for it".to_owned();
    }
    let kind = if sample.is_rate() { "rate" } else { "mean" };
    let mean = precision.show(sample.mean());
    match sample.ci() {
        Some(ci) => format!("{kind} {mean} (95% interval {})", precision.interval(ci)),
        None => format!("{kind} {mean}"),
    }
}
