//! Reading the queue. Looking takes nothing: a message is delivered only once its reader says that it was printed.

use super::{
    context::{Checked, Context, Transaction, then},
    seats,
};
use crate::{
    event::{AgentChange, DeliveryChange, Notification},
    ids::{MessageNumber, Revision, Time},
    roster::Agent,
    threads::DeliveryState,
    threads::Holder,
    values::{Role, Seen},
    view::{self, inbox},
    wire::{Printed, Receipt, Waiting},
};

/// What waits for the caller's seat. With `again`, so does a request that it holds.
pub fn next(cx: Context<'_>, again: bool) -> Checked<Waiting> {
    let agent = cx.seated_agent()?;
    let succeeds =
        agent.role == Role::Observer && seats::succession_at(cx).is_some_and(|at| at <= cx.caller.now);
    let was_taken_back = cx.last_claim().is_some_and(|request| request.delivery.is_taken_back());
    // Worked out here, since it may need edits that have to be fetched.
    let now = cx.caller.now;
    let is_due = |delivery| again || inbox::due_at(delivery).is_none_or(|due| due <= now);
    let has_request = succeeds
        || inbox::of_seat(&cx, cx.me()).any(|(message, it)| message.prompt().is_some() && is_due(it));
    let since = agent.saw.filter(|_| has_request).map(|saw| view::since(&cx, saw)).transpose()?.flatten();
    then(move |tx| {
        if succeeds {
            seats::take_empty_place(tx);
        }
        // Asking for more shows that it has let go of these.
        tx.change_agent(tx.me(), AgentChange::UndoneRun(None));
        if was_taken_back {
            tx.change_agent(tx.me(), AgentChange::Claim(None));
        }
        let cx = tx.context();
        cx.roster
            .agent(cx.me())
            .map_or(Waiting::Nothing { due_in_ms: None }, |agent| waiting(cx, agent, since, again))
    })
}

fn waiting(cx: Context<'_>, agent: &Agent, since: Option<String>, again: bool) -> Waiting {
    if agent.role == Role::Disconnected
        || (agent.role == Role::Observer && agent.seat.told != Some(agent.role))
    {
        return Waiting::Role(agent.role, Receipt::Role(agent.role));
    }
    let now = cx.caller.now;
    let mut later: Option<Time> = seats::succession_at(cx).filter(|_| agent.role == Role::Observer);
    for (message, delivery) in inbox::of_seat(&cx, &agent.actor) {
        match inbox::due_at(delivery).filter(|due| !again && *due > now) {
            Some(due) => later = Some(later.map_or(due, |earlier| earlier.min(due))),
            None => {
                let (mut signal, receipt) = view::delivery(&cx, message, delivery, agent);
                signal.since = since.filter(|_| message.prompt().is_some());
                return Waiting::Signal(signal.into(), receipt);
            }
        }
    }
    Waiting::Nothing { due_in_ms: later.map(|due| due.0.saturating_sub(now.0)) }
}

/// A message that was taken back or handed on while it was being printed is passed over.
pub fn printed(cx: Context<'_>, receipt: &Receipt) -> Checked {
    let unchanged = |printed: &Printed| {
        cx.plan
            .threads
            .queued(printed.message)
            .filter(|(_, delivery)| delivery.generation == printed.generation)
    };
    match receipt.clone() {
        Receipt::Role(role) => {
            cx.seated_agent()?;
            then(move |tx| tx.change_agent(tx.me(), AgentChange::Told(role)))
        }
        Receipt::Signal { printed, selection, rejections, seen } => {
            cx.seated_agent()?;
            let mine = unchanged(&printed)
                .filter(|(message, delivery)| inbox::addressee(&cx, message, delivery) == Some(cx.me()));
            let Some((message, _)) = mine else { return then(|_| {}) };
            let notification = message.notification().cloned();
            then(move |tx| {
                match notification {
                    Some(notification) => close_notification(tx, printed.message, &notification),
                    None => claim(tx, printed.message, selection),
                }
                rejections
                    .into_iter()
                    .for_each(|count| tx.change_agent(tx.me(), AgentChange::RejectionsSeen(count)));
                seen.into_iter().for_each(|revision| note_seen(tx, revision));
            })
        }
        Receipt::Feedback(printed) => {
            cx.check_no_lesser_seat()?;
            let read = DeliveryState::Delivered(Holder::Reader(cx.me().clone()));
            let numbers: Vec<MessageNumber> = (printed.iter().filter_map(unchanged))
                .filter(|(message, delivery)| {
                    inbox::is_for_reader(&cx, message, delivery, &cx.caller.actor, &cx.caller.present)
                })
                .filter(|(_, delivery)| delivery.state != read)
                .map(|(message, _)| message.number)
                .collect();
            then(|tx| {
                numbers
                    .into_iter()
                    .for_each(|number| tx.change_delivery(number, DeliveryChange::Read(tx.me().clone())))
            })
        }
    }
}

pub fn saw(cx: Context<'_>, revision: Revision) -> Checked {
    cx.seated_agent()?;
    then(move |tx| note_seen(tx, revision))
}

fn note_seen(tx: &mut Transaction<'_>, revision: Revision) {
    tx.change_agent(tx.me(), AgentChange::Saw(revision.min(tx.revision())));
}

fn close_notification(tx: &mut Transaction<'_>, number: MessageNumber, notification: &Notification) {
    tx.change_delivery(number, DeliveryChange::Closed);
    if let Notification::RunUndone(run) = notification {
        tx.change_agent(tx.me(), AgentChange::UndoneRun(Some(*run)));
    }
}

/// The caller's seat takes a request, having seen its selection as this.
pub fn claim(tx: &mut Transaction<'_>, number: MessageNumber, selection: Option<Seen>) {
    tx.change_delivery(number, DeliveryChange::Claimed { agent: tx.me().clone(), selection });
    tx.change_agent(tx.me(), AgentChange::Claim(Some(number)));
    tx.change_agent(tx.me(), AgentChange::StoppedRun(None));
}
