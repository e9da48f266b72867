//! Holds the batch engines to the plain one on games that nobody recorded, and to the seam.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use uphill_game::{
    Engine, FailureKind, Game, Job, JobId, Outcomes, Setting, Settings, Value, play_all,
};
use uphill_pacman::{Episode, Metric, Pacman, Setup, Team};

/// More than one batch holds, so that lanes are used again.
const GAMES_PER_CASE: usize = 300;

fn weight() -> impl Strategy<Value = f64> {
    prop_oneof![
        6 => (1..=400).prop_map(f64::from),
        2 => -500.0..500.0,
        1 => -10_000.0..10_000.0,
        1 => (-8..=8).prop_map(|steps| f64::from(steps) / 512.0),
        1 => select(&[-10_000.0, 10_000.0, 1e-9][..]),
        2 => Just(0.0),
    ]
}

/// A value up to `max`, often the usual one or one at an edge.
fn count(usual: i64, max: i64) -> impl Strategy<Value = i64> {
    prop_oneof![2 => Just(usual), 2 => 0..=max, 1 => select(vec![0, 1, 2, max - 1, max])]
}

prop_compose! {
    fn game()(
        agent in prop_oneof![30 => Just("influence"), 1 => select(&["nearest", "starter"][..])],
        (team, _) in select(&Team::NAMED[..]),
        (metric, _) in select(&Metric::NAMED[..]),
        weights in prop::array::uniform5(weight()),
        counts in [count(40, 250), count(1, 4), count(30, 200)],
        seed in any::<u64>(),
    ) -> Job {
        let choices = [agent, team, metric].map(Value::from).into_iter();
        let values = choices.chain(weights.map(Value::Real)).chain(counts.map(Value::Int));
        let mut settings = Pacman::new().schema().defaults();
        for (place, value) in values.enumerate() {
            settings.set(place, value);
        }
        Job::new(settings, seed)
    }
}

fn play(engine: Box<dyn Engine>, games: &[Job]) -> Vec<Outcomes> {
    play_all(engine, games.iter().cloned()).map(Result::unwrap).collect()
}

fn engines() -> impl Iterator<Item = Pacman> {
    Pacman::engines().into_iter().map(|name| Pacman::with_engine(name).unwrap())
}

proptest! {
    // `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more games, or for other ones.
    #![proptest_config(Config {
        cases: 6,
        rng_seed: RngSeed::Fixed(2016),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn engines_agree_on_any_mix_of_games(games in prop::collection::vec(game(), GAMES_PER_CASE)) {
        let expected = play(Pacman::new().reference_engine(), &games);
        for pacman in engines().filter(|pacman| pacman.engine_name() != "plain") {
            let played = play(pacman.engine(), &games);
            for (index, game) in games.iter().enumerate() {
                let name = pacman.engine_name();
                prop_assert_eq!(&played[index], &expected[index], "{} on {:?}", name, game);
            }
        }
    }
}

#[test]
fn the_extra_life_does_not_undo_a_game_over() {
    for pacman in engines() {
        let defaults = Arc::new(pacman.schema().defaults());
        let lives = pacman.schema().outcome_index("lives").unwrap();
        for outcomes in
            play(pacman.engine(), &[4961, 19431].map(|seed| Job::new(defaults.clone(), seed)))
        {
            assert_eq!(outcomes.values[lives], Value::Int(1));
        }
    }
}

/// She eats a power pill just as the only ghost that is out reaches the door, so that none can turn
/// round. In the first game its edible time is then odd and it moves. In the second it waits.
#[test]
fn engines_agree_on_a_power_pill_that_reverses_no_ghost() {
    let pacman = Pacman::new();
    let schema = pacman.schema();
    let odd = [("power", "147"), ("ghost", "277"), ("edible", "230"), ("pill", "29")];
    for (weights, seed, leaves_door) in [(&odd[..], 3650, true), (&[], 8917, false)] {
        let changes = weights.iter().copied().chain([("ghosts", "aggressive"), ("lure", "0")]);
        let settings = Arc::new(schema.assign(schema.defaults(), changes).unwrap());
        let mut game = Episode::new(&Setup::new(&settings).unwrap(), seed).unwrap();
        let mut seen = None;
        while let Some(state) = game.tick() {
            if state.events.ate_power_pill && state.last_reversal != Some(state.tally.ticks - 1) {
                let ghost = state.ghosts.iter().find(|ghost| ghost.is_edible());
                seen = seen.or(ghost.map(|ghost| ghost.heading.is_some()));
            }
        }
        assert_eq!(seen, Some(leaves_door));

        let games = [Job::new(settings, seed)];
        let expected = play(pacman.reference_engine(), &games);
        engines().for_each(|pacman| assert_eq!(play(pacman.engine(), &games), expected));
    }
}

#[test]
fn a_lone_game_ends_while_another_metric_keeps_the_engine_full() {
    let pacman = Pacman::new();
    let schema = pacman.schema();
    let usual = Arc::new(schema.defaults());
    let lone = Arc::new(schema.assign(schema.defaults(), [("metric", "manhattan")]).unwrap());
    let (mut engine, mut finished) = (pacman.engine(), Vec::new());
    engine.submit(JobId(0), Job::new(lone, 0));
    let mut seeds = 1..100_000;
    while !finished.iter().any(|(id, _)| *id == JobId(0)) {
        for _ in 0..engine.room() {
            let seed = seeds.next().expect("the lone game has ended by now");
            engine.submit(JobId(seed), Job::new(usual.clone(), seed));
        }
        engine.advance(&mut finished);
    }
}

#[test]
fn another_games_settings_fail_their_job() {
    for pacman in engines() {
        let foreign = Settings::defaults([Setting::int("sides", "", 2..=6, 3)].into());
        let results: Vec<_> = play_all(pacman.engine(), [Job::new(foreign, 0)]).collect();
        let failure = results[0].as_ref().unwrap_err();
        assert_eq!(failure.message, "these are not settings of `pacman`");
        assert_eq!(failure.kind, FailureKind::BadSettings);
    }
}

#[test]
fn an_engine_that_cannot_be_had_says_why() {
    let complaint = |name| Pacman::with_engine(name).unwrap_err().to_string();
    assert_eq!(complaint("portabel"), "unknown engine `portabel`: did you mean `portable`?");
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    let start = format!("this processor cannot run the `{foreign}` engine, only plain, portable");
    assert!(complaint(foreign).starts_with(&start));
}
