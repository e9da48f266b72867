//! The game's settings: their schema, and their typed form.

use std::sync::Arc;

use uphill_game::{Invalid, Setting, Settings, Value};

use crate::metric::Metric;
use crate::team::Team;

const MAX_WEIGHT: f64 = 10_000.0;
/// Weights are used as whole multiples of one in this many.
const WEIGHT_SCALE: f64 = 256.0;

/// Everything but the seed that decides a game.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    /// The name of the agent that plays her.
    pub agent: &'a str,
    /// Who gives the ghosts their orders.
    pub team: Team,
    /// The settings of the influence agent, whichever agent plays.
    pub influence: Influence,
    /// Where the other agents find their own settings.
    pub settings: &'a Settings,
}

/// The settings of the influence agent, with the weights in fixed point.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    /// How distance is measured.
    pub metric: Metric,
    /// The pull of power pills when they lure, and else their push.
    pub power: i64,
    /// The push of threats.
    pub ghost: i64,
    /// The pull of edible ghosts.
    pub edible: i64,
    /// The pull of each pill in a full maze. It grows as they run out.
    pub pill: i64,
    /// The pull of junctions when two threats are near.
    pub junction: i64,
    /// A threat this close is near.
    pub radius: u8,
    /// Power pills attract when this many threats are near.
    pub lure: u8,
    /// A ghost with this much edible time or less is a threat again.
    pub blink: u8,
}

impl<'a> Setup<'a> {
    /// Reads a value for each of the game's settings, in the schema's order.
    pub fn new(values: &'a Settings) -> Result<Self, Invalid> {
        Self::read(values).ok_or_else(|| Invalid("these are not settings of `pacman`".into()))
    }

    /// Whether her agent is the one that the batch engine plays itself.
    pub(crate) fn is_influence(&self) -> bool {
        self.agent == "influence"
    }

    /// By place and not by name, as the batch engine reads these for each of its short games.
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
        Some(Self {
            agent: agent.as_text()?,
            team: named(&Team::NAMED, team)?,
            influence,
            settings: values,
        })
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

/// The game's own settings and the influence map's, then those of each of `agents`, by its name.
pub fn settings(agents: Vec<(&str, Vec<Setting>)>) -> Arc<[Setting]> {
    let weight =
        |name, about, default| Setting::real(name, about, -MAX_WEIGHT..=MAX_WEIGHT, default);
    let count = |name, about, max, default| Setting::int(name, about, 0..=max, default);
    let game = [
        Setting::choice("agent", "Who plays Ms. Pac-Man", agents.iter().map(|(name, _)| *name)),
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
    let others = agents.into_iter().flat_map(|(name, settings)| of(name, settings));
    game.into_iter().chain(of("influence", influence)).chain(others).collect()
}
