//! What a reader must know about how the scores came about, and what they hold for.

use uphill_game::Value;
use uphill_tables::{Pick, Scope};

use super::{Screen, numbers, words};
use crate::{Extreme, Finalist};

/// A value within this share of its range from an end is at that end.
const AT_THE_END: f64 = 0.01;
/// How many such settings are named.
const MOST_AT_AN_END: usize = 5;

impl Screen<'_> {
    /// Sentences that belong right under the answer.
    pub(super) fn caveats(&self) -> Vec<String> {
        let summary = self.summary;
        let mut sentences = Vec::new();
        if let Some(answer) = summary.answer.as_ref().map(|answer| &answer.finalist) {
            sentences.extend(self.missed_extremes(answer));
            sentences.extend(self.lack_of_spread(answer));
            sentences.extend(self.instances(answer));
            sentences.extend(self.one_search_each());
            sentences.extend(self.ends_of_ranges(answer));
        }
        if !summary.study.search.from.is_empty() {
            sentences.push(
                "The searches started from earlier runs, whose games are in none of these figures."
                    .to_owned(),
            );
        }
        sentences.extend(self.failures());
        sentences.extend(summary.final_files.iter().map(|path| {
            let path = words::plain(path);
            format!("The final played other files ({path}), so its scores and the searches' do not compare.")
        }));
        let changed = |change: &String| format!("CHANGED: {}.", words::plain(change));
        sentences.extend(summary.accepted_changes.iter().map(changed));
        sentences
    }

    fn missed_extremes(&self, answer: &Finalist) -> Vec<String> {
        let champion = self.summary.champions.iter().find(|it| it.arm == answer.arm);
        let sentence = |extreme: &Extreme| {
            let [games, among] = [extreme.games, extreme.among].map(numbers::count);
            format!(
                "The search met scores as far out as {}, in {games} of {among} games, and the champion's final met \
                 none. Any interval allows for them. About {} {} would show whether it is prone to them.",
                numbers::amount(extreme.score),
                numbers::about(extreme.draws_to_rule_out() as f64),
                self.final_unit(),
            )
        };
        champion.into_iter().flat_map(|it| &it.missed).map(sentence).collect()
    }

    /// Whether repeats of a game were played and never differed, so that all may be one game.
    pub(super) fn lacks_noise(&self, answer: &Finalist) -> bool {
        let is_sampled_by_seed = matches!(self.summary.scope, Scope::Games | Scope::TheseInstances);
        let instances = if answer.is_by_instance { answer.scores.n() } else { 1 };
        is_sampled_by_seed && answer.games() > instances && !self.summary.seed_matters
    }

    fn lack_of_spread(&self, answer: &Finalist) -> Option<String> {
        if !self.lacks_noise(answer) {
            return None;
        }
        let place = if answer.is_by_instance { " on each instance" } else { "" };
        Some(format!(
            "Every seed gave the same score{place}. Is the seed used? If the simulator has no noise, the means are exact."
        ))
    }

    fn instances(&self, answer: &Finalist) -> Option<String> {
        let share = self.summary.study.validate.holdout_share.unwrap_or(0.0);
        match self.summary.scope {
            Scope::TuningInstances => Some(
                "The final played the tuning instances, which flatter the champion, so nothing is claimed. To judge \
                 it, hold out other instances, or say `generalize = false` under [validate] if these are all that matter."
                    .to_owned(),
            ),
            Scope::FreshInstances if share > 0.0 => Some(format!(
                "{} of the instances were held out from tuning (`holdout_share`), and the final played {} of those.",
                numbers::percent(share),
                numbers::count(answer.scores.n()),
            )),
            Scope::TheseInstances if answer.is_by_instance => {
                Some("This holds for these instances alone, and says nothing of others.".to_owned())
            }
            Scope::TheseInstances => Some("This holds for the one instance that was played.".to_owned()),
            Scope::FreshInstances | Scope::Games => None,
        }
    }

    fn one_search_each(&self) -> Option<String> {
        let searches = &self.summary.searches;
        if !self.is_tuned() || self.ranks.len() < 2 || searches.iter().any(|it| it.starts > 1) {
            return None;
        }
        Some(
            "With one search in each arm, this compares the settings that they happened to find, and not the arms. \
             Raise `starts` to compare the arms."
                .to_owned(),
        )
    }

    fn ends_of_ranges(&self, answer: &Finalist) -> Option<String> {
        if answer.pick != Pick::Champion {
            return None;
        }
        let mut found = Vec::new();
        for (name, value) in answer.settings.iter() {
            let Some(range) = self.summary.study.tune.get(&**name) else { continue };
            let (Some(place), Some([min, max])) = (range.place(value), range.ends()) else {
                continue;
            };
            // Either of two whole numbers is an end.
            let has_middle = !matches!(value, Value::Int(_)) || max - min > 1.0;
            if has_middle && place.min(1.0 - place) <= AT_THE_END {
                let end = if place < 0.5 { "min" } else { "max" };
                found.push(format!("{} (`{end}`)", words::plain(name)));
            }
        }
        if found.len() > MOST_AT_AN_END {
            let rest = found.split_off(MOST_AT_AN_END).len();
            found.push(format!("{rest} more"));
        }
        if found.is_empty() {
            return None;
        }
        let names = words::joined(&found, "and");
        Some(format!(
            "The answer lies at the end of the range of {names}, so a wider range may do better."
        ))
    }

    fn failures(&self) -> Option<String> {
        let summary = self.summary;
        if summary.failed_games == 0 {
            return None;
        }
        let games = words::counted(summary.failed_games, "game", "games");
        let marked = if summary.has_trials { ", marked `failed` in trials.parquet" } else { "" };
        let mut text = format!("FAILED: {games} gave no score and got a stand-in{marked}.");
        if summary.flattering_stand_ins {
            text += " It is better than the usual score, so they count as worse than any real one.";
        }
        Some(text)
    }

    /// What a final's intervals are made from, such as "300 fresh games".
    pub(super) fn final_games(&self, finalist: &Finalist) -> String {
        let scope = self.summary.scope;
        let validate = &self.summary.study.validate;
        let is_held_out = validate.holdout_share.is_none_or(|share| share > 0.0);
        let kind = match scope {
            Scope::TuningInstances => "tuning ",
            Scope::TheseInstances if self.is_tuned() && !is_held_out => "tuning ",
            Scope::FreshInstances if self.is_tuned() => "held-out ",
            _ => "",
        };
        if finalist.is_by_instance {
            let games = words::counted(finalist.games(), "game", "games");
            let instances = words::counted(
                finalist.scores.n(),
                &format!("{kind}instance"),
                &format!("{kind}instances"),
            );
            return format!("{games}, as a mean for each of {instances}");
        }
        let games = match scope {
            Scope::Games if self.summary.seed_matters => {
                words::counted(finalist.games(), "fresh game", "fresh games")
            }
            Scope::Games => words::counted(finalist.games(), "game", "games"),
            _ => format!("{} of one instance", words::counted(finalist.games(), "game", "games")),
        };
        if finalist.scores.is_rate() { format!("{games}, as a rate") } else { games }
    }

    /// What it takes more of to make the final surer.
    pub(super) fn final_unit(&self) -> &'static str {
        if self.summary.scope == Scope::FreshInstances {
            "fresh instances"
        } else {
            "`final_games`"
        }
    }

    /// What the searches' held-out games were played on.
    pub(super) fn held_out_games(&self) -> &'static str {
        if self.summary.scope == Scope::Games { "fresh games" } else { "tuning instances" }
    }
}
