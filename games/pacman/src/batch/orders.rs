//! The option that each team has a ghost take at a fork.

use std::hint::select_unpredictable;

use fearless_simd::{Simd, i64x4, prelude::*, u16x16};

use super::lanes::Lane;
use super::state::GameBatch;
use super::tables::{Fork, MOST_EXITS, Row, Spot, Targets};
use crate::metric::Metric;
use crate::rules::{CROWDED, GHOSTS, SCATTER_CORNERS, SCATTER_DISTANCE};
use crate::team::Team;

impl<S: Simd> GameBatch<S> {
    /// Chance decides much here, so both sides of a choice are worked out and one is selected.
    #[inline(always)]
    pub fn option(&self, team: Team, lane: Lane, number: usize, fork: &Fork) -> usize {
        let (simd, game, tables) = (self.simd, &self.games[lane], self.tables[lane]);
        let (tick, her) = (self.tick[lane], Spot(self.her.was[lane]));
        let afraid = (self.ghosts[number].edible_until[lane] > tick)
            | (tables.by_power_pills[her.index()] & game.power_pills != 0);
        let draw = game.spec.rng.choice(tick as u32, number);
        let chase_by = |metric: Metric| {
            let (track, prey) = (&tables.track, tables.track.node(her));
            let gap = |option| metric.gap(track.maze, track.node(fork.targets.spot(option)), prey);
            let cost = |option| gap(option) as usize * MOST_EXITS + option;
            cost(0).min(cost(1)).min(cost(2)) % MOST_EXITS
        };

        match (team, number) {
            (Team::Starter, _) => {
                let bearing = bearing(simd, fork, game.routes, her, afraid);
                select_unpredictable(
                    afraid | draw.attacks(),
                    bearing,
                    draw.pick(fork.options.into()),
                )
            }
            (Team::Aggressive, _) | (Team::Legacy, 0) => {
                bearing(simd, fork, game.routes, her, false)
            }
            (Team::Legacy, 1) => chase_by(Metric::Euclidean),
            (Team::Legacy, 2) => chase_by(Metric::Manhattan),
            (Team::Legacy | Team::Random, _) => {
                let order = fork.after_wild[draw.pick(5)];
                let fallback =
                    game.spec.rng.fallback(tick as u32, number).pick(fork.options.into());
                let ordered = order.unwrap_or_default().into();
                select_unpredictable(order.is_some(), ordered, fallback)
            }
            (Team::Legacy2, _) => {
                let scatters = self.scatters(lane, number);
                let corner = tables.power_spots[SCATTER_CORNERS[number]];
                let target = select_unpredictable(scatters, corner, her);
                let row = tables.routes.from(tables.track.corridor(target).number);
                bearing(simd, fork, row, target, afraid & !scatters)
            }
        }
    }

    /// Whether the team is crowded, and this ghost not about to catch her.
    #[inline(always)]
    fn scatters(&self, lane: Lane, number: usize) -> bool {
        let (tables, tick) = (self.tables[lane], self.tick[lane]);
        let spots = self.ghosts.each_ref().map(|ghost| Spot(ghost.was[lane]));
        let out = self.ghosts.each_ref().map(|ghost| ghost.out_at[lane] <= tick);
        let team = Targets::new(&tables.track, spots);
        let mut spread = 0;
        for one in 1..GHOSTS {
            let paths = team.paths(self.simd, tables.routes.from(team.corridor(one)), spots[one]);
            for other in 0..one {
                let in_lair = -i32::from(out[one] | out[other]);
                spread += select_unpredictable(out[one] & out[other], paths[other] as i32, in_lair);
            }
        }
        let to_her = team.paths(self.simd, self.games[lane].routes, Spot(self.her.was[lane]));
        (spread < CROWDED) & (to_her[number] >= SCATTER_DISTANCE.into())
    }
}

/// The option toward a spot, or away from it. `row` is that of the spot's corridor.
#[inline(always)]
fn bearing<S: Simd>(simd: S, fork: &Fork, row: &Row, spot: Spot, away: bool) -> usize {
    let flip = if away { u8::MAX.into() } else { 0 };
    let costs = (fork.targets.paths(simd, row, spot) ^ flip) << 2;
    // The option in the low bits lets the first win a tie. Ones fill the rest of each word, since
    // the least of 16-bit lanes is the quickest to find.
    let keys = costs | i64x4::from_fn(simd, |option| !0xFFFF | option as i64);
    usize::from(keys.bitcast::<u16x16<S>>().reduce_min()) % MOST_EXITS
}
