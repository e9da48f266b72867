//! Draws and proposals under rules that leave little, down to one point in 10,000.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{Direction, Outcomes, Setting, Value};
use uphill_search::{
    Condition, Context, Dimension, Driver, Methods, Point, Range, Rules, SearchSetup, Space, Step,
};

const UNIT: Range = Range::Real { min: 0.0, max: 1.0, log: false, step: Step::Fixed(0.01) };
const PERCENT: Range = Range::Int { min: 0, max: 100, log: false, step: Step::Fixed(1) };
const SIMPLEX: &str = "a + b + c + d + e + f > 1";

/// Seven settings of one range, from `a` to `g`.
fn space(range: Range, forbid: &str) -> Space {
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    let settings = names.map(|name| match &range {
        Range::Choices(all) => Setting::choice(name, "", all.iter().filter_map(Value::as_text)),
        _ => Setting::real(name, "", 0.0..=100.0, 0.0),
    });
    let dimension = |name: &str| Dimension { name: name.into(), range: range.clone(), start: None };
    let forbid = forbid.split(';').map(|rule| Condition::parse(rule, &settings).unwrap());
    let rules = Rules {
        forbid: forbid.collect(),
        settings: vec![Value::Absent; names.len()],
        tuned: (0..names.len()).collect(),
        ..Rules::default()
    };
    Space { dimensions: names.map(dimension).into(), rules }
}

fn tight_spaces() -> Vec<(&'static str, Space)> {
    let names =
        Range::Choices("0123456789".chars().map(|it| (&*format!("n{it}")).into()).collect());
    let cases = [
        (UNIT, SIMPLEX),
        (UNIT, "a > 0.0001"),
        (UNIT, "a > 0.01 or b < 0.99"),
        (UNIT, "abs(a + b + c - 1) > 0.0001"),
        (UNIT, "(a - 0.3)^2 + (b - 0.6)^2 + (c - 0.5)^2 > 0.03^2"),
        (UNIT, "a >= b; b >= c; c >= d; d >= e; e >= f; f >= g"),
        (UNIT, "floor(a * 100) != 7 or floor(b * 100) != 70"),
        (PERCENT, "a + b + c + d != 100"),
        (PERCENT, "a %% 10 != 0; b %% 10 != 0; c not in [3, 50:53]"),
        (names, "a != 'n3' or b != c or d != e or f != 'n0'"),
    ];
    cases.into_iter().map(|(range, rules)| (rules, space(range, rules))).collect()
}

/// Uniform places, in the middle of the last dimension so that it tells no two points apart.
fn proposals(space: &Space, count: usize) -> Vec<Point> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut place = || Vec::from_iter((0..6).map(|_| rng.random()).chain([0.5]));
    (0..count).map(|_| space.at(&place())).collect()
}

fn distance(space: &Space, a: &[Value], b: &[Value]) -> f64 {
    let gaps = space.place(a).into_iter().zip(space.place(b)).map(|(a, b)| (a - b) * (a - b));
    gaps.sum::<f64>().sqrt()
}

#[test]
fn draws_are_an_even_sample_of_what_is_allowed() {
    let (space, mut rng) = (space(UNIT, SIMPLEX), ChaCha8Rng::seed_from_u64(1));
    let places = Vec::from_iter((0..2000).map(|_| space.place(&space.draw(&mut rng))));
    let largest_gap = |dimension: usize, share_below: fn(f64) -> f64| {
        let mut shares = Vec::from_iter(places.iter().map(|it| share_below(it[dimension])));
        shares.sort_by(f64::total_cmp);
        let gaps = shares.iter().zip(0..).map(|(share, rank)| share - f64::from(rank) / 2000.0);
        gaps.map(f64::abs).fold(0.0, f64::max)
    };
    // Kolmogorov and Smirnov's bound at the 0.1% level.
    assert!((0..6).all(|it| largest_gap(it, |x| 1.0 - libm::pow(1.0 - x, 6.0)) < 0.044));
    assert!(largest_gap(6, |x| x) < 0.044);
}

#[test]
fn the_tightest_rules_give_different_allowed_draws() {
    for (rules, space) in tight_spaces() {
        assert!(space.any_allowed().is_some(), "{rules}");
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let draws = BTreeSet::from_iter((0..20).map(|_| space.draw(&mut rng)));
        assert_eq!(draws.len(), 20, "{rules}");
        assert!(draws.iter().all(|point| space.admit(point).is_ok()), "{rules}");
    }
}

