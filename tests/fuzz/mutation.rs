//! Seeded damage to text, and the loop that tries it.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

#[rustfmt::skip]
const NUMBERS: [&str; 24] = [
    "0", "1", "2", "3", "-1", "-0", "+1", "007", "0.5", "255", "256", "4097", "65535", "65536",
    "2147483647", "4294967295", "4294967296", "9223372036854775807", "-9223372036854775808",
    "18446744073709551615", "1e308", "1e-320", "NaN", "Inf",
];

#[rustfmt::skip]
const SIGNS: [&str; 20] = [
    "", " ", "\t", "\n", "\r", "\r\n", "\0", "\u{1b}", "\u{a0}", "\u{feff}", "é", "💥", "\"", "'", ",",
    "(", ")", "#", "-", ".",
];

/// Tries `cases` inputs. `accepts` checks one, and says whether it was taken. Both must happen, or
/// the cases test little.
pub fn fuzz<T: Debug>(cases: u64, make: impl Fn(&mut Rng) -> T, accepts: impl Fn(&T) -> bool) {
    let variable = |name| std::env::var(name).ok().map(|it| it.parse::<u64>().expect(name));
    let cases = cases * variable("FUZZ_SCALE").unwrap_or(1);
    let mut rng = Rng::with_seed(variable("FUZZ_SEED").unwrap_or(0));
    let mut accepted = 0;
    for case in 0..cases {
        let input = make(&mut rng);
        match catch_unwind(AssertUnwindSafe(|| accepts(&input))) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => panic!("case {case} failed on {input:?}"),
        }
    }
    println!("{accepted} of {cases} were accepted");
    assert!(cases / 50 < accepted && accepted < cases);
}

pub fn pick<'a, T: ?Sized>(rng: &mut Rng, all: &[&'a T]) -> &'a T {
    all[rng.usize(..all.len())]
}

/// `text` with a few of its words, signs or lines changed. `words` are the format's own.
pub fn mutate(rng: &mut Rng, text: &str, words: &[&str]) -> String {
    let mut text = text.to_owned();
    for _ in 0..1 + rng.usize(..2) * rng.usize(..4) {
        let mut parts =
            if rng.u8(..6) == 0 { text.split_inclusive('\n').collect() } else { tokens(&text) };
        parts.push("");
        let (at, other) = (rng.usize(..parts.len()), rng.usize(..parts.len()));
        let is_number = |at: &usize| parts[*at].starts_with(|c: char| c.is_ascii_digit());
        let number = (at..parts.len()).find(is_number).unwrap_or(at);
        match rng.u8(..20) {
            0..=5 => parts[number] = pick(rng, &NUMBERS),
            6..=8 => parts[at] = pick(rng, words),
            9..=10 => parts.insert(at, pick(rng, words)),
            11 => parts[at] = pick(rng, &SIGNS),
            12 => parts.insert(at, pick(rng, &SIGNS)),
            13..=14 => parts[at] = parts[other],
            15 => parts.swap(at, other),
            16..=17 => parts[at] = "",
            18 => parts.truncate(at),
            _ => {
                let stretch = parts[at..parts.len().min(at + rng.usize(1..6))].to_vec();
                parts.splice(at..at, stretch.repeat(1 << rng.u8(..8)));
            }
        }
        text = parts.concat();
    }
    text
}

/// Runs of letters and digits, and each other sign by itself.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let word = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
        let (token, rest) = text.split_at(word.max(first.len_utf8()));
        tokens.push(token);
        text = rest;
    }
    tokens
}
