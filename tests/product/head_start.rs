//! How many games `from` saves `race`, on a noisy hill whose top is known.

use uphill::game::{
    Engine, Game, Job, Kind, Outcome, Outcomes, Schema, Setting, Settings, one_by_one,
};
use uphill::method::Moments;
use uphill::{Catalog, Runner, Search, Study};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const TOP: [f64; 4] = [68.0, 35.0, 20.0, 30.0];

/// The games of the old run and of a cold start.
const BUDGET: u64 = 400;

const WHOLE: &str = "{ min = 0, max = 100 }";

/// Each change, with the old study's ranges and instances and the new one's.
const CHANGES: [(&str, [Version; 2]); 5] = [
    ("wider ranges", [(["{ min = 0, max = 60 }"; 4], 4), ([WHOLE; 4], 4)]),
    ("narrower ranges", [([WHOLE; 4], 4), (["{ min = 10, max = 80 }"; 4], 4)]),
    (
        "more choices",
        [
            ([WHOLE, WHOLE, WHOLE, "{ choices = [10, 50, 90] }"], 4),
            ([WHOLE, WHOLE, WHOLE, "{ choices = [10, 30, 50, 70, 90] }"], 4),
        ],
    ),
    ("a new setting", [([WHOLE, WHOLE, WHOLE, ""], 4), ([WHOLE; 4], 4)]),
    ("more instances", [([WHOLE; 4], 4), ([WHOLE; 4], 8)]),
];

type Version = ([&'static str; 4], i64);

struct Hill(Schema);

impl Game for Hill {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn engine(&self) -> Box<dyn Engine> {
        one_by_one(|job| Ok(Outcomes::new([play(job).into(), job.instance_name()])))
    }
}

fn catalog() -> Catalog {
    Catalog::default().with_game(Hill(Schema {
        name: "hill".into(),
        about: String::new(),
        rules: 1,
        settings: NAMES.map(|name| Setting::real(name, "", 0.0..=100.0, 50.0)).into(),
        outcomes: vec![Outcome::new("score", "", Kind::Real), Outcome::instance("", Kind::Int)],
    }))
}

/// How far the mean score is below the top's: nearly 10 far from it.
fn shortfall(settings: &Settings) -> f64 {
    let squares =
        NAMES.iter().zip(TOP).map(|(name, top)| ((settings.real(name) - top) / 50.0).powi(2));
    10.0 * (1.0 - libm::exp(-squares.sum::<f64>()))
}

/// Some instances are easier. The noise has a standard deviation of 1, and no two points share theirs.
fn play(job: &Job) -> f64 {
    let point = NAMES.iter().fold(job.seed, |hash, name| {
        (hash ^ job.settings.real(name).to_bits())
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
    });
    let mut rng = fastrand::Rng::with_seed(point).fork();
    let noise = (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
    job.instance_name().as_real().unwrap() / 4.0 + noise - shortfall(&job.settings)
}

fn study((ranges, instances): Version, seed: u64, budget: u64) -> Study {
    let tuned = NAMES.iter().zip(ranges).filter(|(_, range)| !range.is_empty());
    let tune: String = tuned.map(|(name, range)| format!("tune.{name} = {range}\n")).collect();
    Study::parse(&format!(
        "game = 'hill'\nseed = {seed}\nhill.instances = {:?}\n{tune}search.budget = {budget}
         validate = {{ holdout_games = 1, final_games = 2, generalize = false }}",
        Vec::from_iter(0..instances)
    ))
    .unwrap()
}

fn search(study: &Study) -> f64 {
    let mut search = Search::new(study, &catalog()).unwrap();
    while let Some(trial) = search.ask() {
        search.tell(&trial, play(&trial.job)).unwrap();
    }
    shortfall(&search.result().unwrap().settings)
}

/// Over some seeds, the shortfalls of a cold start, and of a cold and a warm one with 45% of its games.
fn shortfalls([old, new]: [Version; 2], seeds: u64) -> [Moments; 3] {
    let mut all = [Moments::default(); 3];
    for seed in 0..seeds {
        let dir = tempfile::tempdir().unwrap();
        Runner::new(catalog()).threads(1).run(&study(old, seed, BUDGET), dir.path()).unwrap();
        let mut short = study(new, seed, BUDGET * 45 / 100);
        all[0].add(search(&study(new, seed, BUDGET)));
        all[1].add(search(&short));
        short.search.from = vec![dir.path().display().to_string()];
        all[2].add(search(&short));
    }
    all
}

#[test]
fn earlier_games_help_across_wider_ranges() {
    let [_, cold, warm] = shortfalls(CHANGES[0].1, 6);
    assert!(warm.mean() < cold.mean(), "{warm:?} against {cold:?}");
}

#[test]
#[ignore = "it measures the table in docs/stopping.md, which takes over a minute"]
fn measure() {
    for (change, versions) in CHANGES {
        let cell = |it: Moments| {
            format!("{:.3} ± {:.3}", it.mean(), it.sd().unwrap() / (it.count() as f64).sqrt())
        };
        println!("| {change} | {} |", shortfalls(versions, 30).map(cell).join(" | "));
    }
}
