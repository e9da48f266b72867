//! Student's t distribution, kept accurate at the millions of degrees of freedom that cheap games
//! give.

use statrs::distribution::{Continuous, ContinuousCDF, StudentsT};
use statrs::function::beta::beta_reg;

/// The chance that a 95% interval misses, and the level below which a p value counts.
pub const ALPHA: f64 = 0.05;

pub struct Student(StudentsT);

impl Student {
    pub fn new(df: f64) -> Self {
        Self(StudentsT::new(0.0, 1.0, df).expect("degrees of freedom are positive"))
    }

    /// The two-sided p value of `t`.
    pub fn p(&self, t: f64) -> f64 {
        let df = self.0.freedom();
        if t.abs() < 1.0 {
            // `sf` works from df / (df + t²), where a small t rounds away.
            1.0 - beta_reg(0.5, df / 2.0, t * t / (df + t * t))
        } else {
            2.0 * self.0.sf(t.abs())
        }
    }

    /// The t whose p is `alpha`. statrs's `inverse_cdf` is 7% off at ten million degrees of freedom,
    /// so this is Newton's method. The tail is convex, and so from 0 every step rises, until
    /// rounding is all that is left.
    pub fn critical(&self, alpha: f64) -> f64 {
        let mut t = 0.0;
        loop {
            let step = (self.p(t) - alpha) / (2.0 * self.0.pdf(t));
            t += step;
            if step <= 1e-7 * t {
                return t;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn p_values_are_scipys() {
        // The degrees of freedom, t, and `2 * scipy.stats.t.sf(t, df)`.
        for (df, t, p) in [
            (1.0, 1e8, 6.36619772e-09),
            (1.37, 0.5, 6.85517671e-01),
            (29.0, 2.0, 5.49436372e-02),
            (9999.0, 38.0, 2.90924944e-295),
            (1e7, 0.0001, 9.99920212e-01),
            (1e7, 1.7, 8.91309566e-02),
            (1e7, 36.0, 8.72452077e-284),
            (1e8, 3.0, 2.69979673e-03),
        ] {
            let ours = Student::new(df).p(-t);
            assert!((ours / p - 1.0).abs() < 1e-6, "{ours} for t = {t} at {df}");
        }
    }

    #[test]
    fn critical_values_are_scipys() {
        // The degrees of freedom, and `scipy.stats.t.ppf(0.975, df)`.
        for (df, t) in [
            (1.0, 12.70620474),
            (1.37, 6.88507316),
            (29.0, 2.04522964),
            (1e5, 1.95998771),
            (1e7, 1.95996422),
            (1e8, 1.95996401),
        ] {
            let ours = Student::new(df).critical(ALPHA);
            assert!((ours / t - 1.0).abs() < 1e-6, "{ours} at {df}");
        }
    }
}
