//! What the channel tells a page about a plan besides its text.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::{
    file::FileRecord,
    order::OrderRecord,
    review::{CommentRecord, LockRecord, VersionRecord},
    tasks::TaskBoard,
};
use crate::{
    ids::{ActorId, Label, MessageNumber, Revision, RunNumber, Time},
    text::Range,
    values::{
        Actor, CodePlace, Declared, DraftTask, Miss, Outcome, PlanState, Report, RequestKind, Role, RunState,
        Step, SuggestionKind, SuggestionState,
    },
};

/// After a join, what is open and the recent past; afterwards, the records that changed.
/// Ranges refer to the text at the revision of the message that carries them.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Records {
    pub plan: Option<PlanRecord>,
    pub actors: Option<Vec<Actor>>,
    pub agents: Option<Vec<AgentRecord>>,
    pub orders: Option<Vec<OrderRecord>>,
    /// After a join, only the open ones.
    pub suggestions: Option<Vec<SuggestionRecord>>,
    pub rejections: Option<Vec<RejectionRecord>>,
    pub requests: Option<Vec<RequestRecord>>,
    pub runs: Option<Vec<RunRecord>>,
    pub board: Option<TaskBoard>,
    pub comments: Option<Vec<CommentRecord>>,
    pub versions: Option<Vec<VersionRecord>>,
    /// A lock whose range has become empty holds nothing.
    pub locks: Option<Vec<LockRecord>>,
    /// The ids of the locks that were removed.
    pub unlocked: Option<Vec<Label>>,
    /// A blocker is known by its `kind` and its `number`, or its `id` if it has none.
    pub blockers: Option<Vec<Blocker>>,
    /// What does not block approval, or no longer does.
    pub unblocked: Option<Vec<Blocker>>,
    /// Who wrote the text, from its start to its end. Sent after a join, and with an operation
    /// whose inserts are not its sender's own words, such as an undo.
    pub authorship: Option<Vec<Stretch>>,
    /// After a join and after each `earlier`: what to send back for more of the past.
    pub earlier: Option<Earlier>,
}

impl Records {
    /// A seat needs only what its replica holds. An observer must not see the rest.
    pub(crate) fn for_agents(&self) -> Option<Self> {
        let plan = self.plan.clone().map(|plan| PlanRecord { successor: None, predecessor: None, ..plan });
        let board = self.board.as_ref().map(|it| TaskBoard {
            progress: it.progress.clone(),
            changed: it.changed.clone(),
            ..TaskBoard::default()
        });
        let records = Self { plan, board, suggestions: self.suggestions.clone(), ..Self::default() };
        (records != Self::default()).then_some(records)
    }
}

/// How many of each kind come before those that were sent. With all at 0, nothing does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Earlier {
    pub messages: usize,
    pub runs: usize,
    pub orders: usize,
    pub versions: usize,
    pub rejections: usize,
}

