//! The table of the final: each arm's champion and baseline.

use uphill_game::Value;
use uphill_study::Tune;
use uphill_tables::Pick;

use super::grid::{Align, grid};
use super::{NETWORKS_DIR, Screen, numbers, words};
use crate::{Assignment, Finalist};

const MOST_ROWS: usize = 8;
/// A study that tunes nothing has no searches to make room for.
const MOST_UNTUNED_ARMS: usize = 20;

/// A setting is shown to this many digits of its range, and of itself within reason. The best value
/// often lies just short of a ruinous one, which fewer would round to.
const DIGITS: i32 = 4;

impl Screen<'_> {
    pub(super) fn champions(&self) -> Option<String> {
        let (champions, baselines) = (&self.summary.champions, &self.summary.baselines);
        let games = self.final_games(champions.first()?);
        let who = match (self.is_tuned(), champions.len(), baselines.is_empty()) {
            (true, 1, true) => "the champion",
            (true, 1, false) => "the champion and the baseline",
            (true, _, true) => "each arm's champion",
            (true, _, false) => "each arm's champion and baseline",
            (false, 1, _) => "these settings",
            (false, ..) => "each arm",
        };
        let room = if self.is_tuned() { MOST_ROWS } else { MOST_UNTUNED_ARMS };
        let mut picks: Vec<_> = champions.iter().chain(baselines).collect();
        picks.sort_by_key(|it| self.ranks[&it.arm]);
        let shown = &picks[..picks.len().min(room)];

        let has_failures = self.summary.failed_games > 0;
        let failed = if has_failures { "failed" } else { "" };
        let tuned = if self.is_tuned() { ["found by", "settings"] } else { ["", ""] };
        let heading =
            [&self.arm_heading(), "mean", "95% interval", "sd", "n", failed, tuned[0], tuned[1]];
        let rows = shown.iter().map(|pick| {
            let scores = &pick.scores;
            let source = match pick.pick {
                Pick::Baseline => "baseline".to_owned(),
                _ => pick.method.as_deref().map(words::plain).unwrap_or_default(),
            };
            vec![
                words::arm(&pick.arm),
                if pick.failed < pick.games() {
                    self.precision.show(scores.mean())
                } else {
                    "-".to_owned()
                },
                scores.ci().map_or("-".to_owned(), |ci| self.precision.interval(ci)),
                scores.sd().map_or("-".to_owned(), |sd| self.precision.show(sd)),
                numbers::count(scores.n()),
                if has_failures { numbers::count(pick.failed) } else { String::new() },
                source,
                words::settings(&self.settings(pick)),
            ]
        });
        let aligns = [&[Align::Wrap][..], &[Align::Right; 5], &[Align::Left, Align::Wrap]].concat();
        let table = grid(&aligns, [heading.map(str::to_owned).into()].into_iter().chain(rows));
        Some(format!(
            "The final: {who} on {games}\n{table}{}",
            words::remainder(shown.len(), picks.len())
        ))
    }

    /// A pick's settings as they are shown: with a network's file in place of its text, and with only
    /// the digits that a search can have found.
    pub(super) fn settings(&self, pick: &Finalist) -> Assignment {
        if pick.pick != Pick::Champion {
            return pick.settings.clone();
        }
        pick.settings.map_values(|place, name, value| {
            match (self.networks.get(&pick.arm), value, self.summary.study.tune.get(name)) {
                (Some(network), ..) if self.summary.evolved == Some(place) => {
                    format!("{NETWORKS_DIR}/{}", network.file).as_str().into()
                }
                (_, Value::Real(real), Some(range)) if self.summary.seed_matters => {
                    rounded(*real, range).into()
                }
                _ => value.clone(),
            }
        })
    }
}

fn rounded(value: f64, range: &Tune) -> f64 {
    let Some([min, max]) = range.ends() else { return value };
    if range.digits.is_some() || range.grid == Some(true) {
        return value;
    }
    let least = if range.log == Some(true) { 0.0 } else { (max - min) / 100.0 };
    let width = value.abs().clamp(least, max - min);
    let decimals = numbers::decimals(0.999 * width, DIGITS) as usize;
    format!("{value:.decimals$}").parse().map_or(value, |short: f64| short.clamp(min, max) + 0.0)
}
