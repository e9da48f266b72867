//! A game's random numbers. Each is addressed by seed, tick and slot, so none depends on another.

const SLOTS_PER_TICK: u64 = 16;
const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

/// 0.0015 of 2³².
const REVERSAL_ODDS: u32 = 6_442_451;
/// 0.9 of 2³².
const ATTACK_ODDS: u32 = 3_865_470_566;

/// All the random numbers of one game.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameRng(u64);

/// One random number.
#[derive(Clone, Copy, Debug)]
pub struct Draw(u64);

impl GameRng {
    pub fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// The same numbers, with the ticks counted from `tick`.
    #[inline]
    pub fn after(self, tick: u32) -> Self {
        Self(self.0.wrapping_add(GOLDEN_GAMMA.wrapping_mul(SLOTS_PER_TICK * u64::from(tick))))
    }

    /// Whether the ghosts turn round of their own accord in this tick.
    #[inline]
    pub fn reverses(self, tick: u32) -> bool {
        self.draw(tick, 0).high() < REVERSAL_ODDS
    }

    /// What a team draws on for a ghost's order.
    #[inline]
    pub fn choice(self, tick: u32, ghost: usize) -> Draw {
        self.draw(tick, 1 + ghost as u64)
    }

    /// What a ghost draws on when it can follow neither its order nor its heading.
    #[inline]
    pub fn fallback(self, tick: u32, ghost: usize) -> Draw {
        self.draw(tick, 5 + ghost as u64)
    }

    /// What an agent draws on for a random move. The rules never do.
    #[inline]
    pub fn agent_draw(self, tick: u32) -> Draw {
        self.draw(tick, 9)
    }

    #[inline]
    fn draw(self, tick: u32, slot: u64) -> Draw {
        Draw(mix(self.after(tick).0.wrapping_add(GOLDEN_GAMMA.wrapping_mul(slot + 1))))
    }
}

impl Draw {
    /// A number below `count`.
    #[inline]
    pub fn pick(self, count: usize) -> usize {
        (((self.0 & 0xFFFF_FFFF) * count as u64) >> 32) as usize
    }

    /// Whether a `starter` ghost goes for her rather than wander.
    #[inline]
    pub fn attacks(self) -> bool {
        self.high() < ATTACK_ODDS
    }

    /// True of this share of all draws.
    #[inline]
    pub fn is_below(self, share: f64) -> bool {
        f64::from(self.high()) < share * (1u64 << 32) as f64
    }

    #[inline]
    fn high(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// The SplitMix64 finaliser.
#[inline]
fn mix(z: u64) -> u64 {
    let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    z ^ (z >> 31)
}
