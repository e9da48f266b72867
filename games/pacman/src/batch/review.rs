//! The rare turns in a game's life, one lane at a time: its start, meetings, levels and its end.

use fearless_simd::Simd;
use uphill_game::Finished;

use super::lanes::Lane;
use super::state::{Batch, Entry, Game};
use super::terrain::Terrain;
use super::track::Spot;
use crate::rules::{
    EXTRA_LIFE_AT, FIRST_BOUNTY, GAME_TICKS, GHOSTS, LEVEL_TICKS, LIFE_SCORE, MEETING_DISTANCE,
    POWER_PILLS, Timing,
};

/// How many ticks ahead to look for a reversal. Looking past the game's end is wasted.
const LOOKAHEAD: u32 = 512;

impl<S: Simd> Batch<S> {
    pub fn start(&mut self, lane: Lane, entry: Entry) {
        let (influence, weights) = (entry.influence, &mut self.weights);
        weights.power[lane] = influence.power as f32;
        weights.threat[lane] = -influence.ghost as f32;
        weights.prey[lane] = influence.edible as f32;
        weights.junction[lane] = influence.junction as f32;
        weights.near_gap[lane] =
            self.metric.gap_at(influence.radius).try_into().unwrap_or(i16::MAX);
        weights.blink[lane] = influence.blink.into();
        self.games[lane] = Game::new(entry);
        self.tick[lane] = 0;
        self.forced[lane] = -1;
        self.busy.insert(lane);
        self.doubtful.insert(lane);
        self.start_level(lane, 0);
        self.set_alarm(lane);
    }

    /// Does the steps that close a tick, from the meetings on. In most ticks they change nothing.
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
        } else if game.is_cleared() || game.tally.ticks == game.level_ends {
            let level = game.tally.level + 1;
            self.start_level(lane, level);
        }

        if over {
            let game = &self.games[lane];
            let end = game.track.maze.point(game.track.node(Spot(self.her.from[lane])));
            finished.push((game.entry.id, Ok(game.tally.outcomes(end))));
            self.busy.remove(lane);
        } else {
            self.set_alarm(lane);
        }
    }

    fn meet_ghosts(&mut self, lane: Lane) {
        // The survey has already counted the tick in which they met.
        let (tick, her) = (self.tick[lane] - 1, Spot(self.her.from[lane]));
        for number in 0..GHOSTS {
            let (game, ghost) = (&mut self.games[lane], &mut self.ghosts[number]);
            let is_out = ghost.out_at[lane] <= tick;
            if !is_out || game.track.path(her, Spot(ghost.from[lane])) > MEETING_DISTANCE {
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
            ghost.send_to_lair(lane, game.track.door, tick + i16::from(lair_time));
        }
    }

    fn start_level(&mut self, lane: Lane, level: u32) {
        let game = &mut self.games[lane];
        game.tally.level = level;
        game.level_ends = game.tally.ticks + LEVEL_TICKS;
        game.terrain = Terrain::of_level(level, self.metric);
        game.track = game.terrain.track;
        game.sites = &game.terrain.sites;
        game.pills.refill(game.track.maze);
        game.power_pills = (1 << POWER_PILLS) - 1;
        game.power_slopes = &game.terrain.power_slopes[usize::from(game.power_pills)];
        self.weigh_pills(lane);
        self.reset(lane, self.tick[lane]);
    }

    /// Puts everybody back, with the lair times counted from the tick `since`.
    fn reset(&mut self, lane: Lane, since: i16) {
        let game = &mut self.games[lane];
        game.bounty = FIRST_BOUNTY;
        for (ghost, time) in self.ghosts.iter_mut().zip(Timing::of_level(game.tally.level).lair) {
            ghost.send_to_lair(lane, game.track.door, since + i16::from(time));
        }
        self.her.from[lane] = game.track.start.0;
        self.her.to[lane] = game.track.start.0;
        self.enter_corridor(lane);
    }

    fn set_alarm(&mut self, lane: Lane) {
        let game = &mut self.games[lane];
        if game.calm_until <= game.tally.ticks {
            let (chance, next) = (game.entry.chance, game.tally.ticks + 1);
            let reversal = (next..next + LOOKAHEAD).find(|&tick| chance.reverses(tick));
            game.calm_until = reversal.unwrap_or(next + LOOKAHEAD);
        }
        self.alarm[lane] = game.calm_until.min(game.level_ends).min(GAME_TICKS) as i16;
    }
}
