//! The language of `when` and `forbid`.

use fastrand::Rng;
use uphill_game::{Domain, Setting, Value};
use uphill_search::{Condition, Formula};

use crate::mutation::{fuzz, mutate, pick};

const GOOD: [&str; 6] = [
    "x > 2 && n == 3.0 or not on",
    "kind %in% c(1, \"acs\") & !is.na(`is-off`)",
    "n not in ['3', -1e0, 4:7] and kind != 'mmas'",
    "-x ^ 2 + n %% 2L * (1 - n %/% 3) >= min(x, n, 13 / 2)",
    "as.numeric(kind) < 2 | (x > 1) + (n > 1) == 2 | n %in% 1:3",
    "on == TRUE and round(abs(x - 4)) <= log2(n)",
];

#[rustfmt::skip]
const WORDS: [&str; 30] = [
    "x", "n", "kind", "on", "`is-off`", " and ", " or ", " not ", " in ", "!", "==", "<", "+", "-", "*",
    "/", "%%", "^", ":", "[", "]", "c(", "max(", "is.na(", "'acs'", "'it\"s'", "\"it's\"", "TRUE", "`", "L",
];

const RANGES: [[f64; 2]; 2] = [[-2.5, 4.0], [1.0, 9.0]];

fn settings() -> [Setting; 5] {
    let real = Domain::Real { min: -9.0, max: 9.0 };
    let choice = Domain::Choice(["1", "acs", "mmas", "it's"].map(String::from).into());
    let int = Domain::Int { min: 0, max: 9 };
    [("x", real.clone()), ("n", int), ("kind", choice), ("on", Domain::Bool), ("is-off", real)]
        .map(|(name, domain)| Setting::new(name, "", domain, Value::Absent))
}

#[test]
fn a_condition_reads_back_from_its_spelling() {
    let settings = settings();
    let make = |rng: &mut Rng| {
        let good = pick(rng, &GOOD);
        mutate(rng, good, &WORDS)
    };
    fuzz(20_000, make, |text| {
        let Ok((condition, _)) = Condition::parse_leniently(text, &settings) else { return false };
        let again = Condition::parse(&condition.to_string(), &settings).unwrap();
        assert_eq!(again, condition);
        let some = [2.5.into(), 3.into(), "1".into(), true.into(), Value::Absent];
        for values in [some, [const { Value::Absent }; 5]] {
            assert_eq!(again.holds(&values), condition.holds(&values));
        }
        true
    });
}

fn formula(rng: &mut Rng, depth: u32) -> String {
    if depth == 0 {
        return pick(rng, &["x", "n", "x", "n", "2", "3", "-1", "0", "0.5"]).to_owned();
    }
    let [a, b] = [depth - 1, rng.u32(..depth)].map(|depth| formula(rng, depth));
    let functions = ["abs", "round", "floor", "ceiling", "trunc", "sqrt", "exp", "log", "-"];
    match rng.u8(..6) {
        0 => format!("{}({a}, {b})", pick(rng, &["min", "max"])),
        1 => format!("{}({a})", pick(rng, &functions)),
        _ => format!("({a}) {} ({b})", pick(rng, &["+", "-", "*", "/", "%%", "%/%", "^"])),
    }
}

#[test]
fn a_formula_stays_within_its_bounds() {
    let settings = settings();
    let make = |rng: &mut Rng| (formula(rng, 3), rng.f64());
    fuzz(2000, make, |(text, share)| {
        let formula = Formula::parse(text, &settings).unwrap();
        assert_eq!(Formula::parse(&formula.to_string(), &settings).as_ref(), Ok(&formula));
        let Some([low, high]) = formula.bounds(&|place| Some(RANGES[place])) else { return false };
        let inside = format!("{text} >= {low:e} and {text} <= {high:e}");
        let inside = Condition::parse(&inside, &settings).unwrap();
        let [least, most] = RANGES[0];
        for x in [least, 0.0, most, least + share * (most - least)] {
            for n in 1..=9 {
                assert!(inside.holds(&[x.into(), n.into()]), "{inside} fails at {x} and {n}");
            }
        }
        true
    });
}
