//! `uphill replay`, as far as it writes files.

use std::fs::{self, File};
use std::io::read_to_string;
use std::path::Path;

use flate2::read::GzDecoder;
use uphill_tables::Table;

use crate::support::{SMALL_STUDY, Sandbox, real};

const SHORT_GAME: &str = "replay pacman agent=nearest ghosts=aggressive --seed 6";

#[test]
fn replay_text_is_the_frameworks_and_opens_again() {
    let sandbox = Sandbox::new();
    let traces = Path::new(env!("CARGO_MANIFEST_DIR")).join("games/pacman/tests/data/traces");
    for (name, settings) in [
        ("influence-path-vs-starter-seed1", ""),
        ("influence-path-vs-starter-seed251", ""),
        (
            "influence-euclidean-vs-starter-seed2",
            "metric=euclidean power=279 ghost=106 edible=292 pill=26",
        ),
        (
            "influence-manhattan-vs-starter-seed3",
            "metric=manhattan power=43 ghost=123 edible=273 pill=33",
        ),
        ("starter-vs-legacy-seed4", "agent=starter ghosts=legacy"),
        ("starter-vs-legacy2-seed5", "agent=starter ghosts=legacy2"),
        ("nearest-vs-aggressive-seed6", "agent=nearest ghosts=aggressive"),
        ("nearest-vs-random-seed7", "agent=nearest ghosts=random"),
    ] {
        let file = File::open(traces.join(format!("{name}.txt.gz"))).unwrap();
        let trace = read_to_string(GzDecoder::new(file)).unwrap();
        let seed = name.rsplit_once("seed").unwrap().1;
        sandbox.ok(&format!("replay pacman {settings} --seed {seed} --out game.txt"));
        assert!(sandbox.read("game.txt") == trace.split_once('\n').unwrap().1, "{name}");
        sandbox.write("trace.txt", &trace);
        assert!(sandbox.ok("replay trace.txt --out -") == trace, "{name}");
    }
}

#[test]
fn a_recording_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let clean = sandbox.ok(&format!("{SHORT_GAME} --out -"));
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others = [format!("\u{feff}{clean}\n"), clean.replace('\n', " \r\n"), clean.to_uppercase()];
    for saved in others.map(String::into_bytes).into_iter().chain([utf16]) {
        sandbox.write("saved.txt", saved);
        assert!(sandbox.ok("replay saved.txt --out -") == clean);
    }
}

#[test]
fn a_bad_recording_or_request_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let clean = sandbox.ok(&format!("{SHORT_GAME} --out -"));
    let three: String = clean.split_inclusive('\n').take(3).collect();
    for (text, why) in [
        ("", "bad.txt: line 1: it is empty"),
        (&three[..three.len() - 50], "bad.txt: line 3: a Pac-Man replay has 35 fields"),
        (&three.replacen("1292", "1293", 5), "line 1: field 10 must be a node of the maze"),
        (&three.replace(",1111,", ",111,"), "line 1: field 27 must be 4 ones and zeros"),
    ] {
        sandbox.write("bad.txt", text);
        sandbox.uphill("replay bad.txt --out x.gif").expect(2, why);
    }
    for (args, why) in [
        ("bad.txt --seed 1 --out x.gif", "takes no settings and no seed"),
        ("gone.txt --out x.gif", "gone.txt"),
        ("pacman", "needs a terminal"),
        ("pacman powr=1 --out x.gif", "`power`"),
        ("pacman --out x.toml", "must end in .gif or .txt"),
        ("pacman --from 99999 --out x.gif", "past the last frame"),
        ("pacman --to 9 --out x.txt", "a whole game"),
        ("pacman --out nowhere/x.txt", "cannot write"),
        ("pacman --keyboard", "--out"),
        ("pacman --keyboard --out x.gif", "needs a .txt"),
        ("pacman --keyboard --out bad.txt", "never written over"),
        ("pacman --keyboard --out nowhere/x.txt", "cannot write"),
        ("pacman --keyboard --out x.txt", "needs a terminal"),
        ("bad.txt --keyboard --out x.txt", "a new game"),
    ] {
        sandbox.uphill(&format!("replay {args}")).expect(2, why);
    }
    assert_eq!(sandbox.list(""), ["bad.txt"]);
}

#[test]
fn a_recording_and_its_game_give_the_same_gif() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("{SHORT_GAME} --out game.txt"));
    sandbox.ok(&format!("{SHORT_GAME} --to 90 --out played.gif"));
    sandbox.ok("replay game.txt --to 90 --out read.gif");
    let [played, read] = ["played.gif", "read.gif"].map(|it| fs::read(sandbox.path(it)).unwrap());
    assert!(played.starts_with(b"GIF89a") && played == read);
}

#[test]
fn a_folder_shows_its_champions_median_game() {
    let sandbox = Sandbox::with_study(&format!("{SMALL_STUDY}\n[set]\nghosts = \"legacy\"\n"));
    sandbox.ok("run s.toml --out out");
    let games = sandbox.rows("out", Table::Games);
    let mut arms = ["path", "manhattan"].map(|metric| {
        let theirs = games
            .iter()
            .filter(|it| it["metric"] == metric.into() && it["pick"] == "champion".into());
        let mut scores: Vec<_> = theirs.map(|game| real(game, "score") as u64).collect();
        scores.sort();
        let text = sandbox.ok(&format!("replay out metric={metric} --out -"));
        let last = text.lines().last().unwrap().split(',').nth(2).unwrap();
        assert_eq!(last, scores[(scores.len() - 1) / 2].to_string());
        (scores.iter().sum::<u64>(), text)
    });
    arms.sort();
    assert!(sandbox.ok("replay out --out -") == arms[1].1);
    sandbox.uphill("replay out metric=euclidean --out -").expect(2, "no champion for such an arm");
}
