//! The statistical tests, each as a sentence and an interval, under the question that it answers.

use maud::{Markup, html};
use uphill_analysis::{Finding, TestGroup, numbers};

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
             which the p values and the 95% intervals here include. The upright line is no difference. “No clear \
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

fn test_group(TestGroup { question, family, findings, all }: &TestGroup) -> Markup {
    let made = findings.iter().filter_map(|it| it.statistics);
    let ends = made.flat_map(|it| it.ci.unwrap_or([it.difference; 2]));
    let reach = span(ends.chain([0.0]));
    let (open, folded) = findings.split_at(findings.len().min(ROWS[0]));
    html! {
        .inquiry {
            h3 { (question) }
            @if !family.is_empty() { p.note { (family.trim_matches(['[', ']'])) } }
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
                (interval(statistics.difference, statistics.ci, reach))
                p.note {
                    (finding.contrast) " = " (numbers::amount(statistics.difference))
                    @if let Some(ends) = statistics.ci { " (" (numbers::signed_interval(ends)) ")" }
                    br;
                    @if let Some((t, df)) = statistics.t.zip(statistics.df) {
                        "t(" (numbers::count(df.round() as u64)) ") = " (numbers::amount(t)) ", "
                    }
                    @if let Some(size) = statistics.effect_size { "effect size " (format!("{size:.2}")) }
                }
            }
        }
    }
}

/// The difference and its interval, beside a line at no difference.
fn interval(difference: f64, ci: Option<[f64; 2]>, [low, high]: [f64; 2]) -> Markup {
    let x = |value: f64| format!("{:.1}", 6.0 + 128.0 * (value - low) / (high - low));
    html! {
        svg width="140" height="44" aria-hidden="true" {
            path.zero d={"M" (x(0.0)) " 0V44"} {}
            @if let Some([from, to]) = ci { path d={"M" (x(from)) " 22H" (x(to))} {} }
            circle cx=(x(difference)) cy="22" r="3" {}
        }
    }
}
