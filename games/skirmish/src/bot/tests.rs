//! What each bot does, seen in small set pieces and in whole fights.

use super::*;
use crate::fight::Fight;
use crate::scenario::Scenario;
use crate::unit::DRAGOON;

/// Dragoons, which started where the first one stands.
fn dragoons(places: &[(f32, f32)]) -> Army {
    let members: Vec<_> = places.iter().map(|&(x, y)| (&DRAGOON, Point::new(x, y))).collect();
    Army::new(members[0].1, &members)
}

fn bot(tactic: Tactic) -> Bot {
    Bot::new(tactic, FieldSettings::default())
}

/// The step that a unit is ordered to take.
#[track_caller]
fn step(tactic: Tactic, army: &Army, enemy: &Army, unit: usize) -> Point {
    match bot(tactic).decide(0, army, enemy)[unit] {
        Order::Move(goal) => goal - army.place(unit),
        order => panic!("{tactic:?} ordered {order:?}"),
    }
}

#[test]
fn only_the_asymmetric_leader_has_its_followers_go_behind_it() {
    let (army, enemy) = (dragoons(&[(-400.0, 0.0), (-360.0, 30.0)]), dragoons(&[(500.0, 0.0)]));
    assert_eq!(bot(Tactic::Symmetric).decide(0, &army, &enemy)[1], Order::Hold);
    assert!(step(Tactic::Asymmetric, &army, &enemy, 1).x < 0.0);

    let pushed = FieldSettings { leader_pull: 0.0, ..FieldSettings::default() };
    assert_ne!(Bot::new(Tactic::Asymmetric, pushed).decide(0, &army, &enemy)[1], Order::Hold);
    let behind = dragoons(&[(-400.0, 0.0), (-440.0, 30.0)]);
    assert_eq!(bot(Tactic::Asymmetric).decide(0, &behind, &enemy)[1], Order::Hold);
}

#[test]
fn the_asymmetric_army_waits_at_its_post_behind_its_leader() {
    let bots = [bot(Tactic::Asymmetric), bot(Tactic::Asymmetric)];
    let mut waiting = None;
    Fight::new(Scenario::NAMED[0].1.armies(1), bots).play(|fight| {
        if fight.frames == PATIENCE {
            waiting = Some(fight.armies.clone());
        }
    });
    let [west, east] = waiting.unwrap();
    let way = east.home - west.home;
    assert!(west.place(0).is_within(12.0, west.home + way * 0.25));
    assert!((1..12).all(|unit| (west.place(unit) - west.place(0)).dot(way) < 0.0));
}

#[test]
fn the_asymmetric_leader_retreats_unless_it_is_alone() {
    let (army, enemy) = (dragoons(&[(0.0, 0.0), (-40.0, 90.0)]), dragoons(&[(150.0, 0.0)]));
    assert_eq!(bot(Tactic::Symmetric).decide(0, &army, &enemy)[0], Order::Attack(0));
    assert!(step(Tactic::Asymmetric, &army, &enemy, 0).x < 0.0);
    assert!(step(Tactic::Asymmetric, &army, &enemy, 1).x > 0.0);
    let alone = dragoons(&[(0.0, 0.0)]);
    assert_eq!(bot(Tactic::Asymmetric).decide(0, &alone, &enemy)[0], Order::Attack(0));
}

#[test]
fn the_healthiest_unit_succeeds_a_dead_leader() {
    let mut army = dragoons(&[(0.0, 0.0), (50.0, 0.0), (100.0, 0.0), (150.0, 0.0)]);
    let mut bot = bot(Tactic::Symmetric);
    for (unit, hit_points, shields) in [(1, 100.0, 10.0), (2, 60.0, 60.0), (3, 30.0, 80.0)] {
        (army.units[unit].hit_points, army.units[unit].shields) = (hit_points, shields);
    }
    bot.replace_dead_leader(&army);
    assert_eq!((bot.leader, bot.leaders_lost), (Some(0), 0));
    army.units[0].hit_points = 0.0;
    army.remove_dead();
    bot.replace_dead_leader(&army);
    assert_eq!((bot.leader, bot.leaders_lost), (Some(2), 1));
}

#[test]
fn no_bot_heeds_an_enemy_that_it_cannot_see() {
    let army = dragoons(&[(0.0, 0.0), (-50.0, 0.0)]);
    for (name, tactic) in Tactic::NAMED {
        let orders = |y| bot(tactic).decide(0, &army, &dragoons(&[(600.0, 0.0), (0.0, y)]));
        assert_eq!(orders(257.0), orders(-300.0), "{name}");
        assert_ne!(orders(256.0), orders(-300.0), "{name}");
    }
}

#[test]
fn targets_are_the_nearest_the_weakest_or_the_last() {
    let mut army = dragoons(&[(0.0, 0.0)]);
    let mut enemy = dragoons(&[(100.0, 0.0), (150.0, 0.0), (200.0, 0.0)]);
    (enemy.units[1].shields, enemy.units[2].shields) = (40.0, 0.0);
    army.orders[0] = Order::Attack(2);
    let tactics = [Tactic::Nearest, Tactic::Focus, Tactic::Chase];
    let orders = tactics.map(|tactic| bot(tactic).decide(0, &army, &enemy)[0]);
    assert_eq!(orders, [0, 1, 2].map(Order::Attack));
}

#[test]
fn a_kiting_unit_backs_away_only_while_it_reloads() {
    let (mut army, enemy) = (dragoons(&[(0.0, 0.0)]), dragoons(&[(150.0, 0.0)]));
    assert_eq!(bot(Tactic::Kite).decide(0, &army, &enemy)[0], Order::Attack(0));
    army.units[0].cooldown = 20;
    assert!(step(Tactic::Kite, &army, &enemy, 0).x < 0.0);
}

#[test]
fn encircling_wings_go_round_either_side() {
    let army = dragoons(&[(0.0, 0.0), (0.0, 40.0), (0.0, -40.0)]);
    let ways = [0, 1, 2].map(|it| step(Tactic::Encircle, &army, &dragoons(&[(250.0, 0.0)]), it));
    assert!(ways[0].y.abs() < 1.0 && ways[1].y > 80.0 && ways[2].y < -80.0, "{ways:?}");
}
