//! Numbers as people read them: in groups of three, and with no more digits than mean something.

use crate::{Estimate, SampleStats};

/// The number of decimals that all scores on a screen share, so that they line up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precision(i32);

impl Precision {
    /// Enough to give the tightest of the samples' intervals two digits.
    pub fn suiting<'a>(samples: impl Iterator<Item = &'a Estimate>) -> Self {
        let needed = |sample: &Estimate| match sample.ci() {
            Some([low, high]) if low < high => {
                let of_width = decimals((high - low) / 2.0, 2).min(decimals(high, 12));
                // A wide interval must not take the mean's own digits away.
                if high - low > 10.0 * sample.mean().abs() && of_width == 0 {
                    decimals(sample.mean(), 3).min(2)
                } else {
                    of_width
                }
            }
            _ => decimals(sample.mean(), 3),
        };
        Self(samples.map(needed).max().unwrap_or(0))
    }

    /// Enough to give the largest of the samples' values three digits.
    pub fn spanning<'a>(samples: impl Iterator<Item = &'a SampleStats>) -> Self {
        let sizes = samples.flat_map(|sample| [sample.min().abs(), sample.max().abs()]);
        Self(decimals(sizes.fold(0.0, f64::max), 3))
    }

    /// A score with this many decimals.
    pub fn show(self, score: f64) -> String {
        fixed(score, self.0)
    }

    /// An interval, such as "1.2 to 3.4".
    pub fn interval(self, [low, high]: [f64; 2]) -> String {
        format!("{} to {}", self.show(low), self.show(high))
    }
}

/// The interval of a difference, in which an end is never rounded to zero.
pub fn signed_interval(ends @ [low, high]: [f64; 2]) -> String {
    let of_width = decimals((high - low) / 2.0, 2).min(decimals(high, 12));
    Precision(of_width.max(decimals(low.abs().min(high.abs()), 1))).interval(ends)
}

/// A rough count, to two significant digits.
pub fn about(count: f64) -> String {
    fixed(format!("{:.1e}", count.ceil()).parse().unwrap_or(count), 0)
}

/// The decimals that give `value` so many significant digits.
pub(super) fn decimals(value: f64, digits: i32) -> i32 {
    if !value.is_normal() {
        return 0;
    }
    // A power of ten that rounding left a hair short must not gain a digit.
    let magnitude = (value.abs().log10() + 1e-12).floor() as i32;
    (digits - 1 - magnitude).max(0)
}

fn fixed(value: f64, decimals: i32) -> String {
    if value.abs() >= 1e12 || (decimals > 9 && value.abs() < 1e-3) {
        return format!("{value:.3e}");
    }
    let mut text = format!("{:.*}", decimals.min(15) as usize, value.abs());
    let is_negative = value < 0.0 && text.bytes().any(|digit| digit > b'0');
    let point = text.find('.').unwrap_or(text.len());
    for place in (1..point).rev().skip(2).step_by(3) {
        text.insert(place, ',');
    }
    if is_negative { format!("-{text}") } else { text }
}

/// A whole number, such as "12,000".
pub fn count(count: u64) -> String {
    fixed(count as f64, 0)
}

/// A number on its own, to three significant digits or to the unit.
pub fn amount(value: f64) -> String {
    fixed(value, decimals(value, 3))
}

/// A number that is round already, such as a bin's edge.
pub fn round(value: f64) -> String {
    let decimals = value.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    fixed(value, decimals as i32)
}

/// A share that is never rounded to none or to all.
pub fn percent(share: f64) -> String {
    match share {
        0.0 | 1.0 | 0.01..=0.99 => format!("{:.0}%", 100.0 * share),
        ..0.01 => "<1%".to_owned(),
        _ => ">99%".to_owned(),
    }
}

/// Such as "p = 0.045". It is never shown as zero, nor as 0.05 when it is below that.
pub fn p_value(p: f64) -> String {
    match p {
        ..1e-300 => "p < 1e-300".to_owned(),
        ..1e-3 => format!("p = {p:.1e}"),
        0.0495..0.05 => "p < 0.05".to_owned(),
        _ => format!("p = {}", fixed(p, decimals(p, 2))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiny_p_is_never_zero() {
        let shown = [0.0, 1e-310, 3.66e-198, 0.00123, 0.0449, 1.0].map(p_value);
        let expected = ["< 1e-300", "< 1e-300", "= 3.7e-198", "= 0.0012", "= 0.045", "= 1.0"];
        assert_eq!(shown, expected.map(|text| format!("p {text}")));
    }

    #[test]
    fn amounts_are_grouped_and_rounded() {
        let shown = [0.0, 0.012345, -999.0, 1000.4, -1234567.0, 2.5e-12, 3e15].map(amount);
        assert_eq!(shown, ["0", "0.0123", "-999", "1,000", "-1,234,567", "2.500e-12", "3.000e15"]);
        assert_eq!([1.0, 1.0 - f64::EPSILON].map(amount), ["1.00"; 2]);
        assert_eq!(Precision(1).show(-0.01), "0.0");
    }

    #[test]
    fn scores_get_the_digits_that_their_interval_needs() {
        let shown = |values: [f64; 2]| {
            let sample = Estimate::of_means(SampleStats::of(&values.repeat(50)));
            Precision::suiting([&sample].into_iter()).show(sample.mean())
        };
        assert_eq!(shown([4000.0, 9001.4]), "6,501");
        assert_eq!(shown([1000.01, 1000.02]), "1,000.01500");
        assert_eq!(shown([0.25, 0.25]), "0.250");
    }

    #[test]
    fn rounding_hides_no_side_of_a_threshold() {
        assert_eq!(signed_interval([0.0004, 1.9]), "0.0004 to 1.9000");
        assert_eq!(signed_interval([-12.34, 250.0]), "-12 to 250");
        assert_eq!([0.04996, 0.05].map(p_value), ["p < 0.05", "p = 0.050"]);
    }

    #[test]
    fn a_share_is_none_or_all_only_when_it_is() {
        assert_eq!(
            [0.0, 0.001, 0.0645, 0.999, 1.0].map(percent),
            ["0%", "<1%", "6%", ">99%", "100%"]
        );
    }
}
