//! The agents `dijkstra`, `network` and `hybrid`.

use std::fs;
use std::sync::Arc;

use uphill_game::{File, Game, Job, Settings, play_all};
use uphill_pacman::agent::{self, Agent};
use uphill_pacman::maze::{Direction, Point};
use uphill_pacman::{Ghost, Pacman, Setup, State};

/// It is read at run time, so that the crate compiles without the rest of the repository.
const CHAMPION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/champion.json");

fn settings(words: &str) -> Settings {
    let game = Pacman::new();
    let (schema, changes) = (game.schema(), words.split(' ').filter_map(|it| it.split_once('=')));
    let mut settings = schema.assign(schema.defaults(), changes).unwrap();
    let champion = File::new("champion", fs::read_to_string(CHAMPION).unwrap());
    settings.attach(schema.setting_index("network").unwrap(), champion);
    settings
}

/// Each game's score, and its decisions by escape, path and network.
fn play(words: &str, games: u64) -> Vec<[i64; 4]> {
    let settings = Arc::new(settings(words));
    let played =
        play_all(Pacman::new().engine(), (0..games).map(|it| Job::new(Arc::clone(&settings), it)));
    played
        .map(|it| [0, 9, 10, 11].map(|place| it.as_ref().unwrap().values[place].as_int().unwrap()))
        .collect()
}

/// A new agent's first move, with her and some threats at these points of the first maze.
fn first_move(
    words: &str,
    her: (u8, u8, Direction),
    threats: &[(u8, u8, Direction)],
) -> (Option<Direction>, Box<dyn Agent>) {
    let mut state = State::new(0);
    let node =
        |x, y| state.maze.nodes().find(|&it| state.maze.point(it) == Point { x, y }).unwrap();
    (state.pacman, state.heading) = (node(her.0, her.1), Some(her.2));
    for (ghost, &(x, y, way)) in state.ghosts.iter_mut().zip(threats) {
        *ghost = Ghost { node: node(x, y), heading: Some(way), ..Ghost::default() };
    }
    let settings = settings(words);
    let setup = Setup::new(&settings).unwrap();
    let mut agent = agent::create(&setup).unwrap();
    (agent.choose(&state), agent)
}

/// A failure here means that stored studies would resume with other games: raise the version of the
/// rules, or undo the change.
#[test]
fn games_are_pinned() {
    let games = ["dijkstra", "network", "hybrid"].map(|agent| play(&format!("agent={agent}"), 2));
    let rules = [[24710, 50, 2325, 0], [33040, 50, 4361, 0]];
    let network = [[7060, 0, 0, 575], [5780, 0, 0, 625]];
    let hybrid = [[44990, 33, 5633, 36], [46270, 24, 5913, 100]];
    assert_eq!(games, [rules, network, hybrid]);
}

#[test]
fn the_hybrids_network_decides_seldom_and_with_a_threshold_of_0_always() {
    let but_escapes = |games: Vec<[i64; 4]>| games.into_iter().map(|it| [it[0], it[2], it[3]]);
    let alone = but_escapes(play("agent=network", 5));
    assert!(alone.eq(but_escapes(play("agent=hybrid threshold=0 danger=0", 5))));
    let (rules, hybrid) = (play("agent=dijkstra", 5), play("agent=hybrid", 5));
    assert!(rules.iter().all(|game| game[3] == 0));
    assert!(hybrid.iter().all(|game| (1..game[2] / 20).contains(&game[3])), "{hybrid:?}");
}

#[test]
fn she_turns_from_a_danger_unless_a_power_pill_is_much_nearer() {
    use Direction::{Down, Left, Right, Up};
    // The bottom row, and then the left edge, with a power pill at (4, 108).
    for (her, threat, way) in [
        ((68, 116, Left), (52, 116, Right), Right),
        ((4, 112, Up), (4, 96, Down), Up),
        ((4, 112, Up), (4, 104, Down), Down),
    ] {
        let (chosen, agent) = first_move("agent=dijkstra", her, &[threat]);
        assert_eq!((chosen, agent.decisions().escape), (Some(way), 1), "{her:?} {threat:?}");
    }
    let (_, behind_one_that_leaves) =
        first_move("agent=dijkstra", (68, 116, Left), &[(52, 116, Left)]);
    assert_eq!(behind_one_that_leaves.decisions().escape, 0);
}

#[test]
fn the_network_decides_when_she_is_caught_between_two_threats() {
    use Direction::{Left, Right};
    let threats = [(32, 116, Right), (76, 116, Left)];
    for (threats, by_network) in [(&threats[..1], 0), (&threats[..], 1)] {
        let decisions = first_move("agent=hybrid", (56, 116, Left), threats).1.decisions();
        assert_eq!((decisions.network, decisions.path), (by_network, 1 - by_network));
    }
}
