//! The three styles of play, and which of them some moves are most like.

use std::cmp::Reverse;
use std::f64::consts::LN_2;

use uphill_pacman::agent::lookahead::{Feature, Features, Weights};

use crate::Move;

/// A lead that luck would give more often than this settles nothing.
const LEVEL: f64 = 0.05;
/// With fewer junctions than this, failing to beat the plain guess says little.
const FEWEST_JUNCTIONS: usize = 50;

/// A way to play, which is a set of weights for the look-ahead agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Clears the pills, and eats a ghost only if it is in her way.
    Wanderer,
    /// Takes a power pill when a ghost or two are near, and does not go far for them.
    Manager,
    /// Leads all four to a power pill, and hunts them down.
    Conqueror,
}

/// The style that predicts the most moves, and the evidence for it.
#[derive(Clone, Debug)]
pub struct StyleMatch {
    /// The style that predicts the most moves.
    pub nearest: Style,
    /// Its test against each other style.
    pub rivals: [(Style, SignTest); 2],
    /// Its test at junctions against the guess that she keeps going.
    pub plain_guess: SignTest,
    /// What those tests come to.
    pub verdict: Verdict,
}

/// How far the evidence supports the nearest style.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It beats both other styles and the plain guess, by more than luck would.
    Sure,
    /// It beats the plain guess, but another style may be as near.
    Close,
    /// It does not beat the plain guess, but then there are few junctions.
    TooShort,
    /// It does not beat the plain guess, though there are junctions enough.
    FitsNone,
}

/// The stretches in which one predictor was right more often than another, and less often.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SignTest {
    /// The stretches in which it was right more often.
    pub won: u64,
    /// The stretches in which the other was.
    pub lost: u64,
}

impl Style {
    /// Every style, from the least keen on ghosts to the keenest.
    pub const ALL: [Self; 3] = [Self::Wanderer, Self::Manager, Self::Conqueror];

    /// Its name, with a capital.
    pub fn name(self) -> &'static str {
        ["Wanderer", "Manager", "Conqueror"][self as usize]
    }

    /// The agent's defaults are the Conqueror's. The others differ only in what ghosts are worth.
    pub fn weights(self) -> Weights {
        let default = |feature: Feature| feature.setting().default.as_real().unwrap_or(0.0) as f32;
        let mut weights = Features(Feature::ALL.map(default));
        let hunting = match self {
            Self::Wanderer => [0.0; 4],
            Self::Manager => [500.0, 1000.0, 60.0, 100.0],
            Self::Conqueror => return Weights(weights),
        };
        let features = [Feature::Hunt, Feature::Ambush, Feature::Thrift, Feature::Lurk];
        for (feature, weight) in features.into_iter().zip(hunting) {
            weights[feature] = weight;
        }
        Weights(weights)
    }
}

impl StyleMatch {
    /// Neighbouring moves share their reasons, so the evidence is counted in stretches of this many.
    pub const STRETCH: usize = 20;

    /// Tries each style on the moves of one player's games.
    pub fn of(games: &[&[Move]]) -> Self {
        let right_by_stretch = |is_right: &dyn Fn(&Move) -> bool| -> Vec<usize> {
            let stretches = games.iter().flat_map(|moves| moves.chunks(Self::STRETCH));
            stretches.map(|moves| moves.iter().filter(|it| is_right(it)).count()).collect()
        };
        let mut styles = Style::ALL.map(|style| {
            let weights = style.weights();
            (style, right_by_stretch(&|it| it.is_predicted_by(&weights)))
        });
        styles.sort_by_cached_key(|(_, right)| Reverse(right.iter().sum::<usize>()));
        let [(nearest, right), rivals @ ..] = styles;
        let rivals = rivals.map(|(rival, theirs)| (rival, SignTest::of(&right, &theirs)));

        let weights = nearest.weights();
        let plain_guess = SignTest::of(
            &right_by_stretch(&|it| it.is_at_junction && it.is_predicted_by(&weights)),
            &right_by_stretch(&|it| it.is_at_junction && it.onward == it.made),
        );
        let junctions = games.iter().copied().flatten().filter(|it| it.is_at_junction).count();
        let verdict = if plain_guess.is_clear() {
            if rivals.iter().all(|(_, test)| test.is_clear()) {
                Verdict::Sure
            } else {
                Verdict::Close
            }
        } else if junctions < FEWEST_JUNCTIONS {
            Verdict::TooShort
        } else {
            Verdict::FitsNone
        };
        Self { nearest, rivals, plain_guess, verdict }
    }
}

impl SignTest {
    fn of(ours: &[usize], theirs: &[usize]) -> Self {
        let beats =
            |a: &[usize], b: &[usize]| a.iter().zip(b).filter(|(a, b)| a > b).count() as u64;
        Self { won: beats(ours, theirs), lost: beats(theirs, ours) }
    }

    /// The sign test: how often a fair coin would win at least as many.
    pub fn p_value(self) -> f64 {
        let all = self.won + self.lost;
        let ln_factorial = |n: u64| libm::lgamma(n as f64 + 1.0);
        let ln_ways = |won| ln_factorial(all) - ln_factorial(won) - ln_factorial(all - won);
        let chances = (self.won..=all).map(|won| libm::exp(ln_ways(won) - all as f64 * LN_2));
        chances.sum::<f64>().min(1.0)
    }

    /// Whether luck would give such a lead less than one time in twenty.
    pub fn is_clear(self) -> bool {
        self.p_value() < LEVEL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sign_test_gives_the_binomial_tail() {
        for (won, lost, p) in [(0, 0, 1.0), (5, 0, 1.0 / 32.0), (8, 2, 56.0 / 1024.0), (0, 9, 1.0)]
        {
            assert!((SignTest { won, lost }.p_value() - p).abs() < 1e-12, "{won} to {lost}");
        }
        assert!((SignTest { won: 50_000, lost: 50_001 }.p_value() - 0.5025).abs() < 1e-4);
    }
}
