//! Who is at a plan, and the orders that choose among its agents.

use serde::{Deserialize, Serialize};

use crate::{
    ids::{ActorId, ClientId, Label, MessageNumber, OrderNumber, Revision, RunNumber, Time},
    values::{Actor, Declared, Part, PartState, Role},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RosterEvent {
    /// Someone new, or with a new name.
    Joined(Actor),
    /// An agent has a new seat. One that is new here is an observer, and asks for a role.
    Seated {
        actor: ActorId,
        seat: ClientId,
        command: String,
        declared: Box<Declared>,
        planner: Option<String>,
        /// Its name, if it is an agent that the seat runs.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        hosted: Option<String>,
    },
    Agent(ActorId, AgentChange),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentChange {
    Role(Role),
    /// Whether the person has yet to choose its role.
    Asking(bool),
    Paused(bool),
    /// The request whose reply waits for the person's answer.
    Question(Option<MessageNumber>),
    /// The path of the copy that it last made for a request.
    Draft(Option<(MessageNumber, String)>),
    /// The request that its writes and runs attach to.
    Claim(Option<MessageNumber>),
    /// A run that the person stopped, and that the agent has not yet let go of.
    StoppedRun(Option<RunNumber>),
    /// A run that it has just heard was undone, and may try to undo again.
    UndoneRun(Option<RunNumber>),
    /// `signals` has told it of this role.
    Told(Role),
    /// How many of the plan's rejections it has been told of.
    RejectionsSeen(usize),
    /// It knows what people had changed up to this revision.
    Saw(Revision),
    /// How often in a row its planner has failed, and until when that is not asked.
    Planner {
        failures: u32,
        rests_until: Time,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderEvent {
    /// Orders are numbered as they are placed. `messages` is how many the plan had before it.
    Placed {
        id: Label,
        from: ActorId,
        text: String,
        section: Option<String>,
        question: bool,
        is_work: bool,
        messages: usize,
    },
    Changed(OrderNumber, OrderChange),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderChange {
    /// One more sentence of its account.
    Noted(String),
    PartAdded(Part),
    Part {
        index: usize,
        agent: Option<ActorId>,
        state: PartState,
    },
    Planning(Option<Box<Planning>>),
}

/// An order is with a planner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planning {
    /// The agent whose seat has the model, and that model's alias.
    pub host: ActorId,
    pub alias: String,
    pub words: String,
    /// Each with the name that the model knows it by.
    pub agents: Vec<(String, ActorId)>,
    pub until: Time,
}
