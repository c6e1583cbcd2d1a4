//! How an agent sits down and changes role, and what then becomes of the work that it held.

use std::time::Duration;

use super::{
    context::{Checked, Context, Transaction, then},
    input::Absences,
    order, runs,
};
use crate::{
    event::{AgentChange, DeliveryChange, RosterEvent},
    ids::{ActorId, MessageNumber, Time},
    limits,
    refusal::Code,
    threads::Delivery,
    values::{Role, clean_name},
    wire::{RoleChoice, Seated, Sit},
};

/// Far longer than a restart takes, since a succession is nobody's decision.
const SUCCESSION: Duration = Duration::from_secs(10 * 60);

/// A restart is no arrival: the agent stays what the person made it, unless that is disconnected.
pub fn sit(cx: Context<'_>, sit: &Sit) -> Checked<Seated> {
    let Some((seat, _)) = cx.caller.frame.clone().filter(|_| !cx.is_person()) else {
        return Err(Code::Forbidden.because("only a seat may sit").into());
    };
    limits::check_message("the command", &sit.command)?;
    let hosted = sit.hosted.as_deref().and_then(|name| clean_name(name, limits::NAME_CHARS));
    let (is_hosted, is_first) =
        (hosted.is_some(), cx.roster.agent(cx.me()).is_none_or(|it| it.saw.is_none()));
    let owner = |actor: &ActorId| cx.actor(actor).and_then(|it| it.service.as_ref()).map(|it| &it.owner);
    // Which of two users' seats comes back first must not decide whose agent answers.
    let is_new = cx.roster.agent(cx.me()).is_none();
    let is_place_empty = cx.roster.primary().is_none_or(|primary| {
        primary.actor == *cx.me()
            || (!cx.is_present(&primary.actor) && (is_new || owner(&primary.actor) == owner(cx.me())))
    });
    let seated = RosterEvent::Seated {
        actor: cx.me().clone(),
        seat,
        command: sit.command.clone(),
        declared: sit.declared.cleaned().into(),
        planner: sit.planner.as_deref().and_then(|alias| clean_name(alias, limits::NAME_CHARS)),
        hosted,
    };
    then(move |tx| {
        let me = tx.me();
        runs::end_runs_of(tx, me);
        for held in open_requests(tx, |delivery| delivery.claim().is_some_and(|(agent, _)| agent == me)) {
            tx.change_delivery(held, DeliveryChange::Released);
        }
        tx.emit(seated);
        if tx.role(me) == Some(Role::Disconnected) {
            tx.change_agent(me, AgentChange::Role(Role::Observer));
            tx.change_agent(me, AgentChange::Asking(true));
        }
        if is_first {
            tx.change_agent(me, AgentChange::Saw(tx.revision()));
        }
        match tx.roster.agent(me).is_some_and(|agent| agent.asking) {
            // The primary's place is left to an agent that knows the plan from its own conversation.
            true if is_hosted => give_role(tx, me, Role::Helper, true),
            true if is_place_empty => take_empty_place(tx),
            _ => {}
        }
        Seated { role: tx.role(me).unwrap_or(Role::Observer), revision: tx.revision() }
    })
}

pub fn set_role(cx: Context<'_>, RoleChoice { actor, role, hand_on_draft }: RoleChoice) -> Checked {
    let actor = ActorId::from_address(&actor.0);
    let before =
        cx.role(&actor).ok_or_else(|| Code::NotFound.because(format!("no agent here is actor {actor}")))?;
    if before == Role::Disconnected && role != Role::Disconnected {
        let message = format!("{} was disconnected, and has been told to stop", cx.roster.name(&actor));
        return Err(Code::AgentDisconnected
            .because(message)
            .hint("Have it stop its seat and start it again.")
            .into());
    }
    if matches!(role, Role::Primary | Role::Helper) {
        cx.roster.check_serves(Some(&actor), cx.me())?;
    }
    then(move |tx| {
        // Back in the queue, its request would only start it again.
        if role == Role::Disconnected && tx.roster.is_hosted(&actor) {
            let held =
                open_requests(tx, |delivery| delivery.claim().is_some_and(|(agent, _)| *agent == actor));
            held.into_iter().for_each(|number| tx.change_delivery(number, DeliveryChange::Stopped));
        }
        give_role(tx, &actor, role, hand_on_draft.unwrap_or(true));
    })
}

