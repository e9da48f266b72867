//! Her change of corridor, in two halves, so that other work can hide the wait for memory.

use std::hint::select_unpredictable;

use fearless_simd::Simd;

use super::lanes::LaneSet;
use super::macros::vectorized;
use super::state::GameBatch;
use super::tables::{CHUNK, PAGE, Spot, prefetch};
use crate::metric::Metric;

impl<S: Simd> GameBatch<S> {
    /// Starts to fetch what she needs in the corridor that she has stepped into.
    pub fn approach_corridors(&mut self, lanes: LaneSet) {
        let simd = self.simd;
        vectorized!(simd, {
            for lane in lanes {
                let (game, tables) = (&self.games[lane], self.tables[lane]);
                let corridor = tables.track.corridor(Spot(self.her.at[lane]));
                game.pills.approach(simd, corridor, &mut self.edge_lists[lane]);
                let landmarks = game.fields.landmarks(game.power_pills, corridor.first);
                self.landmarks[lane] = landmarks;
                for slot in corridor.chunks().map(|chunk| chunk * CHUNK % PAGE) {
                    prefetch(simd, &landmarks.0[slot]);
                    prefetch(simd, &landmarks.0[slot + CHUNK / 2]);
                }
                prefetch(simd, tables.moves.from(corridor.first));
                prefetch(simd, tables.moves.from(corridor.last));
            }
        });
    }

    /// Turns some lanes to the corridors that she has [approached](GameBatch::approach_corridors).
    pub fn enter_corridors(&mut self, lanes: LaneSet) {
        vectorized!(self.simd, {
            for lane in lanes {
                let game = &mut self.games[lane];
                let (tables, at) = (self.tables[lane], Spot(self.her.at[lane]));
                let corridor = tables.track.corridor(at);
                self.her.first[lane] = corridor.first.0;
                self.her.last[lane] = corridor.last.0;
                let uneaten = game.power_pills & corridor.power_pill != 0;
                self.her.power_spot[lane] =
                    select_unpredictable(uneaten, corridor.power_spot.0, -1);

                game.routes = tables.routes.from(corridor.number);
                if self.metric == Metric::Path {
                    for ghost in &mut self.ghosts {
                        let its = tables.track.corridor(Spot(ghost.at[lane]));
                        ghost.aim(lane, game.routes, its.number);
                    }
                }
                game.pills.enter(self.simd, corridor, &self.edge_lists[lane]);
            }
        });
    }
}
