//! The file of a synced plan.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The channel never opens the path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FileLink {
    pub path: String,
    /// The path within its working tree.
    pub name: String,
    /// The branch that the plan belongs to.
    pub branch: Option<String>,
    /// The shell command that syncs it again.
    pub command: String,
}

/// Lines of a file in the working tree. Their text is never stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CodePlace {
    pub path: String,
    /// The first and the last, counting from 1.
    pub lines: [usize; 2],
    /// A short hash of their text, by which a seat finds them after the file has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub fingerprint: Option<u32>,
}
