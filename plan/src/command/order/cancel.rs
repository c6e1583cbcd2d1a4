//! Cancelling drops what no agent has picked up. Work in hand has its own Stop and Take back.

use super::parts::{self, parts_of, say};
use crate::{
    command::{
        context::{Checked, Context, Transaction, then},
        post,
    },
    ids::{ActorId, Label, MessageNumber, OrderNumber},
    roster::Roster,
    threads::DeliveryState,
    values::{Part, PartState},
    view::inbox,
};

/// The agents whose parts a cancellation dropped, and those that were already at work.
#[derive(Default)]
struct Cancelled {
    planning: bool,
    dropped: Vec<Option<ActorId>>,
    in_hand: Vec<ActorId>,
}

impl Cancelled {
    fn describe(&self, roster: &Roster) -> Option<String> {
        let dropped = match roster.names(self.dropped.iter().flatten()) {
            _ if self.dropped.is_empty() && !self.planning => None,
            names if names.is_empty() => Some("Cancelled before any agent had it.".into()),
            names => Some(format!("Cancelled for {names}.")),
        };
        let in_hand = (!self.in_hand.is_empty())
            .then(|| format!("{} had already started.", roster.names(&self.in_hand)));
        dropped.into_iter().chain(in_hand).reduce(|first, second| format!("{first} {second}"))
    }
}

pub fn cancel(cx: Context<'_>, id: &Label) -> Checked {
    let order = cx.orders.named(id)?.number;
    then(move |tx| drop(cancel_order(tx, order, None)))
}

/// "Cancel that" means the last thing that this person asked, of these agents if it names any.
pub fn cancel_last(
    tx: &mut Transaction<'_>,
    cancelling: OrderNumber,
    from: &ActorId,
    agents: Option<&[ActorId]>,
) {
    let last_order = tx.orders.all()[..cancelling.index()].iter().rfind(|order| {
        let concerned = agents.is_none()
            || order.planning.is_some()
            || order.parts.iter().any(|part| is_among(part.agent.as_ref(), agents));
        order.is_work && order.from == *from && concerned
    });
    let since = last_order.map_or(0, |order| order.messages_before);
    let later_request = tx.threads.messages()[since..].iter().rfind(|message| {
        message.from == *from
            && message.prompt().is_some_and(|prompt| prompt.order.is_none())
            && is_among(inbox::recipient_of(tx, message.number), agents)
    });
    let mut cancelled = Cancelled::default();
    match (later_request.map(|message| message.number), last_order.map(|order| order.number)) {
        (Some(request), _) => withdraw(tx, request, &mut cancelled),
        (None, Some(order)) => cancelled = cancel_order(tx, order, agents),
        (None, None) => {}
    }
    say(tx, cancelling, cancelled.describe(&tx.roster).unwrap_or("There was nothing left to cancel.".into()));
}

/// For a person who may no longer give orders.
pub fn drop_pending_of(tx: &mut Transaction<'_>, person: &ActorId) {
    let theirs = tx.orders.pending().filter(|order| order.from == *person);
    for (order, is_planning) in
        theirs.map(|order| (order.number, order.planning.is_some())).collect::<Vec<_>>()
    {
        if is_planning {
            parts::end_planning(tx, order);
            say(tx, order, "Nothing was sent: its sender may no longer edit the plan.");
        }
        for (index, part) in parts_of(tx, order, Part::is_held) {
            parts::drop_part(tx, order, index, &part, "its sender may no longer edit the plan");
        }
    }
}

fn cancel_order(tx: &mut Transaction<'_>, order: OrderNumber, agents: Option<&[ActorId]>) -> Cancelled {
    let planning = tx.orders.get(order).is_some_and(|order| order.planning.is_some());
    let mut cancelled = Cancelled { planning, ..Cancelled::default() };
    if planning {
        parts::end_planning(tx, order);
    }
    for (index, part) in parts_of(tx, order, |part| is_among(part.agent.as_ref(), agents)) {
        match part.state {
            PartState::Held { .. } => {
                cancelled.dropped.push(part.agent.clone());
                parts::set_part(tx, order, index, part.agent, PartState::Dropped);
            }
            PartState::Sent { request } => withdraw(tx, request, &mut cancelled),
            PartState::Dropped => {}
        }
    }
    if let Some(sentence) =
        cancelled.describe(&tx.roster).filter(|_| planning || !cancelled.dropped.is_empty())
    {
        say(tx, order, sentence);
    }
    cancelled
}

fn withdraw(tx: &mut Transaction<'_>, request: MessageNumber, cancelled: &mut Cancelled) {
    let agent = inbox::recipient_of(tx, request).cloned();
    match tx.threads.queued(request).map(|(_, delivery)| &delivery.state) {
        Some(DeliveryState::Waiting) => {
            cancelled.dropped.push(agent);
            post::withdraw(tx, request);
        }
        Some(_) => cancelled.in_hand.extend(agent),
        None => {}
    }
}

/// None stands for every agent.
fn is_among(agent: Option<&ActorId>, agents: Option<&[ActorId]>) -> bool {
    agents.is_none_or(|agents| agent.is_some_and(|agent| agents.contains(agent)))
}
