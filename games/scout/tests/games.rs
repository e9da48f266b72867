//! Whole games, through the same seam as a study.

mod common;

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use common::{PATTERNS, STRATEGIES, map, maze, rooms, scattered, settings};
use uphill_game::{Game, Job, Outcomes, Settings, Viewer, play_all};
use uphill_scout::Scout;

struct Played(Outcomes);

impl Played {
    fn get(&self, name: &str) -> f64 {
        self.0.values[Scout::new().schema().outcome_index(name).unwrap()].as_score().unwrap()
    }

    fn all<const N: usize>(&self, names: [&str; N]) -> [f64; N] {
        names.map(|name| self.get(name))
    }
}

fn play(settings: Settings, games: u64) -> Vec<Played> {
    let settings = Arc::new(settings);
    let games = (0..games).map(|seed| Job::new(Arc::clone(&settings), seed));
    play_all(Scout::new().engine(), games).map(|it| Played(it.unwrap())).collect()
}

fn drawn(rows: &[&str]) -> String {
    format!(
        "type octile\nheight {}\nwidth {}\nmap\n{}\n",
        rows.len(),
        rows[0].len(),
        rows.join("\n")
    )
}

fn refusal(words: &str, files: &[(&str, &str)]) -> String {
    Scout::new().check(&settings(words, files)).unwrap_err().0
}

#[test]
fn outcomes_are_pinned() {
    let distances = STRATEGIES.map(|strategy| {
        let games = play(settings(&format!("strategy={strategy}"), &[]), 5);
        Vec::from_iter(games.iter().map(|it| format!("{:.2}", it.get("cost")))).join(" ")
    });
    assert_eq!(
        distances,
        [
            "14703.46 12704.93 7184.33 5346.54 13390.75",
            "11084.12 11008.83 6455.25 5020.76 10881.79",
            "19144.53 20119.88 21000.01 5739.96 20721.46",
            "35977.91 36662.49 35756.89 36575.00 34199.72"
        ]
    );
}

#[test]
fn a_game_does_not_depend_on_those_before_it() {
    let sizes = ["width=300 height=200", "width=200 height=300", "width=300 height=200"];
    let games = sizes.map(|size| Job::new(settings(&format!("strategy=frontier {size}"), &[]), 3));
    let played: Vec<_> = play_all(Scout::new().engine(), games).collect();
    assert!(played[0] == played[2] && played[0] != played[1]);
}

#[test]
fn the_frontier_strategies_see_all_of_any_map() {
    let island = |x: usize, y: usize| x != 60 && y != 30 || (x, y) == (60, 5);
    let maps = [
        maze(65, 1),
        maze(128, 7),
        rooms(128, 8),
        scattered(100, 0),
        scattered(100, 38),
        map(100, 70, island),
        map(700, 1, |_, _| true),
        map(1, 130, |_, y| y != 100),
        map(64, 64, |x, y| x == y || x == y + 1),
        map(1, 1, |_, _| true),
    ];
    let files = maps.iter().map(|text| (String::new(), vec![("map", text.as_str())]));
    let sizes = ["width=32 height=32", "width=150 height=128", "width=600 height=32"];
    let patterns = PATTERNS.iter().flat_map(|it| sizes.map(|size| format!("pattern={it} {size}")));
    for (words, files) in files.chain(patterns.map(|words| (words, Vec::new()))) {
        for how in [
            "sight=2",
            "sight=5 toll=1 openness=-1 horizon=9",
            "sight=9 spacing=3 grid=-1 toll=1e-30",
            "sight=40 grid=0 segment=0 level1=0",
        ] {
            for strategy in &STRATEGIES[..2] {
                let words = format!("{words} {how} strategy={strategy} coverage=1 time_limit=1e6");
                let game = &play(settings(&words, &files), 1)[0];
                assert_eq!(
                    game.all(["finished", "explored", "ground", "edges"]),
                    [1.0; 4],
                    "{words}"
                );
            }
        }
        for strategy in &STRATEGIES[2..] {
            let words = format!("{words} sight=5 strategy={strategy} time_limit=20");
            let game = &play(settings(&words, &files), 1)[0];
            assert!(game.get("finished") == 1.0 || game.get("time") == 20.0, "{words}");
        }
    }
}

