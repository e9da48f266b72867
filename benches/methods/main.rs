//! Measures how good a searcher's results really are: one of ours, Optuna's or irace. After each
//! search it prints their mean so far, and its standard error.
//!
//! `cargo bench --bench methods -- PROBLEM SEARCHER GAMES SEARCHES`
//!
//! The rivals are scripts. They print `play SEED VALUE…` for each game that they want, then `go`,
//! and read the costs from one line. `best VALUE…` ends a search.

mod problems;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;

use problems::Problem;
use uphill_game::{Kind, Outcomes, Value};
use uphill_search::{Context, Driver, MethodKind, Methods, Moments, Point, SearchSetup, Seeds};

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let [name, searcher, games, searches] = &arguments[..] else {
        return eprintln!("usage: cargo bench --bench methods -- PROBLEM SEARCHER GAMES SEARCHES");
    };
    let mut problem = Problem::named(name);
    let [games, searches] = [games, searches].map(|count| count.parse().expect("a count"));
    let mut values = Moments::default();
    let mut judge = |problem: &mut Problem, result: Point| {
        values.add(problem.judge(&result, values.count()));
        let (count, mean) = (values.count(), values.mean());
        let error = values.sd().unwrap_or(f64::NAN) / (count as f64).sqrt();
        println!("{name} {searcher} {games} games, {count} searches: {mean:.3} ± {error:.3}");
    };
    let methods = Methods::default();
    let Ok(method) = methods.find(searcher) else {
        return rival(&mut problem, searcher, [games, searches], judge);
    };
    for start in 0..searches {
        let result = ours(&mut problem, method, games, start);
        judge(&mut problem, result);
    }
}

/// One search, with a study's defaults.
fn ours(problem: &mut Problem, method: &MethodKind, games: u64, start: u64) -> Point {
    let (space, budget) = (Arc::new(problem.space()), Some(games));
    let mut seeds = Seeds::new(0).search("", &method.info.name, start);
    let plain = Context::new(&space, space.draw(&mut seeds.rng), seeds.rng);
    let options = method.default_options();
    let context = Context { games: 10, budget, parallel: 64, options, ..plain };
    let mut driver = Driver::new(SearchSetup {
        method: method.clone(),
        context,
        direction: problem.direction(),
        seed: seeds.search,
        holdout_seed: Seeds::new(0).holdout(),
        holdout_games: 1,
        earlier: Vec::new(),
    });
    while !driver.is_finished() {
        let (numbers, games): (Vec<_>, Vec<_>) = std::iter::from_fn(|| driver.take(1))
            .map(|it| (it.number, (it.point, it.seed)))
            .unzip();
        for (number, score) in numbers.into_iter().zip(problem.play(&games)) {
            driver.report(number, score, Outcomes::default());
        }
    }
    driver.take_pieces().pop().and_then(|piece| piece.summary).expect("a summary").best
}

fn rival(
    problem: &mut Problem,
    searcher: &str,
    [games, searches]: [u64; 2],
    mut judge: impl FnMut(&mut Problem, Point),
) {
    let (program, script) = match searcher {
        "optuna-tpe" | "optuna-cmaes" => ("python3", "run_optuna.py"),
        "irace" => ("Rscript", "run_irace.R"),
        _ => panic!("unknown searcher {searcher}"),
    };
    let ranges = problem.space().dimensions.into_iter().map(|dimension| {
        let [min, max] = dimension.range.ends();
        format!("{}:{min}:{max}", if min.kind() == Kind::Int { "i" } else { "r" })
    });
    let mut child = Command::new(program)
        .arg(format!("{}/benches/methods/{script}", env!("CARGO_MANIFEST_DIR")))
        .args([searcher, &games.to_string(), &searches.to_string()])
        .args(ranges)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect(program);

    let mut replies = child.stdin.take().unwrap();
    let mut wanted = Vec::new();
    let point = |words: &[&str]| words.iter().map(|it| Value::Real(it.parse().unwrap())).collect();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        match line.unwrap().split_whitespace().collect::<Vec<_>>()[..] {
            ["play", seed, ref values @ ..] => wanted.push((point(values), seed.parse().unwrap())),
            ["go"] => {
                let scores = problem.play(&std::mem::take(&mut wanted)).into_iter();
                let costs = scores.map(|score| format!("{} ", -problem.direction().merit(score)));
                replies.write_all((costs.collect::<String>() + "\n").as_bytes()).unwrap();
            }
            ["best", ref values @ ..] => judge(problem, point(values)),
            _ => {}
        }
    }
    assert!(child.wait().unwrap().success());
}
