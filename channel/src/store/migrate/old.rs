//! The fields of format 1 that the migration reads. Values whose JSON has not changed use today's types.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use planseat_plan::{
    ActorId, ClientId, Label, OrderNumber, Revision, RunNumber, Time,
    event::{Edit, Rejection, Sections, Sender},
    tasks::{TaskHome, TaskProgress},
    text::{Op, Range},
    wire::{
        Actor, CallResult, CommentState, Declared, DraftStage, DraftTask, Outcome, Part, Report, RequestKind,
        Role, RunState, Source, Step, SuggestionState, TaskAnswer, VersionCause,
    },
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

/// Requests were counted apart from other messages.
pub type RequestNumber = u32;

#[derive(Deserialize)]
pub struct Entry {
    pub at: Time,
    pub revision: Revision,
    pub message: Option<Sender>,
    pub events: Vec<Event>,
    pub result: Option<CallResult>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Created { text: String, source: Box<Source> },
    Edited(Arc<Edit>),
    Actor(Actor),
    Agent(Box<Agent>),
    Suggestion(Box<Suggestion>),
    Rejection(Box<Rejection>),
    Request(Box<Request>),
    Order(Box<Order>),
    Run { record: Box<Run> },
    Mailed(Box<Mail>),
    MailClosed(u64),
    Relayed(IgnoredAny),
    Approval(Option<Box<Approval>>),
    Tasks(TaskDraft),
    Board(Box<Board>),
    Comment(Box<Comment>),
    Locks(Vec<Lock>),
    Version { record: Version, hidden: Vec<Range> },
    Snapshot(String),
    Round(Box<Round>),
    HandedOver(RequestNumber),
    Titled(String),
    Exported(String),
    Succeeded(String),
}

#[derive(Clone, Deserialize)]
pub struct Agent {
    pub actor: ActorId,
    pub role: Role,
    pub role_since: Time,
    pub asking: bool,
    pub paused: bool,
    pub question: Option<RequestNumber>,
    pub draft: Option<(RequestNumber, String)>,
    pub planner: Option<Planner>,
    pub command: String,
    pub declared: Declared,
    pub seat: ClientId,
    pub claim: Option<RequestNumber>,
    pub halted: Option<RunNumber>,
    pub echo: Option<RunNumber>,
    pub told: Option<Role>,
    pub rejections_seen: usize,
}

#[derive(Clone, Deserialize)]
pub struct Planner {
    pub alias: String,
    pub failures: u32,
    pub rests_until: Time,
}

#[derive(Deserialize)]
pub struct Suggestion {
    pub id: Label,
    pub author: String,
    pub actor: Option<ActorId>,
    pub state: SuggestionState,
    pub range: Range,
    pub old: Option<Range>,
    pub new: Option<Range>,
    pub copies: Vec<Range>,
    pub proposed: String,
    pub request: Option<RequestNumber>,
    pub run: Option<RunNumber>,
}

#[derive(Clone, Deserialize)]
pub struct Request {
    pub record: RequestRecord,
    pub to: Option<ActorId>,
    pub claim: Option<Claim>,
    pub generation: u32,
    pub shown: BTreeMap<ActorId, u32>,
    pub previous_draft: Option<String>,
    pub selection: Option<String>,
    pub landed: Landed,
    /// The digest of the `respond` that answered it, and its result.
    pub response: Option<(String, Responded)>,
}

