//! An order's parts become requests: at once, or when their agent no longer waits for the person.

use std::time::Duration;

use serde_json::json;

use super::Order;
use crate::{
    ActorId, Label, Refusal, RequestNumber,
    command::Transaction,
    request::{About, Prompt},
    wire::{Intent, Part, PartState, RequestKind},
};

const HOLD_MINUTES: u64 = 15;

/// A part that has yet to go out.
pub struct Share {
    /// None for whoever is the primary.
    pub agent: Option<ActorId>,
    pub text: String,
    pub angle: Option<&'static str>,
}

impl Share {
    pub fn new(agent: Option<&ActorId>, text: &str) -> Self {
        Self { agent: agent.cloned(), text: text.into(), angle: None }
    }
}

impl Part {
    pub(super) fn is_held(&self) -> bool {
        matches!(self.state, PartState::Held { .. })
    }
}

impl Transaction<'_> {
    /// `whole` says that the order has no other shares than these.
    pub(super) fn hand_out(&mut self, order: &mut Order, shares: Vec<Share>, whole: bool) {
        let until = self.now().plus(Duration::from_secs(HOLD_MINUTES * 60));
        let first = order.record.parts.len();
        let sole = whole && shares.len() == 1;
        order.record.parts.extend(shares.into_iter().map(|Share { agent, text, angle }| Part {
            named: agent.is_some(),
            agent: agent.or_else(|| self.recipient(About::Plan)),
            text,
            angle: angle.map(Into::into),
            state: PartState::Held { until },
        }));
        let (held, ready): (Vec<usize>, Vec<usize>) = (first..order.record.parts.len()).partition(|index| {
            let agent = order.record.parts[*index].agent.as_ref().and_then(|agent| self.agent(agent));
            agent.is_some_and(|agent| agent.question.is_some())
        });
        self.send_parts(order, &ready, sole);
        for index in held {
            let name = self.names(&order.record.parts[index].agent);
            order.say(format!("Held for up to {HOLD_MINUTES} minutes: {name} is waiting for your answer."));
        }
    }

    /// A part that the plan no longer admits is dropped with the reason, since by now the order
    /// itself has been accepted.
    fn send_parts(&mut self, order: &mut Order, indices: &[usize], sole: bool) {
        let (mut reached, mut delays) = (Vec::new(), Vec::new());
        for &index in indices {
            match self.open_part(order, index, sole) {
                Ok(request) => {
                    let agent = self.recipient(About::Request(request));
                    delays.extend(self.delay(agent.as_ref()));
                    reached.extend(agent.clone());
                    let part = &mut order.record.parts[index];
                    (part.agent, part.state) = (agent, PartState::Sent { request });
                }
                Err(refusal) => self.drop_part(order, index, &refusal.message),
            }
        }
        let parts: Vec<&Part> = indices.iter().map(|index| &order.record.parts[*index]).collect();
        let names = self.names(&reached);
        match parts.as_slice() {
            _ if reached.is_empty() => {}
            [part] if !part.named => order.say(format!("Sent to {names}, the primary.")),
            [_] => order.say(format!("Sent to {names}.")),
            [first, second, ..] if first.text == second.text => {
                order.say(format!("Sent the same text to {names}."))
            }
            [first, ..] if first.angle.is_some() => {
                order.say(format!("Sent to {names}, each with its own angle."))
            }
            _ => order.say(format!("Sent to {names}, one part each.")),
        }
        order.record.account.extend(delays);
    }

    fn open_part(&mut self, order: &Order, index: usize, sole: bool) -> Result<RequestNumber, Refusal> {
        let (record, part) = (&order.record, &order.record.parts[index]);
        let id = if sole { record.id.clone() } else { self.fresh_request_id("part") };
        let mut payload = json!({ "id": id, "text": part.text, "order": record.id });
        record.section.iter().for_each(|section| payload["section"] = json!(section));
        let (kind, signal) = if record.question {
            (payload["intent"], payload["quote"]) = (json!(Intent::Chat), json!(""));
            (RequestKind::Chat, "ask.request")
        } else {
            (RequestKind::Task, "agent.request")
        };
        let mut request = self.checked_request(Prompt {
            section: record.section.clone(),
            to: part.agent.clone().filter(|agent| part.named && self.works(agent)),
            ..Prompt::new(id, kind, part.text.clone())
        })?;
        // The clock or a planner may be what sends it.
        request.record.from = record.from.clone();
        let number = request.record.number;
        self.enqueue(request, signal, payload);
        Ok(number)
    }

    /// Why a request for this agent will not be picked up at once.
    fn delay(&self, agent: Option<&ActorId>) -> Option<String> {
        let Some(agent) = agent else { return Some("Queued: no agent is the primary yet.".into()) };
        let name = self.name_of(agent);
        if self.agent(agent)?.paused {
            return Some(format!("It waits until you resume {name}."));
        }
        (!self.is_present(agent)).then(|| format!("It waits until {name} connects."))
    }

    fn drop_part(&self, order: &mut Order, index: usize, why: &str) {
        let part = &mut order.record.parts[index];
        part.state = PartState::Dropped;
        let name = part.agent.as_ref().map_or("the primary", |agent| self.name_of(agent));
        order.say(format!("Not sent to {name}: {why}."));
    }

    pub(super) fn drop_overdue_parts(&self, order: &mut Order) {
        for index in 0..order.record.parts.len() {
            if matches!(order.record.parts[index].state, PartState::Held { until } if until <= self.now()) {
                self.drop_part(
                    order,
                    index,
                    &format!("its question had no answer for {HOLD_MINUTES} minutes"),
                );
            }
        }
    }

    fn release(&mut self, order: &mut Order, wanted: impl Fn(&Part) -> bool) {
        self.drop_overdue_parts(order);
        let parts = order.record.parts.iter().enumerate();
        let held: Vec<usize> =
            parts.filter(|(_, part)| part.is_held() && wanted(part)).map(|(index, _)| index).collect();
        self.send_parts(order, &held, order.record.parts.len() == 1);
    }

    /// The person would rather not answer first.
    pub fn release_order(&mut self, id: &Label) -> Result<(), Refusal> {
        let mut order = self.order_named(id)?.clone();
        self.release(&mut order, |_| true);
        self.put_order(order);
        Ok(())
    }

    /// The agent waits for the person no longer, so what was held for it goes out.
    pub fn stop_waiting(&mut self, agent: &ActorId) {
        self.update_agent(agent, |agent| agent.question = None);
        let its = |part: &Part| part.is_held() && part.agent.as_ref() == Some(agent);
        self.update_orders(
            |order| order.record.parts.iter().any(its),
            |this, order| this.release(order, its),
        );
    }

    /// Keeps each order's account true when a change of roles has moved its requests.
    pub fn follow_parts(&mut self) {
        let moved = |this: &Self, part: &Part| {
            let PartState::Sent { request } = part.state else { return None };
            this.request(request).filter(|request| request.is_open())?;
            Some(this.recipient(About::Request(request))).filter(|agent| *agent != part.agent)
        };
        let stale = self
            .orders
            .iter()
            .filter(|order| order.record.parts.iter().any(|part| moved(self, part).is_some()));
        for mut order in stale.cloned().collect::<Vec<_>>() {
            for part in &mut order.record.parts {
                let Some(agent) = moved(self, part) else { continue };
                let (from, to) = (self.names(&part.agent), self.names(&agent));
                order.record.account.push(match (&part.agent, &agent) {
                    (Some(_), Some(_)) => format!("Passed from {from} to {to}."),
                    (Some(_), None) => format!("Taken from {from}, and queued for the next primary."),
                    (None, _) => format!("Passed to {to}."),
                });
                part.agent = agent;
            }
            self.put_order(order);
        }
    }

    /// A person's request ends the wait of the agent that it goes to, or whose thread it continues.
    pub fn take_as_answer(&mut self, number: RequestNumber) {
        let thread = |number| self.request(number).map(|request| request.record.thread);
        let recipient = self.recipient(About::Request(number));
        let answered = self.agents.iter().filter(|agent| {
            agent.question.is_some_and(|question| {
                thread(question) == thread(number)
                    || (thread(number) == Some(number) && recipient.as_ref() == Some(&agent.actor))
            })
        });
        for agent in answered.map(|agent| agent.actor.clone()).collect::<Vec<_>>() {
            self.stop_waiting(&agent);
        }
    }
}
