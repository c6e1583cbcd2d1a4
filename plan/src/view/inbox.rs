//! Who may read which part of the one queue: a seat through `signals`, or an agent with no seat through
//! `revise` and the plan hook.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    event::Notification,
    ids::{ActorId, MessageNumber, Time},
    plan::Plan,
    threads::{Delivery, DeliveryState, Holder, Message, Request},
    values::{Actor, RequestKind, Role},
    wire::{Awaited, Inbox, Printed, Unanswered},
};

/// A request comes again once its agent has done nothing about it for this long.
const REDELIVERY: Duration = Duration::from_secs(60);

/// The agent that a request is for.
pub fn recipient_of(plan: &Plan, request: MessageNumber) -> Option<&ActorId> {
    Some(&plan.roster.recipient(plan.threads.request(request)?.delivery.to.as_ref())?.actor)
}

/// The hosted agent that builds the approved plan, unless it has failed at that or was disconnected.
pub fn builder(plan: &Plan) -> Option<&ActorId> {
    let approved = plan.approval.get()?;
    let name = approved.builder.as_ref()?;
    let has_failed = |it: Request<'_>| it.prompt.kind == RequestKind::Build && it.delivery.failure.is_some();
    let agents = plan.roster.agents().iter().filter(|it| it.works() && it.seat.hosted.as_ref() == Some(name));
    let builder = agents.map(|it| &it.actor).find(|actor| plan.roster.serves(actor, &approved.by));
    builder.filter(|_| !plan.threads.open_requests().any(has_failed))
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
        Some(Notification::Amended { .. }) => builder(plan),
        Some(Notification::AmendmentsRejected { proposer, .. }) => {
            proposer.as_ref().or_else(|| builder(plan))
        }
        _ if message.prompt().is_some_and(|prompt| prompt.hosted.is_some()) => Some(delivery.to.as_ref()?),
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

/// Oldest first, but a build gives way to all else.
pub fn of_seat<'a>(plan: &'a Plan, agent: &'a ActorId) -> impl Iterator<Item = (&'a Message, &'a Delivery)> {
    let those = move |of_builds: bool| {
        plan.threads.queue().filter(move |(message, delivery)| {
            message.prompt().is_some_and(|prompt| prompt.kind == RequestKind::Build) == of_builds
                && addressee(plan, message, delivery) == Some(agent)
        })
    };
    those(false).chain(those(true))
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

/// Whether a hosted agent may take a request that is not addressed to it: a person's, for whoever is the primary
/// or for an agent that had no seat when they chose it.
pub fn may_be_taken_over(plan: &Plan, request: Request<'_>, by: &Actor) -> bool {
    let recipient = plan.roster.recipient(request.delivery.to.as_ref());
    let is_free = match request.prompt.hosted {
        Some(_) => request.delivery.to.is_none(),
        None => recipient.is_none_or(|agent| agent.role == Role::Primary && !agent.paused),
    };
    request.delivery.is_open()
        && !plan.roster.is_agent(&request.message.from)
        && is_free
        && plan.roster.actor_serves(by, &request.message.from)
}

/// How the queue stands for a seat, which need not have sat down.
pub fn summary(plan: &Plan, me: &Actor, present: &[ActorId]) -> Inbox {
    let mut inbox = Inbox::default();
    for (message, delivery) in of_seat(plan, &me.id) {
        match (message.notification(), delivery.claim()) {
            (Some(notification), _) if !needs_agent(notification) => {}
            (Some(notification), _) if is_notice(plan, notification) => {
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
        || plan.approval.get().is_some_and(|it| !it.is_done && it.builder.is_none())
        || plan.document.runs().working().any(|run| run.actor == me.id);
    let unanswered = |request: Request<'_>| Unanswered {
        request: Printed { message: request.number, generation: request.delivery.generation },
        awaited: match (&request.delivery.state, primary) {
            _ if request.prompt.hosted.is_some() => Awaited::Nobody,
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
        chosen: request.prompt.hosted.clone(),
    };
    let owner = |actor: &Actor| actor.service.as_ref().map(|service| service.owner.clone());
    let decides = |request: &Request<'_>| match primary {
        Some(primary) if request.prompt.hosted.is_some() => plan.actor(primary).map(owner) == Some(owner(me)),
        _ => primary.is_none_or(|primary| *primary == me.id),
    };
    let open = plan.threads.open_requests().filter(|it| decides(it) && may_be_taken_over(plan, *it, me));
    inbox.unanswered = open.map(unanswered).collect();
    inbox.absent = (plan.roster.agents().iter())
        .filter(|it| it.works() && !present.contains(&it.actor))
        .filter(|it| plan.actor(&it.actor).is_some_and(|actor| owner(actor) == owner(me)))
        .filter_map(|it| it.seat.hosted.clone())
        .collect();
    inbox
}

/// It matters only to an agent at work.
fn is_notice(plan: &Plan, notification: &Notification) -> bool {
    match notification {
        Notification::Approved { .. } => plan.approval.get().is_some_and(|it| it.builder.is_some()),
        Notification::Amended { .. } | Notification::AmendmentsRejected { .. } => plan.approval.is_done(),
        other => matches!(
            other,
            Notification::Reopened { .. } | Notification::RunStopped(_) | Notification::Done(_)
        ),
    }
}

/// The others only tell of something that is done.
fn needs_agent(notification: &Notification) -> bool {
    matches!(
        notification,
        Notification::Approved { .. }
            | Notification::Amended { .. }
            | Notification::AmendmentsRejected { .. }
            | Notification::Done(_)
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
    message.prompt().is_some_and(|prompt| prompt.hosted.is_none())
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
