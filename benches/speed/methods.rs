//! What the methods themselves cost, on a noisy bowl that takes no time to play.

use std::fmt::Write;
use std::time::Instant;

use uphill_game::Outcomes;
use uphill_search::SearchId;

use crate::support::{Study, header};

/// Each column's number of settings and its budget.
const SIZES: [(usize, u64); 4] = [(5, 3000), (5, 300_000), (100, 3000), (100, 300_000)];

pub fn report() {
    let columns = SIZES.map(|(settings, budget)| format!("{settings} settings, {budget} games"));
    header(&format!("µs a game | {}", columns.join(" | ")));
    for method in ["race", "cmaes", "random", "climb"] {
        let best = |size| (0..3).map(|_| microseconds(method, size)).fold(f64::INFINITY, f64::min);
        println!("| `{method}` | {} |", SIZES.map(|it| format!("{:.2}", best(it))).join(" | "));
    }
}

fn microseconds(method: &str, (settings, budget): (usize, u64)) -> f64 {
    let mut text = format!(
        "game = 'command'\ncommand.serve = ['true']\nsearch = {{ methods = ['{method}'], budget = {budget} }}\n"
    );
    (0..settings).for_each(|it| writeln!(text, "tune.x{it} = {{ min = -1, max = 2 }}").unwrap());
    let (plan, mut rng) = (Study::new(&text).plan(), fastrand::Rng::with_seed(0));

    let (began, mut played) = (Instant::now(), 0);
    let mut driver =
        plan.driver(SearchId { arm: 0, method: 0, start: 0 }, Some(budget), Vec::new());
    while let Some(games) = driver.take(u64::MAX) {
        let depth: f64 = games.point.iter().filter_map(|it| it.as_real()).map(|x| x * x).sum();
        for game in 0..games.count {
            driver.report(games.number + game, rng.f64() - depth, Outcomes::default());
        }
        played += games.count;
        driver.take_pieces();
    }
    began.elapsed().as_secs_f64() * 1e6 / played as f64
}
