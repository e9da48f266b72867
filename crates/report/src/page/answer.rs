//! The top of the page: the answer, its score in the final, and each arm's champion.

use maud::{Markup, html};
use uphill_analysis::{Finalist, Pick, numbers, words};
use uphill_game::{Direction, Value};

use super::{clipped, remainder};
use crate::subject::Subject;

/// The table of champions shows this many, and unfolds to show the rest of that many.
const ROWS: [usize; 2] = [10, 100];
/// With more settings than this, that table leaves them out.
const MOST_SETTING_COLUMNS: usize = 8;

pub fn title(subject: &Subject) -> String {
    let (layout, game) = (subject.tables.layout(), subject.game());
    let arms = words::counted(subject.arms.len() as u64, "arm", "arms");
    let settings = words::counted(layout.tuned.len() as u64, "setting", "settings");
    let has_arms = subject.arms.len() > 1;
    if layout.tuned.is_empty() {
        if has_arms { format!("Comparing {arms} of {game}") } else { format!("Playing {game}") }
    } else if has_arms {
        format!("Tuning {settings} of {game}, in {arms}")
    } else {
        format!("Tuning {settings} of {game}")
    }
}

pub fn render(subject: &Subject) -> Markup {
    let champions = &subject.summary.champions;
    let [open, most] = ROWS.map(|rows| rows.min(champions.len()));
    html! {
        h1 { (title(subject)) }
        @if subject.summary.partial {
            p.warning { strong { "Partial." } " This study has not finished, and every figure may change." }
        }
        @if let Some(verdict) = subject.wording.verdict() { p.verdict { (verdict) } }
        @match &subject.summary.answer {
            Some(answer) => (leader(subject, &answer.finalist)),
            None => { @for remark in subject.wording.remarks() { p.remark { (with_code(&remark)) } } },
        }
        @if champions.len() > 1 { (table(subject, &champions[..open])) }
        @if most > open {
            details {
                summary { (words::counted((most - open) as u64, "more arm", "more arms")) }
                (table(subject, &champions[open..most]))
                (remainder(most, champions.len()))
            }
        }
    }
}

/// The screen sets keys in backticks.
fn with_code(sentence: &str) -> Markup {
    html! {
        @for (place, part) in sentence.split('`').enumerate() {
            @if place % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

fn leader(subject: &Subject, leader: &Finalist) -> Markup {
    let (wording, scores) = (&subject.wording, &leader.scores);
    let is_first = subject.summary.champions.len() > 1 && leader.pick == Pick::Champion;
    let mean = match (is_first, subject.direction()) {
        (false, Direction::Maximize) => "Mean",
        (false, Direction::Minimize) => "Minimised mean",
        (true, Direction::Maximize) => "Highest mean",
        (true, Direction::Minimize) => "Lowest mean",
    };
    let tuned = wording.settings(leader);
    let settings: Vec<_> =
        leader.arm.iter().chain(&*tuned).filter(|it| it.1 != Value::Absent).collect();
    html! {
        .answer {
            .score {
                p.label { (mean) " " (subject.outcome()) }
                p.big { (wording.score(scores.mean())) }
                p.note {
                    (wording.interval_or_reason(leader)) br;
                    "on " (wording.final_games(leader))
                }
            }
            .settings {
                @if !settings.is_empty() {
                    p.label {
                        @if leader.pick == Pick::Baseline { "With the baseline's settings" } @else { "With these settings" }
                        @if let Some(method) = &leader.method { ", found by " (words::plain(method)) }
                    }
                    dl {
                        @for (name, value) in settings {
                            div { dt { (words::plain(name)) } dd { (clipped(&value.to_string())) } }
                        }
                    }
                }
                @for remark in wording.remarks() { p.remark { (with_code(&remark)) } }
                @for (name, sample) in leader.outcomes.iter().filter(|(_, sample)| sample.n() > 0) {
                    p.remark { (words::plain(name)) ": " (wording.outcome(sample)) }
                }
            }
        }
    }
}

fn table(subject: &Subject, champions: &[Finalist]) -> Markup {
    let (layout, wording) = (subject.tables.layout(), &subject.wording);
    let tuned = if layout.tuned.len() > MOST_SETTING_COLUMNS { &[][..] } else { &layout.tuned };
    let has_best_games = !subject.summary.by_instance && !champions[0].scores.is_rate();
    let has_failures = subject.summary.failed_games > 0;
    let has_methods = subject.methods.len() > 1;
    let setting = |champion: &Finalist, wanted: &str| {
        let settings = wording.settings(champion);
        let (_, value) = settings.iter().find(|(name, _)| **name == *wanted)?;
        Some(clipped(&value.to_string()))
    };
    html! {
        .scroll {
            table {
                thead {
                    tr {
                        @for key in &layout.compare { th.text { (words::plain(&key.name)) } }
                        th { "mean" } th { "95% interval" } th { "sd" } th { "n" }
                        @if has_failures { th { "failed" } }
                        @if has_best_games { th { "best game" } }
                        @if has_methods { th.text { "found by" } }
                        @for column in tuned { th { (words::plain(&column.name)) } }
                    }
                }
                @for champion @ Finalist { arm, scores, method, .. } in champions {
                    @let best = if subject.direction().beats(1.0, 0.0) { scores.max() } else { scores.min() };
                    tr {
                        @for (_, value) in arm.iter() { td.text { (clipped(&value.to_string())) } }
                        td { strong { (wording.score(scores.mean())) } }
                        td { (scores.ci().map(|it| wording.interval(it)).unwrap_or_default()) }
                        td { (scores.sd().map(|it| wording.score(it)).unwrap_or_default()) }
                        td { (numbers::count(scores.n())) }
                        @if has_failures { td { (numbers::count(champion.failed)) } }
                        @if has_best_games { td { (wording.score(best)) } }
                        @if has_methods { td.text { (words::plain(method.as_deref().unwrap_or_default())) } }
                        @for column in tuned { td { (setting(champion, &column.name).unwrap_or_default()) } }
                    }
                }
            }
        }
    }
}
