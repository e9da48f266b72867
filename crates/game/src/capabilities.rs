//! How a game's games behave, which decides how a study treats them.

use crate::Invalid;

/// What a study may assume of a game. Each policy reads the fields that it depends on.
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
    /// A game's seed changes it. If not, an instance counts as one sample even where the game
    /// picks it and the study has none.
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
    /// A signal that stops a worker may reach its games too, and cut them short. So a worker holds
    /// each result for a moment, and drops it if it is then told to stop.
    pub interruptible: bool,
    /// Its seeds are below two to this power, which may be from 8 to 64.
    pub seed_bits: u32,
    /// The cores that one game takes.
    pub cpus: usize,
}

impl Capabilities {
    /// Whether each game is stored as it comes in, so that it is never lost and can be tried again
    /// alone. Otherwise a search may be stored only in pieces of many games.
    pub fn stores_each_game(&self) -> bool {
        self.costly || self.fallible
    }

    /// Rejects a number that is out of range.
    pub fn check(&self) -> Result<(), Invalid> {
        if self.cpus == 0 {
            return Err(Invalid("the game's `cpus` must be at least 1".into()));
        } else if !(8..=u64::BITS).contains(&self.seed_bits) {
            return Err(Invalid("the game's `seed_bits` must be from 8 to 64".into()));
        }
        Ok(())
    }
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
            interruptible: false,
            seed_bits: u64::BITS,
            cpus: 1,
        }
    }
}
