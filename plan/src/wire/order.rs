//! Orders: what a person tells several agents, and what became of it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{ActorId, Label, OrderNumber, RequestNumber, Time};

/// The payload of `order.send`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewOrder {
    pub id: Label,
    pub text: String,
    pub section: Option<String>,
    /// Its parts are questions, which change nothing and may be asked of an approved plan.
    pub question: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct OrderRecord {
    pub number: OrderNumber,
    pub id: Label,
    pub from: ActorId,
    /// As the person wrote it.
    pub text: String,
    pub section: Option<String>,
    pub question: bool,
    /// It asks something of agents, unlike a pause, a resumption or a cancellation.
    pub is_work: bool,
    /// The alias of the model that is splitting it now.
    pub planner: Option<String>,
    pub parts: Vec<Part>,
    /// What was sent to whom, or why nothing was, a sentence at a time.
    pub account: Vec<String>,
    pub at: Time,
}

/// One agent's share of an order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Part {
    /// None if the plan had no primary.
    pub agent: Option<ActorId>,
    /// The order named this agent. Otherwise the part follows the primary's place.
    pub named: bool,
    /// What the agent receives.
    pub text: String,
    /// What its share of a review looks for.
    pub angle: Option<String>,
    pub state: PartState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PartState {
    /// Its agent waits for the person's answer.
    Held {
        until: Time,
    },
    /// From here on, the request tells how it stands.
    Sent {
        request: RequestNumber,
    },
    Dropped,
}

/// Asks a seat's planner for one part for each of these agents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitRequest {
    pub order: OrderNumber,
    pub text: String,
    /// Their names, each different from the others.
    pub agents: Vec<String>,
    pub section: Option<String>,
    /// The plan's first headings.
    pub headings: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Split {
    pub order: OrderNumber,
    /// The model's reply as it came, or why there is none.
    pub reply: Result<String, String>,
}
