//! The statistical tests, each as a sentence and an interval, under the question that it answers.

use maud::{Markup, html};
use uphill_analysis::{Finding, TestGroup, TestStatistics, numbers};

use super::{Part, remainder};
use crate::chart::span;
use crate::subject::Subject;

/// A question shows this many of its tests, and unfolds to show the rest of that many.
const ROWS: [usize; 2] = [10, 60];

pub fn part(subject: &Subject) -> Option<Part> {
    let test_groups = subject.wording.test_groups(ROWS[1]);
    if test_groups.is_empty() {
        return None;
    }
    let is_answered =
        |it: &&TestGroup| it.findings.iter().any(|finding| finding.statistics.is_some());
    let (answered, open): (Vec<_>, Vec<_>) = test_groups.iter().partition(is_answered);
    let content = html! {
        p.lead {
            "A difference is clear when its p value is below 0.05 after the Bonferroni correction, \
             which the p values here include. Intervals are 95% and uncorrected, and the upright line is no difference. “No clear \
             difference” does not mean none: the interval says how large it could be."
        }
        @for one in answered { (test_group(one)) }
        @if !open.is_empty() {
            details {
                summary { "What this study cannot test" }
                @for one in open { (test_group(one)) }
            }
        }
    };
    Some(Part { id: "tests", title: "The tests", content })
}

fn test_group(TestGroup { question, findings, all }: &TestGroup) -> Markup {
    let ends = findings.iter().filter_map(|it| it.statistics).flat_map(|statistics| statistics.ci);
    let reach = span(ends.chain([0.0]));
    let (open, folded) = findings.split_at(findings.len().min(ROWS[0]));
    html! {
        .inquiry {
            h3 { (question) }
            @for one in open { (finding(one, reach)) }
            @if !folded.is_empty() {
                details {
                    summary { (folded.len()) " more" }
                    @for one in folded { (finding(one, reach)) }
                    (remainder(findings.len(), *all))
                }
            }
        }
    }
}

fn finding(finding: &Finding, reach: [f64; 2]) -> Markup {
    html! {
        .finding.clear[finding.is_clear] {
            p {
                @if !finding.topic.is_empty() { span.topic { (finding.topic) } " " }
                @match finding.sentence.rsplit_once(" (p ") {
                    Some((claim, p)) => { (claim) " " span.p { "(p " (p) } },
                    None => (finding.sentence),
                }
            }
            @if let Some(statistics) = &finding.statistics {
                (interval(statistics, reach))
                p.note {
                    @let [difference, low, high] =
                        [statistics.difference, statistics.ci[0], statistics.ci[1]].map(numbers::amount);
                    (finding.contrast) " = " (difference) " (" (low) " to " (high) ")" br;
                    @if let Some((t, df)) = statistics.t.zip(statistics.df) {
                        "t(" (numbers::count(df.round() as u64)) ") = " (numbers::amount(t)) ", "
                    }
                    "effect size " (format!("{:.2}", statistics.effect_size))
                }
            }
        }
    }
}

/// The difference and its interval, beside a line at no difference.
fn interval(statistics: &TestStatistics, [low, high]: [f64; 2]) -> Markup {
    let x = |value: f64| format!("{:.1}", 6.0 + 128.0 * (value - low) / (high - low));
    html! {
        svg width="140" height="44" aria-hidden="true" {
            path.zero d={"M" (x(0.0)) " 0V44"} {}
            path d={"M" (x(statistics.ci[0])) " 22H" (x(statistics.ci[1]))} {}
            circle cx=(x(statistics.difference)) cy="22" r="3" {}
        }
    }
}
