//! The state of a batch of games: columns for what vectors work on, a record for the rest.

use fearless_simd::Simd;
use uphill_game::JobId;

use super::edges::EdgeList;
use super::lanes::{Column, LaneSet};
use super::pills::Pills;
use super::tables::{FieldTables, Landmarks, MazeTables, Packed, Page, PointTable, Row};
use crate::metric::Metric;
use crate::rng::GameRng;
use crate::rules::GHOSTS;
use crate::setup::Influence;
use crate::tally::Tally;
use crate::team::Team;

/// A game that waits for a lane.
#[derive(Clone, Copy)]
pub struct GameSpec {
    pub id: JobId,
    pub team: Team,
    pub influence: Influence,
    pub rng: GameRng,
}

/// Games of the influence agent with one metric, which all take each tick together.
pub struct GameBatch<S: Simd> {
    pub simd: S,
    pub metric: Metric,
    pub busy: LaneSet,
    /// Ticks completed.
    pub tick: Column<i16>,
    /// The game is [reviewed](GameBatch::review) when it has completed this many.
    pub alarm: Column<i16>,
    /// The next tick with a reversal by chance, or an earlier one.
    pub next_reversal: Column<i16>,
    pub her: PacmanColumns,
    pub ghosts: [GhostColumns; GHOSTS],
    pub weights: WeightColumns,
    pub tables: Column<&'static MazeTables>,
    pub point_table: PointTable,
    /// For her corridor's page.
    pub landmarks: Column<&'static Page<Landmarks>>,
    /// The pills as they were when she approached her corridor.
    pub edge_lists: Column<EdgeList>,
    pub games: Column<LaneState>,
}

#[derive(Default)]
pub struct PacmanColumns {
    /// Her spot, and the one that she had when the tick began.
    pub at: Column<i16>,
    pub was: Column<i16>,
    /// The ends of her corridor.
    pub first: Column<i16>,
    pub last: Column<i16>,
    /// The spot of the uneaten power pill in her corridor, or -1.
    pub power_spot: Column<i16>,
    /// The points behind her, at her spot and ahead. `path` needs none.
    pub points: Column<[Packed; 4]>,
    // The slopes at her spot.
    pub pill_reading: Column<i32>,
    pub landmarks: Column<Landmarks>,
}

/// One of the four ghosts, in every game. It waits out its lair time on the door's spot.
#[derive(Default)]
pub struct GhostColumns {
    /// Its spot, and the one that it had when the tick began.
    pub at: Column<i16>,
    pub was: Column<i16>,
    /// Its way along the corridor, 1 or -1, or 0 while it has no heading.
    pub step: Column<i16>,
    /// The spot of its next choice.
    pub end: Column<i16>,
    /// For `path`, the routes from her corridor to its corridor. For the others, its point.
    pub routes: [Column<i16>; 4],
    pub point: Column<Packed>,
    /// Its gap to her.
    pub gap: Column<i16>,
    // Times are kept as the tick in which they reach 0, so nothing counts down.
    pub out_at: Column<i16>,
    pub edible_until: Column<i16>,
    // What follows from the times, until the next review.
    /// The [beats](super::ghosts::beat) on which it is due.
    pub rhythm: Column<i16>,
    pub weight: Column<f32>,
    /// It counts as near at a smaller gap than this, which is 0 unless it is a threat.
    pub near_below: Column<i16>,
}

/// The agent's settings as they stand. All but `pill` are below 2²⁴, so floats hold them exactly.
#[derive(Default)]
pub struct WeightColumns {
    pub power: Column<f32>,
    pub junction: Column<f32>,
    /// Those two in this tick, by how many threats are near.
    pub power_now: Column<f32>,
    pub junction_now: Column<f32>,
    /// Scaled up for the pills that are gone.
    pub pill: Column<i32>,
    /// The sum of the sizes of the ghosts' weights.
    pub ghosts: Column<f32>,
    /// Power pills attract when more threats than this are near.
    pub lure_above: Column<i16>,
}

/// The part of a game that only scalar code touches.
#[derive(Clone)]
pub struct LaneState {
    pub spec: GameSpec,
    pub fields: &'static FieldTables,
    /// The routes from her corridor.
    pub routes: &'static Row,
    pub pills: Pills,
    /// A bit for each that is uneaten.
    pub power_pills: u8,
    pub tally: Tally,
    pub bounty: u32,
    pub extra_life_given: bool,
    /// The tick count at which the level runs out.
    pub level_ends: u32,
}

impl<S: Simd> GameBatch<S> {
    /// An empty batch for games with the metric of `sample`. Vectors work on idle lanes too, so
    /// those need some tables to point at.
    pub fn new(simd: S, sample: GameSpec) -> Box<Self> {
        let metric = sample.influence.metric;
        let (tables, fields) = (MazeTables::of_level(0), FieldTables::of_level(0, metric));
        let game = LaneState {
            spec: sample,
            fields,
            routes: tables.routes.from(0),
            pills: Pills::new(&fields.pills),
            power_pills: 0,
            tally: Tally::default(),
            bounty: 0,
            extra_life_given: false,
            level_ends: 0,
        };
        Box::new(Self {
            simd,
            metric,
            busy: LaneSet::default(),
            tick: Column::default(),
            alarm: Column::default(),
            next_reversal: Column::default(),
            her: PacmanColumns::default(),
            ghosts: Default::default(),
            weights: WeightColumns::default(),
            tables: Column::filled(tables),
            point_table: PointTable::new(),
            landmarks: Column::filled(fields.landmarks(0, tables.start)),
            edge_lists: Column::default(),
            games: Column::filled(game),
        })
    }
}
