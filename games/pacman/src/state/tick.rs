//! One tick of the game, step by step as the rules give it.

use super::orders::{orders, random_option};
use super::{Events, Ghost, State};
use crate::maze::{Direction, Maze, Node, Tile};
use crate::rules::{
    EXTRA_LIFE_AT, FIRST_BOUNTY, GAME_TICKS, GHOSTS, LEVEL_TICKS, LIFE_SCORE, MEETING_DISTANCE,
    PILL_SCORE, POWER_PILL_SCORE,
};
use crate::team::Team;

impl State {
    /// Plays one tick, in which she tries to go where she `chose`.
    pub fn tick(&mut self, chose: Option<Direction>, team: Team) {
        let orders = orders(team, self);
        self.events = Events::default();
        self.move_pacman(chose);
        self.eat();
        if !self.reverse_ghosts() {
            self.move_ghosts(orders);
        }
        self.meet_ghosts();
        self.count_down_lair();
        self.give_extra_life();
        self.advance_clocks();
    }

    fn move_pacman(&mut self, chose: Option<Direction>) {
        let open = |way: Option<Direction>| Some((way?, self.maze.neighbour(self.pacman, way?)?));
        match open(chose).or_else(|| open(self.heading)) {
            Some((direction, next)) => (self.heading, self.pacman) = (Some(direction), next),
            None => self.heading = None,
        }
    }

    fn eat(&mut self) {
        let tile = self.maze.tile(self.pacman);
        if tile == Tile::Pill && take(&mut self.pills, self.pacman) {
            self.events.ate_pill = true;
            self.tally.pills += 1;
            self.tally.score += PILL_SCORE;
        }
        if tile == Tile::PowerPill && take(&mut self.power_pills, self.pacman) {
            self.events.ate_power_pill = true;
            self.tally.power_pills += 1;
            self.tally.score += POWER_PILL_SCORE;
            self.bounty = FIRST_BOUNTY;
            let edible_time = self.timing().edible;
            for ghost in self.ghosts.iter_mut().filter(|ghost| ghost.is_out()) {
                ghost.edible_time = edible_time;
            }
        }
    }

    /// Returns whether any ghost turned round.
    fn reverse_ghosts(&mut self) -> bool {
        let tick = self.tally.ticks;
        if self.events.ate_power_pill || self.rng.reverses(tick) {
            for ghost in &mut self.ghosts {
                // A ghost in the lair has no heading.
                if let Some(heading) = ghost.heading {
                    ghost.step(self.maze, heading.reverse());
                    self.last_reversal = Some(tick);
                }
            }
        }
        self.last_reversal == Some(tick)
    }

    fn move_ghosts(&mut self, orders: [Option<Direction>; GHOSTS]) {
        for (number, ghost) in self.ghosts.iter_mut().enumerate() {
            if !ghost.is_due() {
                continue;
            }
            if !ghost.has_choice(self.maze)
                && let Some(only) = ghost.options(self.maze).next()
            {
                ghost.step(self.maze, only);
                continue;
            }
            let is_option = |&way: &Direction| ghost.options(self.maze).contains(way);
            let direction =
                orders[number].filter(is_option).or_else(|| ghost.heading.filter(is_option));
            let fallback =
                || random_option(self.maze, ghost, self.rng.fallback(self.tally.ticks, number));
            ghost.step(self.maze, direction.unwrap_or_else(fallback));
        }
    }

    fn meet_ghosts(&mut self) {
        for number in 0..GHOSTS {
            let ghost = self.ghosts[number];
            if !ghost.is_out() || !self.maze.is_within(self.pacman, ghost.node, MEETING_DISTANCE) {
                continue;
            }
            if !ghost.is_edible() {
                return self.lose_life();
            }
            self.events.ate_ghost[number] = true;
            self.tally.ghosts_eaten += 1;
            self.tally.score += self.bounty;
            self.bounty *= 2;
            self.ghosts[number] = Ghost::in_lair(self.maze, self.timing().lair_when_eaten);
        }
        for ghost in &mut self.ghosts {
            ghost.edible_time = ghost.edible_time.saturating_sub(1);
        }
    }

    fn lose_life(&mut self) {
        self.events.lost_life = true;
        self.tally.lives -= 1;
        if self.tally.lives == 0 {
            self.over = true;
        } else {
            self.reset();
        }
    }

    fn count_down_lair(&mut self) {
        for ghost in self.ghosts.iter_mut().filter(|ghost| !ghost.is_out()) {
            ghost.lair_time -= 1;
            if ghost.is_out() {
                ghost.node = self.maze.door();
            }
        }
    }

    fn give_extra_life(&mut self) {
        if !self.extra_life_given && self.tally.score >= EXTRA_LIFE_AT {
            self.extra_life_given = true;
            self.tally.lives += 1;
        }
    }

    fn advance_clocks(&mut self) {
        self.tally.ticks += 1;
        self.level_ticks += 1;
        let cleared = self.pills.is_empty() && self.power_pills.is_empty();
        if self.tally.ticks == GAME_TICKS {
            self.over = true;
            self.tally.score += LIFE_SCORE * self.tally.lives;
        } else if cleared || self.level_ticks == LEVEL_TICKS {
            self.start_level(self.tally.level + 1);
        }
    }
}

impl Ghost {
    fn step(&mut self, maze: &Maze, direction: Direction) {
        self.node = maze.neighbour(self.node, direction).expect("ghosts take only open ways");
        self.heading = Some(direction);
    }
}

/// Removes `node` from a sorted list, and returns whether it was there.
fn take(food: &mut Vec<Node>, node: Node) -> bool {
    let Ok(index) = food.binary_search(&node) else { return false };
    food.remove(index);
    true
}
