//! Pac-Man's replays, as the viewer and the player model read them.

use fastrand::Rng;
use uphill_game::{BadLine, Game, Job, Viewer};
use uphill_pacman::Pacman;
use uphill_player::{LookaheadConfig, PlayerModel, Recording, Weights};

use crate::mutation::{fuzz, mutate};

const WORDS: [&str; 10] =
    ["UP", "DOWN", "LEFT", "RIGHT", "NEUTRAL", "true", "false", "978", "1292", "3000"];

/// Makes damaged stretches of a real game.
fn stretches() -> impl Fn(&mut Rng) -> String {
    let game = Pacman::new();
    let text = game.film(&Job::new(game.schema().defaults(), 1)).unwrap().text().unwrap();
    let lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    move |rng| {
        let start = rng.usize(..lines.len() - 6);
        let mut rows: Vec<Vec<_>> = lines[start..start + 6]
            .iter()
            .map(|line| line.split(',').map(str::to_owned).collect())
            .collect();
        if rng.bool() {
            return mutate(rng, &lines[start..start + 6].concat(), &WORDS);
        }
        // The same damage in every line gets past the checks between lines.
        for _ in 0..rng.u8(1..4) {
            let field = rng.usize(..rows[0].len() - 1);
            let value = match rng.u8(..3) {
                0 => lines[rng.usize(..lines.len())].split(',').nth(field).unwrap().to_owned(),
                1 => rows[0][field].replace(|c: char| c.is_ascii_digit(), "0"),
                _ => mutate(rng, &rows[0][field], &WORDS),
            };
            rows.iter_mut().for_each(|row| row[field].clone_from(&value));
        }
        rows.iter().map(|row| row.join(",")).collect()
    }
}

fn assert_points_into(text: &str, BadLine { line, why }: &BadLine) {
    assert!((1..=text.lines().count().max(1)).contains(line), "{line}: {why}");
    assert!(!why.contains(char::is_control), "{why:?}");
}

#[test]
fn a_replay_can_be_drawn_and_saved_or_is_refused_at_its_line() {
    let game = Pacman::new();
    fuzz(1500, stretches(), |text| match game.open(text) {
        Some(Ok(film)) => {
            (0..film.frames().min(8)).for_each(|number| drop(film.frame(number)));
            let saved = film.text().unwrap();
            assert_eq!(game.open(&saved).unwrap().ok().unwrap().text(), Some(saved));
            true
        }
        Some(Err(bad)) => {
            assert_points_into(text, &bad);
            false
        }
        None => false,
    });
}

#[test]
fn a_recording_can_be_predicted_or_is_refused_at_its_line() {
    let settings = PlayerModel::new().schema().defaults();
    let (config, weights) = (LookaheadConfig::new(&settings), Weights::new(&settings));
    fuzz(1500, stretches(), |text| match Recording::read(text) {
        Ok(recording) => {
            let guesses =
                Vec::from_iter(recording.moves(&config).iter().map(|it| it.predict(&weights)));
            assert!(!guesses.is_empty());
            true
        }
        Err(bad) => {
            assert_points_into(text, &bad);
            false
        }
    });
}
