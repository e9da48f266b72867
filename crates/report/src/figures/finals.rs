//! The plots of the final: each champion's mean, and the spread of its games.

use std::collections::{BTreeMap, BTreeSet};

use uphill_analysis::{Arm, Finalist, Scope, numbers, words};
use uphill_game::Kind;
use uphill_tables::{Error, Field, Pick};

use super::{Bins, Section, about_rows};
use crate::chart::{
    ARM_STYLES, Axis, Figure, Glyph, INK, MOST_ROWS, Plot, Row, Style, ranking, span,
};
use crate::data::finals::{self, Distribution, MOST_RANKED, Percentiles};
use crate::subject::Subject;

/// Fewer games than this have no quartiles worth drawing.
const FEWEST_IN_A_BOX: u64 = 5;

pub fn section(subject: &Subject) -> Result<Section, Error> {
    let distributions = finals::read(subject)?;
    let lead = if subject.methods.is_empty() {
        "Every arm played the same seeds."
    } else if subject.summary.scope == Scope::TuningInstances {
        "The final games were on the tuning instances, which flatter the settings that were tuned on them."
    } else {
        "The final games took no part in choosing any settings, and all settings met the same seeds."
    };
    let figures = [
        means(subject),
        boxes(subject)?,
        density(subject, &distributions),
        frequency(subject, &distributions),
    ];
    Ok(Section::new(("final", "The final"), lead.to_owned(), figures))
}

fn means(subject: &Subject) -> Option<Figure> {
    let (champions, baselines) = (&subject.summary.champions, &subject.summary.baselines);
    if champions.len() + baselines.len() < 2 {
        return None;
    }
    let rows = |(place, champion): (usize, &Finalist)| {
        let style = ARM_STYLES[if champions.len() <= ARM_STYLES.len() { place } else { 0 }];
        let row = |name, marks| Row { name, style, marks };
        let own = subject.mean_mark(Glyph::Dot, "mean", &champion.scores);
        let name = subject.arm_name(&champion.arm);
        let Some(baseline) = baselines.iter().find(|it| it.arm == champion.arm) else {
            return vec![row(name, vec![own])];
        };
        let baseline = subject.mean_mark(Glyph::Ring, "baseline", &baseline.scores);
        match champions.len() {
            1 => vec![row(name, vec![own]), row("baseline".to_owned(), vec![baseline])],
            _ => vec![row(name, vec![baseline, own])],
        }
    };
    let keys = [Glyph::Ring.key(INK, "baseline"), Glyph::Dot.key(INK, "champion")];
    Some(Figure {
        name: "final-means",
        title: format!("Mean {} in the final", subject.outcome()),
        caption: format!(
            "Any thin lines are 95% intervals, which hold all at once.{}",
            about_rows(champions.len())
        ),
        keys: if baselines.is_empty() || champions.len() == 1 { Vec::new() } else { keys.into() },
        panels: ranking(
            &subject.score_label("Mean final"),
            champions.iter().enumerate().flat_map(rows),
        ),
    })
}

/// A panel for each outcome that is compared, and in it a box for each champion and baseline.
fn boxes(subject: &Subject) -> Result<Option<Figure>, Error> {
    let (summary, layout) = (subject.summary, subject.tables.layout());
    let mut all: Vec<_> = summary.champions.iter().chain(&summary.baselines).collect();
    let games = all.first().map_or(0, |it| it.games());
    // One box of one outcome would say less than its histogram.
    if games < FEWEST_IN_A_BOX || all.len() + layout.compared.len() < 2 {
        return Ok(None);
    }
    let about_rows = about_rows(all.len());
    let ranks: BTreeMap<_, _> = subject.arms.iter().copied().zip(0..).collect();
    all.sort_by_key(|it| ranks[&it.arm]);
    all.truncate(MOST_ROWS);
    let name = |it: &&Finalist| match (it.pick, subject.arm_name(&it.arm)) {
        (Pick::Baseline, _) if it.arm.is_empty() => "baseline".to_owned(),
        (Pick::Baseline, arm) => format!("{arm}, baseline"),
        (_, arm) => arm,
    };
    let names: Vec<_> = all.iter().map(name).collect();
    let styles: Vec<_> = all.iter().map(|it| box_style(subject, &it.arm)).collect();

    let mut panels = Vec::new();
    for outcome in layout.final_outcomes() {
        let name = &layout.outcomes[outcome].name;
        if all.iter().any(|it| it.outcomes.get(name).unwrap_or(&it.scores).is_rate()) {
            continue;
        }
        let percentiles = finals::percentiles(subject, outcome, &all)?;
        let axis =
            Axis::new(words::plain(name), span(percentiles.iter().flatten().flatten().copied()));
        let mut plot = Plot::rows(words::plain(name), axis, &names, &names);
        for (row, percentiles) in percentiles.into_iter().enumerate() {
            if let Some(percentiles) = percentiles {
                draw_box(&mut plot, row as f64, &names[row], styles[row], percentiles);
            }
        }
        panels.push(plot.finish());
    }
    let counted = if games > MOST_RANKED {
        format!("The first {}", numbers::count(MOST_RANKED))
    } else {
        numbers::count(games)
    };
    Ok(Some(Figure {
        name: "final-boxes",
        title: "Box plots of the final games".to_owned(),
        caption: format!(
            "{counted} games each. A cross is the median, a box holds the middle half, and whiskers \
             reach the 10th and 90th percentiles.{about_rows}"
        ),
        keys: Vec::new(),
        panels,
    }))
}

