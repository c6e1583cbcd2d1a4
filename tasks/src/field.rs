//! The values of the fields that have a meaning.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Risk {
    Low,
    Medium,
    High,
}

/// A date with its year first. The error says which form to use.
pub fn date(written: &str) -> Result<Date, String> {
    let parts: Vec<&str> = written.split(['-', '/', '.']).collect();
    let read = |year: &str, month: &str, day: &str| {
        let year = Some(year).filter(|year| year.len() == 4)?.parse().ok()?;
        Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
    };
    let [first, second, third] = parts[..] else {
        return Err(format!("{written} is not a date; write it as YYYY-MM-DD"));
    };
    read(first, second, third).ok_or_else(|| match (read(third, second, first), read(third, first, second)) {
        (Some(one), Some(other)) if one != other => {
            format!("{written} is ambiguous; write it as YYYY-MM-DD: {one} or {other}")
        }
        (Some(only), _) | (_, Some(only)) => {
            format!("{written} has its year last; write it as YYYY-MM-DD: {only}")
        }
        _ => format!("{written} is not a day in the calendar; write it as YYYY-MM-DD"),
    })
}

/// The working hours in an estimate such as `30m`, `1.5h`, `1h30m` or `2d`.
pub fn hours(written: &str) -> Option<f64> {
    let part = |part: &str| {
        let (number, unit) = part.split_at_checked(part.len() - 1)?;
        let hours = match unit {
            "m" => 1.0 / 60.0,
            "h" => 1.0,
            "d" => 8.0,
            "w" => 40.0,
            _ => return None,
        };
        number.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0).map(|n| n * hours)
    };
    written.split_inclusive(char::is_alphabetic).map(part).sum()
}

/// The keys in the value of `after`, each with its offset there.
pub fn keys(written: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    written.split([',', ' ']).filter_map(move |part| {
        let offset = next;
        next += part.len() + 1;
        let key = part.trim_matches('"');
        Some((offset, key.strip_prefix('^').unwrap_or(key))).filter(|(_, key)| !key.is_empty())
    })
}

/// The value of `after` that names these keys.
pub fn after<Key: AsRef<str>>(keys: impl IntoIterator<Item = Key>) -> String {
    keys.into_iter().map(|key| format!("^{}", key.as_ref())).collect::<Vec<_>>().join(",")
}
