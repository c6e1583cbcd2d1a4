//! An order is a person's words for one agent or several. It becomes ordinary requests, one a part.

mod address;
mod cancel;
mod parse;
mod part;
mod planner;
mod route;

pub use planner::Planner;
use planner::Planning;
use serde::{Deserialize, Serialize};

use crate::{
    ActorId, Code, Event, Label, OrderNumber, Plan, Refusal, Time,
    command::Transaction,
    limits,
    wire::{NewOrder, OrderRecord, PartState},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub record: OrderRecord,
    /// How many requests the plan had before it.
    requests_before: usize,
    planning: Option<Planning>,
}

impl Order {
    fn say(&mut self, sentence: impl Into<String>) {
        self.record.account.push(sentence.into());
    }

    /// When it next needs the clock.
    pub fn due(&self) -> Option<Time> {
        let held = self.record.parts.iter().filter_map(|part| match part.state {
            PartState::Held { until } => Some(until),
            _ => None,
        });
        held.chain(self.planning.as_ref().map(|planning| planning.until)).min()
    }
}

impl Plan {
    /// When to send [`Command::Tick`](crate::Command::Tick). This costs nothing to ask.
    pub fn next_due(&self) -> Option<Time> {
        self.due
    }

    fn order(&self, number: OrderNumber) -> Option<&Order> {
        self.orders.get(number.0.checked_sub(1)? as usize)
    }

    fn order_named(&self, id: &Label) -> Result<&Order, Refusal> {
        (self.orders.iter().rfind(|order| order.record.id == *id))
            .ok_or_else(|| Code::NotFound.because(format!("there is no order {id}")))
    }

    fn waiting_orders(&self) -> impl Iterator<Item = &Order> {
        self.orders.iter().filter(|order| order.due().is_some())
    }

    /// "Otto", "Otto and Ada", "Otto, Ada and Kim".
    fn names<'a>(&self, agents: impl IntoIterator<Item = &'a ActorId>) -> String {
        let names: Vec<&str> = agents.into_iter().map(|agent| self.name_of(agent)).collect();
        match names.split_last() {
            Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

impl Transaction<'_> {
    pub fn send_order(&mut self, NewOrder { id, text, section, question }: NewOrder) -> Result<(), Refusal> {
        limits::check_message("the order", &text)?;
        limits::check_message("the section", section.as_deref().unwrap_or_default())?;
        if text.trim().is_empty() {
            return Err(Code::InvalidInput.because("payload: the order has no `text`"));
        }
        if self.order_named(&id).is_ok() || self.request_named(&id).is_ok() {
            return Err(Code::DuplicateId.because(format!("there is already an order or request {id}")));
        }
        if !self.agents.iter().any(|agent| agent.works() && self.serves(&agent.actor, self.me())) {
            self.check_served(None)?;
        }
        let (is_work, question) = (self.asks_for_work(&text), question.unwrap_or_default());
        if is_work && !question {
            self.check_editable()?;
        }
        if is_work {
            self.check_room_for_request(self.waiting_orders().count())?;
        }
        let record = OrderRecord {
            number: OrderNumber(self.orders.len() as u32 + 1),
            id,
            from: self.me().clone(),
            text,
            section,
            question,
            is_work,
            planner: None,
            parts: Vec::new(),
            account: Vec::new(),
            at: self.now(),
        };
        let mut order = Order { record, requests_before: self.requests.len(), planning: None };
        self.route(&mut order, true);
        self.put_order(order);
        Ok(())
    }

    /// Applies the rules that only time sets off.
    pub fn tick(&mut self) {
        let now = self.now();
        self.update_orders(
            |order| order.due().is_some_and(|due| due <= now),
            |this, order| {
                this.drop_overdue_parts(order);
                this.give_up_on_planner(order);
            },
        );
    }

    fn put_order(&mut self, order: Order) {
        if self.order(order.record.number) != Some(&order) {
            self.emit(Event::Order(order.into()));
        }
    }

    fn update_orders(&mut self, wanted: impl Fn(&Order) -> bool, change: impl Fn(&mut Self, &mut Order)) {
        for mut order in self.orders.iter().filter(|order| wanted(order)).cloned().collect::<Vec<_>>() {
            change(self, &mut order);
            self.put_order(order);
        }
    }
}
