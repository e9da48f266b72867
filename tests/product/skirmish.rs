//! The game `skirmish`, and its two examples at a small size.

use std::fs;

use crate::support::Sandbox;

/// Runs an example with 100 fights in place of each 10,000, and returns its summary.
fn run_small(sandbox: &Sandbox, example: &str) -> serde_json::Value {
    sandbox.write("s.toml", sandbox.ok(&format!("example {example}")).replace("0000", "00"));
    sandbox.ok("run s.toml --out out");
    serde_json::from_str(&sandbox.read("out/summary.json")).unwrap()
}

#[test]
fn a_game_with_no_score_has_an_outcome_of_its_own_to_tune() {
    for (game, goal) in [("skirmish", "maximize won"), ("scout", "minimize cost")] {
        let sandbox = Sandbox::with_study(&format!("game = '{game}'"));
        assert!(sandbox.ok("check s.toml").contains(goal));
    }
}

#[test]
fn the_comparison_gives_a_win_rate_for_each_pairing_and_shows_a_fight() {
    let sandbox = Sandbox::new();
    let summary = run_small(&sandbox, "skirmish");
    let champions = summary["champions"].as_array().unwrap();
    assert_eq!(champions.len(), 20);
    assert!(champions.iter().all(|it| it["final"]["rate"] == true && it["final"]["n"] == 100));
    assert_eq!(champions[0]["arm"]["bot"], "asymmetric");
    assert_eq!(champions[0]["arm"]["opponent"], "chase");

    sandbox.ok("replay out bot=symmetric opponent=kite scenario=mixed --to 50 --out a.gif");
    for gif in ["out/pictures/median-game.gif", "a.gif"] {
        assert!(fs::read(sandbox.path(gif)).unwrap().starts_with(b"GIF89a"));
    }
}

#[test]
fn tuned_fields_beat_the_defaults_on_fresh_fights() {
    let summary = run_small(&Sandbox::new(), "skirmish-tune");
    let rate = |picks: &str| {
        let mut picks = summary[picks].as_array().unwrap().iter();
        picks.find(|it| it["arm"]["opponent"] == "nearest").unwrap()["final"]["mean"].as_f64()
    };
    assert!(rate("champions") > rate("baselines"), "{summary}");
}

#[test]
fn a_mistaken_setting_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.uphill("play skirmish opponent=kiet").expect(2, "did you mean `kite`?");
    sandbox.uphill("play skirmish post=1.5").expect(2, "`post` must be a number from 0 to 1");
}
