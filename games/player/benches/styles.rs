//! How often the model names the style of agents whose weights are known.
//!
//! `cargo bench --bench styles -- [GAMES [FIRST_SEED]]` plays so many games in each style.

#[path = "../tests/players/mod.rs"]
mod players;

use uphill_player::{Style, StyleMatch, Verdict};

/// No game from here on was looked at while the styles and the test were chosen.
const FRESH_SEEDS: u64 = 1_000_000;
const WHOLE: usize = usize::MAX;

/// What each row is, its further settings, the spread of its weights and the ticks that are read.
const PLAYERS: [(&str, &str, f32, usize); 9] = [
    ("the style's own weights", "", 1.0, WHOLE),
    ("a tenth of the moves random", "slips=0.1", 1.0, WHOLE),
    ("each weight up to 1.5 times more or less", "", 1.5, WHOLE),
    ("both", "slips=0.1", 1.5, WHOLE),
    ("each weight up to 2 times more or less", "", 2.0, WHOLE),
    ("a tenth random, against `legacy`", "slips=0.1 ghosts=legacy", 1.0, WHOLE),
    ("a tenth random, loath to turn back (`inertia=50`)", "slips=0.1 inertia=50", 1.0, WHOLE),
    ("a tenth random, looking 10 tiles ahead", "slips=0.1 depth=10", 1.0, WHOLE),
    ("a tenth random, the first 500 ticks", "slips=0.1", 1.0, 500),
];
const STRANGERS: [&str; 4] =
    ["agent=lookahead slips=1", "agent=nearest", "agent=starter", "agent=influence"];

fn main() {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<u64>().ok());
    let (games, first) = (numbers.next().unwrap_or(100), numbers.next().unwrap_or(FRESH_SEEDS));
    let seeds = first..first + games;

    println!("| player | Wanderer | Manager | Conqueror | sure and right | sure and wrong |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for (name, settings, spread, ticks) in PLAYERS {
        let (mut named, mut sure) = ([0; 3], [0; 2]);
        for (style, named) in Style::ALL.into_iter().zip(&mut named) {
            for seed in seeds.clone() {
                let agent = players::agent(style, spread, seed);
                let style_match = style_match(&format!("{agent} {settings}"), seed, ticks);
                *named += u64::from(style_match.nearest == style);
                sure[usize::from(style_match.nearest != style)] +=
                    u64::from(style_match.verdict == Verdict::Sure);
            }
        }
        row(name, named.map(|it| (it, games)).into_iter().chain(sure.map(|it| (it, 3 * games))));
    }

    println!("\n| player | fits none | too short | close | sure |");
    println!("| --- | --- | --- | --- | --- |");
    for settings in STRANGERS {
        let verdicts: Vec<_> =
            seeds.clone().map(|seed| style_match(settings, seed, WHOLE).verdict).collect();
        let count = |verdict| (verdicts.iter().filter(|&&it| it == verdict).count() as u64, games);
        let kinds = [Verdict::FitsNone, Verdict::TooShort, Verdict::Close, Verdict::Sure];
        row(&format!("`{settings}`"), kinds.map(count));
    }
}

fn style_match(settings: &str, seed: u64, ticks: usize) -> StyleMatch {
    let text: String =
        players::replay_text(settings, seed).split_inclusive('\n').take(ticks).collect();
    StyleMatch::of(&[&players::moves(&text)])
}

fn row(name: &str, shares: impl IntoIterator<Item = (u64, u64)>) {
    let percent = |(part, all)| format!("{:.0}%", 100.0 * part as f64 / all as f64);
    println!("| {name} | {} |", shares.into_iter().map(percent).collect::<Vec<_>>().join(" | "));
}
