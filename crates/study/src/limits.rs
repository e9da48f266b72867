//! The largest study that is accepted.

use uphill_search::MOST_TRIALS;

pub const FILE_BYTES: u64 = 1 << 20;
/// A file that lists instances, and a run's own study file, which lists those and every hash.
pub const LIST_BYTES: u64 = 256 << 20;
pub const RUN_FILE_BYTES: u64 = 1 << 30;
pub const SETTINGS: usize = 1000;
/// Those that are shipped to workers.
pub const FILES: usize = 200_000;
/// One file that a setting names, and all of them. Every worker holds them in memory.
pub const NAMED_FILE_BYTES: u64 = 64 << 20;
pub const NAMED_BYTES: u64 = 1 << 30;
/// The further outcomes under `[validate]`.
pub const COMPARED: usize = 20;
pub const INSTANCES: usize = 3_000_000;
/// A longer list of instances or files is left out of the tables' copy of the study.
pub const LONG_LIST: usize = 5000;
pub const RULES: usize = 1000;
pub const ARMS: u64 = 10_000;
pub const SEARCHES: u64 = 10_000_000;
/// Those that only the `time` ends are all under way at once.
pub const OPEN_ENDED_SEARCHES: u64 = 10_000;

/// For `games` and `holdout_games`. A search holds the scores of one evaluation in memory.
pub const EVALUATION_GAMES: u64 = 1_000_000;

/// For `budget` and `final_games`.
pub const GAMES: u64 = 1_000_000_000_000;
const _: () = assert!(GAMES < MOST_TRIALS);
