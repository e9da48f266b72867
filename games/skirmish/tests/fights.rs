//! Whole fights, through the `Game` seam.

use std::collections::BTreeSet;
use std::sync::Arc;

use uphill_game::{Domain, Game, Job, Outcomes, Settings, Value, play_all};
use uphill_skirmish::skirmish;

const BOTS: [&str; 7] =
    ["asymmetric", "symmetric", "nearest", "focus", "encircle", "kite", "chase"];

fn settings(words: &str) -> Settings {
    let game = skirmish();
    let changes = words.split_whitespace().map(|word| word.split_once('=').unwrap());
    game.schema().assign(game.schema().defaults(), changes).unwrap()
}

/// The outcomes from the first seeds.
fn play(words: &str, fights: u64) -> Vec<Outcomes> {
    let settings = Arc::new(settings(words));
    let fights = (0..fights).map(|seed| Job::new(Arc::clone(&settings), seed));
    play_all(skirmish().engine(), fights).map(Result::unwrap).collect()
}

fn column(fights: &[Outcomes], name: &str) -> Vec<Value> {
    let index = skirmish().schema().outcome_index(name).unwrap();
    fights.iter().map(|outcomes| outcomes.values[index].clone()).collect()
}

fn mean(fights: &[Outcomes], name: &str) -> f64 {
    let sum: f64 = column(fights, name).iter().map(|it| it.as_score().unwrap()).sum();
    sum / fights.len() as f64
}

#[test]
fn every_bot_wins_half_its_fights_with_itself_from_either_side() {
    // Three standard errors of a share of 400.
    const MARGIN: f64 = 0.075;
    for (bot, scenario) in BOTS.iter().flat_map(|bot| [(bot, "dragoons"), (bot, "mixed")]) {
        let words = format!("bot={bot} opponent={bot} scenario={scenario}");
        let [west, east] = ["west", "east"].map(|it| play(&format!("{words} side={it}"), 400));
        for fights in [&west, &east] {
            assert!((mean(fights, "won") - 0.5).abs() < MARGIN, "{words}");
            assert!(mean(fights, "drawn") < 0.05, "{words}");
        }
        assert_eq!(column(&west, "units_left"), column(&east, "enemies_left"), "{words}");
        assert!(BTreeSet::from_iter(column(&west, "frames")).len() > 100, "{words}");
    }
}

#[test]
fn every_field_setting_changes_our_bot_and_never_the_opponent() {
    let game = skirmish();
    // A post at home has the leader turn back, so that there are units in front of it to push.
    let ours = "bot=asymmetric opponent=kite post=0";
    let theirs = "bot=kite opponent=asymmetric";
    let usual = [ours, theirs].map(|words| play(words, 5));
    let numbers = game.schema().settings.iter().filter_map(|setting| match setting.domain {
        Domain::Real { min, max } => Some((&setting.name, [min, max])),
        _ => None,
    });
    for (name, ends) in numbers {
        let at_ends = |words| ends.map(|end| play(&format!("{words} {name}={end}"), 5));
        assert!(at_ends(ours).iter().any(|fights| *fights != usual[0]), "{name}");
        assert!(at_ends(theirs).iter().all(|fights| *fights == usual[1]), "{name}");
    }
}

#[test]
fn a_film_shows_the_fight_that_the_engine_plays() {
    let (game, words) = (skirmish(), "scenario=mixed side=east bot=symmetric");
    let [_, _, frames, lost, ours, theirs] = &play(words, 4)[3].values[..] else { panic!() };
    let film = game.viewer().unwrap().film(&Job::new(settings(words), 3)).unwrap();
    assert_eq!(
        film.frame(film.frames() - 1).status,
        format!("ours {ours}   theirs {theirs}   leaders lost {lost}   frame {frames}")
    );
}

/// If these change, so must `RULES_VERSION` and the figures in docs/skirmish.md.
#[test]
fn fights_are_the_same_on_every_platform() {
    for (words, outcomes) in [
        ("", "false,false,762,1,0,2,false,false,848,1,0,1"),
        ("scenario=mixed opponent=chase", "true,false,597,1,13,0,true,false,509,1,11,0"),
        ("bot=symmetric opponent=focus side=east", "false,false,603,3,0,3,false,false,528,3,0,6"),
        ("bot=encircle opponent=kite scenario=mixed", "true,false,445,0,9,0,true,false,433,0,8,0"),
        (
            "opponent=symmetric own_reach=50.5 retreat_push=0.3 engage=100",
            "false,false,541,1,0,6,false,false,635,1,0,3",
        ),
    ] {
        let fights = play(words, 2);
        let values: Vec<_> =
            fights.iter().flat_map(|it| &it.values).map(Value::to_string).collect();
        assert_eq!(values.join(","), outcomes, "{words}");
    }
}
