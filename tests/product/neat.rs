//! Evolving networks, and the agents that they steer.

use std::fs;

use uphill_tables::Table;

use crate::doctored::Doctored;
use crate::support::{Sandbox, real};

const STUDY: &str = "game = 'pacman'
set.agent = 'network'
tune.network = {}
validate = { holdout_games = 3, final_games = 20 }
[search]
population = 12
games = 2
";

/// She heads for the nearest pill: each of its directions feeds that direction's output.
const GREEDY: &str = r#"{"inputs": 20, "outputs": 4, "links": [
    [11, 21, 1], [12, 22, 1],
    [13, 23, 1], [14, 24, 1]]}"#;

fn study(generations: u32) -> String {
    format!("{STUDY}generations = {generations}\n")
}

fn play(sandbox: &Sandbox, words: &str) -> serde_json::Value {
    serde_json::from_str(&sandbox.ok(&format!("play pacman {words} --format json"))).unwrap()
}

#[test]
fn the_champion_is_saved_drawn_and_played_again() {
    let sandbox =
        Sandbox::with_study(&format!("compare.ghosts = ['legacy', 'random']\n{}", study(6)));
    let summary = sandbox.ok("run s.toml --out out");
    assert!(
        summary.contains("network=networks/champion-random.json") && !summary.contains("links")
    );
    assert_eq!(sandbox.list("out/networks"), ["champion-legacy.json", "champion-random.json"]);

    let evaluations = sandbox.rows("out", Table::Evaluations);
    let generations = evaluations[..72].iter().map(|row| real(row, "iteration") as usize);
    assert!(generations.eq((0..72).map(|evaluation| evaluation / 12)));
    let game = &sandbox.rows("out", Table::Games)[0];
    let words = "agent=network ghosts=legacy network=out/networks/champion-legacy.json";
    let played = play(&sandbox, &format!("{words} --seed {}", game["seed"]));
    assert_eq!(played["ticks"], real(game, "ticks"));
    assert_eq!(played["score"], real(game, "score"));
    let from_file = sandbox.ok(&format!("replay pacman {words} --seed 5 --out -"));
    assert!(from_file == sandbox.ok("replay out ghosts=legacy --seed 5 --out -"));

    let links =
        |arm| sandbox.read(&format!("out/networks/champion-{arm}.json")).matches('[').count() - 1;
    let drawn = sandbox.read("out/plots/network.svg").matches("class=\"link\"").count();
    assert_eq!(drawn, links("legacy") + links("random"));
    let page = sandbox.read("out/report.html");
    assert!(page.contains("Fitness by generation") && !page.contains("&quot;links"));
    fs::remove_dir_all(sandbox.path("out/networks")).unwrap();
    sandbox.ok("analyze out");
    assert!(page == sandbox.read("out/report.html") && sandbox.list("out/networks").len() == 2);
}

#[test]
fn a_killed_and_grown_evolution_ends_as_an_undisturbed_one() {
    let sandbox = Sandbox::with_study(&study(10));
    let coordinator = sandbox.coordinator("out");
    let worker = Doctored::tiring(130).join(&sandbox, "out");
    sandbox.wait_for_status("out", |status| status["games_done"].as_u64() > Some(60));
    drop((coordinator, worker));
    sandbox.ok("run s.toml --out out --threads 3");

    sandbox.write("s.toml", study(12));
    fs::remove_file(sandbox.path("out/ticket")).unwrap();
    let coordinator = sandbox.coordinator("out");
    let mut worker = Doctored::honest().join(&sandbox, "out");
    worker.wait().unwrap();
    coordinator.wait().expect(0, "search.generations was 10, and is now 12");
    assert!(worker.played() < 10 * 24, "{} games", worker.played());
    sandbox.assert_as_undisturbed("out");
    let champion = |dir| sandbox.read(&format!("{dir}/networks/champion.json"));
    assert_eq!(champion("out"), champion("undisturbed"));
}

#[test]
fn neat_and_a_network_need_each_other() {
    let numbers = "game = 'pacman'\ntune.pill = { min = 1, max = 9 }\n[search]\nbudget = 90\n";
    for (study, why) in [
        (format!("{STUDY}methods = ['race']"), "`race` cannot evolve a network: use `neat`"),
        (
            format!("{STUDY}table = 'a.csv'"),
            "s.toml:8: search.table: no method can evolve a network from a table",
        ),
        (format!("{STUDY}budget = 900"), "`neat` takes `generations` in place of this"),
        (
            format!("{STUDY}elitism = 1.5"),
            "search.elitism: `elitism` must be a number from 0 to 1, not 1.5",
        ),
        (format!("tune.pill.choices = [1]\n{STUDY}"), "`network` is evolved alone"),
        (STUDY.replace("{}", "{ min = 1 }"), "a network to evolve takes no keys"),
        (STUDY.replace("games = 2\n", "games = 90000"), "a generation has 1080000 games"),
        (format!("{numbers}methods = ['neat']"), "`neat` needs a network under [tune]"),
        (format!("{numbers}population = 9"), "`neat` is not among the `methods`"),
    ] {
        Sandbox::with_study(&study).uphill("run s.toml").expect(2, why);
    }
}

#[test]
fn a_network_file_is_read_as_people_save_it_or_refused_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("clean.json", GREEDY);
    sandbox.write("saved.json", format!("\u{feff}{}\r\n\r\n", GREEDY.replace('\n', "\r\n")));
    let clean = play(&sandbox, "agent=network network=clean.json");
    assert_eq!(clean, play(&sandbox, "agent=network network=saved.json"));
    assert!(clean["pills"].as_u64() > Some(100) && clean["path_decisions"] == 0, "{clean}");

    for (text, why) in [
        (
            GREEDY.replace("[13, 23", "[13, 3"),
            "bad.json:3: the link from 13 to 3 leads into an input",
        ),
        (GREEDY[..60].to_owned(), "bad.json:2: this is not a network"),
        (GREEDY.replace("20", "19"), "bad.json: the network has 19 inputs and 4 outputs, not 20"),
    ] {
        sandbox.write("bad.json", text);
        sandbox.uphill("play pacman agent=hybrid network=bad.json").expect(2, why);
    }
    sandbox.uphill("play pacman agent=hybrid").expect(2, "the agent `hybrid` needs a `network`");
}
