//! Who may read which part of the one queue: a seat through `signals`, or an agent with no seat through
//! `revise` and the plan hook.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    event::Notification,
    ids::{ActorId, MessageNumber, Time},
    plan::Plan,
    threads::{Delivery, DeliveryState, Holder, Message, Request},
    values::{Actor, Role},
    wire::{Awaited, Inbox, Printed, Unanswered},
};

/// A request comes again once its agent has done nothing about it for this long.
const REDELIVERY: Duration = Duration::from_secs(60);

/// The agent that a request is for.
pub fn recipient_of(plan: &Plan, request: MessageNumber) -> Option<&ActorId> {
    Some(&plan.roster.recipient(plan.threads.request(request)?.delivery.to.as_ref())?.actor)
}

/// The seat that gets a message. None if its recipient does not serve the sender, has failed at it, or is
/// paused and has yet to take it.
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
    let is_paused = agent.paused
        && message.prompt().is_some()
        && message.from != agent.actor
        && !delivery.is_shown_to(&agent.actor);
    let withheld = is_paused || delivery.failure.as_ref().is_some_and(|miss| miss.by == agent.actor);
    (!withheld && plan.roster.serves(&agent.actor, &message.from)).then_some(&agent.actor)
}

pub fn of_seat<'a>(plan: &'a Plan, agent: &'a ActorId) -> impl Iterator<Item = (&'a Message, &'a Delivery)> {
    plan.threads.queue().filter(move |(message, delivery)| addressee(plan, message, delivery) == Some(agent))
}

/// When a request that a seat holds comes again.
pub fn due_at(delivery: &Delivery) -> Option<Time> {
    delivery.claim().map(|(_, active_at)| active_at.plus(REDELIVERY))
}

/// Whether no connected seat holds it, and no helper was named for it. A hosted one counts only while it is here.
pub fn is_free_of_seats(plan: &Plan, delivery: &Delivery, present: &[ActorId]) -> bool {
    delivery.claim().is_none_or(|(agent, _)| !present.contains(agent))
        && delivery.to.as_ref().is_none_or(|to| {
            plan.roster.helper(to).is_none() || (plan.roster.is_hosted(to) && !present.contains(to))
        })
}

/// Whether a hosted agent may take a request that it was not asked: a person's, for whoever is the primary.
pub fn may_be_taken_over(plan: &Plan, request: Request<'_>, by: &Actor) -> bool {
    let recipient = plan.roster.recipient(request.delivery.to.as_ref());
    request.delivery.is_open()
        && !plan.roster.is_agent(&request.message.from)
        && recipient.is_none_or(|agent| agent.role == Role::Primary && !agent.paused)
        && plan.roster.actor_serves(by, &request.message.from)
}

/// How the queue stands for a seat, which need not have sat down.
pub fn summary(plan: &Plan, me: &Actor, present: &[ActorId]) -> Inbox {
    let mut inbox = Inbox::default();
    for (message, delivery) in of_seat(plan, &me.id) {
        match (message.notification(), delivery.claim()) {
            (Some(notification), _) if !needs_agent(notification) => {}
            (Some(Notification::Reopened { .. } | Notification::RunStopped(_)), _) => {
                inbox.waiting.push(message.number);
                inbox.notices.push(message.number);
            }
            (_, None) => inbox.waiting.push(message.number),
            (_, Some(_)) => inbox.held.push(message.number),
        }
    }
    let agent = plan.roster.agent(&me.id);
    let last = agent.and_then(|agent| plan.threads.request(agent.seat.claim?));
    inbox.lost = last
        .filter(|it| !inbox.held.contains(&it.number) && it.answer.is_none_or(|answer| answer.from != me.id))
        .map(|it| it.number);
    inbox.is_disconnected = agent.is_some_and(|agent| agent.role == Role::Disconnected);

    // The primary's own seat knows best whether it will come.
    let primary = plan.roster.primary().map(|it| &it.actor).filter(|primary| present.contains(primary));
    let is_busy = !inbox.held.is_empty()
        || plan.approval.get().is_some()
        || plan.document.runs().working().any(|run| run.actor == me.id);
    let unanswered = |request: Request<'_>| Unanswered {
        request: Printed { message: request.number, generation: request.delivery.generation },
        awaited: match (&request.delivery.state, primary) {
            (DeliveryState::Delivered(Holder::Reader(_)), _) => Awaited::Busy,
            (_, None) => Awaited::Nobody,
            (_, Some(_)) if is_busy => Awaited::Busy,
            (_, Some(_)) => Awaited::Idle,
        },
        failed: request
            .delivery
            .failure
            .as_ref()
            .and_then(|miss| plan.roster.agent(&miss.by)?.seat.hosted.clone()),
    };
    if primary.is_none_or(|primary| *primary == me.id) {
        let open = plan.threads.open_requests().filter(|request| may_be_taken_over(plan, *request, me));
        inbox.unanswered = open.map(unanswered).collect();
    }
    let owner = |actor: &Actor| actor.service.as_ref().map(|service| service.owner.clone());
    inbox.absent = (plan.roster.agents().iter())
        .filter(|it| it.works() && !present.contains(&it.actor))
        .filter(|it| plan.actor(&it.actor).is_some_and(|actor| owner(actor) == owner(me)))
        .filter_map(|it| it.seat.hosted.clone())
        .collect();
    inbox
}

/// The others only tell of something that is done.
fn needs_agent(notification: &Notification) -> bool {
    matches!(
        notification,
        Notification::Approved { .. }
            | Notification::Reopened { .. }
            | Notification::RunStopped(_)
            | Notification::TasksWritten { .. }
            | Notification::TaskAnswered { .. }
    )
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
