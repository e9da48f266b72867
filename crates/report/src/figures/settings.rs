//! The plots of the tuned settings: which matter, how each acts, and where the best results lie.

use uphill_analysis::words;
use uphill_game::Value;

use super::{Section, has_many_searches};
use crate::chart::{ARM_STYLES, Axis, Figure, GUIDE, Glyph, INK, Plot, span};
use crate::data::effects::{self, Effect};
use crate::data::evaluations::ArmEvaluations;
use crate::data::scale::Scale;
use crate::data::starts::ArmStarts;
use crate::subject::Subject;

/// How many of the settings that matter most get a row, and how many a panel.
const MOST_ROWS: usize = 40;
const MOST_PANELS: usize = 12;

pub struct Settings<'a> {
    subject: &'a Subject<'a>,
    scales: Vec<Scale>,
    /// For each arm that is shown, an effect for each setting.
    effects: Vec<Option<Vec<Effect>>>,
    ranked: Vec<usize>,
}

impl<'a> Settings<'a> {
    pub fn new(subject: &'a Subject<'a>, evaluations: &[ArmEvaluations]) -> Self {
        let columns = subject.tables.layout().tuned.iter().enumerate();
        let sampled = evaluations.iter().flat_map(|arm| &arm.sample);
        let scales = Vec::from_iter(columns.map(|(setting, column)| {
            let seen =
                sampled.clone().filter_map(|evaluation| evaluation.settings[setting].as_ref());
            Scale::new(column.kind, subject.study.tune.get(&column.name), seen)
        }));
        let effects: Vec<_> =
            evaluations.iter().map(|it| effects::fit(&it.sample, &scales)).collect();
        let size =
            |&setting: &usize| effects.iter().flatten().map(|it| it[setting].size).sum::<f64>();
        let mut ranked = Vec::from_iter(0..scales.len());
        ranked.sort_by(|a, b| size(b).total_cmp(&size(a)));
        ranked.truncate(MOST_ROWS);
        Self { subject, scales, effects, ranked }
    }

    /// The settings that get a row, by their places in the tables, those that matter most first.
    pub fn ranked(&self) -> &[usize] {
        &self.ranked
    }

    pub fn section(&self, starts: &[ArmStarts]) -> Section {
        let lead = format!(
            "Effects are fitted to the searches' evaluations, one curve to a setting. They describe \
             the ground that the searches covered, and miss whatever settings do only together.{}",
            self.subject.about_shown(),
        );
        let figures = [self.importance(), self.curves(), self.top_results(starts)];
        Section::new(("settings", "The settings"), lead, figures)
    }

    fn importance(&self) -> Option<Figure> {
        if self.ranked.len() < 2 {
            return None;
        }
        let (subject, names) =
            (self.subject, Vec::from_iter(self.ranked.iter().map(|&it| self.name(it))));
        let largest = span(self.effects.iter().flatten().flatten().map(|effect| effect.size))[1];
        let x = Axis::from_zero(format!("Effect on {} (sd)", subject.outcome()), largest, 0.0);
        let styled: Vec<_> = self.effects.iter().zip(ARM_STYLES).collect();
        Some(Figure {
            name: "importance",
            title: "Which settings matter".to_owned(),
            caption: format!(
                "How far each moves the {} over its range, as a standard deviation with the noise taken out.{}",
                subject.outcome(),
                self.about_most(MOST_ROWS),
            ),
            keys: Vec::new(),
            panels: subject.panels(&styled, |title, &(effects, style)| {
                let mut plot = Plot::rows(title, x.clone(), &names, &names);
                for (y, &setting) in (0..).map(f64::from).zip(&self.ranked) {
                    let size = effects.as_ref()?[setting].size;
                    plot.segment(style, [[0.0, y], [size, y]], 3.0, 1.0);
                    plot.mark(Glyph::Dot, style, [size, y], &subject.wording.score(size));
                }
                Some(plot)
            }),
        })
    }

