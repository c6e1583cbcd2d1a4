//! Who may read which part of the one queue: a seat through `signals`, or an agent with no seat through
//! `revise` and the plan hook.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    event::Notification,
    ids::{ActorId, MessageNumber, Time},
    plan::Plan,
    threads::{Delivery, Message, Request},
    values::Actor,
};

/// A request comes again once its agent has done nothing about it for this long.
const REDELIVERY: Duration = Duration::from_secs(60);

/// The agent that a request is for.
pub fn recipient_of(plan: &Plan, request: MessageNumber) -> Option<&ActorId> {
    Some(&plan.roster.recipient(plan.threads.request(request)?.delivery.to.as_ref())?.actor)
}

/// The seat that gets a message. None if its recipient does not serve the sender, or is paused and has yet
/// to take this request.
pub fn addressee<'a>(plan: &'a Plan, message: &Message, delivery: &Delivery) -> Option<&'a ActorId> {
    let named = match message.notification() {
        Some(
            Notification::RunStopped(run)
            | Notification::RunReviewed(run)
            | Notification::RunUndone(run)
            | Notification::RunRedone(run),
        ) => Some(&plan.document.runs().get(*run)?.actor),
        _ => delivery.to.as_ref(),
    };
    let agent = plan.roster.recipient(named)?;
    let withheld = agent.paused
        && message.prompt().is_some()
        && message.from != agent.actor
        && !delivery.is_shown_to(&agent.actor);
    (!withheld && plan.roster.serves(&agent.actor, &message.from)).then_some(&agent.actor)
}

pub fn of_seat<'a>(plan: &'a Plan, agent: &'a ActorId) -> impl Iterator<Item = (&'a Message, &'a Delivery)> {
    plan.threads.queue().filter(move |(message, delivery)| addressee(plan, message, delivery) == Some(agent))
}

/// When a request that a seat holds comes again.
pub fn due_at(delivery: &Delivery) -> Option<Time> {
    delivery.claim().map(|(_, active_at)| active_at.plus(REDELIVERY))
}

/// Whether no connected seat holds it, and no helper was named for it.
pub fn is_free_of_seats(plan: &Plan, delivery: &Delivery, present: &[ActorId]) -> bool {
    delivery.claim().is_none_or(|(agent, _)| !present.contains(agent))
        && delivery.to.as_ref().is_none_or(|to| plan.roster.helper(to).is_none())
}

/// Notifications are left for a seat: feedback tells how the plan stands instead.
pub fn is_for_reader(
    plan: &Plan,
    message: &Message,
    delivery: &Delivery,
    reader: &Actor,
    present: &[ActorId],
) -> bool {
    message.prompt().is_some()
        && is_free_of_seats(plan, delivery, present)
        && plan.roster.actor_serves(reader, &message.from)
}

pub fn of_reader<'a>(
    plan: &'a Plan,
    reader: &'a Actor,
    present: &'a [ActorId],
) -> impl Iterator<Item = Request<'a>> {
    plan.threads
        .open_requests()
        .filter(|request| is_for_reader(plan, request.message, request.delivery, reader, present))
}

impl Plan {
    /// The people with accounts for whom something is still to be delivered or answered.
    pub fn askers(&self) -> BTreeSet<ActorId> {
        let senders = self.threads.queue().map(|(message, _)| &message.from);
        let senders = senders.chain(self.orders.pending().map(|order| &order.from));
        senders.filter_map(|from| Some(self.actor(from)?.service.as_ref()?.owner.clone())).collect()
    }
}
