//! A worker that returns wrong scores is found out by the others.

use uphill_worker::Error;

use crate::doctored::{Doctored, FINAL_SEEDS, PROBE_SEEDS, Running};
use crate::support::{Process, SMALL_STUDY, Sandbox, wait_for};

/// A coordinator whose searches and playoff were all played by a liar, who is still there.
fn misled(sandbox: &Sandbox) -> (Process, Running) {
    let coordinator = sandbox.coordinator("out");
    let liar = Doctored::lying(PROBE_SEEDS).stalled_from(FINAL_SEEDS).join(sandbox, "out");
    sandbox.wait_for_status("out", |status| status["phase"] == "final");
    (coordinator, liar)
}

#[test]
fn a_third_worker_bars_the_wrong_one_and_its_games_are_redone() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let (coordinator, mut liar) = misled(&sandbox);
    let _honest = [(); 2].map(|()| Doctored::honest().join(&sandbox, "out"));
    assert!(matches!(liar.wait(), Err(Error::Barred(_))));
    coordinator.wait().expect(0, "it is barred");
    sandbox.assert_as_undisturbed("out");
}

/// How long it waits for a third is tested on a simulated clock, in the coordinator's `deadlock.rs`.
#[test]
fn a_disagreement_outlasts_the_coordinator_until_there_is_a_third() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let (coordinator, liar) = misled(&sandbox);
    let honest = Doctored::honest().join(&sandbox, "out");
    wait_for("a disagreement", || coordinator.stderr().find("disagree about the same games"));
    coordinator.signal("TERM");
    coordinator.wait().expect(130, "the same command will resume");
    drop((liar, honest));
    assert!(!sandbox.path("out/games.parquet").exists());

    sandbox.uphill("run s.toml --out out").expect(0, "it is barred");
    sandbox.assert_as_undisturbed("out");
}

#[test]
fn a_disagreement_that_nobody_can_settle_stops_the_study() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let (coordinator, _liar) = misled(&sandbox);
    let others = [Doctored::honest(), Doctored::lying_by(20, PROBE_SEEDS)];
    let _others = others.map(|game| game.join(&sandbox, "out"));
    let ended = coordinator.wait().expect(1, "no third can settle it");
    assert!(ended.stdout.is_empty() && !ended.stderr.contains("barred"), "{ended:#?}");
    assert!(!sandbox.path("out/games.parquet").exists());
}
