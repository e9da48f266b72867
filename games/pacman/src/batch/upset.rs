//! The two things that throw the ghosts off their course: a power pill, and a reversal by chance.

use fearless_simd::Simd;

use super::lanes::Lane;
use super::state::GameBatch;
use super::tables::{Spot, Way};
use crate::rules::{FIRST_BOUNTY, GHOSTS, POWER_PILL_SCORE, Timing};

impl<S: Simd> GameBatch<S> {
    /// Returns whether the ghosts' moves are settled, so that none may still choose a way.
    #[cold]
    pub fn upset(&mut self, lane: Lane) -> bool {
        let (game, tick) = (&self.games[lane], self.tick[lane]);
        self.alarm[lane] = tick;
        if self.her.at[lane] != self.her.power_spot[lane] {
            return game.spec.rng.reverses(tick as u32) && self.reverse_ghosts(lane);
        }
        let edible_time = Timing::of_level(game.tally.level).edible;
        if !self.reverse_ghosts(lane) && edible_time % 2 == 1 {
            // Any ghost that is out has just reached the door. It stays due, and follows the order
            // that it had before she ate.
            for number in 0..GHOSTS {
                if self.ghosts[number].out_at[lane] <= tick {
                    self.turn_any_ghost(lane, number);
                }
            }
        }
        self.eat_power_pill(lane, edible_time);
        true
    }

    /// Sends back each ghost that has a heading, and returns whether any had.
    fn reverse_ghosts(&mut self, lane: Lane) -> bool {
        let mut any = false;
        for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.step[lane] != 0) {
            let (was, step) = (Spot(ghost.was[lane]), -ghost.step[lane]);
            let end = self.tables[lane].track.corridor(was).end(step);
            ghost.go(lane, was.plus(step), Way { step, end });
            any = true;
        }
        any
    }

    fn eat_power_pill(&mut self, lane: Lane, edible_time: u8) {
        let (game, tick) = (&mut self.games[lane], self.tick[lane]);
        let spot = Spot(self.her.at[lane]);
        game.power_pills &= !self.tables[lane].track.corridor(spot).power_pill;
        game.tally.power_pills += 1;
        game.tally.score += POWER_PILL_SCORE;
        game.bounty = FIRST_BOUNTY;
        self.landmarks[lane] = game.fields.landmarks(game.power_pills, spot);
        self.her.power_spot[lane] = -1;
        for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.out_at[lane] <= tick) {
            ghost.edible_until[lane] = tick + i16::from(edible_time);
        }
    }
}
