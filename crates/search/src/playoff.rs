//! The playoff: rounds of fresh games in which the weaker half drops out, until one is left.

use uphill_game::Direction;

/// The field is as large as it can be while each entrant still plays this many games in round 0.
const FEWEST_GAMES: u64 = 15;
const MOST_ENTRANTS: u64 = 1024;

/// One arm's playoff. Each round gets an equal share of the games.
#[derive(Clone, Debug)]
pub struct Playoff<T> {
    field: Vec<T>,
    round: u32,
    games_per_round: u64,
    direction: Direction,
}

impl<T> Playoff<T> {
    /// How many of the best searches enter a playoff of about `games` games.
    pub fn most_entrants(games: u64) -> u64 {
        let affordable = |&entrants: &u64| entrants * rounds(entrants) * FEWEST_GAMES <= games;
        let sizes = (1..=MOST_ENTRANTS.ilog2()).map(|power| 1 << power);
        sizes.take_while(affordable).last().unwrap_or(2)
    }

    /// A tie goes to the entrant that is earlier in `field`.
    pub fn new(field: Vec<T>, games: u64, direction: Direction) -> Self {
        let games_per_round = games / rounds(field.len() as u64).max(1);
        Self { field, round: 0, games_per_round, direction }
    }

    /// The last one left, once the others have dropped out.
    pub fn winner(&self) -> Option<&T> {
        match &self.field[..] {
            [winner] => Some(winner),
            _ => None,
        }
    }

    /// Those who are still in.
    pub fn field(&self) -> &[T] {
        &self.field
    }

    /// The number of the round to be played, from 0.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// The games that each entrant plays in this round.
    pub fn games(&self) -> u64 {
        (self.games_per_round / self.field.len() as u64).max(1)
    }

    /// Ends the round, given each entrant's mean score in it.
    pub fn advance(&mut self, scores: &[f64]) {
        let mut ranking: Vec<_> = self.field.drain(..).enumerate().collect();
        ranking.sort_by(|(a, _), (b, _)| self.direction.best_first(scores[*a], scores[*b]));
        ranking.truncate(scores.len().div_ceil(2));
        ranking.sort_by_key(|(place, _)| *place);
        self.field.extend(ranking.into_iter().map(|(_, entrant)| entrant));
        self.round += 1;
    }
}

fn rounds(entrants: u64) -> u64 {
    entrants.next_power_of_two().ilog2().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The winner and the games played, when each entrant always scores its own value.
    fn play(field: Vec<(usize, f64)>, games: u64, direction: Direction) -> (usize, u64) {
        let mut playoff = Playoff::new(field, games, direction);
        let mut played = 0;
        while playoff.winner().is_none() {
            played += playoff.games() * playoff.field().len() as u64;
            let scores: Vec<_> = playoff.field().iter().map(|(_, score)| *score).collect();
            playoff.advance(&scores);
        }
        (playoff.field()[0].0, played)
    }

    #[test]
    fn the_best_wins_and_a_tie_goes_to_the_earlier() {
        let field: Vec<_> = [3.0, 1.0, 7.0, 1.0, 7.0].into_iter().enumerate().collect();
        assert_eq!(play(field.clone(), 100, Direction::Maximize).0, 2);
        assert_eq!(play(field, 100, Direction::Minimize).0, 1);
    }

    #[test]
    fn a_playoff_spends_about_its_games() {
        for games in [100, 1000, 10_000, 10_000_000] {
            for entrants in 2..=Playoff::<()>::most_entrants(games) as usize {
                let field = (0..entrants).map(|place| (place, 0.0)).collect();
                let (_, played) = play(field, games, Direction::Maximize);
                assert!((games * 9 / 10..=games).contains(&played), "{played} of {games}");
            }
        }
    }

    #[test]
    fn a_lone_entrant_wins_without_playing() {
        assert_eq!(play(vec![(0, 1.0)], 1000, Direction::Maximize), (0, 0));
    }
}
