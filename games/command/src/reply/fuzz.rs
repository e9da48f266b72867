//! Seeded random replies: sound ones must be read exactly, and mangled ones must never give a score
//! that the line does not spell.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use uphill_game::{Job, Settings, Value};

use super::{LARGEST_SCORE, Reply, value};
use crate::engine::{quote, without_escapes};
use crate::spec::Spec;

const CASES: u64 = 20_000;

#[rustfmt::skip]
const PIECES: [&str; 30] = [
    "\"", "\\", "\\\"", "\\\\", "{", "}", "[", "]", ":", ",", " ", "\t", "NaN", "-Infinity", "inf",
    "nan", "1e999", "-", "0", "7", ".5", "true", "null", "é", "\u{feff}", "\u{1b}[1m", "\u{1b}",
    "\0", "\"id\"", "\"score\"",
];

/// Stands in a reply's JSON for a number that JSON lacks.
const NON_FINITE: &str = "@non-finite@";

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(..6)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn number(rng: &mut Rng) -> Json {
    match rng.u8(..3) {
        0 => json!(rng.i64(..) >> rng.u32(..64)),
        1 => json!(rng.bool()),
        _ => json!((rng.f64() - 0.5) * 10_f64.powi(rng.i32(-140..140))),
    }
}

fn any(rng: &mut Rng, depth: u8) -> Json {
    match rng.u8(..if depth == 0 { 3 } else { 5 }) {
        0 => number(rng),
        1 => json!(text(rng)),
        2 => json!(NON_FINITE),
        3 => (0..rng.u8(..3)).map(|_| any(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..3)).map(|_| (text(rng), any(rng, depth - 1))).collect(),
    }
}

/// A line as a program would print it, and what it means.
fn reply(rng: &mut Rng) -> (String, Json) {
    let mut entries: Vec<_> = (0..rng.u8(..5)).map(|_| (text(rng), any(rng, 2))).collect();
    entries.extend([("id".into(), json!(rng.u32(..))), ("score".into(), number(rng))]);
    rng.shuffle(&mut entries);
    let (line, marker) = (Json::from_iter(entries).to_string(), format!("\"{NON_FINITE}\""));
    let spelling = ["NaN", " -Infinity ", "nan", "-nan", "inf", "1e999"][rng.usize(..6)];
    (line.replace(&marker, spelling), line.replace(&marker, "null").parse().unwrap())
}

fn mangle(rng: &mut Rng, line: &mut Vec<u8>) {
    let at = rng.usize(..=line.len());
    let end = line.len().min(at + rng.usize(..4));
    match rng.u8(..4) {
        0 => line.truncate(at),
        1 => drop(line.splice(at..end, [rng.u8(..)])),
        _ => drop(line.splice(at..end, text(rng).bytes())),
    }
}

fn spec_and_job() -> (Spec, Job) {
    let spec = Spec { objective: "score".into(), ..Spec::default() };
    (spec, Job::new(Settings::from_values([].into(), [].into()).unwrap(), 0))
}

#[test]
fn a_sound_reply_is_read_exactly() {
    let (spec, job) = spec_and_job();
    for seed in 0..CASES {
        let (line, meant) = reply(&mut Rng::with_seed(seed));
        let (id, reply) = Reply::with_id(line.as_bytes()).unwrap_or_else(|| panic!("{line}"));
        let outcomes = reply.outcomes(&spec, &job).unwrap();
        assert_eq!(
            (json!(id), json!(outcomes.values[0])),
            (meant["id"].clone(), meant["score"].clone())
        );
        let others =
            meant.as_object().unwrap().iter().filter(|it| !["id", "score"].contains(&&**it.0));
        let others =
            others.filter_map(|(name, it)| Some((name.as_str().into(), value(it.clone())?)));
        assert_eq!(outcomes.extra, others.collect(), "{line}");
    }
}

#[test]
fn a_mangled_reply_gives_a_sound_score_or_a_printable_complaint() {
    let (mut spec, job) = spec_and_job();
    let (mut scores, mut complaints) = (0, 0);
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let is_bare = rng.bool();
        let mut line = if is_bare { number(rng).to_string() } else { reply(rng).0 }.into_bytes();
        (0..rng.u8(1..4)).for_each(|_| mangle(rng, &mut line));
        spec.irace = (is_bare && rng.bool()).then_some(1e12);
        spec.objective = if spec.irace.is_some() { "cost" } else { "score" }.into();

        Reply::id_in_start(&line);
        let served = Reply::with_id(&line).map(|(_, reply)| Ok(reply));
        for reply in served.into_iter().chain([Reply::last_line(&line, &spec)]) {
            match reply.and_then(|reply| reply.outcomes(&spec, &job)) {
                Ok(outcomes) => {
                    let score = outcomes.values[0].as_score().unwrap();
                    let is_rejected = outcomes.values[1] == Value::Bool(true);
                    assert!(score.abs() <= LARGEST_SCORE, "{}", quote(&line));
                    assert!(is_rejected || spells(&line, &outcomes.values[0]), "{}", quote(&line));
                    scores += 1;
                }
                Err(why) => {
                    assert!(!why.contains(|c: char| c.is_control() && c != '\n'), "{why:?}");
                    complaints += 1;
                }
            }
        }
    }
    assert!(scores > CASES / 20 && complaints > CASES / 20, "{scores} and {complaints}");
}

/// Whether the score is one of the line's words.
fn spells(line: &[u8], score: &Value) -> bool {
    let line = String::from_utf8_lossy(&without_escapes(line)).to_lowercase();
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c));
    words.any(|word| word == score.to_string() || word.parse().ok() == score.as_score())
}

#[test]
fn an_id_that_is_no_games_number_answers_no_game() {
    for id in ["-1.0", "-0.5", "1e30", "18446744073709551616"] {
        assert!(Reply::with_id(format!(r#"{{"id": {id}}}"#).as_bytes()).is_none(), "{id}");
    }
}