#[test]
fn what_can_be_seen_is_the_largest_stretch_of_ground_and_its_edges() {
    // Ten cells of ground and one of edge. From any start, a sight of 2 shows three to five.
    let text = drawn(&["..G..S....T@W..O..."]);
    for game in play(settings("sight=2 time_limit=1 speed=0.1", &[("map", &text)]), 30) {
        let [explored, ground, edges] = game.all(["explored", "ground", "edges"]);
        let seen = (10.0 * ground).round() + edges;
        assert!((3.0..=5.0).contains(&seen) && explored == seen / 11.0);
    }
}

#[test]
fn a_corridor_is_walked_to_within_sight_of_both_ends() {
    // Those two places are 79 apart, and the unit need not walk the corridor more than twice.
    let text = map(100, 1, |_, _| true);
    for game in
        play(settings("strategy=frontier sight=10 coverage=1 thinking=0", &[("map", &text)]), 20)
    {
        let [distance, time] = game.all(["distance", "time"]);
        assert!((79.0..=198.0).contains(&distance) && time == distance / 25.0, "{distance}");
    }
}

#[test]
fn a_toll_on_paths_keeps_the_unit_from_chasing_what_lies_behind_a_wall() {
    let text = maze(200, 9);
    let [free, tolled] = ["toll=0", "toll=1"].map(|toll| {
        let games =
            play(settings(&format!("{toll} sight=12 time_limit=1e5"), &[("map", &text)]), 5);
        games.iter().map(|it| it.get("cost")).sum::<f64>()
    });
    assert!(tolled < 0.9 * free, "{tolled} against {free}");
}

#[test]
fn to_fail_costs_more_than_any_finish() {
    for game in play(settings("thinking=5", &[]), 5) {
        assert_eq!(game.all(["finished", "time"]), [0.0, 800.0]);
        assert!(game.get("distance") < 2000.0 && game.get("cost") > 25.0 * 800.0);
    }
}

#[test]
fn a_trip_cuts_no_corner_and_keeps_to_its_terrain() {
    let text = drawn(&["..@.W", "S.@.W", "G...W", "TTTTW"]);
    let trips = ["0 0 3 0", "0 0 0 0", "4 0 4 3", "0 3 3 3", "3 0 4 0", "0 2 0 3"];
    let lines = trips.map(|trip| format!("0\told maps/my.map\t5\t4\t{trip}\t0\n"));
    let scenario = format!("version 1\n{}", lines.concat());
    let games = play(settings("", &[("map", &text), ("scenario", &scenario)]), 6);
    let walked = Vec::from_iter(games.iter().map(|it| it.all(["distance", "finished"])));
    assert_eq!(
        walked,
        [[5.0 + SQRT_2, 1.0], [0.0, 1.0], [3.0, 1.0], [3.0, 1.0], [0.0; 2], [0.0; 2]]
    );
}

#[test]
fn a_scenario_is_refused_only_if_both_its_name_and_its_trips_are_another_maps() {
    let text = drawn(&["..@@T"]);
    let check = |name: &str, misfit: &str, misfits: usize| {
        let line = |trip| format!("0 {name} 5 1 {trip} 1\n");
        let trips = line("0 0 1 0").repeat(10 - misfits) + &line(misfit).repeat(misfits);
        let files = [("map", text.as_str()), ("scenario", &format!("version 1\n{trips}"))];
        Scout::new().check(&settings("", &files)).map_err(|why| why.0)
    };
    for misfit in ["0 0 2 0", "2 0 3 0", "4 0 0 0"] {
        assert_eq!(check("old name.map", misfit, 1), Ok(()));
        assert_eq!(check("maps\\my.map", misfit, 10), Ok(()));
        assert_eq!(
            check("old name.map", misfit, 2).unwrap_err(),
            "my.scenario:10: this is for old name.map, and 2 of the 10 trips do not fit the terrain of my.map"
        );
    }
}

