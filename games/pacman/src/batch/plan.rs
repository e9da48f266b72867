//! Works out what stays the same in a game until its next alarm, so that no tick has to.

use fearless_simd::Simd;

use super::lanes::Lane;
use super::macros::vectorized;
use super::state::GameBatch;
use crate::rng::GameRng;
use crate::rules::GAME_TICKS;

/// How many ticks ahead to look for a reversal. What lies past the game's end is wasted.
const LOOKAHEAD: u32 = 384;
/// How many of those to try at once.
const STRIDE: u32 = 32;

impl<S: Simd> GameBatch<S> {
    /// Sets all that follows from the ghosts' times, and an alarm for when it next changes.
    pub fn plan_ahead(&mut self, lane: Lane) {
        let (game, tick) = (&self.games[lane], self.tick[lane]);
        let influence = &game.spec.influence;
        let near_below = (self.metric.gap_at(influence.radius) + 1).try_into().unwrap_or(i16::MAX);
        let mut alarm = game.level_ends.min(GAME_TICKS) as i16;
        let (mut hunting, mut weights) = (false, 0.0);
        for ghost in &mut self.ghosts {
            let (out_at, edible_until) = (ghost.out_at[lane], ghost.edible_until[lane]);
            let prey_until = edible_until - i16::from(influence.blink);
            let (weight, near_below) = if out_at > tick {
                (0, 0)
            } else if prey_until > tick {
                (influence.edible, 0)
            } else {
                (-influence.ghost, near_below)
            };
            ghost.weight[lane] = weight as f32;
            ghost.near_below[lane] = near_below;
            ghost.rhythm[lane] = ghost.rhythm_in(lane, tick);
            hunting |= edible_until > tick;
            weights += ghost.weight[lane].abs();
            for change in [out_at, prey_until, edible_until] {
                alarm = alarm.min(if change > tick { change } else { i16::MAX });
            }
        }
        let lure = if game.pills.are_gone() { 0 } else { influence.lure.into() };
        self.weights.lure_above[lane] = if hunting { i16::MAX } else { lure - 1 };
        self.weights.ghosts[lane] = weights;
        self.alarm[lane] = alarm;
        if self.next_reversal[lane] < tick {
            let (rng, from) = (game.spec.rng, tick as u32);
            self.next_reversal[lane] = vectorized!(self.simd, next_reversal(rng, from)) as i16;
        }
    }
}

/// The first tick from `from` on with a reversal by chance, or else some tick before that one.
#[inline(always)]
fn next_reversal(rng: GameRng, from: u32) -> u32 {
    for start in (from..from + LOOKAHEAD).step_by(STRIDE as usize) {
        // With no early exit this compiles to vector code.
        let mut any = false;
        for tick in 0..STRIDE {
            any |= rng.after(start).reverses(tick);
        }
        if any {
            return (start..).find(|&tick| rng.reverses(tick)).unwrap_or(start);
        }
    }
    from + LOOKAHEAD
}
