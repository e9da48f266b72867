//! What the tests and the benchmark share: maps of the Moving AI benchmarks' artificial kinds, and
//! settings from words.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{File, Game, Settings};
use uphill_scout::Scout;

pub const STRATEGIES: [&str; 4] = ["hierarchical", "frontier", "visual", "random"];
pub const PATTERNS: [&str; 5] = ["base", "expansion", "turtle", "corridor", "extensions"];

/// The defaults, changed by `name=value` words and with the texts of some files.
pub fn settings(words: &str, files: &[(&str, &str)]) -> Settings {
    let game = Scout::new();
    let changes = words.split_whitespace().map(|word| word.split_once('=').unwrap());
    let mut settings = game.schema().assign(game.schema().defaults(), changes).unwrap();
    for &(name, text) in files {
        let (place, path) = (game.schema().setting_index(name).unwrap(), format!("my.{name}"));
        settings.set(place, path.as_str().into());
        settings.attach(place, File::new(path, text));
    }
    settings
}

/// The text of a map whose ground is where `is_ground` says, by x and y.
pub fn map(width: usize, height: usize, mut is_ground: impl FnMut(usize, usize) -> bool) -> String {
    let mut text = format!("type octile\nheight {height}\nwidth {width}\nmap\n");
    for y in 0..height {
        text.extend((0..width).map(|x| if is_ground(x, y) { '.' } else { '@' }).chain(['\n']));
    }
    text
}

/// Each cell is an obstacle by chance.
pub fn scattered(side: usize, percent: u32) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    map(side, side, |_, _| rng.random_range(0..100) >= percent)
}

/// Square rooms, with a door of one cell in four of five walls.
pub fn rooms(side: usize, room: usize) -> String {
    let (mut rng, count) = (ChaCha8Rng::seed_from_u64(1), side.div_ceil(room));
    let mut door = || {
        if rng.random_bool(0.8) { Some(rng.random_range(1..room as u32) as usize) } else { None }
    };
    let doors: Vec<_> = (0..count * count).map(|_| [door(), door()]).collect();
    map(side, side, |x, y| match (x % room, y % room, doors[y / room * count + x / room]) {
        (0, along, [door, _]) | (along, 0, [_, door]) => door == Some(along),
        _ => true,
    })
}

/// A maze with one way between any two places, and walls of one cell.
pub fn maze(side: usize, corridor: usize) -> String {
    let (mut rng, pitch) = (ChaCha8Rng::seed_from_u64(1), corridor + 1);
    let count = side / pitch;
    // Junctions are at odd places, and the gaps between them are dug depth first.
    let mut dug = vec![vec![false; 2 * count + 2]; 2 * count + 2];
    let mut trail = vec![(1, 1)];
    dug[1][1] = true;
    while let Some(&(x, y)) = trail.last() {
        let ways = [(x + 2, y), (x, y + 2), (x.max(3) - 2, y), (x, y.max(3) - 2)];
        let fresh =
            Vec::from_iter(ways.iter().filter(|(x, y)| *x.max(y) < 2 * count && !dug[*y][*x]));
        if fresh.is_empty() {
            trail.pop();
            continue;
        }
        let (to_x, to_y) = *fresh[rng.random_range(0..fresh.len() as u32) as usize];
        (dug[to_y][to_x], dug[(y + to_y) / 2][(x + to_x) / 2]) = (true, true);
        trail.push((to_x, to_y));
    }
    let place = |along: usize| 2 * (along / pitch) + usize::from(!along.is_multiple_of(pitch));
    map(side, side, |x, y| dug[place(y)][place(x)])
}
