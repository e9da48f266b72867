//! Tries an outside program: how long its games take, how noisy they are, and what its seed does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use uphill_game::{Outcomes, Settings, play_all};
use uphill_search::Moments;
use uphill_study::Plan;

use super::{Trial, list};
use crate::error::{Error, Result};

/// Each of the three rounds plays the fewest games, and more while it has time.
const ROUND_TIME: Duration = Duration::from_secs(1);
const MOST_GAMES: u64 = 100;

type Game = (Arc<Settings>, u64);

struct Player<'a> {
    plan: &'a Plan,
    seconds: Moments,
    failed: u64,
}

pub fn trial(plan: &Plan) -> Result<Trial> {
    plan.install().map_err(Error::bad_input)?;
    let mut player = Player { plan, seconds: Moments::default(), failed: 0 };
    let spread = player.round(plan.sample_games(MOST_GAMES), 3)?;
    let Some(((settings, _), _)) = spread.first() else {
        return Err(Error::failed("every game failed: `uphill play` shows why"));
    };
    // Whole laps keep to one instance, so that only the seed differs.
    let seeds = (0..MOST_GAMES).map(|lap| (Arc::clone(settings), lap * plan.lap()));
    let first = player.round(seeds.collect(), 4)?;
    // Backwards and in a new process, in case a game depends on those before it.
    let again = player.round(first.iter().rev().map(|(game, _)| game.clone()).collect(), 2)?;

    let twin = |game: &Game| first.iter().find(|it| it.0 == *game).map(|it| &it.1);
    let pairs = || again.iter().filter_map(|(game, outcomes)| Some((twin(game)?, outcomes)));
    let same_scores = pairs().filter(|(a, b)| plan.score(a) == plan.score(b)).count();
    let (is_repeatable, is_exact) = (same_scores == again.len(), pairs().all(|(a, b)| a == b));
    let mut noise = Moments::default();
    noise.extend(first.iter().filter_map(|(_, outcomes)| plan.score(outcomes)));
    let (count, sd) = (noise.count(), noise.sd().unwrap_or_default());
    let varies = first.iter().any(|(_, outcomes)| plan.score(outcomes) != plan.score(&first[0].1));

    let repeats = match (is_repeatable, is_exact) {
        (true, true) => format!("gives the same score, in all {} games played twice", again.len()),
        (true, false) => "gives the same score, but other outcomes vary".to_owned(),
        (false, _) => format!(
            "gives another score, in {} of {} games played twice",
            again.len() - same_scores,
            again.len()
        ),
    };
    let matters = match (is_repeatable, varies) {
        (true, true) => "matters: other seeds give other scores".to_owned(),
        (true, false) => format!("does not matter: {count} seeds gave one score. Is it used?"),
        (false, _) => "may or may not matter, as the score varies anyway".to_owned(),
    };
    let schema = plan.game.schema();
    let others = schema.others(&spread[0].1).map(|(name, _)| name.escape_debug().to_string());
    let (seconds, files) = (player.seconds, plan.files.stamps.keys().cloned());
    let mut rows = vec![
        ("shipped", list(files)),
        (
            "outcomes",
            list([schema.outcomes[plan.objective.outcome].name.clone()].into_iter().chain(others)),
        ),
        (
            "each game",
            format!(
                "{:.1?}, over {} games",
                Duration::from_secs_f64(seconds.mean()),
                seconds.count()
            ),
        ),
        (
            "noise",
            format!(
                "sd {sd:.4} around {:.4}, over {count} seeds at the same settings",
                noise.mean()
            ),
        ),
        ("same seed", repeats),
        ("the seed", matters),
    ];
    rows.extend((player.failed > 0).then(|| ("failed", format!("{} games", player.failed))));
    let is_reported =
        |name: &&String| spread.iter().any(|it| schema.others(&it.1).any(|it| it.0 == *name));
    let missing = plan
        .compared
        .iter()
        .filter(|name| schema.outcome_index(name).is_err() && !is_reported(name));
    rows.extend(
        missing.map(|name| ("missing", format!("no game gave `{name}`, which [validate] lists"))),
    );
    let fault = (plan.is_deterministic() && !is_exact).then(|| {
        Error::bad_input("the study says `deterministic = true`, and its simulator is not")
    });
    Ok(Trial { rows, seconds_per_game: seconds.mean(), fault })
}

impl Player<'_> {
    /// Plays at least `fewest` of the games, and gives those that did not fail.
    fn round(&mut self, games: Vec<Game>, fewest: usize) -> Result<Vec<(Game, Outcomes)>> {
        let (plan, mut played) = (self.plan, Vec::new());
        let (mut last, mut spent) = (Instant::now(), Duration::ZERO);
        for (place, result) in play_all(plan.game.engine(), games.clone()).enumerate() {
            // The first may include a long-lived process's start.
            let took = std::mem::replace(&mut last, Instant::now()).elapsed();
            if place > 0 {
                self.seconds.add(took.as_secs_f64());
                spent += took;
            }
            match result {
                Ok(outcomes) => played.push((games[place].clone(), outcomes)),
                Err(_) if plan.terms().is_some_and(|terms| terms.on_failure.is_some()) => {
                    self.failed += 1
                }
                Err(why) => return Err(Error::failed(plan.describe_failure(why, &games[place]))),
            }
            if place + 1 >= fewest && spent > ROUND_TIME {
                break;
            }
        }
        Ok(played)
    }
}
