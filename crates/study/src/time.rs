//! Lengths of time as a study spells them, such as `8h` or `1h 30m`.

use std::time::Duration;

const MOST_DAYS: u64 = 1000;

/// It is rounded down to whole seconds.
pub fn parse(text: &str) -> Result<Duration, String> {
    let Ok(time) = humantime::parse_duration(text) else {
        return Err(format!(r#"expected a time such as "90s", "1h 30m" or "2days", not {text:?}"#));
    };
    if !(1..=MOST_DAYS * 86_400).contains(&time.as_secs()) {
        return Err(format!("this must be from one second to {MOST_DAYS} days"));
    }
    Ok(Duration::from_secs(time.as_secs()))
}

/// The one spelling of a time.
pub fn spell(time: Duration) -> String {
    humantime::format_duration(time).to_string()
}
