//! The plots of the final: each champion's mean, and the spread of its games.

use uphill_analysis::{Finalist, numbers, words};
use uphill_game::Kind;
use uphill_tables::{Error, Field};

use super::{Bins, Section, about_rows};
use crate::chart::{ARM_STYLES, Axis, Figure, Glyph, INK, Plot, Row, ranking, span};
use crate::data::finals::{self, Spread};
use crate::subject::Subject;

pub fn section(subject: &Subject) -> Result<Section, Error> {
    let spreads = finals::read(subject)?;
    let lead = if subject.methods.is_empty() {
        "Every arm played the same seeds."
    } else {
        "The final games took no part in choosing any settings, and all settings met the same seeds."
    };
    let figures = [means(subject), density(subject, &spreads), frequency(subject, &spreads)];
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
        caption: format!("Thin lines are 95% intervals.{}", about_rows(champions.len())),
        keys: if baselines.is_empty() || champions.len() == 1 { Vec::new() } else { keys.into() },
        panels: ranking(
            &subject.score_label("Mean final"),
            champions.iter().enumerate().flat_map(rows),
        ),
    })
}

fn density(subject: &Subject, spreads: &[Spread]) -> Option<Figure> {
    let styled = spreads.iter().zip(ARM_STYLES);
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

fn frequency(subject: &Subject, spreads: &[Spread]) -> Option<Figure> {
    let games = spreads.first().map(|it| it.games.n()).filter(|&games| games > 1)?;
    let layout = subject.tables.layout();
    let whole = Field::Outcome(layout.objective.outcome).kind(layout) != Kind::Real;
    let histograms = spreads.iter().map(|it| &it.histogram);
    let bins = Bins::new([&subject.score_label("Final"), "Games"], whole, histograms)?;
    let styled: Vec<_> = spreads.iter().zip(ARM_STYLES).collect();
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
