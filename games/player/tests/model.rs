//! The model, on games whose players are known.

mod players;

use std::sync::Arc;

use players::{agent, moves, replay_text};
use uphill_game::{File, Game, Instance, Job, Phase, play_all};
use uphill_pacman::State;
use uphill_player::{CrossFit, Move, PlayerModel, Scorecard, Style, StyleMatch, Verdict};

fn head(text: &str, lines: usize) -> String {
    text.split_inclusive('\n').take(lines).collect()
}

#[test]
fn an_agents_own_weights_predict_every_move() {
    for style in Style::ALL {
        let (moves, weights) = (moves(&replay_text(&agent(style, 1.0, 0), 3)), style.weights());
        assert!(moves.len() > 1000, "{style:?}");
        let missed = moves.iter().find(|it| it.predict(&weights) != it.made);
        assert_eq!(missed.map(|it| it.tick), None, "{style:?}");
    }
}

#[test]
fn styles_are_recovered_through_random_moves_and_other_weights() {
    for spread in [1.0, 1.5] {
        let games = Style::ALL.into_iter().flat_map(|style| (0..10).map(move |seed| (style, seed)));
        let is_named = |&(style, seed): &(Style, u64)| {
            let text = replay_text(&format!("{} slips=0.1", agent(style, spread, seed)), seed);
            StyleMatch::of(&[&moves(&text)]).nearest == style
        };
        let named = games.filter(is_named).count();
        assert!(named >= 27, "{named} of 30 at a spread of {spread}");
    }
}

#[test]
fn a_style_is_not_claimed_without_evidence() {
    let text = replay_text("agent=lookahead", 1);
    let verdict = |text: &str| StyleMatch::of(&[&moves(text)]).verdict;
    assert_eq!(verdict(&text), Verdict::Sure);
    assert_eq!(verdict(&head(&text, 100)), Verdict::TooShort);
    let random =
        [0, 1, 2, 3, 4, 5].map(|seed| moves(&replay_text("agent=lookahead slips=1", seed)));
    assert_eq!(StyleMatch::of(&random.each_ref().map(Vec::as_slice)).verdict, Verdict::FitsNone);
}

#[test]
fn a_fit_beats_every_style_on_moves_that_it_never_saw() {
    let stranger = "agent=lookahead hunt=6000 thrift=10 lurk=50 density=1 threat=20 inertia=60";
    let moves = moves(&head(&replay_text(stranger, 2), 6000));
    let accuracy =
        |predict: &dyn Fn(usize, &Move) -> _| Scorecard::of([&moves[..]], predict).all.accuracy();
    let fit = CrossFit::new(&[&moves]);
    let fitted = accuracy(&|place, it| it.predict(fit.weights(place)));
    let styles = Style::ALL.map(|style| accuracy(&|_, it| it.predict(&style.weights())));
    assert!(fitted > 0.97 && styles.iter().all(|&it| it < fitted - 0.03), "{fitted} {styles:?}");
}

#[test]
fn a_move_does_not_reach_the_weights_that_predict_it() {
    let mut moves = moves(&head(&replay_text("agent=starter", 2), 1500));
    let before = CrossFit::new(&[&moves]);
    moves[..50].iter_mut().for_each(|it| it.made = it.made.reverse());
    let after = CrossFit::new(&[&moves]);
    assert_eq!(before.weights(49), after.weights(49));
    assert_ne!(before.weights(50), after.weights(50));
}

#[test]
fn the_line_before_the_first_tick_changes_nothing() {
    // She turns round in the very first tick.
    let mut state = State::new(0);
    let mut lines = vec![state.replay_line()];
    for _ in 0..20 {
        state.tick(Some(uphill_player::Direction::Right), uphill_pacman::Team::Starter);
        lines.push(state.replay_line());
    }
    for text in [lines.join("\n"), lines[1..].join("\n")] {
        let ticks: Vec<_> = moves(&text).iter().map(|it| it.tick).collect();
        assert_eq!(ticks, [0, 2, 6, 10, 14, 18]);
    }
}

#[test]
fn the_phases_share_out_a_recording_unless_it_is_held_out() {
    let (game, text) = (PlayerModel::new(), head(&replay_text("agent=starter", 2), 1500));
    let (schema, all) = (game.schema(), moves(&text).len());
    let mut settings = schema.assign(schema.defaults(), [("recording", "mine.txt")]).unwrap();
    settings.attach(schema.setting_index("recording").unwrap(), File::new("mine.txt", text));
    let play = |phase, is_held_out, seed| {
        let instance = Some(Arc::new(Instance { name: "mine.txt".into(), number: 1, is_held_out }));
        let job = Job { phase, instance, ..Job::new(settings.clone(), seed) };
        play_all(game.engine(), [job]).next().unwrap().unwrap()
    };
    let count = |phase, is_held_out| {
        play(phase, is_held_out, 0).get(schema, "moves").unwrap().as_int().unwrap() as usize
    };

    let [search, playoff, last] =
        [Phase::Search, Phase::Playoff, Phase::Final].map(|it| count(it, false));
    assert_eq!(search + playoff + last, all);
    assert!(search > playoff && playoff >= last && last > 0);
    assert_eq!(count(Phase::Final, true), all);
    assert_eq!(play(Phase::Holdout, false, 0), play(Phase::Playoff, false, 0));
    assert_ne!(play(Phase::Playoff, false, 0), play(Phase::Final, false, 0));
    assert_eq!(play(Phase::Search, false, 0), play(Phase::Search, false, (1 << 53) - 1));
}
