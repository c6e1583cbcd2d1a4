//! Old orders.

use std::collections::BTreeMap;

use planseat_plan::{
    OrderNumber,
    event::{OrderChange, OrderEvent, Planning},
    wire::{Part, PartState},
};

use super::{
    convert::{Events, added},
    old,
    threads::Threads,
};
use crate::store::error::StoreError;

#[derive(Default)]
pub struct Orders(BTreeMap<OrderNumber, old::Order>);

impl Orders {
    /// `messages` is how many the plan had before this entry.
    pub fn order(
        &mut self,
        order: &old::Order,
        messages: usize,
        threads: &Threads,
        out: &mut Events,
    ) -> Result<(), StoreError> {
        let record = &order.record;
        let (parts, account, planning) = match self.0.insert(record.number, order.clone()) {
            Some(before) => (before.record.parts, before.record.account, before.planning),
            None => {
                let old::OrderRecord { id, from, text, section, question, is_work, .. } = record.clone();
                out.push(OrderEvent::Placed { id, from, text, section, question, is_work, messages });
                Default::default()
            }
        };
        let mut changes = Vec::new();
        for (index, part) in record.parts.iter().enumerate() {
            let state = match part.state {
                PartState::Sent { request } => PartState::Sent { request: threads.number(request.0)? },
                other => other,
            };
            match parts.get(index) {
                None => changes.push(OrderChange::PartAdded(Part { state, ..part.clone() })),
                Some(before) if before == part => {}
                Some(_) => changes.push(OrderChange::Part { index, agent: part.agent.clone(), state }),
            }
        }
        changes.extend(added(&account, &record.account).iter().cloned().map(OrderChange::Noted));
        if order.planning != planning {
            let alias = record.planner.clone().unwrap_or_default();
            let planning = order.planning.clone().map(|old::Planning { host, words, agents, until }| {
                Box::new(Planning { host, alias, words, agents, until })
            });
            changes.push(OrderChange::Planning(planning));
        }
        out.extend(changes.into_iter().map(|change| OrderEvent::Changed(record.number, change)));
        Ok(())
    }
}
