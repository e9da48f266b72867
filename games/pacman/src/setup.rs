//! The game's settings: their schema, and their typed form.

use std::sync::{Arc, LazyLock};

use uphill_game::{Invalid, Setting, Settings, Value};

use crate::agent::{AGENTS, AgentKind};
use crate::metric::Metric;

const MAX_WEIGHT: f64 = 10_000.0;
/// Weights are used as whole multiples of one in this many.
const WEIGHT_SCALE: f64 = 256.0;

/// Everything but the seed that decides a game.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    pub agent: &'static AgentKind,
    pub team: Team,
    pub influence: Influence,
    /// Where the other agents find their own settings.
    pub settings: &'a Settings,
}

/// Who gives the ghosts their orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Team {
    Starter,
    Aggressive,
    Random,
    Legacy,
    Legacy2,
}

/// The settings of the influence agent, with the weights in fixed point.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub metric: Metric,
    pub power: i64,
    pub ghost: i64,
    pub edible: i64,
    pub pill: i64,
    pub junction: i64,
    pub radius: u8,
    pub lure: u8,
    pub blink: u8,
}

impl Team {
    pub const NAMED: [(&str, Self); 5] = [
        ("starter", Self::Starter),
        ("aggressive", Self::Aggressive),
        ("random", Self::Random),
        ("legacy", Self::Legacy),
        ("legacy2", Self::Legacy2),
    ];
}

impl<'a> Setup<'a> {
    /// Reads a value for each of the game's settings, in the schema's order.
    pub fn new(values: &'a Settings) -> Result<Self, Invalid> {
        Self::read(values).ok_or_else(|| Invalid("these are not settings of `pacman`".into()))
    }

    fn read(values: &'a Settings) -> Option<Self> {
        let [agent, team, metric, power, ghost, edible, pill, junction, radius, lure, blink, ..] =
            &values[..]
        else {
            return None;
        };
        let influence = Influence {
            metric: named(&Metric::NAMED, metric)?,
            power: fixed_point(power)?,
            ghost: fixed_point(ghost)?,
            edible: fixed_point(edible)?,
            pill: fixed_point(pill)?,
            junction: fixed_point(junction)?,
            radius: small(radius)?,
            lure: small(lure)?,
            blink: small(blink)?,
        };
        let agent = AGENTS.iter().find(|kind| agent.as_text() == Some(kind.name))?;
        Some(Self { agent, team: named(&Team::NAMED, team)?, influence, settings: values })
    }
}

fn named<T: Copy>(choices: &[(&str, T)], value: &Value) -> Option<T> {
    choices.iter().find(|(name, _)| value.as_text() == Some(name)).map(|&(_, choice)| choice)
}

fn fixed_point(value: &Value) -> Option<i64> {
    let weight = value.as_real().filter(|weight| weight.abs() <= MAX_WEIGHT)?;
    Some((weight * WEIGHT_SCALE).round() as i64)
}

fn small(value: &Value) -> Option<u8> {
    value.as_int()?.try_into().ok()
}

/// The game's own and the influence map's, then each other agent's.
pub static SETTINGS: LazyLock<Arc<[Setting]>> = LazyLock::new(|| {
    let weight =
        |name, about, default| Setting::real(name, about, -MAX_WEIGHT..=MAX_WEIGHT, default);
    let count = |name, about, max, default| Setting::int(name, about, 0..=max, default);
    let game = [
        Setting::choice("agent", "Who plays Ms. Pac-Man", AGENTS.iter().map(|kind| kind.name)),
        Setting::choice("ghosts", "The ghost team", Team::NAMED.map(|(name, _)| name)),
    ];
    let influence = vec![
        Setting::choice("metric", "How distance is measured", Metric::NAMED.map(|m| m.0)),
        weight("power", "The pull of power pills when they lure, else their push", 109.0),
        weight("ghost", "The push of threats", 382.0),
        weight("edible", "The pull of edible ghosts", 400.0),
        weight("pill", "The pull of pills, which grows as they run out", 10.0),
        weight("junction", "The pull of junctions when two threats are near", 2.0),
        count("radius", "A threat this close is near", 250, 40),
        count("lure", "Power pills attract when this many threats are near", 4, 1),
        count("blink", "A ghost with this much edible time or less is a threat again", 200, 30),
    ];
    let of = |agent: &str, settings: Vec<Setting>| {
        let label = |it: Setting| Setting { about: format!("{agent}: {}", it.about), ..it };
        settings.into_iter().map(label).collect::<Vec<_>>()
    };
    let others = AGENTS.iter().flat_map(|kind| of(kind.name, (kind.settings)()));
    game.into_iter().chain(of("influence", influence)).chain(others).collect()
});
