//! Whole studies against the bare engine and `uphill play`, in ticks a second on every core.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use uphill_game::{Job, Value, play_all};
use uphill_study::Plan;
use uphill_tables::{Field, RowBatch, Table, Tables};

use crate::support::{Study, cores, header, play_rate};
use crate::ticks::METRICS;

/// The tables keep no ticks of a search's games, so about this many games are played again.
const SAMPLED_GAMES: f64 = 200_000.0;

const THESIS: &str = include_str!("../../examples/thesis.toml");

type Games = Vec<Job>;

pub fn report() {
    header("study | games | time | peak memory | ticks a second | of `play` | of the bare engine");
    row("the thesis", THESIS);
    let tuned = THESIS.split("[search]").next().unwrap();
    let tuned = tuned.replace(r#", "euclidean", "manhattan""#, "");
    for search in ["budget = 3000", "budget = 30000", "budget = 300000"] {
        let text = format!("search = {{ {search} }}\n{tuned}");
        row(&format!("one `race`, `{search}`"), &text);
    }
}

fn row(label: &str, text: &str) {
    let study = Study::new(text);
    let (plan, usage, games) = (study.plan(), study.watch("run s.toml"), study.games_done());

    // Arms play about as many games each, but not as many ticks.
    let (mut sampled, mut ticks, mut engine_seconds, mut play_seconds) = (0.0, 0.0, 0.0, 0.0);
    for (arm, arm_games) in plan.design.arms.iter().zip(sample(&plan, &study.out(), games)) {
        let (arm_ticks, took) = replay(&plan, &arm_games);
        let metric = format!("metric={}", arm.values[0]);
        let (_, weights) = METRICS.iter().find(|it| it.1.starts_with(&metric)).unwrap();
        sampled += arm_games.len() as f64;
        ticks += arm_ticks;
        engine_seconds += took;
        play_seconds += arm_ticks / play_rate(&format!("{weights} --games 100000"));
    }
    let rate = ticks / sampled * games / usage.seconds;
    let [of_play, of_engine] = [play_seconds, engine_seconds].map(|it| 100.0 * rate * it / ticks);
    println!(
        "| {label} | {games} | {:.1} s | {:.0} MB | {:.0} million | {of_play:.0}% | {of_engine:.0}% |",
        usage.seconds,
        usage.peak_megabytes,
        rate / 1e6
    );
}

/// For each arm, games like an even sample of the study's, from every phase. Good settings play
/// longer games, and the later phases have more of them.
fn sample(plan: &Plan, out: &Path, games: f64) -> Vec<Games> {
    let tables = Tables::open(out).unwrap();
    let (mut arms, mut seeds) = (vec![Games::new(); plan.design.arms.len()], 0..);
    let mut add = |table, setting: fn(usize) -> Field, count: &dyn Fn(&RowBatch) -> u64| {
        let mut cursor = tables.cursor(table, &table.fields(tables.layout()));
        for row in (0..tables.rows(table)).step_by((games / SAMPLED_GAMES).ceil() as usize) {
            let batch = cursor.read(row..row + 1).next().unwrap().unwrap();
            let value = batch.value(Field::Compare(0), 0).unwrap();
            let arm = plan.design.arms.iter().position(|arm| arm.values[0] == value).unwrap();
            let settings = Arc::new(plan.design.settings(arm, &point(plan, &batch, setting)));
            let seeds = seeds.by_ref().take(count(&batch) as usize);
            arms[arm].extend(seeds.map(|seed| Job::new(Arc::clone(&settings), seed)));
        }
    };
    for table in [Table::Evaluations, Table::Playoff] {
        add(table, Field::Setting, &|row| row.ints(Field::Games)[0] as u64);
    }
    let held_out = plan.validation.holdout_games;
    let moved = |row: &RowBatch| {
        point(plan, row, Field::StartSetting) != point(plan, row, Field::BestSetting)
    };
    add(Table::Starts, Field::StartSetting, &|_| held_out);
    add(Table::Starts, Field::BestSetting, &|row| held_out * u64::from(moved(row)));
    add(Table::Games, Field::Setting, &|_| 1);
    arms
}

fn point(plan: &Plan, row: &RowBatch, setting: fn(usize) -> Field) -> Vec<Value> {
    (0..plan.design.tuned().len()).map(|place| row.value(setting(place), 0).unwrap()).collect()
}

/// The ticks in some games, and the seconds that engines on every core take for them.
fn replay(plan: &Plan, games: &Games) -> (f64, f64) {
    let column = plan.game.schema().outcome_index("ticks").unwrap();
    let ticks = |games: &[_]| -> f64 {
        let played = play_all(plan.game.engine(), games.iter().cloned());
        played.map(|outcomes| outcomes.unwrap().values[column].as_real().unwrap()).sum()
    };
    // The engine builds its tables on first use.
    ticks(&games[..games.len().min(2000)]);
    let threads = cores();
    let timed = |thread| {
        let own: Games =
            games.chunks(10).skip(thread).step_by(threads).flatten().cloned().collect();
        let began = Instant::now();
        (ticks(&own), began.elapsed().as_secs_f64() / threads as f64)
    };
    std::thread::scope(|scope| {
        let shares: Vec<_> =
            (0..threads).map(|thread| scope.spawn(move || timed(thread))).collect();
        shares
            .into_iter()
            .map(|share| share.join().unwrap())
            .fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1))
    })
}
