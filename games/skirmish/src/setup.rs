//! The game's settings and outcomes, and the fight that they stand for.

use std::sync::{Arc, LazyLock};

use uphill_game::{Kind, Outcome, Outcomes, Setting, Settings, Value};

use crate::bot::{Bot, FieldSettings, Tactic};
use crate::fight::Fight;
use crate::scenario::Scenario;

const SIDES: [(&str, usize); 2] = [("west", 0), ("east", 1)];

pub static SETTINGS: LazyLock<Arc<[Setting]>> = LazyLock::new(|| {
    let bots = Tactic::NAMED.map(|it| it.0);
    let opponent = "Who commands theirs; its fields keep their defaults";
    let scenario = "12 Dragoons a side, or 8 Dragoons and 6 Corsairs";
    let choices = [
        Setting::choice("bot", "Who commands our army", bots),
        Setting { default: "nearest".into(), ..Setting::choice("opponent", opponent, bots) },
        Setting::choice("scenario", scenario, Scenario::NAMED.map(|it| it.0)),
        Setting::choice("side", "Where our army starts", SIDES.map(|it| it.0)),
    ];
    choices.into_iter().chain(FieldSettings::settings()).collect()
});

pub fn outcomes() -> Vec<Outcome> {
    vec![
        Outcome::new("won", "Whether only our army has units left", Kind::Bool),
        Outcome::new("drawn", "Whether both armies fell at once, or time ran out", Kind::Bool),
        Outcome::new("frames", "The length of the fight, at 24 a second", Kind::Int),
        Outcome::new("leaders_lost", "Our leaders killed; only field bots have one", Kind::Int),
        Outcome::new("units_left", "Our units at the end", Kind::Int),
        Outcome::new("enemies_left", "Their units at the end", Kind::Int),
    ]
}

/// Everything but the seed that decides a fight.
pub struct Setup {
    scenario: Scenario,
    /// The western one first.
    bots: [Bot; 2],
    /// Our place in each pair.
    pub side: usize,
}

impl Setup {
    pub fn new(settings: &Settings) -> Self {
        let side = settings.choice("side", &SIDES);
        let tactic = |name| settings.choice(name, &Tactic::NAMED);
        let mut bots = [
            Bot::new(tactic("bot"), FieldSettings::read(settings)),
            Bot::new(tactic("opponent"), FieldSettings::default()),
        ];
        bots.swap(0, side);
        Self { scenario: settings.choice("scenario", &Scenario::NAMED), bots, side }
    }

    pub fn fight(&self, seed: u64) -> Fight {
        Fight::new(self.scenario.armies(seed), self.bots.clone())
    }

    /// Those of a fight that has ended.
    pub fn outcomes(&self, fight: &Fight) -> Outcomes {
        let (winner, left) = (fight.winner(), fight.survivors());
        let flags = [winner == Some(self.side), winner.is_none()].map(Value::Bool);
        let counts = [
            fight.frames,
            fight.bots[self.side].leaders_lost,
            left[self.side],
            left[1 - self.side],
        ];
        flags.into_iter().chain(counts.map(|count| Value::Int(count.into()))).collect()
    }
}
