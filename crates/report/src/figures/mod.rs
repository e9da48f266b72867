//! What to plot of a study, section by section. A plot that would say nothing is left out.

mod evolution;
mod finals;
mod luck;
mod searches;
mod settings;

use uphill_analysis::{Estimate, Histogram, numbers, words};
use uphill_tables::Error;

use crate::chart::{Axis, Figure, Glyph, LegendKey, MOST_ROWS, Mark, Panel, Plot, Style};
use crate::data::starts::{ArmStarts, Series};
use crate::data::{evaluations, starts};
use crate::subject::Subject;

/// Fewer searches than this have no spread worth drawing.
const FEWEST_SEARCHES: u64 = 5;

pub struct Section {
    /// Its anchor in the page.
    pub id: &'static str,
    pub title: &'static str,
    pub lead: String,
    pub figures: Vec<Figure>,
}

pub fn all(subject: &Subject) -> Result<Vec<Section>, Error> {
    let mut sections = vec![finals::section(subject)?];
    let has_searches = !subject.summary.searches.is_empty();
    if has_searches && subject.tables.layout().evolved.is_some() {
        // A network lies on no axis, and the generations show the searches' course.
        let starts = starts::read(subject, &[])?;
        sections.push(evolution::section(subject)?);
        sections.push(luck::section(subject, &starts));
        sections.push(searches::section(subject, &starts, &[]));
    } else if has_searches {
        let evaluations = evaluations::read(subject)?;
        let settings = settings::Settings::new(subject, &evaluations);
        let starts = starts::read(subject, settings.ranked())?;
        sections.push(luck::section(subject, &starts));
        sections.push(settings.section(&starts));
        sections.push(searches::section(subject, &starts, &evaluations));
    }
    sections.retain(|section| !section.figures.is_empty());
    Ok(sections)
}

impl Section {
    fn new(
        (id, title): (&'static str, &'static str),
        lead: String,
        figures: impl IntoIterator<Item = Option<Figure>>,
    ) -> Self {
        let figures = figures.into_iter().flatten().filter(|it| !it.panels.is_empty()).collect();
        Self { id, title, lead, figures }
    }
}

impl Subject<'_> {
    /// A panel for each arm that is shown, from its title and its data.
    fn panels<T>(&self, data: &[T], plot: impl Fn(String, &T) -> Option<Plot>) -> Vec<Panel> {
        let arms = self.shown().iter().zip(data);
        arms.filter_map(|(arm, data)| Some(plot(words::arm(arm), data)?.finish())).collect()
    }

    fn method_keys(&self, glyph: Glyph) -> Vec<LegendKey> {
        self.methods.iter().map(|it| glyph.key(self.method_style(it), words::plain(it))).collect()
    }

    /// A sentence for a figure that has room for only the leading arms.
    fn about_shown(&self) -> String {
        let (shown, all) = (self.shown().len(), self.arms.len());
        if shown < all {
            format!(" These are the leading {shown} of {all} arms.")
        } else {
            String::new()
        }
    }

    /// A sample's mean, with its interval.
    fn mean_mark(&self, glyph: Glyph, what: &str, sample: &Estimate) -> Mark {
        let (value, interval) = (sample.mean(), sample.ci());
        let mut tip = format!("{what} {}", self.wording.score(value));
        if let Some(interval) = interval {
            tip += &format!(" ({})", self.wording.interval(interval));
        }
        Mark { glyph, value, interval, tip }
    }
}

/// A sentence for a ranking that has room for only some of its rows.
fn about_rows(all: usize) -> String {
    let count = numbers::count(all as u64);
    if all > MOST_ROWS {
        format!(" These are the first {MOST_ROWS} of {count}.")
    } else {
        String::new()
    }
}

fn all_series<'a>(starts: &'a [ArmStarts]) -> impl Iterator<Item = &'a Series<'a>> + Clone {
    starts.iter().flat_map(|arm| &arm.series)
}

fn has_many_searches(starts: &[ArmStarts]) -> bool {
    all_series(starts).any(|series| series.searches.starts >= FEWEST_SEARCHES)
}

/// A sentence for a figure that has a dot for only the first searches.
fn about_dots(starts: &[ArmStarts]) -> String {
    match all_series(starts).find(|it| (it.first.len() as u64) < it.searches.starts) {
        Some(series) => {
            format!(" Each method shows its first {}.", numbers::count(series.first.len() as u64))
        }
        None => String::new(),
    }
}

/// The axes that some histograms with the same bins share.
struct Bins {
    x: Axis,
    y: Axis,
    shift: f64,
    /// A sentence on their width.
    note: String,
}

impl Bins {
    /// `whole` says that the values are whole numbers.
    fn new<'a>(
        labels: [&str; 2],
        whole: bool,
        all: impl Iterator<Item = &'a Histogram> + Clone,
    ) -> Option<Self> {
        let first = all.clone().next()?;
        let tallest = all.flat_map(|it| &it.counts).copied().max()?;
        let is_exact = whole && first.width() == 1.0;
        let shift = if is_exact { -0.5 } else { 0.0 };
        let ends = [first.edges[0], first.edges[first.counts.len()]].map(|end| end + shift);
        let note = format!(" Bins are {} wide.", numbers::round(first.width()));
        Some(Self {
            x: Axis::exact(labels[0], ends, first.width()),
            y: Axis::from_zero(labels[1], tallest as f64, 1.0),
            shift,
            note: if is_exact { String::new() } else { note },
        })
    }

    fn plot(&self, title: String, series: &[(String, Style, &Histogram)]) -> Plot {
        let mut plot = Plot::new(title, self.x.clone(), self.y.clone());
        plot.bars(series, self.shift);
        plot
    }
}
