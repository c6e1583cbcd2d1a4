//! Orders: what a person tells several agents, and what became of it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    ids::{ActorId, Label, OrderNumber, Time},
    values::Part,
};

/// The payload of `order.send`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewOrder {
    pub id: Label,
    pub text: String,
    pub section: Option<String>,
    /// Its parts are questions, which change nothing and may be asked of an approved plan.
    pub question: Option<bool>,
    /// Words that name nobody are new work for the primary, and not the answer to its question.
    pub not_answer: Option<bool>,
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
