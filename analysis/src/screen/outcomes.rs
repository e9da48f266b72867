//! The further outcomes of the final.

use uphill_tables::Pick;

use super::grid::{Align, grid};
use super::numbers::{self, Precision};
use super::sentences::about_family;
use super::{Screen, words};
use crate::{Arm, Estimate, Test};

const MOST_PICKS: usize = 6;
const MOST_TESTS: usize = 6;

impl Screen<'_> {
    pub(super) fn outcomes(&self) -> Option<String> {
        let summary = self.summary;
        let names = summary.champions.first()?.outcomes.keys();
        let picks = || summary.champions.iter().chain(&summary.baselines).take(MOST_PICKS);
        let section = |name: &String| {
            let samples = || picks().filter_map(|pick| Some((pick, pick.outcomes.get(name)?)));
            let precision = Precision::suiting(samples().map(|it| it.1).filter(|it| it.n() > 0));
            let rows = samples().map(|(pick, sample)| {
                let mut mean = mean_with_interval(sample, precision);
                if (1..pick.scores.n()).contains(&sample.n()) {
                    let unit = if summary.by_instance { "instances" } else { "games" };
                    let [some, all] = [sample.n(), pick.scores.n()].map(numbers::count);
                    mean += &format!(", in the {some} of {all} {unit} that have it");
                }
                if pick.failed > 0 {
                    mean += &format!("; {} failed", words::counted(pick.failed, "game", "games"));
                }
                vec![self.pick_name(&pick.arm, Some(pick.pick)), mean]
            });
            let is_shown =
                |test: &&Test| test.a.column == *name && test.b.pick != Some(Pick::TopScore);
            let tests = self.by_rank(&summary.tests).into_iter().filter(is_shown).take(MOST_TESTS);
            let sentence = |test| format!("\n  {}{}", self.difference(test), about_family(&[test]));
            let sentences: String = tests.map(sentence).collect();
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

pub(super) fn mean_with_interval(sample: &Estimate, precision: Precision) -> String {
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
