//! Who has saved a plan's file, and whether it still holds that plan.

use crate::{
    file::{Difference, Likeness, Saver, likeness},
    ids::{ActorId, MessageNumber},
    plan::Plan,
    text,
    threads::{DeliveryState, Holder},
};

impl Plan {
    /// Whether a text is this plan, however it has been edited, rather than another.
    pub fn is_continued_by(&self, text: &str, present: &[ActorId]) -> bool {
        let owner = self.file.owner();
        let is_old_buffer = |by| {
            self.file
                .loaded_text(
                    &Difference::of(&self.file.text(), text),
                    &Saver { by, is_agent: false, unread: &[] },
                )
                .is_some_and(|old| likeness(&old, text) > Likeness::Other)
        };
        // An agent that was asked for something may rewrite all of it.
        owner.is_some_and(|owner| agent_at_work(self, owner, present).is_some())
            || self.likeness(text) > Likeness::Other
            || owner.is_some_and(is_old_buffer)
    }

    /// How like the plan, or the last text of its file, a text is.
    pub fn likeness(&self, text: &str) -> Likeness {
        let of_file = if self.file.has_text() { likeness(&self.file.text(), text) } else { Likeness::Other };
        if of_file == Likeness::Same || self.is_copy(&text::digest(text)) {
            return Likeness::Same;
        }
        of_file.max(likeness(self.document.clean().text(), text))
    }
}

/// The agent that a save is taken to come from, and its request: one of the owner's that has a run open or holds
/// a request.
pub(super) fn agent_at_work<'a>(
    plan: &'a Plan,
    owner: &ActorId,
    present: &[ActorId],
) -> Option<(&'a ActorId, Option<MessageNumber>)> {
    let is_owners = |agent: &ActorId| {
        plan.actor(agent).is_some_and(|it| it.service.as_ref().is_none_or(|it| it.owner == *owner))
    };
    let running = plan.document.runs().working().map(|run| (&run.actor, run.request));
    let mut agents: Vec<_> = plan.roster.agents().iter().collect();
    agents.sort_by_key(|agent| plan.roster.primary() != Some(agent));
    let claiming = agents.into_iter().filter_map(|agent| {
        let request = plan.threads.request(agent.seat.claim?)?;
        request.delivery.claim().map(|(holder, _)| (holder, Some(request.number)))
    });
    let reading = plan.threads.open_requests().filter_map(|request| match &request.delivery.state {
        // Feedback is read in the user's name, for the agent that sent the plan.
        DeliveryState::Delivered(Holder::Reader(reader)) if is_owners(reader) => Some((
            plan.origin.round().by.as_ref().filter(|it| is_owners(it)).unwrap_or(reader),
            Some(request.number),
        )),
        _ => None,
    });
    // A hosted agent edits its working copy, and never the file.
    let seated =
        running.chain(claiming).filter(|(agent, _)| present.contains(agent) && !plan.roster.is_hosted(agent));
    // A harness's own agent may answer in words first, and then revise.
    let (round, is_hooked) =
        (plan.origin.round(), plan.origin.source().key.is_some() && plan.approval.get().is_none());
    let since = plan.threads.messages().get(round.messages..).unwrap_or_default();
    let has_answered =
        |agent: &&ActorId| is_hooked && since.iter().any(|it| it.from == **agent && it.answer().is_some());
    let revising = round.by.iter().filter(has_answered).map(|agent| (agent, None));
    seated.chain(reading).chain(revising).find(|(agent, _)| is_owners(agent))
}