#[test]
fn far_proposals_do_not_collapse() {
    for (rules, space) in tight_spaces() {
        let (proposals, mut seen) = (proposals(&space, 100), BTreeSet::new());
        for proposal in &proposals {
            let played = space.realize(proposal);
            assert!(space.admit(&played).is_ok() && played == space.realize(proposal), "{rules}");
            // Settings that no rule names would tell any points apart.
            let named = space.rules.forbid.iter().flat_map(Condition::settings);
            seen.insert(Vec::from_iter(named.map(|it| played[it].clone())));
        }
        assert!(seen.len() > 55, "{rules}: {}", seen.len());
    }
}

#[test]
fn a_proposal_just_outside_stays_nearby() {
    for (rules, space) in tight_spaces() {
        if matches!(space.dimensions[0].range, Range::Choices(_)) {
            continue;
        }
        let (mut rng, mut ratios) = (ChaCha8Rng::seed_from_u64(1), Vec::new());
        while ratios.len() < 30 {
            let allowed = space.draw(&mut rng);
            let mut place = space.place(&allowed);
            place.iter_mut().for_each(|it| *it += rng.random_range(-0.03..0.03));
            let proposal = space.at(&place);
            if space.admit(&proposal).is_err() {
                let moved = distance(&space, &proposal, &space.realize(&proposal));
                ratios.push(moved / distance(&space, &proposal, &allowed));
            }
        }
        ratios.sort_by(f64::total_cmp);
        assert!(ratios[15] < 1.0 && ratios[27] < 2.0, "{rules}: {ratios:?}");
    }
}

#[test]
fn a_proposal_is_projected_onto_the_boundary() {
    let space = space(UNIT, SIMPLEX);
    let place = vec![0.11, 0.11, 0.21, 0.21, 0.21, 0.21, 0.9];
    let nearest = space.at(&[0.1, 0.1, 0.2, 0.2, 0.2, 0.2, 0.9]);
    let drawn = space.draw_by(&mut ChaCha8Rng::seed_from_u64(1), |_| place.clone());
    assert_eq!(drawn, space.realize(&space.at(&place)));
    assert!(distance(&space, &drawn, &nearest) < 1e-6, "{drawn:?}");
}

#[test]
fn a_start_keeps_its_fixed_values_where_any_point_does() {
    let (mut space, mut rng) = (space(UNIT, SIMPLEX), ChaCha8Rng::seed_from_u64(1));
    space.dimensions[0].start = Some(0.95.into());
    let start = space.allowed_start(&space.middle(), &mut rng).unwrap();
    assert!(start[0] == 0.95.into() && space.admit(&start).is_ok());
    space.dimensions[1].start = Some(0.95.into());
    assert_eq!(space.allowed_start(&space.middle(), &mut rng), None);
}

/// The shares of a start's distance from an allowed goal that are left after each of some climbs.
fn shares_left(space: Space) -> Vec<f64> {
    let (space, mut rng) = (Arc::new(space), ChaCha8Rng::seed_from_u64(1));
    let named = BTreeSet::from_iter(space.rules.forbid.iter().flat_map(Condition::settings));
    let climb = |_| {
        let [start, goal] = [(); 2].map(|()| space.draw(&mut rng));
        let goal = space.place(&goal);
        let mut driver = Driver::new(SearchSetup {
            method: Methods::default().find("climb").unwrap().clone(),
            context: Context { games: 1, ..Context::new(&space, start, rng.clone()) },
            direction: Direction::Minimize,
            seed: 0,
            holdout_seed: 1 << 40,
            holdout_games: 1,
            earlier: Vec::new(),
        });
        while let Some(game) = driver.take(1) {
            assert!(game.number < 20_000, "the climb does not end");
            let place = space.place(&game.point);
            let gaps = named.iter().map(|&it| (place[it] - goal[it]) * (place[it] - goal[it]));
            driver.report(game.number, gaps.sum::<f64>().sqrt(), Outcomes::default());
        }
        let summary = driver.take_pieces().pop().unwrap().summary.unwrap();
        summary.best_holdout / summary.start_holdout
    };
    (0..9).map(climb).collect()
}

#[test]
fn climbs_climb_even_where_no_setting_can_move_alone() {
    for (rules, space) in tight_spaces() {
        // Names take no detours, and these regions are narrower than one stride.
        if matches!(space.dimensions[0].range, Range::Choices(_)) || rules.starts_with("a > 0.0") {
            continue;
        }
        let mut shares = shares_left(space);
        shares.sort_by(f64::total_cmp);
        assert!(shares[4] < 0.3, "{rules}: {shares:?}");
    }
}
