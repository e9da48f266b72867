//! The numbers in the rules, which both engines share.

pub const GHOSTS: usize = 4;
pub const POWER_PILLS: usize = 4;
pub const LIVES: u32 = 3;

pub const PILL_SCORE: u32 = 10;
pub const POWER_PILL_SCORE: u32 = 50;
/// What the first ghost eaten after a power pill scores. Each further one scores double.
pub const FIRST_BOUNTY: u32 = 200;
/// What each life scores when the game runs out of time.
pub const LIFE_SCORE: u32 = 800;
pub const EXTRA_LIFE_AT: u32 = 10_000;

pub const GAME_TICKS: u32 = 24_000;
pub const LEVEL_TICKS: u32 = 4_000;

/// She meets a ghost at this distance or less.
pub const MEETING_DISTANCE: u8 = 2;
/// She is by a power pill at less than this distance.
pub const BY_POWER_PILL: u8 = 15;

/// The `legacy2` team is crowded when its pairwise distances sum to less than this.
pub const CROWDED: i32 = 180;
/// A crowded ghost scatters unless it is closer to her than this.
pub const SCATTER_DISTANCE: u8 = 10;
/// The power pill whose place each ghost scatters to.
pub const SCATTER_CORNERS: [usize; GHOSTS] = [0, 2, 1, 3];

/// How long things last on a level, in ticks.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub edible: u8,
    /// Each ghost's time in the lair after a reset.
    pub lair: [u8; GHOSTS],
    /// A ghost's time in the lair after she ate it.
    pub lair_when_eaten: u8,
}

impl Timing {
    pub fn of_level(level: u32) -> Self {
        let (edible, lair, lair_when_eaten) = match level % 6 {
            0 => (200, [40, 60, 80, 100], 40),
            1 => (179, [35, 53, 71, 89], 35),
            2 => (161, [32, 48, 64, 80], 32),
            3 => (145, [29, 43, 58, 72], 29),
            4 => (131, [26, 39, 52, 65], 26),
            _ => (118, [23, 35, 47, 59], 23),
        };
        Self { edible, lair, lair_when_eaten }
    }
}
