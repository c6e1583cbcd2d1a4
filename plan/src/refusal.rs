//! Why something was not done, with a stable code and what to do next.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::text::{BadRange, NotText, markdown::NoSuchSection};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    AgentDisconnected,
    ApprovalBlocked,
    BadOp,
    BadRange,
    CompletionGone,
    Conflict,
    DuplicateId,
    FileExists,
    Forbidden,
    HandleInUse,
    HandleInvalid,
    HookFailed,
    InCodeFence,
    InvalidInput,
    IoError,
    Locked,
    MarkupInText,
    ModelFailed,
    AgentFailed,
    NoAnswer,
    NoChannel,
    NotApproved,
    NotFound,
    NotPrimary,
    OutcomeUnknown,
    OverlapsSuggestion,
    PlanApproved,
    QuoteAmbiguous,
    QuoteNotFound,
    RateLimited,
    RequestGone,
    RunStopped,
    Sandboxed,
    SourceMoved,
    StaleRevision,
    StoreFailed,
    TaskAmbiguous,
    TooLarge,
    Unauthorized,
    ValidationError,
}

impl Code {
    /// 1: refused. 2: bad usage or input. 3: no seat or no channel.
    pub fn exit_status(self) -> u8 {
        match self {
            Self::InvalidInput => 2,
            Self::HandleInvalid
            | Self::NoAnswer
            | Self::NoChannel
            | Self::OutcomeUnknown
            | Self::Sandboxed => 3,
            _ => 1,
        }
    }

    fn hint(self) -> &'static str {
        match self {
            Self::AgentDisconnected => "Stop working on this plan: the person took this agent off it.",
            Self::ApprovalBlocked => "Settle each of the blockers, then approve again.",
            Self::BadOp => "Join again without a revision to get the current text.",
            Self::BadRange => "Run `planseat read`; positions count code points, and the end is excluded.",
            Self::CompletionGone => "Drop this completion; no retry helps.",
            Self::Conflict => "Look at the text as it now stands, and write against that.",
            Self::DuplicateId => "Choose a fresh id.",
            Self::FileExists => "Choose another path, or pass --force to overwrite it.",
            Self::Forbidden => "Leave this to someone who may do it.",
            Self::HandleInUse => {
                "Use that seat: verbs find it from any folder of its working tree. To start it again, run `planseat stop` first. A second agent joins with --artifact and its own --handle."
            }
            Self::HandleInvalid => {
                "Start a seat with `planseat start --file PLAN --sync`, or name one with --handle."
            }
            Self::HookFailed => "Answer the harness's own prompt.",
            Self::InCodeFence => "Address the text by quote instead: {\"edits\":[{\"quote\",\"text\"}]}.",
            Self::InvalidInput => "Correct the input; each command's --help shows an example.",
            Self::IoError => "Check the path, its permissions and the free space on its disk.",
            Self::Locked => "Leave the locked lines as they are, or ask the person to unlock them.",
            Self::MarkupInText => {
                "Leave suggestion markup as it is, and split the edit around any delimiter."
            }
            Self::AgentFailed => "`planseat agents` shows what is run for each agent.",
            Self::ModelFailed => "Check the alias with `planseat models`, and that its server is running.",
            Self::NoAnswer => {
                "Resume it, or end it with `planseat stop`. The plan and its requests are kept."
            }
            Self::NoChannel => "Run `planseat serve` to see why the channel does not start.",
            Self::NotApproved => "Approve the plan first.",
            Self::NotFound => "Check the id.",
            Self::NotPrimary => "Wait with `planseat signals` until the person gives this agent that role.",
            Self::OutcomeUnknown => "Run `planseat read` first, to see whether the write landed.",
            Self::OverlapsSuggestion => {
                "Leave that text until the person has settled the suggestion, or revise your own by passing its id as `revises`."
            }
            Self::PlanApproved => {
                "To propose a change, use `suggest` or `respond` with \"amend\":true and a `reason`."
            }
            Self::QuoteAmbiguous => "Quote more of the text, or add `section` or `occurrence`.",
            Self::QuoteNotFound => "Quote the text exactly as `planseat read` prints it.",
            Self::RateLimited => "Wait half a minute, then try again with the right token.",
            Self::RequestGone => "Drop this request, and run `planseat signals` for the next.",
            Self::RunStopped => "Stop writing, and report the run with \"state\":\"stopped\".",
            Self::Sandboxed => {
                "Use the same verbs as tools of `planseat mcp` (install it with `planseat setup`), or allow loopback connections in the sandbox."
            }
            Self::SourceMoved => "Run `planseat draft` for a fresh copy, and make the change there.",
            Self::StaleRevision => {
                "Run `planseat read`, work out the positions in the new text, and try again."
            }
            Self::StoreFailed => "`planseat doctor` checks the store.",
            Self::TaskAmbiguous => "Name one of `candidates` by its `ref`, or give more of its words.",
            Self::TooLarge => "Send less.",
            Self::Unauthorized => "Use the whole URL that `planseat start` printed, or run `planseat open`.",
            Self::ValidationError => "Mend what the message names, and send it again.",
        }
    }

    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { code: self, message: message.into(), hint: self.hint().into(), details: Box::default() }
    }
}

/// A refusal changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: Code,
    pub message: String,
    pub hint: String,
    /// Facts that a program can act on, such as the current `revision`.
    #[serde(flatten)]
    #[ts(skip)]
    pub details: Box<Map<String, Value>>,
}

impl Refusal {
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.into(), serde_json::json!(value));
        self
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = hint.into();
        self
    }
}

impl From<BadRange> for Refusal {
    fn from(error: BadRange) -> Self {
        Code::BadRange.because(error.to_string())
    }
}

impl From<NotText> for Refusal {
    fn from(error: NotText) -> Self {
        Code::InvalidInput.because(error.to_string()).hint("Save it as UTF-8.")
    }
}

impl From<NoSuchSection> for Refusal {
    fn from(error: NoSuchSection) -> Self {
        Code::NotFound
            .because(error.to_string())
            .hint("Name one of `sections`.")
            .with("sections", error.titles)
    }
}
