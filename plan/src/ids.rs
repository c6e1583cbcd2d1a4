//! The small value types that name things and moments.

use std::{borrow::Cow, fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::Value;
use ts_rs::TS;

/// How many operations a plan's text has taken.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, JsonSchema,
)]
#[schemars(inline)]
pub struct Revision(pub u64);

impl Revision {
    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Milliseconds since the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct Time(pub u64);

impl Time {
    #[must_use]
    pub fn plus(self, duration: std::time::Duration) -> Self {
        Self(self.0.saturating_add(duration.as_millis() as u64))
    }
}

/// A person or an agent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
pub struct ActorId(#[ts(type = "string")] pub Arc<str>);

impl ActorId {
    /// The same facts always give the same actor.
    pub fn derive(prefix: &str, facts: &[&str]) -> Self {
        Self(format!("{prefix}_{}", &crate::text::digest(&facts.join("\0"))[..12]).into())
    }
}

impl fmt::Display for ActorId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// One tab or one seat process, across its reconnects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
pub struct ClientId(#[ts(type = "string")] pub Arc<str>);

/// An id that a client chose. It comes back in the form it was sent in, but `7` and `"7"` name
/// the same thing, since agents paste ids into quoted templates.
#[derive(Clone, Debug, Serialize, TS, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
pub enum Label {
    Text(String),
    Integer(#[ts(type = "number")] serde_json::Number),
}

impl Label {
    pub fn is_valid(text: &str) -> bool {
        (1..=64).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
    }

    /// The first of `PREFIX-N` that is free, with N above `count`.
    pub(crate) fn fresh(prefix: &str, mut count: usize, is_free: impl Fn(&Self) -> bool) -> Self {
        loop {
            count += 1;
            let id = Self::Text(format!("{prefix}-{count}"));
            if is_free(&id) {
                return id;
            }
        }
    }

    pub fn as_text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Integer(number) => number.to_string().into(),
        }
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.as_text() == other.as_text()
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_text().fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) if Self::is_valid(&text) => Ok(Self::Text(text)),
            Value::Number(number) if !number.is_f64() => Ok(Self::Integer(number)),
            _ => Err(D::Error::custom("an id is an integer, or 1 to 64 of A-Z, a-z, 0-9, _ and -")),
        }
    }
}

/// Counts a plan's requests from 1. Unlike a [`Label`], it is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct RequestNumber(pub u32);

/// Counts a plan's orders from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct OrderNumber(pub u32);

/// Counts a plan's runs from 1. Unlike a [`Label`], it is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
pub struct RunNumber(pub u32);
