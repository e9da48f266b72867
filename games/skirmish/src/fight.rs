//! A fight, frame by frame. Both sides decide, move and fire at once, so neither goes first.

use crate::army::Army;
use crate::bot::{Bot, REACTION};

/// As at StarCraft's fastest speed.
pub const FRAMES_PER_SECOND: u32 = 24;
const TIME_LIMIT: u32 = 180 * FRAMES_PER_SECOND;

/// Each pair has the western side first.
#[derive(Clone, Debug)]
pub struct Fight {
    pub armies: [Army; 2],
    pub bots: [Bot; 2],
    /// Frames completed.
    pub frames: u32,
}

impl Fight {
    pub fn new(armies: [Army; 2], bots: [Bot; 2]) -> Self {
        Self { armies, bots, frames: 0 }
    }

    /// Plays to the end. `watch` sees the start, and the state after each frame.
    pub fn play(mut self, mut watch: impl FnMut(&Self)) -> Self {
        watch(&self);
        while self.frames < TIME_LIMIT && !self.survivors().contains(&0) {
            self.advance();
            watch(&self);
        }
        self
    }

    pub fn survivors(&self) -> [u32; 2] {
        self.armies.each_ref().map(|army| army.formation.alive.size())
    }

    /// The only side with units left, if there is one.
    pub fn winner(&self) -> Option<usize> {
        match self.survivors() {
            [0, 0] => None,
            [_, 0] => Some(0),
            [0, _] => Some(1),
            _ => None,
        }
    }

    fn advance(&mut self) {
        let [west, east] = &mut self.armies;
        if self.frames.is_multiple_of(REACTION) {
            let [western, eastern] = &mut self.bots;
            (west.orders, east.orders) =
                (western.decide(self.frames, west, east), eastern.decide(self.frames, east, west));
        }
        let west_before = west.formation;
        let firing = [west.act(&east.formation), east.act(&west_before)];
        if firing.iter().any(|units| !units.is_empty()) {
            west.strike(firing[0], east);
            east.strike(firing[1], west);
            for (army, bot) in self.armies.iter_mut().zip(&mut self.bots) {
                army.remove_dead();
                bot.replace_dead_leader(army);
            }
        }
        self.frames += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::{FieldSettings, Tactic};
    use crate::plane::Point;
    use crate::scenario::Scenario;
    use crate::unit::{DRAGOON, RADIUS, TOUCHING};

    fn bots(tactics: [Tactic; 2]) -> [Bot; 2] {
        tactics.map(|tactic| Bot::new(tactic, FieldSettings::default()))
    }

    /// The start of a fight for every pairing in every scenario, each from its own seed.
    fn every_pairing() -> impl Iterator<Item = Fight> {
        let tactics = Tactic::NAMED.map(|it| it.1);
        let pairs = tactics.into_iter().flat_map(move |west| tactics.map(|east| [west, east]));
        let cases = pairs.flat_map(|pair| Scenario::NAMED.map(|it| (pair, it.1)));
        cases.zip(0..).map(|((pair, scenario), seed)| Fight::new(scenario.armies(seed), bots(pair)))
    }

    #[test]
    fn changing_ends_changes_nothing() {
        let turned = |army: &Army| {
            let members = army.formation.alive.map(|it| (army.units[it].class, -army.place(it)));
            Army::new(-army.home, &members.collect::<Vec<_>>())
        };
        let state = |army: &Army, sign: f32| {
            let unit = |it: usize| (it, army.units[it].health(), army.place(it) * sign);
            army.formation.alive.map(unit).collect::<Vec<_>>()
        };
        for fight in every_pairing() {
            let Fight { armies: [west, east], bots: [western, eastern], .. } = fight.clone();
            let other = Fight::new([turned(&east), turned(&west)], [eastern, western]).play(|_| {});
            let fight = fight.play(|_| {});
            assert_eq!(fight.frames, other.frames);
            for side in 0..2 {
                assert_eq!(state(&fight.armies[side], 1.0), state(&other.armies[1 - side], -1.0));
            }
        }
    }

    #[test]
    fn units_keep_to_the_arena_and_their_speed_and_never_overlap_on_the_ground() {
        const ROUNDING: f32 = 0.001;
        for fight in every_pairing() {
            let mut before = fight.armies.clone();
            fight.play(|Fight { armies, .. }| {
                let mut ground: Vec<Point> = Vec::new();
                for (army, earlier) in armies.iter().zip(&before) {
                    for unit in army.formation.alive {
                        let (at, class) = (army.place(unit), army.units[unit].class);
                        assert_eq!(at, at.inside(RADIUS));
                        assert!(at.is_within(class.speed + ROUNDING, earlier.place(unit)));
                        if !class.flies {
                            assert!(
                                !ground.iter().any(|&it| at.is_within(TOUCHING - ROUNDING, it))
                            );
                            ground.push(at);
                        }
                    }
                }
                before.clone_from(armies);
            });
        }
    }

    #[test]
    fn equals_that_kill_each_other_in_one_frame_draw() {
        let armies = [-200.0, 200.0].map(|x| Point::new(x, 0.0));
        let armies = armies.map(|home| Army::new(home, &[(&DRAGOON, home)]));
        let fight = Fight::new(armies, bots([Tactic::Nearest; 2])).play(|_| {});
        assert_eq!((fight.survivors(), fight.winner()), ([0, 0], None));
    }

    #[test]
    fn armies_that_never_meet_draw_when_time_is_up() {
        let idle = Bot::new(
            Tactic::Symmetric,
            FieldSettings { strategic_pull: 0.0, ..FieldSettings::default() },
        );
        let fight = Fight::new(Scenario::NAMED[0].1.armies(0), [idle.clone(), idle]).play(|_| {});
        assert_eq!((fight.frames, fight.survivors(), fight.winner()), (4320, [12, 12], None));
    }
}
