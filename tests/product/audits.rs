//! A worker that returns wrong scores is found out by the others.

use uphill_worker::Error;

use crate::doctored::{Doctored, FINAL_SEEDS, PROBE_SEEDS, Running};
use crate::support::{Process, SMALL_STUDY, Sandbox};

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

#[test]
fn without_a_third_the_study_stops_until_there_is_one() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let (coordinator, liar) = misled(&sandbox);
    let honest = Doctored::honest().join(&sandbox, "out");
    coordinator.wait().expect(1, "no third can settle it");
    drop((liar, honest));
    assert!(!sandbox.path("out/games.parquet").exists());

    sandbox.uphill("run s.toml --out out").expect(0, "it is barred");
    sandbox.assert_as_undisturbed("out");
}
