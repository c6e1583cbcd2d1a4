//! What the channel tells a page about a plan besides its text. Records travel whole.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Risk;
use super::{CommentRecord, LockRecord, OrderRecord, VersionRecord};
use crate::{ActorId, Label, RequestNumber, Revision, RunNumber, Time, text::Range};

/// After a join, everything; afterwards, the records that changed. A missing field did not change.
/// Ranges refer to the text at the revision of the message that carries them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Records {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actors: Option<Vec<Actor>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agents: Option<Vec<AgentRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orders: Option<Vec<OrderRecord>>,
    /// After a join, only the open ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suggestions: Option<Vec<SuggestionRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests: Option<Vec<RequestRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<Vec<RunRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<super::TaskBoard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comments: Option<Vec<CommentRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versions: Option<Vec<VersionRecord>>,
    /// Always the whole list. A lock whose range has become empty holds nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locks: Option<Vec<LockRecord>>,
    /// Always the whole list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blockers: Option<Vec<Blocker>>,
    /// Who wrote the text, from its start to its end. Sent after a join, and with an operation
    /// whose inserts are not its sender's own words, such as an undo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorship: Option<Vec<Stretch>>,
}

/// So many code points by one actor, or from the starting draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Stretch(pub usize, pub Option<ActorId>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct PlanRecord {
    pub state: PlanState,
    pub approval: Option<Approval>,
    /// The latest task draft.
    pub tasks: Option<TaskDraft>,
    /// The title that a capture gave it, to show in place of its first heading.
    pub title: Option<String>,
    /// The name of the starting draft's file, for downloads.
    pub file_name: Option<String>,
    /// The page of the newer plan that was started from the same file, as a path with its token.
    pub successor: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    #[default]
    Draft,
    Approved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Approval {
    pub by: ActorId,
    pub at: Time,
    pub revision: Revision,
    pub note: Option<String>,
    pub report: Option<Report>,
}

/// The agent's account of an approved plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
pub struct Report {
    pub risk: Risk,
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskDraft {
    pub by: ActorId,
    pub revision: Revision,
    pub tasks: Vec<DraftTask>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct DraftTask {
    pub key: Label,
    pub title: String,
    pub risk: Risk,
    #[serde(default)]
    pub area: String,
    #[serde(default, rename = "dependsOn")]
    pub depends_on: Vec<Label>,
    /// The heading of the plan section that it came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub section: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Actor {
    pub id: ActorId,
    pub kind: ActorKind,
    pub name: String,
    /// Only on a team server. A person serves only themselves.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub service: Option<super::Service>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ActorKind {
    Person,
    Agent,
}

/// An agent that has sat at this plan. Whether it is here now is told by `seats`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentRecord {
    pub actor: ActorId,
    pub role: Role,
    /// The shell command that starts its seat again.
    pub command: String,
    pub declared: Declared,
    /// It came as an observer, and the person has not said what it should be.
    pub asking: bool,
    /// It is handed no new request.
    pub paused: bool,
    /// The request whose reply waits for the person's answer.
    pub question: Option<RequestNumber>,
    /// The request that it has made a draft for.
    pub drafting: Option<RequestNumber>,
    /// The alias of the model with which its seat splits orders.
    pub planner: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Primary,
    Helper,
    Observer,
    Disconnected,
}

/// What an agent says about itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Declared {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub client: Option<String>,
    pub session: Option<String>,
    pub session_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct SuggestionRecord {
    pub id: String,
    /// The label in its trailer.
    pub author: String,
    /// None for a mark that came with the starting draft.
    pub actor: Option<ActorId>,
    pub kind: SuggestionKind,
    pub state: SuggestionState,
    /// Mark and trailer. Whatever of it lies outside the two halves is markup.
    pub range: Range,
    /// The text that accepting removes. Text typed at either edge joins it.
    pub old_range: Option<Range>,
    /// The text that rejecting removes. Text typed at either edge joins it.
    pub new_range: Option<Range>,
    pub request: Option<RequestNumber>,
    pub run: Option<RunNumber>,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionKind {
    Insert,
    Delete,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SuggestionState {
    Pending,
    /// Its markup was broken or copied. Rejecting it discards what is left.
    Damaged,
    Accepted,
    Rejected,
    Withdrawn,
}

/// One turn of a thread: something asked of an agent, and its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RequestRecord {
    pub number: RequestNumber,
    pub id: Label,
    /// The first request of its thread; its own number if it opened one.
    pub thread: RequestNumber,
    pub kind: RequestKind,
    pub from: ActorId,
    pub text: String,
    pub range: Option<Range>,
    /// The selected text when it was asked.
    pub quote: Option<String>,
    pub section: Option<String>,
    pub state: RequestState,
    /// The agent that works on it, or did.
    pub agent: Option<ActorId>,
    pub notes: Vec<Note>,
    pub reply: Option<Reply>,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RequestKind {
    /// A change to a selection.
    Edit,
    /// A question.
    Chat,
    /// A piece of work.
    Task,
    /// Breaking the approved plan into tasks.
    Breakdown,
    /// Comments and edits, sent together.
    Review,
    /// Opened by the agent, passing on what the person told it elsewhere.
    Relayed,
    /// Opened by the agent, in its own words.
    Raised,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RequestState {
    Queued,
    Working,
    Answered,
    /// Its run was stopped.
    Stopped,
    TakenBack,
}

/// A line of progress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Note {
    pub text: String,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Reply {
    pub text: String,
    pub outcome: Outcome,
    /// Answers to pick from, with `needs-input`.
    pub choices: Vec<String>,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Outcome {
    Changed,
    Answered,
    NeedsInput,
    Declined,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunRecord {
    pub number: RunNumber,
    /// Its label, which a later run may use again.
    pub run: Label,
    pub actor: ActorId,
    pub request: Option<RequestNumber>,
    pub state: RunState,
    pub steps: Vec<Step>,
    /// What it wrote that still stands; an empty range is a place where it only deleted.
    /// Left empty once the run is reviewed.
    pub ranges: Vec<Range>,
    pub words_added: usize,
    pub words_removed: usize,
    /// The headings of the sections that it removed.
    pub removed_sections: Vec<String>,
    pub reviewed: bool,
    pub undone: bool,
    pub at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum RunState {
    Working,
    Done,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[schemars(inline)]
pub struct Step {
    pub text: String,
    #[serde(default)]
    pub done: bool,
}

/// Something to settle before the plan can be approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Blocker {
    Suggestion { id: Label, damaged: bool },
    Request { id: Label, number: RequestNumber },
    Run { id: Label, number: RunNumber, working: bool },
    Comment { id: Label },
}
