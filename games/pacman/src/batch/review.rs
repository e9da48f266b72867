//! The rare turns in a game's life, one lane at a time: its start, meetings, levels and its end.

use fearless_simd::Simd;
use uphill_game::Finished;

use super::lanes::{Lane, LaneSet};
use super::state::{GameBatch, GameSpec};
use super::tables::{FieldTables, MazeTables, Packed, Spot};
use crate::maze::RIGHT_EDGE;
use crate::metric::Metric;
use crate::rules::{
    EXTRA_LIFE_AT, FIRST_BOUNTY, GAME_TICKS, GHOSTS, LEVEL_TICKS, LIFE_SCORE, MEETING_DISTANCE,
    POWER_PILLS, Timing,
};
use crate::tally::Tally;

impl<S: Simd> GameBatch<S> {
    pub fn start(&mut self, lane: Lane, spec: GameSpec) {
        let game = &mut self.games[lane];
        (game.spec, game.tally, game.extra_life_given) = (spec, Tally::at_start(), false);
        self.weights.power[lane] = spec.influence.power as f32;
        self.weights.junction[lane] = spec.influence.junction as f32;
        self.tick[lane] = 0;
        self.next_reversal[lane] = -1;
        self.busy.insert(lane);
        self.start_level(lane, 0);
        self.plan_ahead(lane);
    }

    /// Does the steps that close a tick, from the meetings on. In most ticks they change nothing.
    #[inline(never)]
    pub fn review(&mut self, lane: Lane, finished: &mut Vec<Finished>) {
        self.meet_ghosts(lane);
        let game = &mut self.games[lane];
        let mut over = game.tally.lives == 0;
        if !game.extra_life_given && game.tally.score >= EXTRA_LIFE_AT {
            game.extra_life_given = true;
            game.tally.lives += 1;
        }
        game.tally.ticks = self.tick[lane] as u32;
        if game.tally.ticks == GAME_TICKS {
            over = true;
            game.tally.score += LIFE_SCORE * game.tally.lives;
        } else if (game.pills.are_gone() && game.power_pills == 0)
            || game.tally.ticks == game.level_ends
        {
            let level = game.tally.level + 1;
            self.start_level(lane, level);
        }

        if over {
            let game = &self.games[lane];
            let track = &self.tables[lane].track;
            let end = track.maze.point(track.node(Spot(self.her.at[lane])));
            finished.push((game.spec.id, Ok(game.tally.outcomes(end))));
            self.busy.remove(lane);
        } else {
            self.plan_ahead(lane);
        }
    }

    fn meet_ghosts(&mut self, lane: Lane) {
        // The tick in which they met has been counted already.
        let (tick, her) = (self.tick[lane] - 1, self.her.points[lane][1]);
        let MazeTables { track, door, .. } = self.tables[lane];
        for number in 0..GHOSTS {
            let (game, ghost) = (&mut self.games[lane], &mut self.ghosts[number]);
            let meets = ghost.gap[lane] <= self.metric.gap_at(MEETING_DISTANCE) as i16
                || (self.metric != Metric::Path && meet_in_tunnel(her, ghost.point[lane]));
            if !meets || ghost.out_at[lane] > tick {
                continue;
            }
            if ghost.edible_until[lane] <= tick {
                game.tally.lives -= 1;
                if game.tally.lives > 0 {
                    self.reset(lane, tick);
                }
                return;
            }
            game.tally.ghosts_eaten += 1;
            game.tally.score += game.bounty;
            game.bounty *= 2;
            let lair_time = Timing::of_level(game.tally.level).lair_when_eaten;
            ghost.send_to_lair(lane, *door, tick + i16::from(lair_time));
            ghost.aim(lane, game.routes, track.corridor(*door).number);
        }
    }

    fn start_level(&mut self, lane: Lane, level: u32) {
        let game = &mut self.games[lane];
        game.tally.level = level;
        game.level_ends = game.tally.ticks + LEVEL_TICKS;
        game.fields = FieldTables::of_level(level, self.metric);
        game.pills.refill(&game.fields.pills, game.spec.influence.pill as i32);
        game.power_pills = (1 << POWER_PILLS) - 1;
        self.weights.pill[lane] = game.pills.weight();
        self.tables[lane] = MazeTables::of_level(level);
        self.point_table.add(&self.tables[lane].track);
        self.reset(lane, self.tick[lane]);
    }

    /// Puts everybody back, with the lair times counted from the tick `since`.
    fn reset(&mut self, lane: Lane, since: i16) {
        let game = &mut self.games[lane];
        game.bounty = FIRST_BOUNTY;
        for (ghost, time) in self.ghosts.iter_mut().zip(Timing::of_level(game.tally.level).lair) {
            ghost.send_to_lair(lane, self.tables[lane].door, since + i16::from(time));
        }
        self.her.at[lane] = self.tables[lane].start.0;
        self.approach_corridors(LaneSet::only(lane));
        self.enter_corridors(LaneSet::only(lane));
        self.look_up(lane.block());
    }
}

/// Whether two points are within meeting distance across the seam of a tunnel.
fn meet_in_tunnel(one: Packed, other: Packed) -> bool {
    let ([x, y], [other_x, other_y]) = (one.to_le_bytes(), other.to_le_bytes());
    y == other_y && x.abs_diff(other_x) > RIGHT_EDGE - MEETING_DISTANCE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::tables::pack;
    use crate::maze::Maze;

    /// No wall is so thin that a ghost could be that close behind it.
    #[test]
    fn every_metric_tells_a_meeting() {
        for maze in [0, 1, 2, 3].map(Maze::of_level) {
            let packed = |node| pack(maze.point(node));
            for (her, ghost) in maze.nodes().flat_map(|her| maze.nodes().map(move |it| (her, it))) {
                for (_, metric) in Metric::NAMED {
                    let is_close = metric.gap(maze, her, ghost) <= metric.gap_at(MEETING_DISTANCE);
                    let meets = is_close || meet_in_tunnel(packed(her), packed(ghost));
                    assert_eq!(meets, maze.path(her, ghost) <= MEETING_DISTANCE);
                }
            }
        }
    }
}
