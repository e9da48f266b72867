//! Holds every engine to games that were recorded on the competition framework.

use std::fs::{self, File};
use std::io::read_to_string;
use std::thread;

use flate2::read::GzDecoder;
use uphill_game::{Game, Job, Outcomes, Settings, Value, play_all};
use uphill_pacman::{Episode, Pacman, Setup};

fn settings<'a>(changes: impl IntoIterator<Item = (&'a str, &'a str)>) -> Settings {
    let game = Pacman::new();
    game.schema().assign(game.schema().defaults(), changes).unwrap()
}

/// Each row's job and its outcomes.
fn recorded_games() -> Vec<(Job, Outcomes)> {
    let game = Pacman::new();
    let mut table = csv::Reader::from_path("tests/data/games.csv").unwrap();
    let header = table.headers().unwrap().clone();
    let schema = game.schema();
    let seed_column = header.iter().position(|name| name == "seed").unwrap();
    let (recorded, decisions) = schema.outcomes.split_at(header.len() - seed_column - 1);
    assert!(recorded.iter().map(|outcome| &*outcome.name).eq(header.iter().skip(seed_column + 1)));

    let read = |row: csv::StringRecord| {
        let given = header.iter().zip(&row).take(seed_column).filter(|(_, text)| !text.is_empty());
        let outcomes = row.iter().skip(seed_column + 1).map(|x| Value::Int(x.parse().unwrap()));
        // The recorded agents count no decisions.
        let outcomes = outcomes.chain(decisions.iter().map(|_| Value::Int(0)));
        (Job::new(settings(given), row[seed_column].parse().unwrap()), outcomes.collect())
    };
    table.records().map(|row| read(row.unwrap())).collect()
}

#[test]
fn every_engine_plays_the_recorded_games() {
    let (games, expected): (Vec<_>, Vec<_>) = recorded_games().into_iter().unzip();
    assert_eq!(games.len(), 4880);
    let check = |name| {
        let engine = Pacman::with_engine(name).unwrap().engine();
        let played: Vec<_> = play_all(engine, games.clone()).map(Result::unwrap).collect();
        assert_eq!(played.len(), expected.len());
        for ((played, expected), game) in played.iter().zip(&expected).zip(&games) {
            assert_eq!(played, expected, "{name} on {game:?}");
        }
    };
    thread::scope(|scope| {
        for name in Pacman::engines() {
            scope.spawn(move || check(name));
        }
    });
}

/// The settings and the seed in a name such as `influence-path-vs-starter-seed1.txt.gz`.
fn traced_game(file_name: &str) -> (Settings, u64) {
    let (player, rest) = file_name.strip_suffix(".txt.gz").unwrap().split_once("-vs-").unwrap();
    let (ghosts, seed) = rest.split_once("-seed").unwrap();
    let (agent, metric) = player.split_once('-').unwrap_or((player, "path"));
    let thesis_weights = match metric {
        "path" => ["109", "382", "400", "10"],
        "euclidean" => ["279", "106", "292", "26"],
        _ => ["43", "123", "273", "33"],
    };
    let weights = ["power", "ghost", "edible", "pill"].into_iter().zip(thesis_weights);
    let players = [("agent", agent), ("ghosts", ghosts), ("metric", metric)];
    (settings(weights.chain(players)), seed.parse().unwrap())
}

#[test]
fn the_plain_engine_follows_the_traces_tick_by_tick() {
    let traces: Vec<_> = fs::read_dir("tests/data/traces").unwrap().map(Result::unwrap).collect();
    assert_eq!(traces.len(), 8);
    for trace in traces {
        let name = trace.file_name().into_string().unwrap();
        let (settings, seed) = traced_game(&name);
        let text = read_to_string(GzDecoder::new(File::open(trace.path()).unwrap())).unwrap();
        let mut lines = text.lines();
        let mut play = Episode::new(&Setup::new(&settings).unwrap(), seed).unwrap();
        assert_eq!(Some(&*play.state().replay_line()), lines.next(), "{name}");
        while let Some(state) = play.tick() {
            assert_eq!(Some(&*state.replay_line()), lines.next(), "{name}");
        }
        assert_eq!(lines.next(), None, "{name} goes on");
    }
}
