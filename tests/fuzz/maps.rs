//! The Moving AI maps and scenarios that `scout` reads.

use fastrand::Rng;
use uphill_game::{File, Game, Job, play_all};
use uphill_scout::Scout;

use crate::mutation::{fuzz, mutate, pick};

const TRIPS: &str = "version 1\n0\tmy.map\t8\t4\t0\t0\t7\t3\t9.1\n1 my.map 8 4 3 2 2 1 1.4\n";
const MAP: &str = "type octile\nheight 4\nwidth 8\nmap\n..@@.G..\n.S.....T\nWW..@...\nWW.O....\n";
const WORDS: [&str; 12] =
    [".", "@", "T", "W", "G", "type", "octile", "width", "height", "map", "version", "\n"];

/// A well-formed map of any small shape, such as one cell, one row, or just over a machine word.
fn drawn(rng: &mut Rng) -> (String, String) {
    let sides = [1, 1, 2, 3, 7, 8, 9, 63, 64, 65];
    let [width, height] = [(); 2].map(|()| sides[rng.usize(..sides.len())]);
    let letters = pick(rng, &[".", ".@", "....@TW", ".@@@@@@@", ".W"]).as_bytes();
    let mut map = format!("type octile\nheight {height}\nwidth {width}\nmap\n");
    for _ in 0..height {
        map.extend(
            (0..width).map(|_| char::from(letters[rng.usize(..letters.len())])).chain(['\n']),
        );
    }
    let ends = [width, height, width, height].map(|side| rng.usize(..side).to_string());
    (map, format!("version 1\n0 my.map {width} {height} {} 1\n", ends.join(" ")))
}

#[test]
fn a_map_can_be_played_and_drawn_or_is_refused_at_its_line() {
    let game = Scout::new();
    let make = |rng: &mut Rng| {
        let (map, trips) = match rng.u8(..3) {
            0 => (mutate(rng, MAP, &WORDS), TRIPS.to_owned()),
            1 => (MAP.to_owned(), mutate(rng, TRIPS, &WORDS)),
            _ => drawn(rng),
        };
        let strategy = pick(rng, &["hierarchical", "frontier", "visual", "random"]);
        (map, rng.bool().then_some(trips), strategy, pick(rng, &["2", "5", "40"]), rng.u64(..100))
    };
    fuzz(600, make, |(map, trips, strategy, sight, seed)| {
        let changes = [("strategy", *strategy), ("sight", sight), ("time_limit", "5")];
        let mut settings = game.schema().assign(game.schema().defaults(), changes).unwrap();
        for (name, text) in [("map", Some(map)), ("scenario", trips.as_ref())] {
            let (place, path) = (game.schema().setting_index(name).unwrap(), format!("my.{name}"));
            if let Some(text) = text {
                settings.set(place, path.as_str().into());
                settings.attach(place, File::new(path, text.as_str()));
            }
        }
        if let Err(why) = game.check(&settings) {
            let why = why.to_string();
            let line = why.split(':').nth(1).and_then(|line| line.parse::<usize>().ok());
            assert!(why.starts_with("my.") && line.is_some(), "{why}");
            assert!(!why.contains(char::is_control), "{why:?}");
            return false;
        }
        let job = Job::new(settings, *seed);
        let film = game.viewer().unwrap().film(&job).unwrap();
        film.frame(film.frames() - 1);
        let outcomes = play_all(game.engine(), [job]).next().unwrap().unwrap();
        assert!(
            outcomes.iter(game.schema()).filter_map(|it| it.1.as_real()).all(f64::is_finite),
            "{outcomes:?}"
        );
        true
    });
}