fn draw_box(plot: &mut Plot, y: f64, name: &str, style: Style, percentiles: Percentiles) {
    let [low, first, median, third, high] = percentiles.map(|x| [x, y]);
    plot.segment(style, [low, first], 1.6, 1.0);
    plot.segment(style, [third, high], 1.6, 1.0);
    plot.segment(style, [first, third], 13.0, 0.45);
    let tip = format!("{name}: {}", percentiles.map(numbers::amount).join(" | "));
    plot.mark(Glyph::Cross, style, median, &tip);
}

/// An arm's own style, as in the other plots. Where there are too many arms for that, those share one
/// that have the same value of the last setting that is compared.
fn box_style(subject: &Subject, arm: &Arm) -> Style {
    let place = if subject.arms.len() <= ARM_STYLES.len() {
        subject.arms.iter().position(|it| *it == arm)
    } else {
        let values: BTreeSet<_> = subject.arms.iter().map(|it| it.iter().last()).collect();
        values.iter().position(|it| *it == arm.iter().last())
    };
    ARM_STYLES[place.unwrap_or(0) % ARM_STYLES.len()]
}

fn density(subject: &Subject, distributions: &[Distribution]) -> Option<Figure> {
    let styled = distributions.iter().zip(ARM_STYLES);
    let curves: Vec<_> =
        styled.filter_map(|(it, style)| Some((it, style, it.density()?))).collect();
    // Densities are for comparing. One champion has its histogram.
    let width = curves.get(1)?.0.histogram.width();
    let percent = |[x, y]: [f64; 2]| [x, 100.0 * width * y];
    let points = || curves.iter().flat_map(|(.., curve)| curve).copied().map(percent);
    let x = Axis::new(subject.score_label("Final"), span(points().map(|[x, _]| x)));
    let label = format!("% of games, per {}", numbers::round(width));
    let y = Axis::from_zero(label, span(points().map(|[_, y]| y))[1], 0.0);
    let (mut plot, mut keys) = (Plot::new(String::new(), x, y), Vec::new());
    for (spread, style, curve) in &curves {
        plot.line(*style, curve.iter().copied().map(percent));
        keys.push(Glyph::Line.key(*style, words::arm(&spread.champion.arm)));
    }
    Some(Figure {
        name: "final-density",
        title: "Density of the final games".to_owned(),
        caption: format!("Smoothed with a Gaussian kernel.{}", subject.about_shown()),
        keys,
        panels: vec![plot.finish()],
    })
}

fn frequency(subject: &Subject, distributions: &[Distribution]) -> Option<Figure> {
    let games = distributions.first()?.games.n();
    if games < 2 {
        return None;
    }
    let layout = subject.tables.layout();
    let whole = Field::Outcome(layout.objective.outcome).kind(layout) != Kind::Real;
    let histograms = distributions.iter().map(|it| &it.histogram);
    let bins = Bins::new([&subject.score_label("Final"), "Games"], whole, histograms)?;
    let styled: Vec<_> = distributions.iter().zip(ARM_STYLES).collect();
    let games = numbers::count(games);
    Some(Figure {
        name: "final-histogram",
        title: "Frequency of the final games".to_owned(),
        caption: format!("{games} games each.{}{}", bins.note, subject.about_shown()),
        keys: Vec::new(),
        panels: subject.panels(&styled, |title, &(spread, style)| {
            let name = subject.arm_name(&spread.champion.arm);
            Some(bins.plot(title, &[(name, style, &spread.histogram)]))
        }),
    })
}
