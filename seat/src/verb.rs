//! What a command asks of a seat.

use std::path::PathBuf;

use planseat_plan::{
    Code, Label, Refusal, Revision,
    wire::{Call, Pending, Receipt, Respond},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::HarnessCall;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    /// Passed to the channel as it is.
    Call(Call),
    /// Gives a [`Waited`].
    Wait {
        timeout_ms: Option<u64>,
    },
    /// The same without waiting, and passing over what only says that a run was reviewed.
    Fetch,
    Harness(HarnessCall),
    /// The agent now has what a wait gave.
    Printed(Ack),
    Complete(Complete),
    Draft,
    /// The plan and its review as one file.
    ExportHtml(Pending),
    /// Gives a [`crate::work::WorkReport`].
    Work {
        diff: bool,
    },
    /// With the caller's folder, where a relative candidate path starts.
    Respond(Respond, PathBuf),
    /// Brings the plan and its file in step, and gives the seat's `started` line as it would be now.
    Sync,
    /// The same for its agent, which also hears of the problems.
    Resume,
    /// Takes in a task list that has just been written, so that later work does not count for its ticks.
    ReadTasks,
    /// Names the agent that the seat runs when nobody else answers.
    AnswerWith(String),
    Status,
    /// The same for the agent itself, which thereby shows that it is at work.
    CheckIn,
    Stop,
    /// The same for another seat that takes its place. Its hosted agents finish their turns.
    GiveWay,
}

impl Verb {
    /// Whether it can have changed anything if its answer was lost.
    pub fn writes(&self) -> bool {
        match self {
            Self::Call(call) => !call.is_query(),
            Self::Respond(..) => true,
            _ => false,
        }
    }

    /// A process that was silent may still carry out a write once it runs again.
    pub(crate) fn unanswered(&self) -> fn(Refusal) -> Refusal {
        if !self.writes() {
            return std::convert::identity;
        }
        |silent| {
            let unknown = Code::OutcomeUnknown.because(silent.message);
            let hint = format!("{} The write may still land. {}", silent.hint, unknown.hint);
            unknown.hint(hint)
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Complete {
    /// The request's `from`.
    pub to: Option<String>,
    /// From the request's payload, as are `revision` and `position`.
    pub request: Label,
    pub revision: Revision,
    pub position: usize,
    /// The ghost text.
    pub text: String,
    #[serde(default)]
    pub alternatives: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Waited {
    pub line: Value,
    /// Until this is handed back, the signal counts as undelivered.
    pub ack: Option<Ack>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ack {
    Channel(Receipt),
    Completion(u64),
}
