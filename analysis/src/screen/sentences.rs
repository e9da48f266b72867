//! The foot of the screen: each test as a sentence, under the question that it answers.

use std::collections::BTreeSet;

use uphill_tables::Pick;

use super::grid::{Align, WIDTH, grid, paragraph};
use super::{Screen, numbers, words};
use crate::{Family, Sample, Test, Untestable};

/// Up to this many tests of arm against arm are all shown.
const MOST_BETWEEN_ARMS: usize = 6;
/// Of any more, the leading arms' get this many.
const LEADING_BETWEEN_ARMS: usize = 4;
/// A study that tunes nothing asks one question, and has room for all pairs of six arms.
const MOST_UNTUNED: usize = 15;

/// A family, but with `final` as the three that go by that name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Question {
    SearchScores,
    Results,
    Gains,
    Arms,
    Champions,
    Baselines,
    TopScores,
    Answer,
}

impl Question {
    pub(super) fn of(test: &Test) -> Self {
        match test.family {
            Family::SearchScore => Self::SearchScores,
            Family::HoldoutScore => Self::Results,
            Family::HoldoutGain => Self::Gains,
            Family::Arms => Self::Arms,
            Family::Final if test.b.pick == Some(Pick::Champion) => Self::Champions,
            Family::Final if test.b.pick == Some(Pick::Baseline) => Self::Baselines,
            Family::Final => Self::TopScores,
            Family::Answer => Self::Answer,
        }
    }

    /// What a row of sentences is about.
    pub(super) fn topic(self, sample: &Sample) -> String {
        match self {
            Self::Arms => method(sample),
            Self::Champions | Self::Answer => String::new(),
            _ => words::arm(&sample.arm),
        }
    }
}

