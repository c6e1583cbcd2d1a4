//! What sets an order going: the person, its planner's reply, or the clock.

use super::{
    parts::{self, Passage, say},
    planner,
    route::{self, Routing},
};
use crate::{
    command::{
        context::{Checked, Context, Transaction, then},
        post,
    },
    event::{OrderEvent, Planning},
    ids::OrderNumber,
    limits,
    refusal::Code,
    values::PartState,
    wire::{NewOrder, Split},
};

pub fn send(cx: Context<'_>, order: NewOrder, passage: Option<Passage>) -> Checked {
    let NewOrder { id, text, section, question, not_answer } = order;
    limits::check_message("the order", &text)?;
    limits::check_message("the section", section.as_deref().unwrap_or_default())?;
    if text.trim().is_empty() {
        return Err(Code::InvalidInput.because("payload: the order has no `text`").into());
    }
    if cx.orders.named(&id).is_ok() || cx.threads.request_named(&id).is_ok() {
        return Err(Code::DuplicateId.because(format!("there is already an order or request {id}")).into());
    }
    if !cx.roster.agents().iter().any(|agent| agent.works() && cx.roster.serves(&agent.actor, cx.me())) {
        cx.roster.check_serves(None, cx.me())?;
    }
    let (is_work, question) = (route::asks_for_work(cx, &text), question.unwrap_or_default());
    if is_work {
        post::check_room(cx, cx.orders.pending().count())?;
    }
    let asking = cx.roster.primary().filter(|primary| primary.question.is_some());
    let implied = asking.filter(|_| not_answer == Some(true)).map(|primary| primary.actor.clone());
    then(move |tx| {
        let (number, from, messages) =
            (tx.orders.next_number(), tx.me().clone(), tx.threads.messages().len());
        tx.emit(OrderEvent::Placed { id, from, text, section, question, is_work, messages });
        let is_about_passage = passage.is_some();
        route::route(tx, number, &Routing { may_plan: !is_about_passage, implied, passage });
        // Like any request about a selection, it ends its agent's wait for an answer.
        for (_, part) in parts::parts_of(tx, number, |_| is_about_passage) {
            if let PartState::Sent { request } = part.state {
                parts::take_as_answer(tx, request);
            }
        }
    })
}

/// A split that comes after the order was cancelled or given to the parser changes nothing.
pub fn take_split(cx: Context<'_>, &Split { order, ref reply }: &Split) -> Checked {
    cx.seated_agent()?;
    let Some(planning) = cx.orders.get(order).and_then(|order| order.planning.clone()) else {
        return then(|_| {});
    };
    if planning.host != *cx.me() {
        return Err(Code::Forbidden.because("another seat was asked to split this order").into());
    }
    let new_parts = planner::read_reply(&planning, reply);
    then(move |tx| match new_parts {
        Ok(new_parts) if planning.agents.iter().all(|(_, agent)| tx.roster.works(agent)) => {
            parts::end_planning(tx, order);
            planner::note_outcome(tx, &planning.host, true);
            say(tx, order, format!("Split by {}.", planning.alias));
            parts::hand_out(tx, order, new_parts, true, None);
        }
        Ok(_) => {
            parts::end_planning(tx, order);
            say(tx, order, "The agents' roles changed while the planner worked, so its split was not used.");
            route::route(tx, order, &Routing::default());
        }
        Err(why) => fall_back(tx, order, &planning, &why),
    })
}

/// Applies the rules that only time sets off.
pub fn tick(tx: &mut Transaction<'_>) {
    let due = tx.orders.pending().take_while(|order| order.due() <= Some(tx.now()));
    for (order, planning) in due.map(|order| (order.number, order.planning.clone())).collect::<Vec<_>>() {
        parts::drop_overdue(tx, order);
        if let Some(planning) = planning {
            fall_back(tx, order, &planning, &format!("no answer in {} seconds", planner::TIMEOUT.as_secs()));
        }
    }
}

fn fall_back(tx: &mut Transaction<'_>, order: OrderNumber, planning: &Planning, why: &str) {
    parts::end_planning(tx, order);
    planner::note_outcome(tx, &planning.host, false);
    say(tx, order, format!("The planner failed ({why}), so the built-in parser took over."));
    route::route(tx, order, &Routing::default());
}
