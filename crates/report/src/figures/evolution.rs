//! The plots of a study that evolves networks: fitness by generation, and the champions' networks.

use uphill_analysis::{NETWORKS_DIR, numbers, words};
use uphill_neural::Network;
use uphill_tables::Error;

use super::Section;
use crate::chart::{
    Axis, DRAWN_LINKS, Figure, Glyph, INK, METHOD_STYLES, Plot, network_diagram, network_keys, span,
};
use crate::data::generations::{self, Fitness};
use crate::subject::Subject;

pub fn section(subject: &Subject) -> Result<Section, Error> {
    let lead = format!(
        "A network's fitness is its mean {} in its generation's games. The champions' networks are \
         saved in {NETWORKS_DIR}/.{}",
        subject.outcome(),
        subject.about_shown()
    );
    let figures = [fitness(subject)?, networks(subject)];
    Ok(Section::new(("evolution", "The evolution"), lead, figures))
}

fn fitness(subject: &Subject) -> Result<Option<Figure>, Error> {
    // A search's `iterations` is the number of its last generation, and the first is 0.
    let lasts = subject.summary.searches.iter().flat_map(|searches| searches.iterations.keys());
    let generations = lasts.max().map_or(0, |&last| last as u64 + 1);
    let (pooled, points) = generations::read(subject, generations)?;
    let held_out = |arm| Some(subject.searches(arm).first()?.best_holdout.mean());
    let arms: Vec<_> = points.iter().zip(subject.shown().iter().map(|arm| held_out(arm))).collect();
    let scores = points.iter().flatten().flat_map(|fitness| [fitness.best, fitness.mean]);
    let last = generations.saturating_sub(1) as f64;
    let x = Axis::from_zero("Generation", last, 1.0);
    let y =
        Axis::new(subject.score_label("Mean"), span(scores.chain(arms.iter().flat_map(|it| it.1))));
    let [best, mean, ..] = METHOD_STYLES;
    let panels = subject.panels(&arms, |title, &(points, held_out)| {
        if points.len() < 2 {
            return None;
        }
        let (mut plot, held_out) = (Plot::new(title, x.clone(), y.clone()), held_out?);
        let line =
            |score: fn(&Fitness) -> f64| points.iter().map(move |it| [it.generation, score(it)]);
        plot.line(mean, line(|fitness| fitness.mean));
        plot.line(best, line(|fitness| fitness.best));
        plot.mark(Glyph::Dot, INK, [last, held_out], &subject.wording.score(held_out));
        Some(plot)
    });

    let starts = subject.summary.searches.iter().map(|searches| searches.starts).max().unwrap_or(0);
    let pools = [(pooled, "generations"), (starts, "searches")].into_iter().filter(|it| it.0 > 1);
    let pools: Vec<_> =
        pools.map(|(count, what)| format!("{} {what}", numbers::count(count))).collect();
    let mut caption = "A generation's best is partly luck.".to_owned();
    if !pools.is_empty() {
        caption += &format!(" Means of {}.", pools.join(" of "));
    }
    Ok(Some(Figure {
        name: "generations",
        title: "Fitness by generation".to_owned(),
        caption,
        keys: vec![
            Glyph::Line.key(best, "best"),
            Glyph::Line.key(mean, "mean"),
            Glyph::Dot.key(INK, "result, held out"),
        ],
        panels,
    }))
}

fn networks(subject: &Subject) -> Option<Figure> {
    let network = |arm| Network::parse(subject.wording.networks().get(arm)?.json).ok();
    let networks: Vec<_> =
        subject.shown().iter().filter_map(|&it| Some((it, network(it)?))).collect();
    let is_crowded = networks.iter().any(|(_, network)| network.links().len() > DRAWN_LINKS);
    let crowded = if is_crowded {
        format!(" Only the {DRAWN_LINKS} strongest links are drawn.")
    } else {
        String::new()
    };
    let panel = |(arm, network): &(&_, Network)| {
        let size = format!(
            "{}, {}",
            words::counted(network.hidden_nodes().len() as u64, "hidden node", "hidden nodes"),
            words::counted(network.links().len() as u64, "link", "links"),
        );
        let arm = words::arm(arm);
        network_diagram(if arm.is_empty() { size } else { format!("{arm}: {size}") }, network)
    };
    Some(Figure {
        name: "network",
        title: "The champion's network".to_owned(),
        caption: format!(
            "Inputs are on the left and outputs on the right, numbered as in the file. A stronger \
             link is darker.{crowded}"
        ),
        keys: network_keys(),
        panels: networks.iter().map(panel).collect(),
    })
}
