//! The plots of how the searches went: their progress, their results and their cost.

use uphill_analysis::{Histogram, numbers, words};

use super::{Bins, Section, about_dots, all_series, has_many_searches};
use crate::chart::{Axis, Figure, Glyph, INK, Plot, span};
use crate::data::evaluations::{ArmEvaluations, ProgressCurve};
use crate::data::starts::{ArmStarts, SearchScores, Series};
use crate::subject::Subject;

pub fn section(subject: &Subject, starts: &[ArmStarts], evaluations: &[ArmEvaluations]) -> Section {
    let mut figures = vec![best_so_far(subject, evaluations), mean_played(subject, evaluations)];
    if has_many_searches(starts) {
        let plots = DistributionPlots { subject, starts };
        let best = subject.score_label("Best search");
        let gain = format!("Gain in search {}", subject.outcome());
        figures.extend([
            plots.by_start(("best-by-start", "Best score, start by start"), &best, |it| it.best),
            plots.histogram(("best-histogram", "Best scores"), &best, false, |it| {
                Some(&it.searches.histograms.best_score)
            }),
            plots.by_start(("gain-by-start", "Gain over the start, start by start"), &gain, |it| {
                it.gain
            }),
            plots.histogram(("gain-histogram", "Gains over the start"), &gain, false, |it| {
                Some(&it.searches.histograms.gain)
            }),
            plots.histogram(("iterations", "Iteration counts"), "Iterations", true, |it| {
                if it.searches.iterations.len() > 1 { Some(&it.iterations) } else { None }
            }),
            plots.histogram(("evaluations", "Evaluation counts"), "Evaluations", true, |it| {
                let counts = &it.searches.evaluations;
                if counts.min() < counts.max() {
                    Some(&it.searches.histograms.evaluations)
                } else {
                    None
                }
            }),
        ]);
    }
    let lead =
        format!("What the searches saw as they ran, luck included.{}", subject.about_shown());
    Section::new(("searches", "The searches"), lead, figures)
}

fn best_so_far(subject: &Subject, evaluations: &[ArmEvaluations]) -> Option<Figure> {
    let label = format!("Best search {} so far", subject.outcome());
    let figure = curves(subject, evaluations, label, ProgressCurve::best_so_far)?;
    Some(Figure {
        name: "best-so-far",
        title: "Best so far, against games spent".to_owned(),
        caption: format!(
            "The best evaluation yet, leaving out those of a few games if a method has larger ones. A search that has stopped keeps its best.{}",
            figure.caption
        ),
        ..figure
    })
}

fn mean_played(subject: &Subject, evaluations: &[ArmEvaluations]) -> Option<Figure> {
    let label = format!("Mean {} of the games", subject.outcome());
    let figure = curves(subject, evaluations, label, ProgressCurve::mean_played)?;
    Some(Figure {
        name: "mean-played",
        title: "What was being tried, against games spent".to_owned(),
        caption: format!(
            "The mean of all games at that stage, which improves only if a method learns where to look.{}",
            figure.caption
        ),
        ..figure
    })
}

