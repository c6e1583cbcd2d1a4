//! How a seat keeps a plan and its file in step, and what the page is told of that.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ids::{ActorId, Revision},
    text::Op,
    values::FileLink,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileCall {
    /// Gives a [`Taken`].
    Save(Save),
    /// Asks what to write over the text with this digest, or with None in place of a file that is empty or
    /// gone. `since` is the revision that the file has. Gives a [`ToWrite`].
    Write { over: Option<String>, since: Option<Revision> },
    /// Whether the text with this digest got into the file.
    Wrote { digest: String, done: bool },
    /// The plan goes along to a branch where its file is the same.
    Branch(Option<String>),
}

/// A text that a seat found in the file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Save {
    pub text: String,
    /// Git has this very text, so it does not come from an old buffer.
    pub is_from_git: bool,
    /// The seat's last write took its place.
    pub is_displaced: bool,
    /// The digests of texts that the seat wrote, and that nobody is known to have read from the file.
    pub unread: Vec<String>,
    /// It mends a wrong reference that the seat's agent was just told of, so that agent is not sent it.
    pub is_agents_fix: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Taken {
    Merged,
    /// Some of it is only suggested.
    Contested,
    /// It is another plan, and nothing was taken.
    Unrelated,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToWrite {
    /// None if the file is to stay as it is.
    pub op: Option<Op>,
    pub revision: Revision,
    /// The file stays as it is because its changes to the approved plan wait for the person.
    pub is_amended: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FileRecord {
    #[serde(flatten)]
    pub link: FileLink,
    /// Only this person's seats sync it. On one person's channel, anyone's do.
    pub owner: ActorId,
    /// `file.recreate` was sent, and no seat has written the file yet.
    pub recreate: bool,
    /// The start of the digest of the text that the file is known to hold.
    pub digest: String,
}

/// How a seat's last attempt to sync ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FileStatus {
    pub state: FileState,
    /// The last revision that the file is known to have had.
    pub revision: Option<Revision>,
    /// The branch that is checked out.
    pub branch: Option<String>,
    /// Unless it is `synced`: why not, and the way on, in whole sentences.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FileState {
    Synced,
    /// The plan is approved, and the file's changes to it wait for the person.
    Amended,
    /// Another branch is checked out. `file.follow` goes on there.
    Paused,
    /// `file.recreate` writes it again.
    Missing,
    /// Likewise.
    Empty,
    /// It cannot be read or taken in: binary, too large, or holding conflict markers.
    Unreadable,
    /// Saves land, but the plan's changes do not reach the file.
    Unwritable,
}
