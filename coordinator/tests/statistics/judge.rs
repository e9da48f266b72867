//! Holds each summary's claims and intervals to the truth.

use std::collections::{BTreeMap, BTreeSet};

use uphill_analysis::{Assignment, Family, Finalist, Pick, Sample, Summary, Test, analyze};

use crate::toy::{Case, Draw};

/// The bar, which is for this many seeds. Fewer get some leeway for chance.
const MOST_FALSE: f64 = 0.07;
const LEAST_COVERAGE: f64 = 0.9;
const FULL_SEEDS: u64 = 200;
const QUICK_SEEDS: u64 = 24;

/// How many studies each case gets, and a quarter as many again with its effect.
pub fn seeds() -> u64 {
    std::env::var("UPHILL_SEEDS").map_or(QUICK_SEEDS, |count| count.parse().unwrap())
}

/// How far a share that should be `bar` may stray over so many studies.
pub fn leeway(bar: f64, studies: u64) -> f64 {
    if seeds() >= FULL_SEEDS { 0.0 } else { 2.0 * (bar * (1.0 - bar) / studies as f64).sqrt() }
}

/// How often something was so.
#[derive(Clone, Copy, Default)]
struct Share {
    yes: u32,
    all: u32,
}

impl Share {
    fn add(&mut self, is_so: bool) {
        self.yes += u32::from(is_so);
        self.all += 1;
    }

    fn value(self) -> Option<f64> {
        (self.all > 0).then(|| f64::from(self.yes) / f64::from(self.all))
    }

    fn text(self) -> String {
        self.value().map_or("none".to_owned(), |share| format!("{:.1}%", 100.0 * share))
    }
}

#[derive(Default)]
struct Tally {
    /// How many studies had a false claim about each question, that of the search scores aside.
    false_by_question: BTreeMap<String, u32>,
    false_about_any: Share,
    answer_covered: Share,
    /// The intervals of the other picks, and of differences.
    others_covered: Share,
    /// True differences between arms, or from a baseline, that were found.
    found: Share,
}

/// A case under one seed.
struct World<'a> {
    case: Case<'a>,
    draw: Draw,
}

impl Case<'_> {
    pub fn summaries(&self, seeds: u64) -> Vec<Summary> {
        (0..seeds)
            .map(|study| analyze(self.run(Draw { study, ..Draw::default() }).path()).unwrap())
            .collect()
    }

    /// Requires few false claims and intervals that cover, and then with the case's effect the
    /// `least_power`. It gives the summaries without the effect.
    pub fn judge(&self, name: &str, least_power: f64) -> Vec<Summary> {
        let (summaries, mut plain, mut with_effect) =
            (self.summaries(seeds()), Tally::default(), Tally::default());
        for (study, summary) in (0..).zip(&summaries) {
            World { case: *self, draw: Draw { study, ..Draw::default() } }
                .count(summary, &mut plain);
        }
        // An effect can be found only against something.
        let mut study = self.study.to_owned();
        if !study.contains("compare") && !study.contains("baseline") {
            study += "\nbaseline.x = 0.5";
        }
        let case = Case { study: &study, ..*self };
        for study in seeds()..seeds() + seeds() / 4 {
            let draw = Draw { study, effect: 1.0, ..Draw::default() };
            World { case, draw }.count(&analyze(case.run(draw).path()).unwrap(), &mut with_effect);
        }

        let most = plain.false_by_question.values().copied().max().unwrap_or(0);
        let about_one = Share { yes: most, ..plain.false_about_any };
        let shares = [
            about_one,
            plain.false_about_any,
            plain.answer_covered,
            plain.others_covered,
            with_effect.found,
        ];
        println!("| {name} | {} |", shares.map(Share::text).join(" | "));
        assert!(about_one.value() <= Some(MOST_FALSE + leeway(MOST_FALSE, seeds())));
        let least_coverage = LEAST_COVERAGE - leeway(LEAST_COVERAGE, seeds());
        for coverage in [plain.answer_covered, plain.others_covered] {
            assert!(coverage.value().is_none_or(|share| share >= least_coverage));
        }
        // Where every search keeps the baseline, there is no difference to find.
        let power = with_effect.found.value().unwrap_or(0.0);
        assert!(power >= least_power - leeway(least_power, seeds() / 4));
        summaries
    }
}

