//! The top of the screen: the answer in a sentence, and each arm's champion.

use uphill_game::Direction;
use uphill_tables::Pick;

use super::grid::{Align, grid, paragraph};
use super::{Screen, numbers, words};
use crate::{Finalist, Test, Untestable};

const MOST_CHAMPIONS: usize = 8;
/// A study that tunes nothing has no searches to make room for.
const MOST_UNTUNED_ARMS: usize = 20;

impl Screen<'_> {
    pub(super) fn answer(&self) -> Option<String> {
        let mut sentences = Vec::new();
        if self.summary.partial {
            sentences.push("PARTIAL: this study has not finished.".to_owned());
        }
        sentences.push(match self.summary.champions.first() {
            Some(leader) => self.leader(leader),
            None => "No final games were played.".to_owned(),
        });
        sentences.extend(self.remarks());
        Some(paragraph(&sentences.join("\n")))
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let [leader, others @ ..] = &self.summary.champions[..] else { return self.caveats() };
        let mut sentences = Vec::new();
        if let Some(sentence) = self.against_baseline(leader) {
            sentences.push(sentence);
        }
        if let Some(second) = others.first()
            && let Some(warning) = self.close_lead_warning(leader, second)
        {
            sentences.push(warning);
        }
        sentences.extend(self.caveats());
        sentences
    }

    fn leader(&self, leader: &Finalist) -> String {
        let mean = match (self.summary.champions.len(), self.direction()) {
            (1, _) => "Mean",
            (_, Direction::Maximize) => "Highest mean",
            (_, Direction::Minimize) => "Lowest mean",
        };
        let outcome = words::plain(&self.summary.objective.outcome);
        let game = words::plain(&self.summary.game);
        let score = self.precision.show(leader.scores.mean());
        let interval = match leader.scores.ci() {
            Some(ci) => format!("95% interval {}", self.precision.interval(ci)),
            None if self.summary.by_instance => "one instance, so no interval".to_owned(),
            None => "one game, so no interval".to_owned(),
        };
        let settings = [&leader.arm, &self.settings(leader)].map(words::settings).join(" ");
        let with = if settings.trim().is_empty() { "" } else { ", with\n" };
        format!("{mean} {outcome} in {game}: {score} ({interval}){with}{}", settings.trim())
    }

    /// Whether the leader really beats the settings that the user has today, and by how much.
    fn against_baseline(&self, leader: &Finalist) -> Option<String> {
        let baseline = self.summary.baselines.iter().find(|it| it.arm == leader.arm)?;
        if baseline.settings == leader.settings {
            return Some("That is the baseline: the search found nothing better.".to_owned());
        }
        let mut tests = self.summary.tests.iter();
        let test = tests.find(|it| it.b.pick == Some(Pick::Baseline) && it.b.arm == leader.arm)?;
        let theirs = format!("the baseline's {}", self.precision.show(baseline.scores.mean()));
        let difference = leader.scores.mean() - baseline.scores.mean();
        let (size, leads) =
            (numbers::amount(difference.abs()), self.direction().beats(difference, 0.0));
        let evidence = match test.outcome {
            Ok(statistics) => {
                let mut ci = statistics.ci.map(|end| end * difference.signum());
                ci.sort_by(f64::total_cmp);
                let p = numbers::p_value(test.p_bonferroni()?);
                format!("95% interval {}, {p}", self.precision.interval(ci))
            }
            Err(reason) => format!("no test, as {reason}"),
        };
        Some(if !is_sure(test) || difference == 0.0 {
            let side = if leads { "better" } else { "worse" };
            format!("That is not clearly different from {theirs}: {side} by {size} ({evidence}).")
        } else if leads {
            format!("That beats {theirs} by {size} ({evidence}).")
        } else {
            format!("That is worse than {theirs} by {size} ({evidence}).")
        })
    }

    /// A warning, when the test of the two leading champions does not separate them.
    fn close_lead_warning(&self, leader: &Finalist, second: &Finalist) -> Option<String> {
        let rival = words::arm(&second.arm);
        let rival = if self.is_tuned() { format!("the champion of {rival}") } else { rival };
        if leader.scores.mean() == second.scores.mean() {
            return Some(format!("That is a tie with {rival}."));
        }
        let test = self.summary.tests.iter().find(|test| {
            test.b.pick == Some(Pick::Champion)
                && [&test.a, &test.b].iter().all(|sample| self.ranks[&sample.arm] < 2)
        })?;
        if is_sure(test) {
            return None;
        }
        Some(format!("The lead over {rival} may be chance."))
    }

    pub(super) fn champions(&self) -> Option<String> {
        let champions = &self.summary.champions;
        let games = self.final_games(champions.first()?);
        let who = if self.is_tuned() {
            if champions.len() == 1 { "the champion" } else { "each arm's champion" }
        } else if champions.len() == 1 {
            "these settings"
        } else {
            "each arm"
        };
        let title = format!("The final: {who} on {games}");
        let tuned = if self.is_tuned() { ["found by", "settings"] } else { ["", ""] };
        let heading = [&self.arm_heading(), "mean", "95% CI", "sd", tuned[0], tuned[1]];
        let room = if self.is_tuned() { MOST_CHAMPIONS } else { MOST_UNTUNED_ARMS };
        let shown = &champions[..champions.len().min(room)];
        let rows = shown.iter().map(|champion| {
            let scores = &champion.scores;
            vec![
                words::arm(&champion.arm),
                self.precision.show(scores.mean()),
                scores.ci().map_or("-".to_owned(), |ci| self.precision.margin(ci)),
                scores.sd().map_or("-".to_owned(), |sd| self.precision.show(sd)),
                champion.method.as_deref().map(words::plain).unwrap_or_default(),
                words::settings(&self.settings(champion)),
            ]
        });
        let aligns =
            [Align::Wrap, Align::Right, Align::Right, Align::Right, Align::Left, Align::Wrap];
        let table = grid(&aligns, [heading.map(str::to_owned).into()].into_iter().chain(rows));
        Some(format!("{title}\n{table}{}", words::remainder(shown.len(), champions.len())))
    }
}

fn is_sure(test: &Test) -> bool {
    test.is_clear() || test.outcome == Err(Untestable::ConstantDifference)
}