/// A line for each method, which ends beside the held-out score of its results.
fn curves(
    subject: &Subject,
    evaluations: &[ArmEvaluations],
    label: String,
    line: fn(&ProgressCurve) -> Vec<[f64; 2]>,
) -> Option<Figure> {
    let lines = |(arm, data): (&&_, &ArmEvaluations)| {
        let lines = subject.searches(arm).iter().zip(data.curves.iter().map(line));
        lines.filter(|(_, points)| points.len() > 1).collect::<Vec<_>>()
    };
    let arms: Vec<_> = subject.shown().iter().zip(evaluations).map(lines).collect();
    let points = arms.iter().flatten().flat_map(|(searches, points)| {
        points.iter().copied().chain([[0.0, searches.best_holdout.mean()]])
    });
    let x =
        Axis::from_zero("Games spent in one search", span(points.clone().map(|it| it[0]))[1], 1.0);
    let y = Axis::new(label, span(points.map(|it| it[1])));
    let panels = subject.panels(&arms, |title, lines| {
        if lines.is_empty() {
            return None;
        }
        let mut plot = Plot::new(title, x.clone(), y.clone());
        for (searches, points) in lines {
            let (style, held_out) =
                (subject.method_style(&searches.method), searches.best_holdout.mean());
            let tip =
                format!("{}: {}", words::plain(&searches.method), subject.wording.score(held_out));
            plot.line(style, points.iter().copied());
            plot.mark(Glyph::Dot, style, [points.last()?[0], held_out], &tip);
        }
        Some(plot)
    });
    let read = evaluations.iter().flat_map(|arm| &arm.curves).map(|curve| curve.searches).min()?;
    let caption = match subject.summary.searches.iter().map(|searches| searches.starts).max()? {
        1 => String::new(),
        all if all == read => format!(" Means of {} searches.", numbers::count(all)),
        _ => format!(" Means of {} searches or more.", numbers::count(read)),
    };
    let keys = [subject.method_keys(Glyph::Line), vec![Glyph::Dot.key(INK, "result, held out")]];
    Some(Figure { name: "", title: String::new(), caption, keys: keys.concat(), panels })
}

/// The plots that need many searches. Each takes its file's name and its title.
struct DistributionPlots<'a> {
    subject: &'a Subject<'a>,
    starts: &'a [ArmStarts<'a>],
}

impl DistributionPlots<'_> {
    fn by_start(
        &self,
        (name, title): (&'static str, &str),
        label: &str,
        value: fn(&SearchScores) -> f64,
    ) -> Option<Figure> {
        let Self { subject, starts } = *self;
        let last = all_series(starts).map(|series| series.first.len()).max()? as f64 - 1.0;
        let x = Axis::exact("Start", Axis::new("", [0.0, last]).ends, 1.0);
        let y = Axis::new(label, span(all_series(starts).flat_map(|it| &it.first).map(value)));
        let cloud = |series: &Series| {
            let dots = series.first.iter().zip(0..).map(|(it, start)| [start.into(), value(it)]);
            (subject.method_style(&series.searches.method), dots.collect())
        };
        Some(Figure {
            name,
            title: title.to_owned(),
            caption: format!("A dot for each search.{}", about_dots(starts)),
            keys: subject.method_keys(Glyph::Dot),
            panels: subject.panels(starts, |title, arm| {
                if arm.series.is_empty() {
                    return None;
                }
                let mut plot = Plot::new(title, x.clone(), y.clone());
                plot.scatter(&arm.series.iter().map(cloud).collect::<Vec<_>>());
                Some(plot)
            }),
        })
    }

    fn histogram(
        &self,
        (name, title): (&'static str, &str),
        label: &str,
        whole: bool,
        counts: for<'s> fn(&'s Series) -> Option<&'s Histogram>,
    ) -> Option<Figure> {
        let Self { subject, starts } = *self;
        let bins = Bins::new([label, "Searches"], whole, all_series(starts).filter_map(counts))?;
        let is_drawn = |method: &str| {
            all_series(starts).any(|it| it.searches.method == method && counts(it).is_some())
        };
        let keys = subject.method_keys(Glyph::Square).into_iter().zip(&subject.methods);
        Some(Figure {
            name,
            title: title.to_owned(),
            caption: format!("Every search counts once.{}", bins.note),
            keys: keys.filter(|(_, method)| is_drawn(method)).map(|(key, _)| key).collect(),
            panels: subject.panels(starts, |title, arm| {
                let series = arm.series.iter().filter_map(|series| {
                    let method = &series.searches.method;
                    Some((words::plain(method), subject.method_style(method), counts(series)?))
                });
                let series: Vec<_> = series.collect();
                if series.is_empty() { None } else { Some(bins.plot(title, &series)) }
            }),
        })
    }
}
