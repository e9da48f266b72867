//! Lets a person play a game on a screen, and records it as it goes.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use uphill_game::{Arrow, Live};

use crate::{Key, Screen};

/// How often a still picture is drawn again, in case the terminal has changed its size.
const REFRESH: Duration = Duration::from_millis(200);

enum Status {
    Waiting,
    Playing,
    Over,
    Unrecorded(io::Error),
}

/// Plays until a key quits, and returns that key. Each frame is written to `record` before it is
/// shown, so the record is whole however the process ends.
pub fn play(
    game: &mut dyn Live,
    speed: f64,
    mut screen: Screen,
    record: &mut impl Write,
) -> io::Result<Key> {
    let period = Duration::from_secs_f64(1.0 / (game.rate() * speed));
    let (mut status, mut arrow) = (Status::Waiting, None);
    loop {
        // A slow terminal slows the game, which is fairer than frames that nobody saw.
        let due = Instant::now() + if matches!(status, Status::Playing) { period } else { REFRESH };
        screen.draw(&game.frame(), &status.help())?;
        while let Some(key) = screen.key(due.saturating_duration_since(Instant::now())) {
            let pressed = as_arrow(&key);
            arrow = pressed.or(arrow);
            status = match (status, &key) {
                (Status::Unrecorded(why), key) if Screen::quits(key) => return Err(why),
                (_, quit) if Screen::quits(quit) => return Ok(key),
                (Status::Playing, Key::Char(' ')) => Status::Waiting,
                (Status::Waiting, key) if pressed.is_some() || *key == Key::Char(' ') => {
                    Status::Playing
                }
                (status, _) => status,
            };
        }
        if let Status::Playing = status {
            let step = game.step(arrow);
            status = match record.write_all(step.text.as_bytes()) {
                Err(why) => Status::Unrecorded(why),
                Ok(()) if step.is_last => Status::Over,
                Ok(()) if step.is_restart => Status::Waiting,
                Ok(()) => Status::Playing,
            };
            if step.is_restart {
                arrow = None;
            }
        }
    }
}

impl Status {
    fn help(&self) -> String {
        match self {
            Self::Waiting => "press an arrow key to play  q quit".to_owned(),
            Self::Playing => "←↑→↓ steer  space pause  q quit".to_owned(),
            Self::Over => "game over  q quit".to_owned(),
            Self::Unrecorded(why) => format!("cannot record: {why}  q quit"),
        }
    }
}

fn as_arrow(key: &Key) -> Option<Arrow> {
    match key {
        Key::ArrowUp | Key::Char('w') => Some(Arrow::Up),
        Key::ArrowRight | Key::Char('d') => Some(Arrow::Right),
        Key::ArrowDown | Key::Char('s') => Some(Arrow::Down),
        Key::ArrowLeft | Key::Char('a') => Some(Arrow::Left),
        _ => None,
    }
}
