//! The screen's own sentences and numbers, for whoever presents a summary in another form.

use std::collections::BTreeMap;

use super::numbers::Precision;
use super::sentences::{Question, about_family};
use super::{EvolvedNetwork, Screen, outcomes, words};
use crate::{Arm, Assignment, Estimate, Finalist, Summary, Test, TestStatistics};

/// The screen's sentences and numbers, so that a report says the same as the screen.
pub struct Wording<'a>(Screen<'a>);

/// A question, and the tests that answer it.
pub struct TestGroup {
    /// The question, as a sentence.
    pub question: String,
    /// The name of the test, and the size of its family.
    pub family: String,
    /// The tests that there is room for, the leading arms' first.
    pub findings: Vec<Finding>,
    /// How many tests there are, with those that were left out.
    pub all: usize,
}

/// One test, in words.
pub struct Finding {
    /// The arm or the method that it is about, if that goes unsaid.
    pub topic: String,
    /// What the test found, with its corrected p value.
    pub sentence: String,
    /// What the difference is of, such as "climb − random".
    pub contrast: String,
    /// The test's statistics in the direction of `contrast`, if it could be made.
    pub statistics: Option<TestStatistics>,
    /// Whether the difference [holds](Test::is_clear).
    pub is_clear: bool,
}

impl<'a> Wording<'a> {
    /// The wording of `summary`.
    pub fn new(summary: &'a Summary) -> Self {
        Self(Screen::new(summary))
    }

    /// Every arm, the best champion's first.
    pub fn arms(&self) -> Vec<&'a Arm> {
        let mut arms: Vec<_> = self.0.ranks.keys().copied().collect();
        arms.sort_by_key(|arm| self.0.ranks[arm]);
        arms
    }

    /// The champions' networks, if they were evolved.
    pub fn networks(&self) -> &BTreeMap<&'a Arm, EvolvedNetwork<'a>> {
        &self.0.networks
    }

    /// A pick's settings, as they are shown.
    pub fn settings(&self, pick: &Finalist) -> Assignment {
        self.0.settings(pick)
    }

    /// A score, with as many decimals as mean something in this study.
    pub fn score(&self, score: f64) -> String {
        self.0.precision.show(score)
    }

    /// An interval of scores, with the same decimals.
    pub fn interval(&self, ends: [f64; 2]) -> String {
        self.0.precision.interval(ends)
    }

    /// The mean or the rate of a further outcome, with its interval.
    pub fn outcome(&self, sample: &Estimate) -> String {
        outcomes::mean_with_interval(sample, Precision::suiting([sample].into_iter()))
    }

    /// What a finalist's intervals are made from, such as "300 fresh games".
    pub fn final_games(&self, finalist: &Finalist) -> String {
        self.0.final_games(finalist)
    }

    /// What the searches' held-out games were played on: "fresh games" or "tuning instances".
    pub fn held_out_games(&self) -> &'static str {
        self.0.held_out_games()
    }

    /// A finalist's interval, or why it has none.
    pub fn interval_or_reason(&self, finalist: &Finalist) -> String {
        self.0.interval_or_reason(finalist)
    }

    /// What to do, unless the study only measured one choice of settings.
    pub fn verdict(&self) -> Option<String> {
        self.0.verdict()
    }

    /// What must be said along with the answer's score.
    pub fn remarks(&self) -> Vec<String> {
        self.0.remarks()
    }

    /// Each question, with at most `room` of its tests.
    pub fn test_groups(&self, room: usize) -> Vec<TestGroup> {
        let (all, main) = (&self.0.summary.tests, self.0.summary.main_tests());
        let group = |question, tests: &[Test], finding: fn(&Self, &Test) -> Finding| {
            let shown = self.0.by_rank(tests).into_iter().take(room);
            TestGroup {
                question,
                family: about_family(&Vec::from_iter(tests)).trim().to_owned(),
                findings: shown.map(|it| finding(self, it)).collect(),
                all: tests.len(),
            }
        };
        let questions = main.chunk_by(|a, b| Question::of(a) == Question::of(b)).map(|tests| {
            group(self.0.question_text(Question::of(&tests[0])), tests, Self::finding)
        });
        let is_one_family =
            |a: &Test, b: &Test| a.a.column == b.a.column && Question::of(a) == Question::of(b);
        let others = all[main.len()..].chunk_by(is_one_family).map(|tests| {
            let between = match Question::of(&tests[0]) {
                Question::Baselines => "the champion and the baseline",
                Question::TopScores => "the champion and the top scores",
                Question::Answer => "the answer and the other arms' picks",
                _ => "the arms",
            };
            let question =
                format!("Does {} differ between {between}?", words::plain(&tests[0].a.column));
            group(question, tests, Self::further_finding)
        });
        questions.chain(others).collect()
    }

    fn finding(&self, test: &Test) -> Finding {
        let (question, samples) = (Question::of(test), [&test.a, &test.b]);
        // A sentence on two equals names the better first, and its statistics follow it.
        let trails = test.outcome.is_ok_and(|it| self.0.direction().beats(0.0, it.difference));
        let (names, reversed) = match question {
            Question::Gains => (["result", "start"].map(str::to_owned), false),
            Question::Baselines => (["champion", "baseline"].map(str::to_owned), false),
            Question::TopScores => (["champion", "top score"].map(str::to_owned), false),
            Question::Arms | Question::Champions => (samples.map(|it| words::arm(&it.arm)), trails),
            Question::Answer => (samples.map(|it| self.0.pick_name(&it.arm, it.pick)), trails),
            _ => (samples.map(super::sentences::method), trails),
        };
        let finding = Finding::new(test, self.0.sentence(test), names, reversed && test.is_clear());
        Finding { topic: question.topic(&test.a), ..finding }
    }

    fn further_finding(&self, test: &Test) -> Finding {
        let names = [&test.a, &test.b].map(|sample| self.0.pick_name(&sample.arm, sample.pick));
        Finding::new(test, self.0.difference(test), names, false)
    }
}

impl Finding {
    fn new(test: &Test, sentence: String, [a, b]: [String; 2], reversed: bool) -> Self {
        let reverse = |it: TestStatistics| TestStatistics {
            difference: -it.difference,
            ci: it.ci.map(|[low, high]| [-high, -low]),
            effect_size: it.effect_size.map(|size| -size),
            t: it.t.map(|t| -t),
            ..it
        };
        Self {
            topic: String::new(),
            sentence,
            contrast: if reversed { format!("{b} − {a}") } else { format!("{a} − {b}") },
            statistics: test
                .outcome
                .ok()
                .map(|statistics| if reversed { reverse(statistics) } else { statistics }),
            is_clear: test.is_clear(),
        }
    }
}