impl World<'_> {
    fn count(&self, summary: &Summary, tally: &mut Tally) {
        let covers =
            |[low, high]: [f64; 2], truth: f64| (low - 1e-9..=high + 1e-9).contains(&truth);
        let mut cover = |share: fn(&mut Tally) -> &mut Share, pick: &Finalist| {
            if let Some(ci) = pick.scores.ci().filter(|_| pick.failed == 0) {
                share(tally).add(covers(ci, self.mean(&pick.arm, &pick.settings)));
            }
        };
        summary.answer.iter().for_each(|it| cover(|it| &mut it.answer_covered, &it.finalist));
        picks(summary).for_each(|pick| cover(|it| &mut it.others_covered, pick));

        let mut wrong = BTreeSet::new();
        for test in summary.tests.iter().filter(|test| test.family != Family::SearchScore) {
            let Some(truth) = self.difference(summary, test) else { continue };
            let statistics = test.outcome.ok();
            let is_right = statistics.is_some_and(|it| it.difference * truth > 0.0);
            if test.is_clear() && !is_right {
                let rival = if test.family == Family::Final { test.b.pick } else { None };
                wrong.insert(format!("{:?} {rival:?}", test.family));
            }
            if let Some(ci) = statistics.and_then(|it| it.ci) {
                assert_eq!(test.is_clear(), ci[0] > 0.0 || ci[1] < 0.0, "{test:?}");
                if test.a.pick.is_some() && summary.failed_games == 0 {
                    tally.others_covered.add(covers(ci, truth));
                }
            }
            // One search in an arm is not meant to compare the arms.
            let is_asked = test.b.pick != Some(Pick::TopScore) && test.a.n > 1;
            if truth != 0.0 && is_asked {
                tally.found.add(test.is_clear() && is_right);
            }
        }
        tally.false_about_any.add(!wrong.is_empty());
        wrong.into_iter().for_each(|it| *tally.false_by_question.entry(it).or_default() += 1);
    }

    fn mean(&self, arm: &Assignment, settings: &Assignment) -> f64 {
        let value = |name| arm.get(name).or(settings.get(name));
        let [x, z] = ["x", "z"].map(|name| value(name).and_then(|it| it.as_real()).unwrap_or(0.5));
        let a = value("a").and_then(|it| it.as_int()).unwrap_or(1);
        (self.case.mean)(&Draw { a, x, z, ..self.draw })
    }

    /// The truth of what a test compares. Where tuning matters, that of its gain is not known.
    fn difference(&self, summary: &Summary, test: &Test) -> Option<f64> {
        let untuned = Assignment::default();
        let mean = |sample: &Sample| {
            let is_it = |it: &&Finalist| {
                (&it.arm, Some(it.pick), &it.method) == (&sample.arm, sample.pick, &sample.method)
            };
            self.mean(&sample.arm, picks(summary).find(is_it).map_or(&untuned, |it| &it.settings))
        };
        if matches!(test.family, Family::HoldoutGain | Family::HoldoutScore) {
            let own = picks(summary).filter(|it| it.arm == test.a.arm);
            let means = own.map(|it| self.mean(&it.arm, &it.settings)).chain([mean(&test.a)]);
            if BTreeSet::from_iter(means.map(f64::to_bits)).len() > 1 {
                return None;
            }
        }
        Some(mean(&test.a) - mean(&test.b))
    }
}

fn picks(summary: &Summary) -> impl Iterator<Item = &Finalist> {
    summary.champions.iter().chain(&summary.baselines).chain(&summary.top_scores)
}
