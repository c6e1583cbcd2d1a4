//! Hosted agents: what a seat can run, how a turn goes, and what the person says to that.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{call::Respond, review::Printed};
use crate::{ids::MessageNumber, values::Step};

/// The answer to [`Call::Inbox`](super::Call::Inbox): how the queue stands for one seat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    /// What needs this seat's agent, and has not been printed for it.
    pub waiting: Vec<MessageNumber>,
    /// Those of them that matter only to an agent at work, and wake nobody.
    pub notices: Vec<MessageNumber>,
    /// The requests that it has taken and not answered.
    pub held: Vec<MessageNumber>,
    /// The request that it took last, if that has since been stopped, taken back or handed on.
    pub lost: Option<MessageNumber>,
    /// The requests that a hosted agent may take over, if nobody comes.
    pub unanswered: Vec<Unanswered>,
    /// The names of its user's hosted agents that have no seat just now.
    pub absent: Vec<String>,
    /// The person has removed this agent.
    pub is_disconnected: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unanswered {
    pub request: Printed,
    pub awaited: Awaited,
    /// The name of the hosted agent that has tried it and failed.
    pub failed: Option<String>,
    /// The name of the hosted agent that the person chose for it.
    pub chosen: Option<String>,
}

/// Who else may still answer a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    Nobody,
    /// The seat's own agent, which has nothing else to do.
    Idle,
    /// An agent that is at work on this, on something else, or on the approved plan.
    Busy,
}

/// The end of a hosted agent's turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finish {
    pub respond: Respond,
    /// None if the agent left its working copy alone.
    pub copy: Option<EditedCopy>,
    /// The work goes on, so only the copy's changes land.
    #[serde(default)]
    pub goes_on: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EditedCopy {
    /// The text that the agent was given.
    pub base: String,
    pub text: String,
}

/// A hosted agent could not answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fail {
    pub request: Printed,
    pub cause: String,
}

/// The agents that a seat can run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Hosting {
    pub agents: Vec<Hostable>,
    /// The name of the one that answers when nobody else does.
    pub answers_with: Option<String>,
    /// A request has found nobody, and the person has yet to say who answers then.
    pub asks: bool,
    /// The requests that it will take if nobody else answers them in time.
    pub later: Vec<MessageNumber>,
    /// Why the user's configuration could not be read, or a choice not be kept.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Hostable {
    pub name: String,
    pub title: String,
    /// What the seat would run, as a shell would take it.
    pub command: String,
    /// The first run downloads a package.
    pub downloads: bool,
    /// Why it cannot run here.
    pub problem: Option<String>,
}

/// What a hosted agent is doing about a request just now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TurnStatus {
    pub request: MessageNumber,
    /// Its program is not ready yet.
    pub is_starting: bool,
    /// Its latest message, so far.
    pub words: String,
    /// Its latest steps. Only people whom the seat serves are sent these, or the permissions.
    pub steps: Vec<Step>,
    pub permissions: Vec<Permission>,
}

/// Something that a hosted agent may do only if the person says so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Permission {
    /// Never used twice, so a late answer cannot allow something else.
    pub id: String,
    pub title: String,
    /// The command, the files or the change.
    pub detail: String,
    /// The agent offers only a yes that also holds for later calls.
    pub lasts: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum HostChoice {
    /// This agent answers when nobody else does; with null, none does. The choice is remembered.
    AnswerWith {
        agent: Option<String>,
    },
    /// Seats this agent as a helper.
    Add {
        agent: String,
    },
    /// The agent that answers when nobody else does is to wait no longer with this request.
    TakeOver {
        request: MessageNumber,
    },
    Permit {
        id: String,
        allow: bool,
    },
}
