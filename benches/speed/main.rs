//! Every figure in docs/speed.md, as Markdown tables.
//!
//! `cargo bench --bench speed [-- SECTION…]`. The peers are timed in the same run if they are there:
//! Optuna and Polars by `python3`, and the Java framework by the command in `UPHILL_PEER`.

mod coordinator;
mod methods;
mod programs;
mod scale;
mod starting;
mod support;
mod thesis;
mod ticks;

use std::fs;

const SECTIONS: [(&str, fn()); 7] = [
    ("ticks", ticks::report),
    ("thesis", thesis::report),
    ("starting", starting::report),
    ("scale", scale::report),
    ("methods", methods::report),
    ("coordinator", coordinator::report),
    ("programs", programs::report),
];

fn main() {
    let (flags, chosen): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it == "--bench");
    if flags.is_empty() {
        // `cargo test --all-targets` runs this too.
        return;
    }
    for name in &chosen {
        uphill_game::Unknown::position("section", name, SECTIONS.map(|it| it.0))
            .unwrap_or_else(|why| panic!("{why}"));
    }
    let processor = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = processor.lines().find_map(|it| it.strip_prefix("model name")?.split(": ").nth(1));
    let (cores, gigahertz) = (support::cores(), support::gigahertz());
    println!("{cores} cores of {}, at {gigahertz:.1} GHz.", model.unwrap_or("this machine"));
    for (name, report) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|it| it == name) {
            println!("\n## {name}");
            report();
        }
    }
}
