//! How a game's games behave, which decides how a study treats them.

/// What a study may assume of a game. Each policy reads the one field that it depends on.
///
/// The default is a quick, pure function that is compiled in. Change only what differs:
///
/// ```
/// use uphill_game::Capabilities;
///
/// let timed = Capabilities { deterministic: false, costly: true, ..Capabilities::default() };
/// assert!(!timed.fallible);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The same job always gives the same outcomes, on every machine. Workers are then checked
    /// against each other, and a rerun replays some stored games to notice changed code.
    pub deterministic: bool,
    /// A game's seed changes it. If not, an instance counts as one sample however often it is
    /// played.
    pub seeded: bool,
    /// A game may fail for reasons that are no bug, so one that fails is tried again, and may then
    /// get a [stand-in](crate::Game::stand_in). Otherwise the first failure stops the study.
    pub fallible: bool,
    /// A game takes long enough to be worth saving. Each is stored as it ends and listed in
    /// `trials.parquet`, none is played twice just to finish sooner, one that is no longer wanted is
    /// cancelled, and validation defaults to a share of the budget.
    pub costly: bool,
    /// Its outcomes are whatever it reports. The schema's may be of any kind, and there may be
    /// [extra](crate::Outcomes::extra) ones.
    pub open_outcomes: bool,
    /// It runs code that the study supplies, so a worker plays it only if its user allows that.
    pub needs_trust: bool,
    /// Its seeds are below two to this power, which may be from 8 to 64.
    pub seed_bits: u32,
    /// The cores that one game takes.
    pub cpus: usize,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self {
            deterministic: true,
            seeded: true,
            fallible: false,
            costly: false,
            open_outcomes: false,
            needs_trust: false,
            seed_bits: u64::BITS,
            cpus: 1,
        }
    }
}
