//! The plots that set what the searches claimed against what held up on fresh games.

use uphill_analysis::{Scope, Searches, words};
use uphill_game::Direction;

use super::{Section, about_dots, about_rows, all_series, has_many_searches};
use crate::chart::{Axis, Figure, GUIDE, Glyph, INK, Mark, Panel, Plot, Row, ranking, span};
use crate::data::starts::{ArmStarts, Series};
use crate::subject::Subject;

pub fn section(subject: &Subject, starts: &[ArmStarts]) -> Section {
    let left = match subject.summary.scope {
        Scope::Games => "Fresh games show what is left.",
        _ => {
            "The held-out games have fresh seeds, but are on the tuning instances, and do not show how it would do on others."
        }
    };
    let lead = format!(
        "A search keeps whatever scored best, so its own score is flattered by luck. {left}"
    );
    let figures = [scatter(subject, starts), held_out(subject), top_scores(subject)];
    Section::new(("luck", "Luck and skill"), lead, figures)
}

fn scatter(subject: &Subject, starts: &[ArmStarts]) -> Option<Figure> {
    if !has_many_searches(starts) {
        return None;
    }
    let searches = all_series(starts).flat_map(|series| &series.first);
    let scores = span(searches.flat_map(|search| [search.best, search.holdout]));
    let x = Axis::new(subject.score_label("Search"), scores);
    let y = Axis::new(format!("Held-out {}", subject.outcome()), scores);
    let cloud = |series: &Series| {
        let dots = series.first.iter().map(|search| [search.best, search.holdout]);
        (subject.method_style(&series.searches.method), dots.collect())
    };
    let side = if subject.direction() == Direction::Maximize { "below" } else { "above" };
    Some(Figure {
        name: "luck",
        title: "Search score against held-out score".to_owned(),
        caption: format!(
            "A dot for each search's result. The further {side} the line, the luckier it was.{}{}",
            about_dots(starts),
            subject.about_shown(),
        ),
        keys: [subject.method_keys(Glyph::Dot), vec![Glyph::Line.key(GUIDE, "no luck")]].concat(),
        panels: subject.panels(starts, |title, arm| {
            if arm.series.is_empty() {
                return None;
            }
            let mut plot = Plot::new(title, x.clone(), y.clone());
            plot.scatter(&arm.series.iter().map(cloud).collect::<Vec<_>>());
            plot.line(GUIDE, x.ends.map(|end| [end, end]));
            Some(plot)
        }),
    })
}

fn held_out(subject: &Subject) -> Option<Figure> {
    let panels = rows(subject, |searches| {
        let means = [
            (Glyph::Ring, "search score", &searches.best_score),
            (Glyph::Cross, "start, held out", &searches.start_holdout),
            (Glyph::Dot, "result, held out", &searches.best_holdout),
        ];
        Some(means.map(|(glyph, what, sample)| subject.mean_mark(glyph, what, sample)).into())
    });
    Some(Figure {
        name: "held-out",
        title: format!("What the searches gained on {}", subject.wording.held_out_games()),
        caption: format!(
            "From the cross to the dot is the gain on held-out games. The ring is what the search itself saw.{}{}",
            if subject.summary.searches[0].starts > 1 {
                " Thin lines are 95% intervals."
            } else {
                ""
            },
            about_rows(subject.summary.searches.len()),
        ),
        keys: vec![
            Glyph::Cross.key(INK, "start"),
            Glyph::Dot.key(INK, "result"),
            Glyph::Ring.key(INK, "search score"),
        ],
        panels,
    })
}

/// With one start the top score is the only score, and the other figure has shown it.
fn top_scores(subject: &Subject) -> Option<Figure> {
    let panels = rows(subject, |searches| {
        if searches.starts < 2 {
            return None;
        }
        let mut picks = subject.summary.top_scores.iter();
        let pick = picks
            .find(|it| it.arm == searches.arm && it.method.as_ref() == Some(&searches.method))?;
        let value = match subject.direction() {
            Direction::Maximize => searches.best_score.max(),
            Direction::Minimize => searches.best_score.min(),
        };
        let tip = format!("top search score {}", subject.wording.score(value));
        let claim = Mark { glyph: Glyph::Ring, value, interval: None, tip };
        Some(vec![claim, subject.mean_mark(Glyph::Dot, "final mean", &pick.scores)])
    });
    Some(Figure {
        name: "top-scores",
        title: "The top scores, played again".to_owned(),
        caption: format!(
            "Each method's best search score of all, and the same settings in the final.{}",
            about_rows(subject.summary.top_scores.len()),
        ),
        keys: vec![Glyph::Dot.key(INK, "final mean"), Glyph::Ring.key(INK, "top search score")],
        panels,
    })
}

/// A row for each arm and method that has marks.
fn rows(subject: &Subject, marks: impl Fn(&Searches) -> Option<Vec<Mark>>) -> Vec<Panel> {
    let row = |searches: &Searches| {
        let (arm, method) = (words::arm(&searches.arm), words::plain(&searches.method));
        let name = if arm.is_empty() { method } else { format!("{arm} · {method}") };
        Some(Row { name, style: subject.method_style(&searches.method), marks: marks(searches)? })
    };
    let all = subject.arms.iter().flat_map(|arm| subject.searches(arm));
    ranking(&subject.score_label("Mean"), all.filter_map(row))
}
