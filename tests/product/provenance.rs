//! Who played each game, and with which simulator.

use std::collections::BTreeSet;
use std::fs::File;

use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use uphill::game::Value;
use uphill::{Runner, Study};
use uphill_tables::Table;

use crate::doctored::{Doctored, PROBE_SEEDS};
use crate::support::{Row, Sandbox, real, wait_for};

fn provenance(sandbox: &Sandbox) -> Vec<Row> {
    let file = File::open(sandbox.path("o/provenance.parquet")).unwrap();
    let cell = |(name, field): (String, Field)| match field {
        Field::Bool(value) => Some((name, value.into())),
        Field::Long(value) => Some((name, value.into())),
        Field::Double(value) => Some((name, value.into())),
        Field::Str(value) => Some((name, value.as_str().into())),
        _ => None,
    };
    let rows = SerializedFileReader::new(file).unwrap().into_iter();
    rows.map(|row| row.unwrap().into_columns().into_iter().filter_map(cell).collect()).collect()
}

fn is(row: &Row, column: &str) -> bool {
    row[column] == Value::Bool(true)
}

#[test]
fn each_trial_has_its_worker_and_time_and_a_barred_workers_games_are_listed() {
    let sandbox = Sandbox::with_study(
        "game = 'command'\ncommand = { run = ['sh', 'sim.sh', '{seed}'], deterministic = true }
         validate.final_games = 6",
    );
    // The liar gets past the probes, lies once, and then never ends a game.
    let script = r#"if [ -z "$LIES" ] || [ $1 -lt 100 ]; then echo 1
        elif [ -e "$LIES" ]; then sleep 1000; else : >"$LIES"; echo 9; fi"#;
    sandbox.write("sim.sh", script);
    let (coordinator, work) =
        (sandbox.coordinator("o"), "worker o/ticket --allow-commands --threads 1");
    let liar = sandbox.start(sandbox.command(work).env("LIES", sandbox.path("lied")));
    wait_for("a lie", || sandbox.path("lied").exists().then_some(()));
    sandbox.wait_for_status("o", |status| status["games_done"] == 1);
    let honest = [(); 2].map(|()| sandbox.spawn(work));
    coordinator.wait().expect(0, "it is barred");

    let (rows, trials) = (provenance(&sandbox), sandbox.rows("o", Table::Trials));
    let process =
        |row: &Row| row["worker"].to_string().rsplit_once(':').unwrap().1.parse().unwrap();
    for (number, (row, trial)) in rows.iter().zip(&trials).enumerate() {
        assert_eq!((real(row, "trial"), &row["seed"]), (number as f64, &trial["seed"]));
        assert!(honest.iter().any(|worker| worker.id() == process(row)));
        assert!(real(row, "seconds") > 0.0 && !is(row, "barred"));
    }
    let [lie] = &rows[trials.len()..] else { panic!("{rows:?}") };
    assert!(is(lie, "barred") && !lie.contains_key("trial"));
    assert_eq!((process(lie), real(lie, "score")), (liar.id(), 9.0));
    sandbox.assert_as_undisturbed("o");
}

#[test]
fn a_changed_programs_old_games_are_marked_and_its_final_is_played_again() {
    let sandbox = Sandbox::with_study(
        "game = 'command'\ncommand = { run = ['sh', 'sim.sh', '{x}'], keep = ['*.log'] }
         tune.x = { min = 0, max = 1 }\nsearch = { methods = ['random'], budget = 8, games = 2 }
         validate = { holdout_games = 2, final_games = 4 }",
    );
    sandbox.write("sim.sh", ": >old.log; echo 1");
    sandbox.ok("run s.toml --out o");
    assert!(!sandbox.rows("o", Table::Trials)[0].contains_key("old_simulator"));
    sandbox.write("sim.sh", "echo 3");
    sandbox.write("s.toml", sandbox.read("s.toml").replace("budget = 8", "budget = 12"));
    assert!(
        sandbox.ok("run s.toml --out o --accept-changes").contains("none of them in the final")
    );

    for table in [Table::Trials, Table::Evaluations] {
        let rows = sandbox.rows("o", table);
        assert!(rows.iter().all(|row| is(row, "old_simulator") == (real(row, "score") == 1.0)));
        assert_eq!(BTreeSet::from_iter(rows.iter().map(|it| is(it, "old_simulator"))).len(), 2);
    }
    for row in sandbox.rows("o", Table::Games) {
        assert!(
            real(&row, "score") == 3.0 && !is(&row, "old_simulator") && !row.contains_key("kept")
        );
    }
    let discarded =
        Vec::from_iter(provenance(&sandbox).into_iter().filter(|it| !it.contains_key("trial")));
    assert!(discarded.len() == 4 && discarded.iter().all(|row| is(row, "old_simulator")));
}

#[test]
fn a_changed_games_old_evaluations_are_marked_in_searches_that_workers_drove() {
    const MORE: i64 = 1_000_000;
    let sandbox = Sandbox::new();
    let run = |budget: u64, game: Doctored| {
        let study = Study::parse(&format!(
            "game = 'pacman'\ntune.pill = {{ min = 1, max = 40 }}
             search = {{ methods = ['random'], starts = 300, games = 1, budget = {budget} }}
             validate = {{ holdout_games = 1, final_games = 4 }}"
        ));
        let runner = Runner::new(uphill::catalog().with_game(game)).threads(1).accept_changes(true);
        runner.run(&study.unwrap(), sandbox.path("o")).unwrap();
    };
    run(1, Doctored::honest());
    run(1, Doctored::lying_by(MORE, PROBE_SEEDS));
    run(2, Doctored::lying_by(MORE, PROBE_SEEDS));
    let is_old = |row: &Row| real(row, "score") < MORE as f64;
    let rows = sandbox.rows("o", Table::Evaluations);
    assert!(rows.iter().all(|row| is(row, "old_simulator") == is_old(row)));
    assert_eq!(rows.iter().filter(|row| is_old(row)).count(), 300);
    assert!(!sandbox.rows("o", Table::Games).iter().any(is_old));
}
