//! A model of whoever played recorded games of Ms. Pac-Man: the look-ahead agent predicts each move.
//!
//! [`Player`] is the [`Game`] whose instances are recordings, so any study can tune the agent to
//! them. [`fit`] and [`Likeness`] do the usual work without a study.

mod fit;
mod marks;
mod recording;
mod style;

use std::sync::{Arc, Mutex};

pub use fit::{CrossFit, fit};
pub use marks::{Marks, Scorecard};
pub use recording::{Move, Recording};
pub use style::{Duel, Likeness, Style, Verdict};
use uphill_game::{
    Engine, Game, INSTANCE, Invalid, Kind, Named, Outcome, Outcomes, Schema, Setting, Settings,
    Value, one_by_one,
};
use uphill_pacman::agent::lookahead;
pub use uphill_pacman::agent::lookahead::{Feature, Foresight, Weights};
pub use uphill_pacman::maze::Direction;

/// Raise this with any change that could alter an outcome.
const RULES_VERSION: u32 = 1;

/// One game predicts every move of one recording. Its seed only chooses the recording.
#[derive(Clone, Debug)]
pub struct Player(Schema);

/// A recording, and its moves as they were last foreseen. While only weights are tuned, its trees
/// are built once.
struct Instance {
    recording: Recording,
    latest: Mutex<Option<(Foresight, Arc<[Move]>)>>,
}

impl Player {
    pub fn new() -> Self {
        let recording = Setting::file("recording", "Ms. Pac-Man's replay text");
        let real = |name, about| Outcome::new(name, about, Kind::Real);
        Self(Schema {
            name: "player".into(),
            about: "Predicts the moves in recorded games of Ms. Pac-Man by looking ahead".into(),
            rules: RULES_VERSION,
            settings: [vec![recording], lookahead::settings()].concat(),
            outcomes: vec![
                real("score", "The percentage of moves predicted"),
                real("junction_score", "The same at junctions alone, or 0 without any"),
                real("keep_going", "The percentage that the guess that she keeps going gets"),
                real("mean_run", "The mean length of a run of right predictions"),
                Outcome::new("moves", "Moves in the recording", Kind::Int),
                // A recording always scores the same, so it must count as one sample.
                Outcome::new(INSTANCE, "The recording's name", Kind::Text),
            ],
        })
    }

    fn play(&self, settings: &Settings) -> Result<Outcomes, Invalid> {
        let named = settings.named(&self.0.settings);
        let moves = Instance::named(named)?.moves(Foresight::new(named));
        let weights = Weights::new(named);
        let card = Scorecard::of([&*moves], |_, it| it.predict(&weights));
        let plain = Scorecard::of([&*moves], |_, it| it.onward);
        let percents = [&card.all, &card.junctions, &plain.all].map(|it| 100.0 * it.accuracy());
        let reals = percents.into_iter().chain([card.all.mean_run()]).map(Value::Real);
        let name = named.file("recording")?.map_or("", |file| &file.name);
        Ok(reals.chain([Value::Int(moves.len() as i64), name.into()]).collect())
    }
}

impl Default for Player {
    fn default() -> Self {
        Self::new()
    }
}

impl Game for Player {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn check(&self, settings: &Settings) -> Result<(), Invalid> {
        Instance::named(settings.named(&self.0.settings)).map(drop)
    }

    fn engine(&self) -> Box<dyn Engine> {
        let player = self.clone();
        one_by_one(move |settings, _| Ok(player.play(settings)?))
    }
}

impl Instance {
    fn named(named: Named) -> Result<Arc<Self>, Invalid> {
        let missing = || Invalid("`recording` must name some recorded games".into());
        let file = named.file("recording")?.ok_or_else(missing)?;
        file.parsed(|text| Ok(Self { recording: Recording::read(text)?, latest: Mutex::default() }))
    }

    fn moves(&self, foresight: Foresight) -> Arc<[Move]> {
        let latest = || self.latest.lock().expect("nothing panics while it is held");
        let known = latest().clone().filter(|latest| latest.0 == foresight);
        known.map(|latest| latest.1).unwrap_or_else(|| {
            let moves: Arc<[_]> = self.recording.moves(&foresight).into();
            *latest() = Some((foresight, Arc::clone(&moves)));
            moves
        })
    }
}
