//! A game that costs nothing, and which of its jobs fail.

use fastrand::Rng;
use uphill_coordinator::LoadedStudy;
use uphill_game::{
    Capabilities, Engine, FailureKind, Game, Job, Kind, Outcome, Outcomes, Schema, Setting,
    Settings, Value, one_by_one,
};
use uphill_study::{Catalog, Study};

const STAND_IN_SCORE: i64 = -3;

pub struct Dice {
    schema: Schema,
    capabilities: Capabilities,
    has_stand_in: bool,
}

/// How a job of a fallible game goes on a sound machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Succeeds,
    FailsOnce,
    AlwaysFails(FailureKind),
}

impl Dice {
    pub fn plain() -> Self {
        let names = ["sides", "lean", "shake", "wobble"];
        let schema = Schema {
            name: "dice".into(),
            about: String::new(),
            rules: 1,
            settings: names.map(|name| Setting::int(name, "", 0..=100, 6)).into(),
            outcomes: vec![Outcome::new("score", "", Kind::Int)],
        };
        Self { schema, capabilities: Capabilities::default(), has_stand_in: false }
    }

    /// Dice that are played on instances, and may fail.
    pub fn fallible(capabilities: Capabilities, has_stand_in: bool) -> Self {
        let mut schema = Self::plain().schema;
        schema.outcomes.extend([Outcome::failed(), Outcome::instance("", Kind::Text)]);
        Self { schema, capabilities: Capabilities { fallible: true, ..capabilities }, has_stand_in }
    }

    pub fn study(self, text: &str) -> LoadedStudy {
        LoadedStudy::new(&parse(text), &self.catalog()).unwrap()
    }

    pub fn catalog(self) -> Catalog {
        Catalog::default().with_game(self)
    }

    /// Dice that are costly, as an outside program is.
    pub fn costly() -> Self {
        Self {
            capabilities: Capabilities { costly: true, ..Capabilities::default() },
            ..Self::plain()
        }
    }
}

pub fn parse(text: &str) -> Study {
    Study::parse(&format!("game = 'dice'\n{text}")).unwrap()
}

impl Game for Dice {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn engine(&self) -> Box<dyn Engine> {
        // Only a study that is taken up again plays here, to check its stored games.
        one_by_one(|job| Ok(Outcomes::new([roll(&job.settings, job.seed).into()])))
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    /// So that workers drive its searches.
    fn lanes(&self, _: &Settings) -> usize {
        2
    }

    fn stand_in(&self, job: &Job) -> Option<Outcomes> {
        if self.has_stand_in { Some(stand_in(job)) } else { None }
    }
}

pub fn stand_in(job: &Job) -> Outcomes {
    Outcomes::new([STAND_IN_SCORE.into(), true.into(), job.instance_name()])
}

/// The first draws from neighbouring seeds are related, so a seed is mixed first.
fn scrambled(seed: u64) -> Rng {
    Rng::with_seed(seed).fork().fork()
}

pub fn roll(settings: &[Value], seed: u64) -> i64 {
    let [sides, lean, shake, wobble] = [0, 1, 2, 3].map(|it| settings[it].as_int().unwrap());
    // The last two settings add noise, and leave the mean alone.
    let reach = shake + wobble;
    let noise = scrambled(seed ^ (reach as u64) << 53).i64(-reach..=reach);
    scrambled(!seed).i64(0..sides + lean) + noise
}

pub fn fate(settings: &Settings, seed: u64) -> Fate {
    let faces = (settings.int("sides") + settings.int("lean")) as u64;
    match scrambled(seed ^ faces << 54).u8(..24) {
        0 => Fate::AlwaysFails(FailureKind::Crash),
        1 => Fate::AlwaysFails(FailureKind::Timeout),
        2 => Fate::AlwaysFails(FailureKind::BadResult),
        3..6 => Fate::FailsOnce,
        _ => Fate::Succeeds,
    }
}
