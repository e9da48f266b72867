//! A model of whoever played recorded games of Ms. Pac-Man: the look-ahead agent predicts each move.
//!
//! A [`Recording`] gives [`Move`]s, each with the plans that she had, so trying other [`Weights`] on
//! them is cheap. [`fit()`] finds the weights that predict the most, and [`StyleMatch`] names the
//! nearest [`Style`]. [`PlayerModel`] is the [`Game`] whose instances are recordings, so any study
//! can tune the agent to them too.
//!
//! ```
//! use uphill_game::{Game, Job, Viewer};
//! use uphill_pacman::Pacman;
//! use uphill_player::{LookaheadConfig, Recording, Scorecard, Weights};
//!
//! // The look-ahead agent stands in for a person, so its own weights predict every move.
//! let pacman = Pacman::new();
//! let settings = pacman.schema().assign(pacman.schema().defaults(), [("agent", "lookahead")])?;
//! let text = pacman.film(&Job::new(settings.clone(), 3))?.text().unwrap();
//!
//! let moves = Recording::read(&text)?.moves(&LookaheadConfig::new(&settings));
//! let weights = Weights::new(&settings);
//! let card = Scorecard::of([&moves[..]], |_, it| it.predict(&weights));
//! assert_eq!(card.all.accuracy(), 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fit;
mod predictions;
mod recording;
mod scorecard;
mod style;

use std::sync::{Arc, Mutex};

pub use fit::{CrossFit, fit};
pub use predictions::Prediction;
pub use recording::{Move, Recording};
pub use scorecard::{HitStats, Scorecard};
pub use style::{SignTest, Style, StyleMatch, Verdict};
use uphill_game::{
    Capabilities, Engine, File, Game, Invalid, Job, Kind, Outcome, Outcomes, Phase, Schema,
    Setting, Settings, Value, one_by_one,
};
use uphill_pacman::agent::lookahead;
pub use uphill_pacman::agent::lookahead::{Feature, LookaheadConfig, Weights};
pub use uphill_pacman::maze::Direction;

/// Of so many blocks of moves, the searches get two, and the final one. The other chooses a champion.
const PARTS: usize = 4;

/// Raise this with any change that could alter an outcome.
const RULES_VERSION: u32 = 1;

/// One game predicts moves of one recording. The job's phase decides which moves.
#[derive(Clone, Debug)]
pub struct PlayerModel(Schema);

/// A recording, and its moves as they were last foreseen. While only weights are tuned, its trees
/// are built once.
struct CachedRecording {
    recording: Recording,
    latest: Mutex<Option<(LookaheadConfig, Arc<[Move]>)>>,
}

impl PlayerModel {
    /// The game, whose settings are `recording` and those of the look-ahead agent.
    pub fn new() -> Self {
        let recording = Setting::file("recording", "Ms. Pac-Man's replay text");
        let real = |name, about| Outcome::new(name, about, Kind::Real);
        Self(Schema {
            name: "player".into(),
            about: "Predicts the moves in recorded games of Ms. Pac-Man by looking ahead".into(),
            rules: RULES_VERSION,
            settings: [vec![recording], lookahead::settings()].concat().into(),
            outcomes: vec![
                real("score", "The percentage of moves predicted"),
                real("junction_score", "The same at junctions alone, or 0 without any"),
                real("keep_going", "The percentage that the guess that she keeps going gets"),
                real("mean_run", "The mean length of a run of right predictions"),
                Outcome::new("moves", "How many moves were predicted", Kind::Int),
                Outcome::instance("The recording's name", Kind::Text),
            ],
        })
    }
}

impl Default for PlayerModel {
    fn default() -> Self {
        Self::new()
    }
}

impl Game for PlayerModel {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn check(&self, settings: &Settings) -> Result<(), Invalid> {
        let file = recording(settings)?;
        if CachedRecording::of(file)?.moves(LookaheadConfig::new(settings)).len() < PARTS {
            return Err(Invalid(format!("{}: it has fewer than {PARTS} moves", file.name)));
        }
        Ok(())
    }

    fn engine(&self) -> Box<dyn Engine> {
        one_by_one(|job| Ok(play(job)?))
    }

    /// A recording always scores the same, so it must count as one sample.
    fn capabilities(&self) -> Capabilities {
        Capabilities { seeded: false, ..Capabilities::default() }
    }
}

fn play(job: &Job) -> Result<Outcomes, Invalid> {
    let (file, weights) = (recording(&job.settings)?, Weights::new(&job.settings));
    let moves = CachedRecording::of(file)?.moves(LookaheadConfig::new(&job.settings));
    let is_held_out = job.instance.as_ref().is_some_and(|instance| instance.is_held_out);
    let blocks = if is_held_out { vec![&*moves] } else { share(&moves, job.phase) };
    let card = Scorecard::of(blocks.iter().copied(), |_, it| it.predict(&weights));
    let plain = Scorecard::of(blocks, |_, it| it.onward);
    Ok(Outcomes::new([
        Value::Real(100.0 * card.all.accuracy()),
        Value::Real(100.0 * card.junctions.accuracy()),
        Value::Real(100.0 * plain.all.accuracy()),
        Value::Real(card.all.mean_run()),
        Value::Int(card.all.moves as i64),
        file.name.as_str().into(),
    ]))
}

fn recording(settings: &Settings) -> Result<&File, Invalid> {
    settings
        .file("recording")?
        .ok_or_else(|| Invalid("`recording` must name some recorded games".into()))
}

/// The blocks of moves that a phase has to itself. A move always gets the same prediction,
/// so only other moves are fresh.
fn share(moves: &[Move], phase: Phase) -> Vec<&[Move]> {
    let (first, stride) = match phase {
        Phase::Search => (0, PARTS / 2),
        Phase::Holdout | Phase::Playoff => (1, PARTS),
        Phase::Final => (3, PARTS),
    };
    moves.chunks((moves.len() / PARTS).clamp(1, fit::BLOCK)).skip(first).step_by(stride).collect()
}

impl CachedRecording {
    fn of(file: &File) -> Result<Arc<Self>, Invalid> {
        file.parsed(|text| Ok(Self { recording: Recording::read(text)?, latest: Mutex::default() }))
    }

    fn moves(&self, config: LookaheadConfig) -> Arc<[Move]> {
        let latest = || self.latest.lock().expect("nothing panics while it is held");
        if let Some((known, moves)) = &*latest()
            && *known == config
        {
            return Arc::clone(moves);
        }
        // The lock is not held meanwhile, so that threads with other settings need not wait.
        let moves: Arc<[_]> = self.recording.moves(&config).into();
        *latest() = Some((config, Arc::clone(&moves)));
        moves
    }
}
