//! What a study that has not finished can say before it has an answer.

use uphill_game::Value;

use super::{Screen, numbers, words};
use crate::Leader;

/// How many arms are shown.
const MOST_LEADERS: usize = 5;

impl Screen<'_> {
    pub(super) fn best_so_far(&self) -> Vec<String> {
        let leaders = &self.summary.best_so_far;
        if leaders.is_empty() || self.summary.answer.is_some() {
            return Vec::new();
        }
        let shown = leaders.iter().take(MOST_LEADERS).enumerate();
        let mut sentences: Vec<_> = shown.map(|(place, it)| self.leader(place, it)).collect();
        if leaders.len() > MOST_LEADERS {
            let more =
                words::counted((leaders.len() - MOST_LEADERS) as u64, "more arm", "more arms");
            sentences.push(format!("summary.json has {more}."));
        }
        sentences.push(
            "Such a score is partly luck. `uphill finish` ends the search here and validates what it has.".to_owned(),
        );
        sentences
    }

    fn leader(&self, place: usize, leader: &Leader) -> String {
        let settings = leader.settings.map_values(|at, _, value| match value {
            _ if self.summary.evolved == Some(at) => "evolved".into(),
            Value::Real(real) => format!("{real:.5e}").parse::<f64>().unwrap_or(*real).into(),
            value => value.clone(),
        });
        let settings = [&leader.arm, &settings].map(words::settings).join(" ");
        let games =
            if leader.scored_in == "holdout" { "on held-out games" } else { "in the search" };
        let lead = if place == 0 { "Best so far" } else { "Then" };
        format!("{lead}: {} {games}, with {}", numbers::amount(leader.score), settings.trim())
    }
}
