//! What a reference to the code is, and how it stands. The checker and the wire share these.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ReferenceKind")]
pub enum Kind {
    File,
    Folder,
    Pattern,
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ReferenceStatus")]
pub enum Status {
    Found,
    /// Several files end so.
    Ambiguous,
    /// It is not there, and the plan says that it makes it.
    New,
    /// It is not there, and the plan speaks of it as existing.
    Missing,
    /// The file is there, but not those lines, or not that name at them.
    Stale,
    /// It is not there, and the plan does not say.
    Unknown,
}

impl Status {
    pub fn is_wrong(self) -> bool {
        matches!(self, Self::Missing | Self::Stale)
    }
}
