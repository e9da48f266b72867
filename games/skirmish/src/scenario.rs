//! The armies that a fight begins with. Where they stand is all that the seed decides.

use std::iter::repeat_n;

use crate::army::Army;
use crate::plane::Point;
use crate::unit::{CORSAIR, DRAGOON};

/// How far each army starts from the middle, and at most how far north or south of it.
const HOME: Point = Point::new(440.0, 128.0);
/// Between neighbours in the ranks.
const SPACING: f32 = 56.0;
/// How far a unit may stand from its place in the ranks, each way. No two can overlap.
const SLACK: Point = Point::new(11.0, 11.0);
const RANK: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    corsairs: usize,
    dragoons: usize,
}

/// A generator that is small enough to pin here, so that no dependency can change a fight.
struct SplitMix64(u64);

impl Scenario {
    pub const NAMED: [(&str, Self); 2] = [
        ("dragoons", Self { corsairs: 0, dragoons: 12 }),
        ("mixed", Self { corsairs: 6, dragoons: 8 }),
    ];

    /// The western army and the eastern, each drawn by itself.
    pub fn armies(self, seed: u64) -> [Army; 2] {
        let mut rng = SplitMix64(SplitMix64(seed).next_u64());
        [1.0, -1.0].map(|facing| self.army(facing, &mut rng))
    }

    /// Unit 0 stands in front, to lead. The rest are in ranks behind it, the Corsairs first.
    fn army(self, facing: f32, rng: &mut SplitMix64) -> Army {
        let home = Point::new(-HOME.x, HOME.y * rng.signed());
        let classes = repeat_n(&CORSAIR, self.corsairs).chain(repeat_n(&DRAGOON, self.dragoons));
        let member = |(unit, class): (usize, _)| {
            let post = if unit == 0 {
                Point::new(1.0, 0.0)
            } else {
                let behind = unit - 1;
                let (rank, file) = ((behind / RANK) as f32, (behind % RANK) as f32);
                Point::new(-rank, file - (RANK - 1) as f32 / 2.0)
            };
            let slack = Point::new(SLACK.x * rng.signed(), SLACK.y * rng.signed());
            (class, (home + post * SPACING + slack) * facing)
        };
        Army::new(home * facing, &classes.enumerate().map(member).collect::<Vec<_>>())
    }
}

impl SplitMix64 {
    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ (z >> 31)
    }

    /// From -1 to 1.
    fn signed(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 23) as f32 - 1.0
    }
}
