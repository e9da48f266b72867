//! The state of a batch of games: columns for what vectors work on, a record for the rest.

use fearless_simd::Simd;
use uphill_game::JobId;

use super::chart::{GhostMark, HerMark};
use super::lanes::{Column, LaneSet};
use super::pills::Pills;
use super::terrain::{Site, Terrain};
use super::track::{BySpot, Corridor, Track};
use crate::chance::Chance;
use crate::metric::Metric;
use crate::rules::GHOSTS;
use crate::setup::{Influence, Team};
use crate::tally::Tally;

/// A game that waits for a lane.
#[derive(Clone, Copy)]
pub struct Entry {
    pub id: JobId,
    pub team: Team,
    pub influence: Influence,
    pub chance: Chance,
}

/// Games of the influence agent with one metric, which all take each tick together.
pub struct Batch<S: Simd> {
    pub simd: S,
    pub metric: Metric,
    pub busy: LaneSet,
    /// The lanes whose next move the survey could not settle.
    pub doubtful: LaneSet,
    pub games: Column<Game>,
    /// Ticks completed.
    pub tick: Column<i16>,
    /// The tick before which the game must be [reviewed](Batch::review).
    pub alarm: Column<i16>,
    /// A tick in which each ghost takes the step that it has, due or not, and makes no choice.
    pub forced: Column<i16>,
    pub her: Her,
    pub ghosts: [Ghosts; GHOSTS],
    pub weights: Weights,
}

/// In each tick she goes from one spot to another.
#[derive(Default)]
pub struct Her {
    pub from: Column<i16>,
    pub to: Column<i16>,
    /// The ends of her corridor.
    pub first: Column<i16>,
    pub last: Column<i16>,
    /// The spot of the uneaten power pill in her corridor, or -1.
    pub power_spot: Column<i16>,
    // What the tables say of `to`.
    pub behind: Column<HerMark>,
    pub here: Column<HerMark>,
    pub ahead: Column<HerMark>,
    pub pill_reading: Column<i32>,
    pub power_slope: Column<i32>,
    pub junction_slope: Column<i32>,
}

/// One of the four ghosts, in every game. It waits out its lair time on the door's spot.
#[derive(Default)]
pub struct Ghosts {
    pub from: Column<i16>,
    pub to: Column<i16>,
    /// Its way along the corridor, 1 or -1, or 0 while it has no heading.
    pub step: Column<i16>,
    /// The spot of its next choice.
    pub end: Column<i16>,
    /// Times are kept as the tick in which they reach 0, so nothing needs to count down.
    pub out_at: Column<i16>,
    pub edible_until: Column<i16>,
    /// The coordinates of `to`.
    pub mark: Column<GhostMark>,
}

/// The agent's settings, as the survey wants them.
#[derive(Default)]
pub struct Weights {
    pub power: Column<f32>,
    pub threat: Column<f32>,
    pub prey: Column<f32>,
    pub pill: Column<f32>,
    pub junction: Column<f32>,
    pub near_gap: Column<i16>,
    /// 0 once no pill is left.
    pub lure: Column<i16>,
    pub blink: Column<i16>,
}

/// The part of a game that only scalar code touches. What every tick reads comes first.
#[derive(Clone)]
#[repr(C)]
pub struct Game {
    pub chart: &'static BySpot<GhostMark>,
    pub sites: &'static BySpot<Site>,
    pub power_slopes: &'static BySpot<i32>,
    pub track: &'static Track,
    pub terrain: &'static Terrain,
    pub corridor: &'static Corridor,
    /// A bit for each that is uneaten.
    pub power_pills: u8,
    pub extra_life_given: bool,
    /// The pill weight, scaled up for the pills that are gone.
    pub pill_weight: i32,
    pub entry: Entry,
    pub tally: Tally,
    pub bounty: u32,
    /// The tick count at which the level runs out.
    pub level_ends: u32,
    /// No tick between the present one and this one has a reversal by chance.
    pub calm_until: u32,
    pub pills: Pills,
}

impl Game {
    /// A game that still has to [start](Batch::start) in a lane.
    pub fn new(entry: Entry) -> Self {
        let terrain = Terrain::of_level(0, entry.influence.metric);
        Self {
            chart: terrain.charts.of_corridor(0),
            sites: &terrain.sites,
            power_slopes: &terrain.power_slopes[0],
            track: terrain.track,
            terrain,
            corridor: &terrain.track.corridors[0],
            power_pills: 0,
            extra_life_given: false,
            pill_weight: 0,
            entry,
            tally: Tally::at_start(),
            bounty: 0,
            level_ends: 0,
            calm_until: 0,
            pills: Pills::default(),
        }
    }

    #[inline(always)]
    pub fn is_cleared(&self) -> bool {
        self.pills.left == 0 && self.power_pills == 0
    }
}

impl<S: Simd> Batch<S> {
    /// An empty batch for games with the metric of `sample`. Vectors work on idle lanes too, so
    /// those need some tables to point at.
    pub fn new(simd: S, sample: Entry) -> Box<Self> {
        Box::new(Self {
            simd,
            metric: sample.influence.metric,
            busy: LaneSet::default(),
            doubtful: LaneSet::default(),
            games: Column::filled(Game::new(sample)),
            tick: Column::default(),
            alarm: Column::default(),
            forced: Column::default(),
            her: Her::default(),
            ghosts: Default::default(),
            weights: Weights::default(),
        })
    }
}
