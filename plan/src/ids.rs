//! The small value types that name things and moments.

use std::{
    borrow::Cow,
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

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

    /// With or without `actor:` before it.
    pub fn from_address(address: &str) -> Self {
        Self(address.strip_prefix("actor:").unwrap_or(address).into())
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

impl Eq for Label {}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_text().cmp(&other.as_text())
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Label {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_text().hash(hasher);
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

/// Tells a revision of one history from the same number in another, such as a restored backup's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Stamp(pub u32);

macro_rules! numbers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
        pub struct $name(pub u32);

        impl $name {
            /// The number of the one that has so many before it.
            pub fn after(count: usize) -> Self {
                Self(count as u32 + 1)
            }

            /// Zero, which only comes from outside, gives an index past any list's end.
            pub fn index(self) -> usize {
                (self.0 as usize).wrapping_sub(1)
            }
        }
    )*};
}

numbers! {
    /// Counts the messages of all of a plan's threads from 1. Unlike a label, it is never reused.
    MessageNumber;
    /// Counts a plan's orders from 1.
    OrderNumber;
    /// Counts a plan's runs from 1. Unlike a label, it is never reused.
    RunNumber;
}
