//! The records, signals and calls of review rounds: comments, locks, versions and feedback.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{code::CodeExcerpt, http::Draft};
use crate::{
    ids::{ActorId, Label, MessageNumber, Revision, Time},
    text::Range,
    values::{
        Amendment, CodePlace, CommentState, Outcome, PlanState, ReplyChange, RequestKind, Verdict,
        VersionCause, WorkMode,
    },
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CommentRecord {
    pub id: Label,
    pub author: ActorId,
    /// None for a note on the whole plan. Empty once its text is gone.
    pub range: Option<Range>,
    /// The selected text when it was written.
    pub quote: Option<String>,
    /// The lines of code that it is on. Only an agent's comment can have a range too.
    pub code: Option<CodePlace>,
    /// Set for an agent's finding.
    pub verdict: Option<Verdict>,
    pub text: String,
    /// They follow the first `replies_from`, which the client has already.
    pub replies: Vec<CommentReply>,
    pub replies_from: usize,
    pub state: CommentState,
    /// It is neither resolved nor deleted.
    pub open: bool,
    /// The request that last carried it to an agent.
    pub request: Option<MessageNumber>,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct CommentReply {
    pub author: ActorId,
    pub text: String,
    /// What an agent changed or suggested for the comment.
    pub changes: Vec<ReplyChange>,
    pub at: Time,
}

/// It covers the whole lines that its range touches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct LockRecord {
    /// Its name in keep markers and refusals, such as `L1`.
    pub id: Label,
    pub range: Range,
    pub by: ActorId,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct VersionRecord {
    pub number: u32,
    /// The SHA-256 of its text, in which pending suggestions count as rejected.
    pub hash: String,
    pub revision: Revision,
    pub cause: VersionCause,
    pub by: Option<ActorId>,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewComment {
    pub id: Label,
    /// Left out, it is a note on the whole plan.
    pub range: Option<Range>,
    /// In place of `range`.
    pub code: Option<CodePlace>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Submit {
    /// Becomes a note on the whole plan.
    pub note: Option<String>,
    /// Send only these comments; by default all that are unsent.
    pub ids: Option<Vec<Label>>,
}

/// Give `quote` for a comment on that text, `reply_to` for a reply, or neither for a note on the
/// whole plan. `path` and `lines` tie it to code, with a `quote` or without.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentComment {
    pub text: String,
    pub quote: Option<String>,
    /// Look for the quote only under this heading.
    pub section: Option<String>,
    /// Which match of the quote, counting from 1.
    pub occurrence: Option<usize>,
    /// The id of a comment.
    pub reply_to: Option<Label>,
    /// A file, from the root of the working tree.
    pub path: Option<String>,
    /// `[first,last]` in that file, counting from 1.
    #[schemars(with = "Option<[usize; 2]>")]
    pub lines: Option<Lines>,
    /// Of those lines. The seat adds it.
    #[schemars(skip)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<u32>,
    /// Whether the code does what the quote says.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected lines as `[first,last]`")]
pub enum Lines {
    Range([usize; 2]),
    One(usize),
    Listed([usize; 1]),
    /// `12` or `12-14`.
    Written(String),
}

/// Two texts of a plan, each named by a REF: `v2`, `2`, `latest`, `prev`, `~1`, a hash prefix,
/// `current`, or `r57` for a revision. By default, the latest change.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Between {
    pub from: Option<String>,
    pub to: Option<String>,
}

/// `GET /api/plans/ID/changes?from=REF&to=REF`. Mere re-wrapping is left out.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Changes {
    pub from: String,
    pub to: String,
    /// The later text, without suggestion markup.
    pub text: String,
    pub changes: Vec<ChangedWords>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ChangedWords {
    /// The words that were added, in the later text.
    pub range: Range,
    /// The words that stood there before.
    pub removed: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Capture {
    pub text: String,
    pub title: Option<String>,
    /// The file that the text was read from.
    pub path: Option<String>,
    pub parent: Option<String>,
    pub splice: bool,
}

/// `POST /api/captures`
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CaptureRequest {
    pub artifact: Option<String>,
    pub draft: Draft,
    pub parent: Option<String>,
    pub splice: bool,
    /// Without an artifact, continue the last plan from this source unless it is approved.
    pub continues: bool,
    pub agent: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Captured {
    pub artifact: String,
    pub version: String,
    /// The page's path, with the person's token.
    pub page: String,
    pub created: bool,
}

/// All that an agent needs for the next round, and not the plan itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feedback {
    pub title: String,
    pub state: PlanState,
    /// The latest version.
    pub version: String,
    /// The version that the agent last sent, unless it was merged on arrival.
    pub parent: Option<String>,
    /// The revision that the text is at now.
    pub revision: Revision,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_at: Option<crate::ids::Time>,
    pub approval_note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work_mode: Option<WorkMode>,
    /// On a team server, the approver if that is not the reader. It is no order to the reader's agent.
    pub approved_by_other: Option<String>,
    /// The hosted agent that builds the plan in the reader's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub builder: Option<String>,
    /// The last that were accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub amendments: Vec<Amendment>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub done: bool,
    pub rewrites: Vec<Rewrite>,
    pub comments: Vec<Remark>,
    /// Questions and tasks that no agent has answered.
    pub requests: Vec<Remark>,
    pub rejections: Vec<Declined>,
    pub locks: Vec<Locked>,
    /// Comments of earlier rounds whose quoted text still stands: a guess at what was missed.
    pub earlier: Vec<Remark>,
    /// How many comments the person has not sent yet.
    pub unsent: usize,
    /// The messages of the queue that this shows. They count as delivered once a receipt names them.
    pub printed: Vec<Printed>,
    /// The pasted images that it names, as files. The command that prints it adds them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<ImageFile>,
}

/// A pasted image on the agent's machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImageFile {
    /// What the text calls it.
    pub name: String,
    #[serde(flatten)]
    pub place: ImagePlace,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImagePlace {
    Path(String),
    /// Why there is no file.
    Problem(String),
}

impl ImageFile {
    pub fn describe(&self) -> String {
        match &self.place {
            ImagePlace::Path(path) => format!("- {} is the file {path}\n", self.name),
            ImagePlace::Problem(problem) => format!("- {} cannot be read: {problem}\n", self.name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Printed {
    pub message: MessageNumber,
    pub generation: u32,
}

/// Where something is in the text that `show` prints.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub section: Option<String>,
    /// The first and the last, counting from 1.
    pub lines: Option<[usize; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rewrite {
    #[serde(flatten)]
    pub place: Place,
    pub was: String,
    pub now: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub id: Label,
    pub by: String,
    /// None for a comment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<RequestKind>,
    #[serde(flatten)]
    pub place: Place,
    pub quote: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<CodeExcerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// What the quoted text has become, if it has changed.
    pub now: Option<String>,
    pub text: String,
    pub replies: Vec<Said>,
    /// The earlier turns, if it is a request that continues a thread.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub thread: Vec<Turn>,
    /// How many older replies or turns there is no room for.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub left_out: usize,
}

pub(super) fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub kind: RequestKind,
    pub asked: String,
    pub answer: Option<String>,
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Said {
    pub by: String,
    pub text: String,
}

/// A rejected suggestion.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Declined {
    pub id: Label,
    /// Where it was when it was rejected.
    #[serde(flatten)]
    pub place: Place,
    pub old: String,
    pub new: String,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Locked {
    pub id: Label,
    #[serde(flatten)]
    pub place: Place,
    pub marker: String,
}
