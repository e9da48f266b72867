//! Dates, times and lengths of time as text, from the counts that Parquet keeps.

use arrow_array::temporal_conversions::timestamp_s_to_datetime;
use arrow_schema::TimeUnit;

const DAY: i64 = 86_400;

/// `2024-03-01`, from the days since 1970. DuckDB writes its infinities as the furthest days.
pub fn date(days: i64) -> String {
    match days.checked_mul(DAY).and_then(timestamp_s_to_datetime) {
        Some(midnight) => midnight.date().to_string(),
        None => if days < 0 { "-infinity" } else { "infinity" }.into(),
    }
}

/// `2024-03-01 12:30:00`. One with a zone is kept in UTC, and says so.
pub fn instant(count: i64, unit: TimeUnit, has_zone: bool) -> String {
    let day = DAY * per_second(unit);
    let date =
        date(if count.unsigned_abs() >= i64::MAX as u64 { count } else { count.div_euclid(day) });
    if date.ends_with("infinity") {
        return date;
    }
    format!("{date} {}{}", clock(count.rem_euclid(day), unit), if has_zone { "+00:00" } else { "" })
}

/// `12:30:00.25`
pub fn clock(count: i64, unit: TimeUnit) -> String {
    let (size, second) = (count.unsigned_abs(), per_second(unit) as u64);
    let (sign, seconds) = (if count < 0 { "-" } else { "" }, size / second);
    let fraction = format!(".{:09}", size % second * (1_000_000_000 / second));
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// `2 days 03:00:00`
pub fn duration(count: i64, unit: TimeUnit) -> String {
    let day = DAY * per_second(unit);
    interval(0, count / day, count % day, unit)
}

/// `1 month 2 days 03:00:00`, without the parts that are zero.
pub fn interval(months: i64, days: i64, rest: i64, unit: TimeUnit) -> String {
    let mut parts = Vec::new();
    for (count, name) in [(months / 12, "year"), (months % 12, "month"), (days, "day")] {
        if count != 0 {
            parts.push(format!("{count} {name}{}", if count.abs() == 1 { "" } else { "s" }));
        }
    }
    if rest != 0 || parts.is_empty() {
        parts.push(clock(rest, unit));
    }
    parts.join(" ")
}

/// One of pandas' periods, from its number since 1970 and the name of its length.
pub fn period(count: i64, length: &str) -> Option<String> {
    let year = |per_year: i64| count.div_euclid(per_year).checked_add(1970);
    let start = |seconds: i64| Some(instant(count.checked_mul(seconds)?, TimeUnit::Second, false));
    match length {
        "Y-DEC" | "A-DEC" => Some(year(1)?.to_string()),
        "Q-DEC" => Some(format!("{}Q{}", year(4)?, count.rem_euclid(4) + 1)),
        "M" => Some(format!("{}-{:02}", year(12)?, count.rem_euclid(12) + 1)),
        "W-SUN" => {
            // Week 1 ends on the first Sunday of 1970, which is its day 3.
            let monday = count.checked_mul(7)?.checked_sub(10)?;
            Some(format!("{}/{}", date(monday), date(monday + 6)))
        }
        "D" => Some(date(count)),
        "h" | "H" => start(3600),
        "min" | "T" => start(60),
        "s" | "S" => start(1),
        _ => None,
    }
}

fn per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}