#[test]
fn each_game_names_its_terrain() {
    let names = |settings| {
        Vec::from_iter(play(settings, 5).iter().map(|it| it.0.values.last().unwrap().to_string()))
    };
    assert_eq!(names(settings("width=32 height=32", &[])), PATTERNS);
    assert_eq!(names(settings("width=32 height=32 pattern=turtle", &[])), ["turtle"; 5]);
    assert_eq!(names(settings("", &[("map", &drawn(&["."]))])), ["my.map"; 5]);
}

#[test]
fn a_users_map_refuses_the_settings_of_drawn_ones() {
    for (words, name) in
        [("pattern=turtle", "pattern"), ("width=40", "width"), ("height=40", "height")]
    {
        let why = refusal(words, &[("map", &drawn(&["."]))]);
        assert!(why.starts_with(&format!("`{name}` is for drawn maps")), "{why}");
    }
}

#[test]
fn line_ends_and_blank_lines_change_nothing() {
    let clean = rooms(40, 8);
    let saved = clean.replace('\n', " \r\n").replace("map", "\r\nmap") + "\r\n\r\n";
    let [a, b] = [clean, saved].map(|text| play(settings("sight=4", &[("map", &text)]), 1));
    assert_eq!(a[0].0, b[0].0);
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    let good = drawn(&["..@", "..."]);
    for (text, words) in [
        (String::new(), "my.map:1: a Moving AI map begins with `type octile`"),
        (
            good.replace("height 2", "height 4097"),
            ":2: the height must be a whole number from 1 to",
        ),
        (good.replace("width 3", "width 0"), ":3: the width must be"),
        (good.replace("width 3\n", ""), ":3: expected the lines"),
        (good.replace("..@", ".é@"), ":5: 'é' in column 2 is none of the terrains .GSWT@O"),
        (good.replace("..@", ".."), ":5: the width is 3, but this row has 2"),
        (good.replace("height 2", "height 3"), ":6: the map ends after 2 of its 3 rows"),
        (good.replace("height 2", "height 1"), ":6: the height is 1, but the rows go on"),
        (good.replace('.', "W"), "the map has no ground"),
    ] {
        let why = refusal("", &[("map", &text)]);
        assert!(why.contains(words), "{why}");
    }
    for (text, words) in [
        ("0 a 3 2 0 0 1 1 1", "my.scenario:1: a Moving AI scenario begins with `version 1`"),
        ("version 1\n", ":1: the scenario has no trips"),
        ("version 1\n0 a 3 2 0 0 1 1", ":2: expected a bucket"),
        ("version 1\n\n0 a 3 2 0 -1 1 1 1", ":3: 0 and -1 must be whole numbers"),
        ("version 1\n0 a\x1b 3 2 0 0 1 1 1", ":2: this has a control character"),
        ("version 1\n0 a 3 2 0 0 1 2 1", ":2: x 1, y 2 is off the map"),
        ("version 1\n0 a 2 3 0 0 1 1 1", ":2: this is for a map of 2 by 3, but my.map is 3 by 2"),
    ] {
        let why = refusal("", &[("map", &good), ("scenario", text)]);
        assert!(why.contains(words), "{why}");
    }
    assert_eq!(refusal("", &[("scenario", "")]), "a `scenario` needs its `map`");
    assert!(refusal("speed=1000 time_limit=1e6", &[]).contains("up to 100000000"));
}

#[test]
fn a_film_is_small_and_ends_as_the_game_does() {
    for words in ["width=1500 height=1000 time_limit=3000", "width=32 height=32"] {
        let settings = settings(words, &[]);
        let film = Scout::new().film(&Job::new(settings.clone(), 0)).unwrap();
        let (last, game) = (film.frame(film.frames() - 1), &play(settings, 1)[0]);
        assert!(film.frames() <= 251 && last.scene.size.iter().all(|&side| side <= 420.0));
        let [time, distance] = game.all(["time", "distance"]);
        assert!(last.status.starts_with(&format!("{time:.0} s   {distance:.0} cells")), "{words}");
    }
}
