//! The top of the screen: what to use, how good it is, and how sure that is.

use uphill_game::Direction;
use uphill_tables::{Pick, Scope};

use super::grid::paragraph;
use super::{Screen, numbers, words};
use crate::stats::ALPHA;
use crate::{Answer, Finalist, Rival, Test, TestStatistics, Untestable};

/// How many rivals are named.
const MOST_RIVALS: usize = 4;

/// A test finds a true difference four times in five once its margin is about this share of it.
const MARGIN_FOR_POWER: f64 = 0.7;
/// A final that would have to be more times as long than this is not worth suggesting.
const MOST_GROWTH: f64 = 100.0;

impl Screen<'_> {
    pub(super) fn answer(&self) -> Option<String> {
        let mut sentences = Vec::new();
        if self.summary.partial {
            sentences.push("PARTIAL: this study has not finished.".to_owned());
        }
        sentences.extend(self.verdict());
        let answer = self.summary.answer.as_ref().map(|answer| &answer.finalist);
        sentences.extend(answer.map(|it| self.score_of(it)));
        sentences.extend(self.remarks());
        if let Some(answer) = answer {
            let settings = [&answer.arm, &self.settings(answer)].map(words::settings).join(" ");
            if !settings.trim().is_empty() {
                sentences.push(format!("\n{}", settings.trim()));
            }
            if self.summary.evolved.is_none() && self.settings(answer) != answer.settings {
                sentences.push(
                    "(rounded: summary.json and `uphill play --answer` have every digit)"
                        .to_owned(),
                );
            }
        }
        Some(paragraph(&sentences.join("\n")))
    }

    /// What to do, unless the study only measured one choice of settings.
    pub(super) fn verdict(&self) -> Option<String> {
        let Some(Answer { finalist, unclear_against }) = &self.summary.answer else {
            let text = if self.summary.champions.is_empty() {
                "No final games were played."
            } else {
                "There is no answer, as every final game failed."
            };
            return Some(text.to_owned());
        };
        if finalist.arm.is_empty() && finalist.settings.is_empty() {
            return None;
        }
        let mean = finalist.scores.mean();
        let rivals = || self.summary.champions.iter().chain(&self.summary.baselines);
        let is_unclear = |it: &&Finalist| {
            unclear_against.iter().any(|rival| rival.arm == it.arm && rival.pick == it.pick)
        };
        if finalist.pick == Pick::Baseline {
            let why = match rivals().find(|it| self.direction().beats(it.scores.mean(), mean)) {
                Some(ahead) if ahead.is_contender() => {
                    "rare disasters may cost the champion more than its lead"
                }
                Some(_) => "what is ahead of it fails too often",
                None => "nothing is ahead of it",
            };
            let arm = words::arm(&finalist.arm);
            let with = if arm.is_empty() { "" } else { ", with " };
            return Some(format!("Keep the baseline{with}{arm}: {why}."));
        }
        let verdict = if unclear_against.is_empty() {
            "Use the settings below."
        } else if rivals().filter(is_unclear).any(|it| it.scores.mean() == mean) {
            "The settings below tie for first place."
        } else if self.lacks_noise(finalist) {
            "If the simulator has no noise, use the settings below."
        } else {
            "The settings below are ahead, but their lead is not clear."
        };
        Some(verdict.to_owned())
    }

    fn score_of(&self, answer: &Finalist) -> String {
        let is_first =
            matches!(&self.summary.champions[..], [first, _, ..] if first.rows == answer.rows);
        let mean = match self.direction() {
            Direction::Maximize if is_first => "Highest mean",
            Direction::Minimize if is_first => "Lowest mean",
            _ => "Mean",
        };
        let outcome = words::plain(&self.summary.objective.outcome);
        let game = words::plain(&self.summary.game);
        let score = self.precision.show(answer.scores.mean());
        format!("{mean} {outcome} in {game}: {score} ({}).", self.interval_or_reason(answer))
    }

    pub(super) fn interval_or_reason(&self, finalist: &Finalist) -> String {
        let reason = match finalist.scores.ci() {
            Some(ci) => return format!("95% interval {}", self.precision.interval(ci)),
            None if self.summary.scope == Scope::TuningInstances => "on the tuning instances",
            None if finalist.is_failing => "many of its games failed",
            None if finalist.games() == 1 => "one game",
            None if finalist.scores.n() == 1 => "one instance",
            None => "no spread",
        };
        format!("{reason}, so no interval")
    }

    /// What must be said along with the answer's score.
    pub(super) fn remarks(&self) -> Vec<String> {
        let mut sentences = self.best_so_far();
        if let Some(answer) = &self.summary.answer {
            sentences.extend(failures("It", &answer.finalist));
            sentences.extend(self.against_baseline(&answer.finalist));
            sentences.extend(self.against_other_arms(answer));
            sentences.extend(self.what_would_settle(answer));
        }
        sentences.extend(self.caveats());
        sentences
    }

    /// How the champion and the baseline of the answer's arm compare.
    fn against_baseline(&self, answer: &Finalist) -> Option<String> {
        let summary = self.summary;
        let [champion, baseline] = [&summary.champions, &summary.baselines]
            .map(|all| all.iter().find(|it| it.arm == answer.arm));
        let (champion, baseline) = (champion?, baseline?);
        if baseline.settings == champion.settings {
            return Some("That is the baseline, and the search found nothing better.".to_owned());
        } else if !champion.is_contender() || !baseline.is_contender() {
            return match answer.pick {
                Pick::Baseline => failures("The champion", champion),
                _ => failures("The baseline", baseline),
            };
        }
        let test =
            summary.main_tests().iter().find(|it| it.a.is_of(champion) && it.b.is_of(baseline))?;

        let (subject, other) = match answer.pick {
            Pick::Baseline => (
                format!("The champion's {}", self.precision.show(champion.scores.mean())),
                "that".to_owned(),
            ),
            _ => (
                "That".to_owned(),
                format!("the baseline's {}", self.precision.show(baseline.scores.mean())),
            ),
        };
        let difference = champion.scores.mean() - baseline.scores.mean();
        let (size, leads) =
            (numbers::amount(difference.abs()), self.direction().beats(difference, 0.0));
        let side = if leads { "better" } else { "worse" };
        Some(match test.outcome {
            Err(Untestable::Identical) => {
                format!("{subject} is the same as {other}, game for game.")
            }
            Err(reason) => format!(
                "{subject} looks {side} than {other} by {size}, but no test can be made, as {reason}."
            ),
            Ok(statistics) => {
                let evidence = evidence(test, statistics);
                if !test.is_clear() {
                    format!(
                        "{subject} is not clearly different from {other}: {side} by {size} ({evidence})."
                    )
                } else if leads {
                    format!("{subject} beats {other} by {size} ({evidence}).")
                } else {
                    format!("{subject} is worse than {other} by {size} ({evidence}).")
                }
            }
        })
    }

    fn against_other_arms(&self, answer: &Answer) -> Option<String> {
        let rivals: Vec<_> =
            answer.unclear_against.iter().filter(|it| it.arm != answer.finalist.arm).collect();
        let named = rivals.iter().take(MOST_RIVALS).map(|it| self.rival_name(it));
        let mut names: Vec<_> = named.collect();
        if rivals.len() > MOST_RIVALS {
            names.push(format!("{} more", numbers::count((rivals.len() - MOST_RIVALS) as u64)));
        }
        if names.is_empty() {
            return None;
        }
        let names = words::joined(&names, "and");
        let is_tied = |rival: &&Rival| {
            let mut picks = self.summary.champions.iter().chain(&self.summary.baselines);
            picks.any(|it| {
                it.arm == rival.arm
                    && it.pick == rival.pick
                    && it.scores.mean() == answer.finalist.scores.mean()
            })
        };
        Some(if rivals.iter().take(MOST_RIVALS).all(is_tied) {
            format!("That is a tie with {names}.")
        } else {
            format!("The lead over {names} may be chance.")
        })
    }

    fn rival_name(&self, rival: &Rival) -> String {
        let (pick, arm) = (<&str>::from(rival.pick), words::arm(&rival.arm));
        if self.is_tuned() { format!("the {pick} of {arm}") } else { arm }
    }

    /// How long a final it would take to show the lead over the nearest rival, if it is real.
    fn what_would_settle(&self, answer: &Answer) -> Option<String> {
        let rival = answer.unclear_against.first()?;
        let is_theirs = |test: &&Test| {
            test.rival_of(&answer.finalist)
                .is_some_and(|it| it.arm == rival.arm && it.pick == Some(rival.pick))
        };
        let test = self.summary.main_tests().iter().find(is_theirs)?;
        let TestStatistics { difference, ci, .. } = test.outcome.ok()?;
        // Missed disasters take more than a narrower interval, and have their own advice.
        if !answer.finalist.missed.is_empty() || difference == 0.0 {
            return None;
        }
        let growth = match ci {
            Some(ci) => {
                let margin = (difference - ci[usize::from(difference < 0.0)]).abs();
                (margin / (MARGIN_FOR_POWER * difference)).powi(2)
            }
            // Each further pair halves the sign test's p.
            None => 1.0 + (test.p_bonferroni()? / ALPHA).log2().ceil() / test.a.n as f64,
        };
        let is_by_instance = self.summary.scope == Scope::FreshInstances;
        let count =
            if is_by_instance { answer.finalist.scores.n() } else { answer.finalist.games() };
        let unit = self.final_unit();
        Some(if growth <= MOST_GROWTH {
            format!(
                "A lead of that size would take about {} {unit} to show.",
                numbers::about(growth * count as f64)
            )
        } else {
            format!(
                "A lead of that size would take over {MOST_GROWTH} times as many {unit} to show."
            )
        })
    }
}

fn failures(subject: &str, finalist: &Finalist) -> Option<String> {
    if finalist.failed == 0 {
        return None;
    }
    let [failed, games] = [finalist.failed, finalist.games()].map(numbers::count);
    Some(format!("{subject} failed in {failed} of its {games} final games."))
}

/// The interval of a difference's size, and its p value.
fn evidence(test: &Test, statistics: TestStatistics) -> String {
    let p = numbers::p_value(test.p_bonferroni().unwrap_or(1.0));
    let Some([low, high]) = statistics.ci else { return format!("the same in every pair, {p}") };
    let ends = if statistics.difference < 0.0 { [-high, -low] } else { [low, high] };
    format!("95% interval {}, {p}", numbers::signed_interval(ends))
}
