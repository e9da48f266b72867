//! What a finished study's tables hold, and that nothing but the study file decides it.

use std::collections::{BTreeMap, BTreeSet};

use uphill_game::Value;
use uphill_pacman::Pacman;
use uphill_search::{Moments, SEED_LIMIT};
use uphill_tables::Table;

use crate::support::{Row, SMALL_STUDY, Sandbox, real};

fn matching<'a>(rows: &'a [Row], like: &Row, columns: &[&str]) -> Vec<&'a Row> {
    rows.iter().filter(|row| columns.iter().all(|column| row[*column] == like[*column])).collect()
}

/// The first of the rows with the highest value in `column`.
fn best<'a>(rows: &[&'a Row], column: &str) -> &'a Row {
    rows.iter().rev().max_by_key(|row| &row[column]).unwrap()
}

fn assert_replays(sandbox: &Sandbox, row: &Row) {
    let [metric, power, pill, seed, games] =
        ["metric", "power", "pill", "seed", "games"].map(|it| &row[it]);
    let csv = sandbox.ok(&format!(
        "play s.toml metric={metric} power={power} pill={pill} --seed {seed} --games {games} --format csv"
    ));
    let score = |line: &str| line.split(',').nth(1).unwrap().parse::<f64>().unwrap();
    let scores: Vec<_> = csv.lines().skip(1).map(score).collect();
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
    assert_eq!(real(row, "score"), mean);
    assert!((real(row, "sd") - (squares / (scores.len() - 1) as f64).sqrt()).abs() < 1e-8);
}

#[test]
fn the_tables_follow_from_one_another() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    let summary = sandbox.ok("run s.toml");
    assert!(summary.contains("manhattan") && summary.contains("climb"), "{summary}");
    let [starts, evaluations, playoff, games] =
        [Table::Starts, Table::Evaluations, Table::Playoff, Table::Games]
            .map(|it| sandbox.rows("runs/s", it));
    assert_eq!((starts.len(), games.len()), (2 * 2 * 4, 2 * 3 * 130));

    for search in &starts {
        let own = matching(&evaluations, search, &["metric", "method", "start"]);
        let counts = [own.len(), 3 * own.len()].map(|count| count as f64);
        assert_eq!(["evaluations", "games"].map(|column| real(search, column)), counts);
        for column in ["power", "pill", "score"] {
            assert_eq!(search[&format!("start_{column}")], own[0][column]);
            assert_eq!(search[&format!("best_{column}")], best(&own, "score")[column]);
        }
        let pair = matching(&starts, search, &["metric", "start"]);
        assert_eq!(pair[0]["games"], pair[1]["games"], "random gets the climb's games");
    }

    for pick in games.iter().step_by(130) {
        let search = if pick["pick"] == "champion".into() {
            let rounds = matching(&playoff, pick, &["metric"]);
            let last = best(&rounds, "round");
            let winner = best(&matching(&playoff, last, &["metric", "round"]), "score");
            matching(&starts, winner, &["metric", "method", "start"])[0]
        } else {
            best(&matching(&starts, pick, &["metric", "method"]), "best_score")
        };
        assert_eq!([&pick["method"], &pick["pill"]], [&search["method"], &search["best_pill"]]);
        assert_eq!(pick["seed"], games[0]["seed"]);
    }

    let quarter = |row: &Row| row["seed"].as_int().unwrap() as u64 / (SEED_LIMIT / 4);
    let quarters: [BTreeSet<u64>; 3] =
        [&evaluations, &playoff, &games].map(|rows| rows.iter().map(quarter).collect());
    assert_eq!(quarters, [0, 2, 3].map(|quarter| BTreeSet::from([quarter])));

    evaluations
        .iter()
        .step_by(41)
        .chain(&playoff[..2])
        .for_each(|row| assert_replays(&sandbox, row));
}

#[test]
fn threads_workers_and_engines_change_nothing() {
    let sandbox = Sandbox::with_study(SMALL_STUDY);
    // They start before there is a ticket.
    let workers = [1, 2, 3]
        .map(|threads| sandbox.spawn(&format!("worker shared/ticket --threads {threads}")));
    sandbox.ok("coordinator s.toml --out shared");
    for worker in workers {
        worker.wait().expect(0, "the study is done");
    }
    sandbox.assert_as_undisturbed("shared");

    for engine in Pacman::engines() {
        let mut run = sandbox.command(&format!("run s.toml --threads 5 --out {engine}"));
        sandbox.start(run.env("UPHILL_ENGINE", engine)).wait().expect(0, engine);
        sandbox.assert_same_tables(engine, "undisturbed");
    }
}

#[test]
fn large_evaluations_are_shared_out_and_span_pieces() {
    let study = SMALL_STUDY.replace("starts = 4\ngames = 3", "games = 1500\nbudget = 4500");
    let study = study.replace(r#""path", "manhattan""#, r#""path""#).replace(r#", "random""#, "");
    let sandbox = Sandbox::with_study(&study);
    sandbox.ok("run s.toml --threads 3");
    let evaluations = sandbox.rows("runs/s", Table::Evaluations);
    assert_eq!(evaluations.len(), 3);
    assert_replays(&sandbox, &evaluations[2]);
    assert_eq!(sandbox.rows("runs/s", Table::Playoff), [], "a lone entrant does not play");
}

#[test]
fn a_minimising_study_keeps_its_scores_as_they_are() {
    let sandbox = Sandbox::with_study(&format!("minimize = \"ticks\"\n{SMALL_STUDY}"));
    sandbox.ok("run s.toml");
    let evaluations = sandbox.rows("runs/s", Table::Evaluations);
    for search in sandbox.rows("runs/s", Table::Starts) {
        let own = matching(&evaluations, &search, &["metric", "method", "start"]);
        assert_eq!(Some(&search["best_score"]), own.iter().map(|row| &row["score"]).min());
        assert!(real(&search, "best_score") > 0.0);
    }
}

#[test]
fn without_tuning_each_arm_is_its_own_champion() {
    let study = "game = 'pacman'\n[compare]\nghosts = ['legacy', 'aggressive']\nlure = [2, 1.0]\n\
                 [validate]\nfinal_games = 20";
    let sandbox = Sandbox::with_study(study);
    sandbox.ok("run s.toml");
    assert_eq!(sandbox.rows("runs/s", Table::Starts), []);

    let games = sandbox.rows("runs/s", Table::Games);
    let mut scores: BTreeMap<_, Moments> = BTreeMap::new();
    for game in &games {
        assert_eq!((game.get("method"), &game["pick"]), (None, &Value::from("champion")));
        scores
            .entry((game["ghosts"].to_string(), game["lure"].as_int()))
            .or_default()
            .add(real(game, "score"));
    }
    assert_eq!(
        (scores.len(), &games[0]["ghosts"], &games[0]["lure"]),
        (4, &"aggressive".into(), &1.into())
    );
    let played = sandbox
        .ok(&format!("play pacman ghosts=legacy lure=2 --games 20 --seed {}", games[0]["seed"]));
    let mean = scores[&("legacy".into(), Some(2))].mean();
    assert!(played.contains(&format!(" {mean:.2} ")), "{mean} in {played}");
}