    fn curves(&self) -> Option<Figure> {
        let arms = self.subject.shown().iter().zip(&self.effects).zip(ARM_STYLES);
        let arms: Vec<_> =
            arms.filter_map(|((arm, it), style)| Some((arm, it.as_ref()?, style))).collect();
        if arms.is_empty() {
            return None;
        }
        let points = arms.iter().flat_map(|(_, effects, _)| *effects).flat_map(intervals).flatten();
        let y = Axis::new(
            format!("Change in {}", self.subject.outcome()),
            span(points.map(|it| it[1])),
        );
        let panel = |&setting: &usize| {
            let (scale, name) = (&self.scales[setting], self.name(setting));
            let x = scale.axis(name.clone());
            let mut plot = Plot::new(name, x.clone(), y.clone());
            plot.segment(GUIDE, x.ends.map(|end| [end, 0.0]), 1.0, 1.0);
            for (arm, effects, style) in &arms {
                let (curve, intervals) = (&effects[setting].curve, intervals(&effects[setting]));
                if matches!(scale, Scale::Numbers { .. }) && curve.len() > 1 {
                    plot.band(*style, &intervals);
                    plot.line(*style, curve.iter().copied());
                } else {
                    let tip = self.subject.arm_name(arm);
                    for (&at, ends) in curve.iter().zip(intervals) {
                        plot.segment(*style, ends, 2.0, 0.5);
                        plot.mark(Glyph::Dot, *style, at, &tip);
                    }
                }
            }
            plot.finish()
        };
        let named = arms.iter().filter(|(arm, ..)| !arm.is_empty());
        Some(Figure {
            name: "effects",
            title: format!("How each setting affects the {}", self.subject.outcome()),
            caption: format!(
                "Against the setting's own average, with the others held still. Bands and thin lines are rough 95% intervals.{}",
                self.about_most(MOST_PANELS),
            ),
            keys: named.map(|(arm, _, style)| Glyph::Line.key(*style, words::arm(arm))).collect(),
            panels: self.ranked.iter().take(MOST_PANELS).map(panel).collect(),
        })
    }

    fn top_results(&self, starts: &[ArmStarts]) -> Option<Figure> {
        if !has_many_searches(starts) {
            return None;
        }
        let subject = self.subject;
        let name = |&setting: &usize| {
            format!("{} ({})", self.name(setting), self.scales[setting].describe())
        };
        let names: Vec<_> = self.ranked.iter().map(name).collect();
        let x = Axis::new("Place in the setting's range (%)", [0.0, 100.0]);
        let place = |setting: usize, value: &Value| {
            Some(100.0 * self.scales[setting].share(self.scales[setting].place(value)?))
        };
        let rows = || (0..).map(f64::from).zip(self.ranked.iter().copied());
        let arms: Vec<_> = subject.shown().iter().zip(starts).collect();
        let panels = subject.panels(&arms, |title, &(arm, starts)| {
            if starts.top.is_empty() {
                return None;
            }
            let cloud = |method: &&str| {
                let theirs =
                    starts.top.iter().zip(0..).filter(|(result, _)| result.method == *method);
                let dots = theirs.flat_map(|(result, rank)| {
                    // Dots are spread across their row, or equal values would hide each other.
                    let aside = f64::from(rank * 7 % 11 - 5) / 25.0;
                    let values = rows().zip(&result.settings);
                    values.filter_map(move |((y, it), value)| {
                        Some([place(it, value.as_ref()?)?, y + aside])
                    })
                });
                (subject.method_style(method), dots.collect())
            };
            let mut plot = Plot::rows(title, x.clone(), &names, &names);
            plot.scatter(&subject.methods.iter().map(cloud).collect::<Vec<_>>());
            let champion = subject.summary.champions.iter().find(|it| it.arm == **arm);
            for (y, setting) in rows() {
                let wanted = &subject.tables.layout().tuned[setting].name;
                let own =
                    champion.and_then(|it| it.settings.iter().find(|(name, _)| **name == **wanted));
                if let Some((_, value)) = own
                    && let Some(at) = place(setting, value)
                {
                    plot.mark(Glyph::Diamond, INK, [at, y], &words::plain(&value.to_string()));
                }
            }
            Some(plot)
        });
        let (keys, count) =
            (subject.method_keys(Glyph::Dot), starts.iter().map(|it| it.top.len()).max()?);
        Some(Figure {
            name: "top-settings",
            title: "The settings of the top results".to_owned(),
            caption: format!(
                "The {count} results with the best held-out scores. Where they crowd, the value matters.{}",
                self.about_most(MOST_ROWS),
            ),
            keys: [keys, vec![Glyph::Diamond.key(INK, "champion")]].concat(),
            panels,
        })
    }

    fn name(&self, setting: usize) -> String {
        words::plain(&self.subject.tables.layout().tuned[setting].name)
    }

    fn about_most(&self, room: usize) -> String {
        let all = self.scales.len();
        if all > room {
            format!(" These are the {room} of {all} settings that matter most.")
        } else {
            String::new()
        }
    }
}

/// The low and the high end of each point's interval.
fn intervals(effect: &Effect) -> Vec<[[f64; 2]; 2]> {
    let ends = |(&[x, y], margin): (&[f64; 2], &f64)| [[x, y - margin], [x, y + margin]];
    effect.curve.iter().zip(&effect.margins).map(ends).collect()
}
