//! The agent `lookahead`.

use uphill_game::Game;
use uphill_pacman::agent::lookahead::{Feature, LookaheadConfig};
use uphill_pacman::maze::{Direction, TILE};
use uphill_pacman::{Episode, Pacman, Setup, State, Team, agent};

fn with<T>(changes: &str, act: impl FnOnce(&Setup) -> T) -> T {
    let schema = Pacman::new().schema().clone();
    let changes = changes.split_whitespace().filter_map(|word| word.split_once('='));
    let changes = changes.chain([("agent", "lookahead")]);
    act(&Setup::new(&schema.assign(schema.defaults(), changes).unwrap()).unwrap())
}

/// A failure here means that stored studies would resume with other games.
#[test]
fn games_are_pinned() {
    let scores = ["", "depth=10 ghosts=legacy flight=-0.5", "slips=0.1 pursuit=0"].map(|it| {
        let mut play = with(it, |setup| Episode::new(setup, 1).unwrap());
        while play.tick().is_some() {}
        play.state().tally.score
    });
    assert_eq!(scores, [69320, 60270, 2990]);
}

#[test]
fn she_cannot_see_the_games_draws() {
    let mut play = with("", |setup| Episode::new(setup, 7).unwrap());
    let mut blind = with("", |setup| agent::create(setup).unwrap());
    let mut line = play.state().replay_line();
    // A replay line has no seed, nor a bounty, which matters once she has eaten a ghost.
    while let Some(after) = play.tick().filter(|state| state.tally.ghosts_eaten == 0) {
        let before = &State::read_replay(&line).unwrap()[0];
        let way = blind.choose(before).or(before.heading);
        assert!(after.events.lost_life || way == after.heading, "{line}");
        line = after.replay_line();
    }
    assert!(play.state().tally.ticks > 200);
}

/// `aggressive` ghosts do just what she expects, so the tree must foresee the engine's deaths.
#[test]
fn she_foresees_whether_a_corridor_is_deadly() {
    let config = with("depth=2 pursuit=1 flight=-1", |setup| LookaheadConfig::new(setup.settings));
    let mut seen = [0; 2];
    for seed in 0..40 {
        let mut play =
            with("ghosts=aggressive slips=0.3", |setup| Episode::new(setup, seed).unwrap());
        while let Some(state) = play.tick().filter(|state| !state.over) {
            let mut plans = Vec::new();
            config.plans(state, |plan| plans.push(plan));
            for ways in plans.chunk_by(|a, b| a.way == b.way) {
                if let [plan] = ways
                    && let Some(dies) = dies_going_straight(state.clone(), plan.way)
                {
                    let is_foreseen = plan.features[Feature::Life] < 0.0;
                    assert_eq!(is_foreseen, dies, "{:?} {}", plan.way, state.replay_line());
                    seen[usize::from(dies)] += 1;
                }
            }
        }
    }
    assert!(seen.iter().all(|&count| count > 500), "{seen:?}");
}

/// Within two tiles, unless a bend, a reversal, the lair or a time limit comes into it.
fn dies_going_straight(mut state: State, way: Direction) -> Option<bool> {
    let (reversal, level) = (state.last_reversal, state.tally.level);
    for _ in 0..2 * TILE {
        state.maze.neighbour(state.pacman, way)?;
        if state.ghosts.iter().any(|ghost| ghost.lair_time == 1 || ghost.edible_time == 1) {
            return None;
        }
        state.tick(Some(way), Team::Aggressive);
        if state.last_reversal != reversal || state.tally.level != level {
            return None;
        }
        if state.events.lost_life {
            return Some(true);
        }
    }
    Some(false)
}
