//! The seam between a simulator and whoever wants to see it: films of games, games to play,
//! and still pictures.

use crate::{Color, Invalid, Job, Outcomes, Scene, Settings, Spot};

/// Shows a game. It says what there is to see, and others put that on a screen or in a file.
pub trait Viewer {
    /// Plays one game, which is the very game that an engine plays for this job.
    fn film(&self, job: &Job) -> Result<Box<dyn Film>, Invalid>;

    /// Reads what [`Film::text`] writes, if the game has such a format.
    fn open(&self, _text: &str) -> Option<Result<Box<dyn Film>, BadLine>> {
        None
    }

    /// Starts a game in which a person takes the agent's place, if one can.
    fn live(&self, _job: &Job) -> Option<Result<Box<dyn Live>, Invalid>> {
        None
    }

    /// Pictures for a report, of some settings and the outcomes of their games.
    fn pictures(
        &self,
        _settings: &Settings,
        _games: &mut dyn Iterator<Item = Outcomes>,
    ) -> Vec<Picture> {
        Vec::new()
    }
}

/// One game, frame by frame.
pub trait Film {
    /// How many frames it has: at least one.
    fn frames(&self) -> usize;

    /// Frames a second, at the game's own speed.
    fn rate(&self) -> f64;

    /// Frames are numbered from 0, and their scenes are all of one size.
    fn frame(&self, number: usize) -> Frame;

    /// The whole game in its own file format, if it has one.
    fn text(&self) -> Option<String> {
        None
    }
}

/// A game that a person is playing.
pub trait Live {
    /// Steps a second, at the game's own speed.
    fn rate(&self) -> f64;

    /// The game as it stands.
    fn frame(&self) -> Frame;

    /// Plays on for one frame, by the arrow key that was pressed last.
    fn step(&mut self, arrow: Option<Arrow>) -> Step;
}

/// An arrow key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrow {
    /// ↑
    Up,
    /// →
    Right,
    /// ↓
    Down,
    /// ←
    Left,
}

/// What happened in one frame of a [`Live`] game.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What it adds to the game's recording, which [`Viewer::open`] reads after any step.
    pub text: String,
    /// Whether the player was put somewhere else, and needs a moment.
    pub is_restart: bool,
    /// Whether the game is over.
    pub is_last: bool,
}

/// One moment of a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// What there is to see.
    pub scene: Scene,
    /// A few words and numbers to show under it, such as the score.
    pub status: String,
}

/// A still picture for a report.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// The stem of its file's name.
    pub name: &'static str,
    /// Its heading.
    pub title: String,
    /// A sentence or two on how to read it.
    pub caption: String,
    /// Its shapes.
    pub scene: Scene,
    /// The text over them.
    pub labels: Vec<Label>,
}

/// A line of text over a picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// The middle of its baseline.
    pub at: Spot,
    /// Its height, in the scene's units.
    pub size: f32,
    /// The color of its letters.
    pub color: Color,
    /// What it says.
    pub text: String,
}

/// What is wrong with a file's text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {why}")]
pub struct BadLine {
    /// From 1.
    pub line: usize,
    /// What is wrong there.
    pub why: String,
}