#[derive(Clone, Deserialize)]
pub struct RequestRecord {
    pub number: RequestNumber,
    pub id: Label,
    pub thread: RequestNumber,
    pub kind: RequestKind,
    pub from: ActorId,
    pub text: String,
    pub range: Option<Range>,
    pub quote: Option<String>,
    pub section: Option<String>,
    pub state: RequestState,
    pub agent: Option<ActorId>,
    pub notes: Vec<Note>,
    pub reply: Option<Reply>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RequestState {
    Queued,
    Working,
    Answered,
    Stopped,
    TakenBack,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Claim {
    pub active_at: Time,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Landed {
    pub suggestions: Vec<Label>,
    pub runs: Vec<Label>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Note {
    pub text: String,
    pub at: Time,
}

#[derive(Clone, Deserialize)]
pub struct Reply {
    pub text: String,
    pub outcome: Outcome,
    pub choices: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub struct Responded {
    pub revision: Revision,
    pub ids: Option<Vec<Label>>,
    pub run: Option<Label>,
    pub ranges: Option<Vec<Range>>,
    pub diff: Option<String>,
}

#[derive(Deserialize)]
pub struct Mail {
    pub number: u64,
    pub kind: String,
    pub from: ActorId,
    /// A request's is whatever its sender wrote.
    pub payload: Value,
    pub about: About,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum About {
    Plan,
    Request(RequestNumber),
    Run(RunNumber),
}

#[derive(Clone, Deserialize)]
pub struct Comment {
    pub id: Label,
    pub author: ActorId,
    pub range: Option<Range>,
    pub quote: Option<String>,
    pub text: String,
    pub replies: Vec<CommentReply>,
    pub state: CommentState,
    /// The review that last sent it.
    pub request: Option<RequestNumber>,
}

#[derive(Clone, Deserialize)]
pub struct CommentReply {
    pub author: ActorId,
    pub text: String,
}

#[derive(Clone, Deserialize)]
pub struct Order {
    pub record: OrderRecord,
    pub planning: Option<Planning>,
}

#[derive(Clone, Deserialize)]
pub struct OrderRecord {
    pub number: OrderNumber,
    pub id: Label,
    pub from: ActorId,
    pub text: String,
    pub section: Option<String>,
    pub question: bool,
    pub is_work: bool,
    pub planner: Option<String>,
    /// The number in one that was sent is a [`RequestNumber`].
    pub parts: Vec<Part>,
    pub account: Vec<String>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Planning {
    pub host: ActorId,
    pub words: String,
    pub agents: Vec<(String, ActorId)>,
    pub until: Time,
}

#[derive(Clone, Deserialize)]
pub struct Run {
    pub number: RunNumber,
    pub run: Label,
    pub actor: ActorId,
    pub request: Option<RequestNumber>,
    pub state: RunState,
    pub steps: Vec<Step>,
    pub words_added: usize,
    pub words_removed: usize,
    pub removed_sections: Vec<String>,
    pub reviewed: bool,
    pub undone: bool,
}

#[derive(Deserialize)]
pub struct Approval {
    pub by: ActorId,
    pub revision: Revision,
    pub note: Option<String>,
    pub report: Option<Report>,
}

#[derive(Clone, Deserialize)]
pub struct TaskDraft {
    pub by: ActorId,
    pub revision: Revision,
    pub tasks: Vec<DraftTask>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Board {
    pub record: BoardRecord,
    pub home: Option<TaskHome>,
    pub drafted: Baseline,
    pub accepted: Baseline,
    pub last_answer: u64,
    pub accepted_by: Option<ActorId>,
    pub answered_by: BTreeMap<u64, ActorId>,
}

#[derive(Clone, Default, Deserialize)]
pub struct BoardRecord {
    /// The name of the latest draft; empty before the first.
    pub draft: String,
    pub stage: DraftStage,
    pub dropped: Vec<Label>,
    pub progress: Option<TaskProgress>,
    pub answers: Vec<TaskAnswer>,
    pub trouble: Option<String>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Baseline {
    pub then: Sections,
    pub changed: BTreeSet<String>,
}

#[derive(Deserialize)]
pub struct Lock {
    pub id: Label,
    pub range: Range,
    pub by: ActorId,
    pub at: Time,
}

#[derive(Deserialize)]
pub struct Version {
    pub hash: String,
    pub cause: VersionCause,
    pub by: Option<ActorId>,
}

#[derive(Deserialize)]
pub struct Round {
    /// It rose with each text that was new.
    pub number: u32,
    pub version: usize,
    pub digest: String,
    pub unmerge: Option<Op>,
    pub runs: usize,
    pub rejections: usize,
}
