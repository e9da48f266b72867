//! Numbers as spreadsheets write them, where `1,234` may be a little over one or over a thousand.

use uphill_game::Value;

const MARKS: [char; 2] = ['.', ','];
pub const MINUS: char = '\u{2212}';

/// A number with either decimal mark, and either the typist's minus sign or the printer's.
pub fn parse(text: &str) -> Option<Value> {
    if let Some(rest) = text.strip_prefix(MINUS) {
        return parse(&format!("-{rest}"));
    }
    let real = || text.replace(',', ".").parse().ok().filter(|real: &f64| real.is_finite());
    text.parse().map(Value::Int).ok().or_else(|| real().map(Value::Real))
}

/// What a number such as `1,234` is if its mark separates thousands.
pub fn thousands(text: &str) -> Option<i64> {
    let (whole, fraction) = text.split_once(MARKS)?;
    let digits = whole.trim_start_matches(['-', '+', MINUS]);
    let is_grouped =
        (1..=3).contains(&digits.len()) && !digits.starts_with('0') && fraction.len() == 3;
    if is_grouped { format!("{whole}{fraction}").replace(MINUS, "-").parse().ok() } else { None }
}

/// Whether a number would lose something as one, as the id `007` or one of 20 digits would.
pub fn is_label(text: &str) -> bool {
    let is_whole = text.bytes().all(|byte| byte.is_ascii_digit());
    is_whole && !text.parse::<i64>().is_ok_and(|int| int.to_string() == text)
}

/// What some numbers show about their two marks.
#[derive(Clone, Default)]
pub struct DecimalMarks {
    is_decimal: [bool; 2],
    /// The first number that has another meaning if the mark separates thousands, and its row.
    ambiguous: [Option<(u64, String)>; 2],
}

impl DecimalMarks {
    pub fn with_decimal_points(has_them: bool) -> Self {
        Self { is_decimal: [has_them, false], ..Self::default() }
    }

    /// Notes a number. `is_possible` says whether its column could hold its other meaning.
    pub fn note(&mut self, row: u64, text: &str, is_possible: impl Fn(i64) -> bool) {
        for (index, mark) in MARKS.into_iter().enumerate() {
            if !text.contains(mark) {
                continue;
            } else if let Some(thousands) = thousands(text) {
                if self.ambiguous[index].is_none() && is_possible(thousands) {
                    self.ambiguous[index] = Some((row, text.to_owned()));
                }
            } else {
                self.is_decimal[index] = true;
            }
        }
    }

    /// A number whose meaning neither these nor the `others` settle, and its row.
    pub fn ambiguity(&self, others: &Self) -> Option<&(u64, String)> {
        let unsettled = (0..2).filter(|&mark| !self.is_decimal[mark] && !others.is_decimal[mark]);
        unsettled.filter_map(|mark| self.ambiguous[mark].as_ref()).min()
    }
}