impl Screen<'_> {
    pub(super) fn question_text(&self, question: Question) -> String {
        let games = self.held_out_games();
        match question {
            Question::SearchScores => {
                "Do the methods reach different search scores, luck included?"
            }
            Question::Results => return format!("Do the methods' results differ on {games}?"),
            Question::Gains => {
                return format!("Is a search's result better than its start, on {games}?");
            }
            Question::Arms => {
                return format!("Do a method's results differ between arms, on {games}?");
            }
            Question::Champions if self.is_tuned() => {
                "Do the champions' particular settings score differently?"
            }
            Question::Champions => "Do these settings score differently?",
            Question::Baselines => "Do the champion's settings beat the baseline?",
            Question::TopScores => {
                "Do the champion's settings beat those with a method's top score?"
            }
            Question::Answer => "Does the answer differ from the other arms' picks?",
        }
        .to_owned()
    }

    pub(super) fn tests(&self) -> Option<String> {
        let questions =
            self.summary.main_tests().chunk_by(|a, b| Question::of(a) == Question::of(b));
        let mut lines = vec!["Tests, with Bonferroni-corrected p values".to_owned()];
        let mut answered = 0;
        for tests in questions {
            let question = Question::of(&tests[0]);
            let text = self.question_text(question);
            if let Some(reason) = common_reason(tests) {
                let is_of_searches = tests[0].a.pick.is_none() && reason == Untestable::OneValue;
                let why = if is_of_searches {
                    "it takes two `starts` and two `holdout_games`"
                } else {
                    &reason.to_string()
                };
                lines.push(format!("{text}\n  No test, as {why}."));
                answered += tests.len();
                continue;
            }
            let shown = self.leading(question, tests);
            let clear_count =
                if shown.len() < tests.len() { clear_count(tests) } else { String::new() };
            let heading =
                paragraph(&format!("{text}{}{clear_count}", about_family(&Vec::from_iter(tests))));
            lines.push(format!("{heading}\n{}", self.sentences(question, &shown)));
            answered += shown.len();
        }
        let all = self.summary.main_tests().len();
        if all == 0 {
            return None;
        }
        Some(lines.join("\n") + &words::remainder(answered, all))
    }

    /// Sentences beside their topics, and two to a line if all of them fit that way.
    fn sentences(&self, question: Question, tests: &[&Test]) -> String {
        let entries: Vec<_> =
            tests.iter().map(|test| [question.topic(&test.a), self.sentence(test)]).collect();
        let width = |column: usize| {
            entries.iter().map(|entry| 2 + entry[column].chars().count()).max().unwrap_or(0)
        };
        let per_line = if width(0) + 2 * width(1) <= WIDTH.into() { 2 } else { 1 };
        let topics = entries.chunk_by(|a, b| a[0] == b[0]);
        let rows = topics.flat_map(|topic| topic.chunks(per_line)).map(|row| {
            let sentences = row.iter().map(|[_, sentence]| sentence);
            [&row[0][0]].into_iter().chain(sentences).cloned().collect()
        });
        grid(&[Align::Wrap; 3], rows)
    }

    /// The leading arms' tests first. With several keys, those of arms that differ in the fewest and
    /// the earliest come before the rest, since they show what one setting does.
    pub(super) fn by_rank<'t>(&self, tests: &'t [Test]) -> Vec<&'t Test> {
        let place = |test: &Test| {
            let differs = || test.a.arm.iter().zip(test.b.arm.iter()).map(|(a, b)| a != b);
            let [a, b] = [&test.a, &test.b].map(|sample| self.ranks[&sample.arm]);
            (differs().filter(|it| *it).count(), differs().position(|it| it), a.max(b), a.min(b))
        };
        let mut ranked: Vec<_> = tests.iter().collect();
        ranked.sort_by_cached_key(|test| place(test));
        ranked
    }

    /// The tests that there is room for: those of the leading arms.
    fn leading<'t>(&self, question: Question, tests: &'t [Test]) -> Vec<&'t Test> {
        let mut shown = self.by_rank(tests);
        match question {
            Question::Arms | Question::Champions | Question::Answer => {
                if !self.is_tuned() {
                    shown.truncate(MOST_UNTUNED);
                } else if tests.len() > MOST_BETWEEN_ARMS {
                    shown.truncate(LEADING_BETWEEN_ARMS);
                }
                shown.sort_by_cached_key(|test| question.topic(&test.a));
            }
            _ => shown.retain(|test| self.searches.iter().any(|shown| shown.arm == test.a.arm)),
        }
        shown
    }

    pub(super) fn sentence(&self, test: &Test) -> String {
        let question = Question::of(test);
        let [a, b] = [&test.a, &test.b].map(|sample| match question {
            Question::Champions if self.is_tuned() => {
                format!("{}'s champion", words::arm(&sample.arm))
            }
            Question::Champions | Question::Arms => words::arm(&sample.arm),
            Question::Answer => self.pick_name(&sample.arm, sample.pick),
            Question::Baselines => "baseline".to_owned(),
            _ => method(sample),
        });
        // These set something against its own yardstick, so one name is enough.
        let is_yes_or_no =
            matches!(question, Question::Gains | Question::Baselines | Question::TopScores);
        let subject = if is_yes_or_no { b.clone() } else { format!("{a} and {b}") };

        let difference = match test.outcome {
            Ok(statistics) => statistics.difference,
            Err(reason) => return format!("{subject}: no test, as {reason}"),
        };
        let size = numbers::amount(difference.abs());
        let a_leads = self.direction().beats(difference, 0.0);
        let side = if self.direction().beats(1.0, 0.0) { "above" } else { "below" };
        let finding = if !test.is_clear() {
            format!("{subject}: no clear difference")
        } else if is_yes_or_no {
            let answer = if a_leads { "yes, by" } else { "no, worse by" };
            format!("{subject}: {answer} {size}")
        } else if a_leads {
            format!("{a} is {size} {side} {b}")
        } else {
            format!("{b} is {size} {side} {a}")
        };
        format!("{finding} ({})", numbers::p_value(test.p_bonferroni().unwrap_or(1.0)))
    }
}

/// The name of the test and the size of its family, unless none of `tests` could be made.
pub(super) fn about_family(tests: &[&Test]) -> String {
    let kinds: BTreeSet<_> =
        tests.iter().filter_map(|test| Some(test.outcome.ok()?.kind)).collect();
    if kinds.is_empty() {
        return String::new();
    }
    let names: Vec<_> = kinds.into_iter().map(|kind| kind.name().to_owned()).collect();
    format!(
        " [{}, family of {}]",
        words::joined(&names, "or"),
        numbers::count(tests[0].family_size)
    )
}

/// Why none of `tests` could be made, if it is the same for all.
fn common_reason(tests: &[Test]) -> Option<Untestable> {
    let reason = tests.first()?.outcome.err()?;
    if tests.iter().all(|test| test.outcome == Err(reason)) { Some(reason) } else { None }
}

fn clear_count(tests: &[Test]) -> String {
    let clear = tests.iter().filter(|test| test.is_clear()).count();
    let [clear, all] = [clear, tests.len()].map(|count| numbers::count(count as u64));
    format!(" {clear} of {all} differ.")
}

pub(super) fn method(sample: &Sample) -> String {
    words::plain(sample.method.as_deref().unwrap_or_default())
}
