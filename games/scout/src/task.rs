//! What the unit is to do and on which map, and how a seed chooses among patterns and trips.

use std::sync::Arc;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use uphill_game::{File, Invalid, Settings};

use crate::cell::Cell;
use crate::cell_set::BitLayout;
use crate::map::moving_ai::{MapFile, Trip, parse_trips};
use crate::map::patterns::{PATTERNS, Pattern};

pub enum Task {
    /// Explore a map that is drawn for the seed. Consecutive seeds take the patterns in turn.
    Drawn(&'static [(&'static str, Pattern)], BitLayout),
    /// Explore the user's map, or walk one of the trips on it.
    Given { name: String, file: Arc<MapFile>, scenario: Option<Scenario> },
}

pub struct Scenario {
    trips: Arc<Vec<Trip>>,
    /// Whether every seed comes to these files. If the seeds take several in turn, to take the
    /// trips in turn as well would skip some for ever.
    has_every_seed: bool,
}

impl Task {
    pub fn new(settings: &Settings) -> Result<Self, Invalid> {
        let (map, scenario) = match (settings.file("map")?, settings.file("scenario")?) {
            (None, None) => return Ok(Self::drawn(settings)),
            (None, Some(_)) => return Err(Invalid("a `scenario` needs its `map`".into())),
            (Some(map), scenario) => (map, scenario),
        };
        let file = map.parsed(MapFile::parse)?;
        let scenario = scenario.map(|it| Scenario::new(settings, it, map)).transpose()?;
        Ok(Self::Given { name: map.name.clone(), file, scenario })
    }

    fn drawn(settings: &Settings) -> Self {
        let chosen = PATTERNS.iter().position(|(name, _)| *name == settings.text("pattern"));
        let layout = BitLayout::new(settings.int("width") as i32, settings.int("height") as i32);
        match chosen {
            Some(place) => Self::Drawn(&PATTERNS[place..=place], layout),
            None => Self::Drawn(&PATTERNS, layout),
        }
    }

    /// The name of the seed's pattern, or of the map's file.
    pub fn terrain(&self, seed: u64) -> &str {
        match self {
            Self::Drawn(patterns, _) => in_turn(patterns, seed).0,
            Self::Given { name, .. } => name,
        }
    }
}

impl Scenario {
    fn new(settings: &Settings, scenario: &File, map: &File) -> Result<Self, Invalid> {
        let (file, trips) = (map.parsed(MapFile::parse)?, scenario.parsed(parse_trips)?);
        let refuse = |trip: &Trip, why| Invalid(format!("{}:{}: {why}", scenario.name, trip.line));
        let (BitLayout { width, height, .. }, name) = (file.map.ground.layout, &map.name);
        if let Some(trip) = trips.iter().find(|trip| trip.size != Cell::new(width, height)) {
            let Cell { x, y } = trip.size;
            let why = format!("this is for a map of {x} by {y}, but {name} is {width} by {height}");
            return Err(refuse(trip, why));
        }
        // Neither sign will do alone: files get renamed, and published scenarios have a few misfits.
        let is_stray = |trip: &&Trip| last_part(&trip.map) != last_part(name) && !file.suits(trip);
        let strays = Vec::from_iter(trips.iter().filter(is_stray));
        if 10 * strays.len() > trips.len() {
            let (first, count, all) = (strays[0], strays.len(), trips.len());
            let why = format!(
                "this is for {}, and {count} of the {all} trips do not fit the terrain of {name}",
                first.map
            );
            return Err(refuse(first, why));
        }
        let is_alone = |setting, file: &File| {
            let path = settings.text(setting);
            !path.contains(['*', '?', '[']) && last_part(path) == last_part(&file.name)
        };
        Ok(Self { trips, has_every_seed: is_alone("map", map) && is_alone("scenario", scenario) })
    }

    pub fn trip(&self, seed: u64, rng: &mut ChaCha8Rng) -> &Trip {
        in_turn(&self.trips, if self.has_every_seed { seed } else { rng.random() })
    }
}

pub fn in_turn<T>(all: &[T], turn: u64) -> &T {
    &all[(turn % all.len() as u64) as usize]
}

fn last_part(path: &str) -> &str {
    path.rsplit_once(['/', '\\']).map_or(path, |(_, last)| last)
}
