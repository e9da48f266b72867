//! Yes-or-no outcomes, for which a t interval can leave 0 to 1, and has no width at all when every
//! game is won: Wilson's interval, and McNemar's exact test.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::beta_reg;

use super::bisect;

/// With no more of one kind than this, Wilson's interval stops short, and the exact end is used.
const FEW: f64 = 3.0;

fn normal_critical(alpha: f64) -> f64 {
    -Normal::standard().inverse_cdf(alpha / 2.0)
}

/// The score interval of a rate seen in `n` games, which misses with chance `alpha`.
pub fn wilson(rate: f64, n: f64, alpha: f64) -> [f64; 2] {
    let z = normal_critical(alpha);
    let low = |rate: f64| {
        if rate <= 0.0 {
            return 0.0;
        }
        let margin = z * (rate * (1.0 - rate) / n + z * z / (4.0 * n * n)).sqrt();
        let score = (rate + z * z / (2.0 * n) - margin) / (1.0 + z * z / n);
        if rate * n < FEW + 0.5 { score.min(exact_low(rate * n, n, alpha)) } else { score }
    };
    [low(rate), 1.0 - low(1.0 - rate)]
}

/// The low end of Clopper and Pearson's interval, for `count` of `n`, which is above 0.
fn exact_low(count: f64, n: f64, alpha: f64) -> f64 {
    bisect(0.0, 1.0, alpha / 2.0, |rate| beta_reg(count, n - count + 1.0, rate))
}

/// Pairs of yes-or-no games: how many there are, in how many the two differ, and how many more of
/// those the first won than lost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discordance {
    pub pairs: f64,
    pub split: f64,
    pub lead: f64,
}

impl Discordance {
    fn majority(self) -> f64 {
        (self.split + self.lead.abs()) / 2.0
    }

    /// McNemar's exact p value.
    pub fn p(self) -> f64 {
        (2.0 * beta_reg(self.majority(), self.split - self.majority() + 1.0, 0.5)).min(1.0)
    }

    /// Agresti and Min's interval of the difference. Where that would contradict the exact test,
    /// its end nearer to 0 is the exact test's own.
    pub fn interval(self, alpha: f64) -> [f64; 2] {
        let (size, padded) = (self.lead.abs(), self.pairs + 2.0);
        let margin = normal_critical(alpha) * (self.split + 1.0 - size * size / padded).sqrt();
        let [mut near, far] =
            [size - margin, size + margin].map(|end| (end / padded).clamp(-1.0, 1.0));
        if (near > 0.0) != (self.p() < alpha) {
            let share = exact_low(self.majority(), self.split, alpha);
            near = (2.0 * share - 1.0) * self.split / self.pairs;
        }
        if self.lead < 0.0 { [-far, -near] } else { [near, far] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_scipys() {
        // `binomtest(k, n).proportion_ci`, by `wilson` and for 1 of 100 `exact`, and
        // `binomtest(2, 12).pvalue`.
        for (k, n, ends) in [
            (7.0, 20.0, [0.18119182, 0.56714572]),
            (10.0, 10.0, [0.7224672, 1.0]),
            (1.0, 100.0, [0.00025315, 0.0544862]),
        ] {
            let ours = wilson(k / n, n, 0.05);
            assert!((0..2).all(|end| (ours[end] - ends[end]).abs() < 1e-7), "{ours:?}");
        }
        let p = Discordance { pairs: 50.0, split: 12.0, lead: 8.0 }.p();
        assert!((p - 0.03857421875).abs() < 1e-12);
    }

    #[test]
    fn the_interval_of_a_difference_leaves_out_zero_just_when_the_test_does() {
        for alpha in [0.05, 1e-3, 1e-6] {
            for (wins, losses) in (1..40).flat_map(|wins| (0..20).map(move |losses| (wins, losses)))
            {
                let (split, lead) = (f64::from(wins + losses), f64::from(wins - losses));
                let games = Discordance { pairs: 200.0, split, lead };
                let [low, high] = games.interval(alpha);
                assert_eq!(low > 0.0 || high < 0.0, games.p() < alpha, "{games:?} at {alpha}");
                assert!((low..=high).contains(&(lead / 200.0)), "{games:?} at {alpha}");
            }
        }
    }
}