impl Earlier {
    pub(crate) const ALL: Self = Self {
        messages: usize::MAX,
        runs: usize::MAX,
        orders: usize::MAX,
        versions: usize::MAX,
        rejections: usize::MAX,
    };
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
    /// Likewise, the plan that was synced with the file before this one.
    pub predecessor: Option<String>,
    pub file: Option<FileRecord>,
    /// The references that a person has called right.
    pub confirmed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Approval {
    pub by: ActorId,
    pub at: Time,
    pub revision: Revision,
    pub note: Option<String>,
    pub report: Option<Report>,
    /// The number of the version that was approved, before any amendment.
    pub version: u32,
    /// How many places have been amended since.
    pub amended: usize,
    /// The name of the hosted agent that builds it.
    pub builder: Option<String>,
    pub done: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskDraft {
    pub by: ActorId,
    pub revision: Revision,
    pub tasks: Vec<DraftTask>,
}

/// An agent that has sat at this plan. Whether it is here now is told by `seats`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AgentRecord {
    pub actor: ActorId,
    pub role: Role,
    pub takes_orders: bool,
    /// The people whose requests it takes. None for everyone.
    pub serves: Option<Vec<ActorId>>,
    /// The shell command that starts its seat again.
    pub command: String,
    pub declared: Declared,
    /// It came as an observer, and the person has not said what it should be.
    pub asking: bool,
    /// It is handed no new request.
    pub paused: bool,
    /// The request whose reply waits for the person's answer.
    pub question: Option<MessageNumber>,
    /// The request that it has made a draft for.
    pub drafting: Option<MessageNumber>,
    /// The alias of the model with which its seat splits orders.
    pub planner: Option<String>,
    /// Its name among the agents that a seat can run, if it is one of those.
    pub hosted: Option<String>,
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
    /// It is open, and the person has rewritten its old text or what is beside it: accepting it needs `force`.
    pub outdated: bool,
    /// It is a part of a move. A decision on one part is a decision on all.
    pub linked: bool,
    /// It is still to be accepted or rejected.
    pub open: bool,
    /// Mark and trailer. Whatever of it lies outside the two halves is markup. Empty once it is settled.
    pub range: Range,
    /// The text that accepting removes. Text typed at either edge joins it.
    pub old_range: Option<Range>,
    /// The text that rejecting removes. Text typed at either edge joins it.
    pub new_range: Option<Range>,
    /// Why an amendment was proposed.
    pub reason: Option<String>,
    /// It is an amendment that only came with a save of the file.
    pub from_file: bool,
    pub request: Option<MessageNumber>,
    pub run: Option<RunNumber>,
    pub at: Time,
}

/// What a rejected suggestion would have changed, and why it was rejected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RejectionRecord {
    pub id: String,
    /// Who had suggested it.
    pub actor: Option<ActorId>,
    pub old: String,
    pub new: String,
    pub reason: Option<String>,
    /// It was closed because its text had been rewritten, and `force` still accepts it.
    pub outdated: bool,
    pub request: Option<MessageNumber>,
    pub run: Option<RunNumber>,
    pub at: Time,
}

/// One turn of a thread: something asked of an agent, and its answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RequestRecord {
    pub number: MessageNumber,
    pub id: Label,
    /// The first request of its thread; its own number if it opened one.
    pub thread: MessageNumber,
    pub kind: RequestKind,
    pub from: ActorId,
    pub text: String,
    pub range: Option<Range>,
    /// The selected text when it was asked.
    pub quote: Option<String>,
    /// The lines of code that it is about, in place of a range.
    pub code: Option<CodePlace>,
    pub section: Option<String>,
    pub state: RequestState,
    /// An agent has still to answer it.
    pub open: bool,
    /// The agent that works on it, or did.
    pub agent: Option<ActorId>,
    pub notes: Vec<Note>,
    pub reply: Option<Reply>,
    /// All that the agent did for it was to make suggestions, which it has since withdrawn or replaced.
    pub superseded: bool,
    /// Why the last attempt at it came to nothing.
    pub failure: Option<Miss>,
    /// The reply is a question or a warning that the person has not taken up.
    pub awaits_answer: bool,
    pub at: Time,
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
    pub by: ActorId,
    pub text: String,
    pub outcome: Outcome,
    /// Answers to pick from, with `needs-input`.
    pub choices: Vec<String>,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RunRecord {
    pub number: RunNumber,
    /// Its label, which a later run may use again.
    pub run: Label,
    pub actor: ActorId,
    pub request: Option<MessageNumber>,
    pub state: RunState,
    pub steps: Vec<Step>,
    /// What it wrote that still stands; an empty range is a place where it only deleted.
    /// Left empty once the run is reviewed.
    pub ranges: Vec<Range>,
    pub words_added: usize,
    pub words_removed: usize,
    /// The headings of the sections that it removed.
    pub removed_sections: Vec<String>,
    pub awaits_review: bool,
    pub reviewed: bool,
    pub undone: bool,
    /// It was made by saving the plan's file.
    pub in_file: bool,
    /// What its last undo or redo did.
    pub reverted: Option<Reverted>,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Reverted {
    /// How many places it changed.
    pub changes: usize,
    /// The text that it left because someone had rewritten it; empty where they had deleted it.
    pub kept: Vec<String>,
}

/// Something to settle before the plan can be approved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Blocker {
    Suggestion { id: Label, damaged: bool },
    Request { id: Label, number: MessageNumber },
    Run { id: Label, number: RunNumber, working: bool },
    Comment { id: Label },
}
