//! Orders: a person's words for one agent or several. They only choose who gets a request.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::{
    event::{OrderChange, OrderEvent, Planning},
    ids::{ActorId, Label, OrderNumber, Time},
    refusal::{Code, Refusal},
    values::{Part, PartState},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Orders {
    all: Vec<Order>,
    by_id: HashMap<String, OrderNumber>,
    /// Those that are held or with a planner, by when they next need the clock.
    pending: BTreeSet<(Time, OrderNumber)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub number: OrderNumber,
    pub id: Label,
    pub from: ActorId,
    pub text: String,
    pub section: Option<String>,
    pub question: bool,
    pub is_work: bool,
    /// How many messages the plan had before it.
    pub messages_before: usize,
    pub planning: Option<Box<Planning>>,
    pub parts: Vec<Part>,
    pub account: Vec<String>,
    pub at: Time,
}

impl Order {
    pub fn due(&self) -> Option<Time> {
        let held = self.parts.iter().filter_map(|part| match part.state {
            PartState::Held { until } => Some(until),
            _ => None,
        });
        held.chain(self.planning.as_ref().map(|planning| planning.until)).min()
    }

    fn apply(&mut self, change: OrderChange) {
        match change {
            OrderChange::Noted(sentence) => self.account.push(sentence),
            OrderChange::PartAdded(part) => self.parts.push(part),
            OrderChange::Part { index, agent, state } => {
                if let Some(part) = self.parts.get_mut(index) {
                    (part.agent, part.state) = (agent, state);
                }
            }
            OrderChange::Planning(planning) => self.planning = planning,
        }
    }
}

impl Orders {
    pub fn apply(&mut self, event: &OrderEvent, at: Time) {
        match event.clone() {
            OrderEvent::Placed { id, from, text, section, question, is_work, messages } => {
                let (number, (planning, parts, account)) = (self.next_number(), Default::default());
                self.by_id.insert(id.to_string(), number);
                self.all.push(Order {
                    number,
                    id,
                    from,
                    text,
                    section,
                    question,
                    is_work,
                    messages_before: messages,
                    planning,
                    parts,
                    account,
                    at,
                });
            }
            OrderEvent::Changed(number, change) => {
                let Some(order) = self.all.get_mut(number.index()) else { return };
                order.due().map(|due| self.pending.remove(&(due, number)));
                order.apply(change);
                self.pending.extend(order.due().map(|due| (due, number)));
            }
        }
    }

    pub fn all(&self) -> &[Order] {
        &self.all
    }

    pub fn next_number(&self) -> OrderNumber {
        OrderNumber::after(self.all.len())
    }

    pub fn get(&self, number: OrderNumber) -> Option<&Order> {
        self.all.get(number.index())
    }

    pub fn named(&self, id: &Label) -> Result<&Order, Refusal> {
        (self.by_id.get(&*id.as_text()).and_then(|number| self.get(*number)))
            .ok_or_else(|| Code::NotFound.because(format!("there is no order {id}")))
    }

    /// Those that are held or with a planner, the earliest due first.
    pub fn pending(&self) -> impl Iterator<Item = &Order> {
        self.pending.iter().filter_map(|(_, number)| self.get(*number))
    }

    pub fn next_due(&self) -> Option<Time> {
        self.pending.first().map(|(due, _)| *due)
    }
}
