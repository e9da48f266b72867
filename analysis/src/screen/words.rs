//! Names and values from a study, made fit for a terminal.

use uphill_game::Value;

use super::numbers;
use crate::{Arm, Assignment};

const MOST_SETTINGS: usize = 12;

/// Someone's text, with whatever could move the cursor, reorder a line or spoil XML spelled out.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        let steers_lines = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || steers_lines || matches!(character, '\u{fffe}' | '\u{ffff}') {
            plain.extend(character.escape_default());
        } else {
            plain.push(character);
        }
    }
    plain
}

/// An arm's short name. A word speaks for itself, but a number needs its key.
pub fn arm(arm: &Arm) -> String {
    let parts = arm.iter().map(|(key, value)| match value {
        Value::Text(text) if !text.is_empty() => plain(text),
        _ => setting(key, value),
    });
    parts.collect::<Vec<_>>().join("/")
}

/// Settings as `uphill play` takes them.
pub fn settings(settings: &Assignment) -> String {
    let settings: Vec<_> = settings.iter().filter(|(_, value)| *value != Value::Absent).collect();
    let mut shown: Vec<_> =
        settings.iter().take(MOST_SETTINGS).map(|(name, value)| setting(name, value)).collect();
    if settings.len() > MOST_SETTINGS {
        shown.push(format!("and {} more in summary.json", settings.len() - MOST_SETTINGS));
    }
    shown.join(" ")
}

fn setting(name: &str, value: &Value) -> String {
    plain(&format!("{name}={value}"))
}

/// A count and what it counts, such as "1 game" or "2,000 games".
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", numbers::count(count), if count == 1 { one } else { many })
}

/// Such as "a, b and c".
pub fn joined(items: &[String], conjunction: &str) -> String {
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// A last line for a section that shows only `shown` of `all` rows.
pub fn remainder(shown: usize, all: usize) -> String {
    match all - shown {
        0 => String::new(),
        hidden => format!("\n  … and {} more in summary.json", numbers::count(hidden as u64)),
    }
}
