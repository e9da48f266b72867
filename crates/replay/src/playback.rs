//! Plays a film on a screen, at the keyboard's command.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use uphill_game::Film;

use crate::{Clip, Key, Screen};

const REFRESH: Duration = Duration::from_millis(40);
const SLOWEST: f64 = 1.0 / 16.0;
const FASTEST: f64 = 64.0;
/// How far the up and down keys jump, in seconds of the game.
const JUMP: f64 = 10.0;

const KEYS: &str = "space pause  ←→ step  ↑↓ jump  +- speed  q quit";

/// Plays until a key quits, and returns that key.
pub fn watch(film: &dyn Film, clip: &Clip, mut screen: Screen) -> io::Result<Key> {
    let mut playback = Playback::new(clip, film.rate());
    let mut then = Instant::now();
    loop {
        let help = format!("{}  {KEYS}", playback.describe(film.frames()));
        screen.draw(&film.frame(playback.frame()), &help)?;
        let key = screen.key(REFRESH.saturating_sub(then.elapsed()));
        let now = Instant::now();
        playback.pass(now - std::mem::replace(&mut then, now));
        match key {
            Some(key) if Screen::quits(&key) => return Ok(key),
            Some(key) => playback.press(&key),
            None => {}
        }
    }
}

/// Where a film stands, and how it moves.
struct Playback {
    frames: Range<usize>,
    rate: f64,
    /// In frames.
    place: f64,
    speed: f64,
    paused: bool,
}

impl Playback {
    fn new(Clip { frames, speed, .. }: &Clip, rate: f64) -> Self {
        let place = frames.start as f64;
        Self { frames: frames.clone(), rate, place, speed: *speed, paused: false }
    }

    fn frame(&self) -> usize {
        self.place as usize
    }

    fn is_at_end(&self) -> bool {
        self.frame() + 1 == self.frames.end
    }

    fn shift(&mut self, frames: f64) {
        let Range { start, end } = self.frames;
        self.place = (self.place + frames).clamp(start as f64, (end - 1) as f64);
    }

    fn pass(&mut self, time: Duration) {
        if !self.paused {
            self.shift(time.as_secs_f64() * self.rate * self.speed);
            self.paused = self.is_at_end();
        }
    }

    fn press(&mut self, key: &Key) {
        match key {
            Key::Char(' ') if self.is_at_end() => {
                (self.place, self.paused) = (self.frames.start as f64, false);
            }
            Key::Char(' ') => self.paused = !self.paused,
            Key::ArrowRight | Key::Char('.') => self.step(1.0),
            Key::ArrowLeft | Key::Char(',') => self.step(-1.0),
            Key::ArrowUp => self.shift(JUMP * self.rate),
            Key::ArrowDown => self.shift(-JUMP * self.rate),
            Key::Char('+' | '=') => self.speed = (self.speed * 2.0).min(FASTEST),
            Key::Char('-' | '_') => self.speed = (self.speed / 2.0).max(SLOWEST),
            _ => {}
        }
    }

    fn step(&mut self, frames: f64) {
        self.paused = true;
        self.shift(frames);
    }

    fn describe(&self, all: usize) -> String {
        let state = if self.paused { "paused" } else { "playing" };
        format!(
            "{:>digits$}/{all} {state:7} {}x",
            self.frame() + 1,
            self.speed,
            digits = all.to_string().len()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_pause_step_jump_and_change_the_speed() {
        let mut playback = Playback::new(&Clip { frames: 0..500, speed: 1.0, zoom: 1 }, 25.0);
        for (key, a_second_later) in [
            (Key::Tab, " 26/500 playing 1x"),
            (Key::Char('+'), " 76/500 playing 2x"),
            (Key::Char(' '), " 76/500 paused  2x"),
            (Key::Char(' '), "126/500 playing 2x"),
            (Key::ArrowRight, "127/500 paused  2x"),
            (Key::ArrowDown, "  1/500 paused  2x"),
            (Key::ArrowLeft, "  1/500 paused  2x"),
            (Key::ArrowUp, "251/500 paused  2x"),
            (Key::Char('-'), "251/500 paused  1x"),
            (Key::Char(' '), "276/500 playing 1x"),
            (Key::ArrowUp, "500/500 paused  1x"),
            (Key::Char(' '), " 26/500 playing 1x"),
        ] {
            playback.press(&key);
            playback.pass(Duration::from_secs(1));
            assert_eq!(playback.describe(500), a_second_later, "after {key:?}");
        }
    }
}