/// Notes the copy in which the caller works on its request, for whoever may take that over.
pub fn note_draft(cx: Context<'_>, path: &str) -> Checked {
    cx.seated_agent()?;
    limits::check_message("the path", path)?;
    let draft = cx.claim().map(|request| (request, path.into()));
    then(|tx| tx.change_agent(tx.me(), AgentChange::Draft(draft)))
}

/// When an observer may succeed the primary. Never while that is connected, or while there is none.
pub fn succession_at(cx: Context<'_>) -> Option<Time> {
    let primary = cx.roster.primary().filter(|primary| !cx.is_present(&primary.actor))?;
    let Absences { watched_since, left_at } = &*cx.caller.absences;
    let gone_since = *left_at.get(&primary.actor).unwrap_or(watched_since);
    // The person may have chosen an agent that was already away.
    Some(gone_since.max(primary.role_since).plus(SUCCESSION))
}

/// The caller takes the place of a primary that is not connected. That one asks for it back if
/// it returns, since the person never chose.
pub fn take_empty_place(tx: &mut Transaction<'_>) {
    let absent = other_primary(tx, tx.me());
    give_role(tx, tx.me(), Role::Primary, true);
    absent.iter().for_each(|absent| tx.change_agent(absent, AgentChange::Asking(true)));
}

fn other_primary(tx: &Transaction<'_>, actor: &ActorId) -> Option<ActorId> {
    tx.roster.primary().map(|primary| primary.actor.clone()).filter(|primary| primary != actor)
}

/// Every role is given first, so that what the old one lets go of has somewhere to go.
fn give_role(tx: &mut Transaction<'_>, actor: &ActorId, role: Role, hand_on_draft: bool) {
    let displaced =
        other_primary(tx, actor).filter(|_| role == Role::Primary).map(|primary| (primary, Role::Observer));
    let mut changed: Vec<_> = displaced.into_iter().chain([(actor.clone(), role)]).collect();
    changed.retain(|(actor, role)| tx.role(actor) != Some(*role));
    tx.change_agent(actor, AgentChange::Asking(false));
    changed.iter().for_each(|(actor, role)| tx.change_agent(actor, AgentChange::Role(*role)));
    for (actor, _) in changed.iter().filter(|(_, role)| *role != Role::Primary) {
        take_work_from(tx, actor, hand_on_draft);
    }
    order::follow_parts(tx);
}

fn open_requests(tx: &Transaction<'_>, wanted: impl Fn(&Delivery) -> bool) -> Vec<MessageNumber> {
    tx.threads
        .open_requests()
        .filter(|request| wanted(request.delivery))
        .map(|request| request.number)
        .collect()
}

/// Its requests go back in the queue under a new generation, so its late answers are refused.
/// A helper keeps those that were addressed to it.
fn take_work_from(tx: &mut Transaction<'_>, actor: &ActorId, hand_on_draft: bool) {
    let Some(agent) = tx.roster.agent(actor).cloned() else { return };
    let is_addressed = |delivery: &Delivery| delivery.to.as_ref() == Some(actor);
    let unaddressed = open_requests(tx, |delivery| is_addressed(delivery) && !agent.works());
    let lost = open_requests(tx, |delivery| {
        delivery.is_shown_to(actor) && !(is_addressed(delivery) && agent.works())
    });
    unaddressed.iter().for_each(|number| tx.change_delivery(*number, DeliveryChange::Unaddressed));
    lost.iter().for_each(|number| tx.change_delivery(*number, DeliveryChange::HandedOn));

    // One person's seat must not name a path for another person's agent to read.
    let service = tx.actor(actor).and_then(|actor| actor.service.as_ref());
    let may_hand_on = hand_on_draft && service.is_none_or(|service| service.allowed.is_empty());
    if let Some((number, path)) =
        agent.draft.clone().filter(|(number, _)| may_hand_on && lost.contains(number))
    {
        tx.change_delivery(number, DeliveryChange::DraftLeft(path));
    }
    if !agent.works() || agent.seat.claim.is_none_or(|claim| lost.contains(&claim)) {
        runs::end_runs_of(tx, actor);
        tx.change_agent(actor, AgentChange::Claim(None));
        tx.change_agent(actor, AgentChange::Draft(None));
    }
    if !agent.works() {
        tx.change_agent(actor, AgentChange::Paused(false));
        order::stop_waiting(tx, actor);
    }
}
