//! Recorded games of agents whose weights are known, for the tests and the benchmark.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use uphill_game::{Game, Job, Viewer};
use uphill_pacman::Pacman;
use uphill_player::{Feature, LookaheadConfig, Move, PlayerModel, Recording, Style};

/// The settings of an agent in a style, with each weight up to `spread` times more or less.
pub fn agent(style: Style, spread: f32, seed: u64) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let weights = Feature::ALL.map(|feature| {
        let factor = libm::powf(spread, rng.random_range(-1.0..1.0));
        format!("{}={}", feature.setting().name, style.weights().0[feature] * factor)
    });
    format!("agent=lookahead {}", weights.join(" "))
}

pub fn replay_text(settings: &str, seed: u64) -> String {
    let game = Pacman::new();
    let changes = settings.split_whitespace().filter_map(|word| word.split_once('='));
    let settings = game.schema().assign(game.schema().defaults(), changes).unwrap();
    game.film(&Job::new(settings, seed)).unwrap().text().unwrap()
}

/// With the model's default look-ahead.
pub fn moves(text: &str) -> Vec<Move> {
    let settings = PlayerModel::new().schema().defaults();
    Recording::read(text).unwrap().moves(&LookaheadConfig::new(&settings))
}
