//! How an agent's role changes, and what then becomes of the work that it held.

use std::{collections::BTreeMap, time::Duration};

use crate::{
    ActorId, Code, Refusal, Time,
    command::Transaction,
    request::Request,
    wire::{Role, RoleChoice},
};

/// Far longer than a restart takes, since a succession is nobody's decision.
const SUCCESSION: Duration = Duration::from_secs(10 * 60);

/// Since when the seats that are not connected have been gone.
#[derive(Clone, Debug, Default)]
pub struct Absences {
    /// When the watch began. A seat that was never seen counts as gone since then.
    pub watched_since: Time,
    pub left_at: BTreeMap<ActorId, Time>,
}

impl Transaction<'_> {
    pub fn set_role(
        &mut self,
        RoleChoice { actor, role, hand_on_draft }: &RoleChoice,
    ) -> Result<(), Refusal> {
        let actor = ActorId(actor.0.strip_prefix("actor:").unwrap_or(&actor.0).into());
        let agent = self
            .agent(&actor)
            .ok_or_else(|| Code::NotFound.because(format!("no agent here is actor {actor}")))?;
        if agent.role == Role::Disconnected && *role != Role::Disconnected {
            return Err(Code::AgentDisconnected
                .because(format!("{} was disconnected, and has been told to stop", self.name_of(&actor)))
                .hint("Have it stop its seat and start it again."));
        }
        if matches!(role, Role::Primary | Role::Helper) {
            self.check_served(Some(&actor))?;
        }
        self.give_role(&actor, *role, hand_on_draft.unwrap_or(true));
        Ok(())
    }

    /// Every role is settled first, so that what the old one lets go of has somewhere to go.
    fn give_role(&mut self, actor: &ActorId, role: Role, hand_on_draft: bool) {
        let displaced =
            self.primary().map(|primary| primary.actor.clone()).filter(|primary| primary != actor);
        let displaced = displaced.filter(|_| role == Role::Primary);
        self.update_agent(actor, |agent| agent.asking = false);
        let changed = [displaced.map(|primary| (primary, Role::Observer)), Some((actor.clone(), role))];
        let changed: Vec<_> = (changed.into_iter().flatten())
            .filter(|(actor, role)| self.agent(actor).is_some_and(|agent| agent.role != *role))
            .collect();
        let now = self.now();
        for (actor, role) in &changed {
            self.update_agent(actor, |agent| (agent.role, agent.role_since, agent.told) = (*role, now, None));
        }
        for (actor, _) in changed.iter().filter(|(_, role)| *role != Role::Primary) {
            self.take_work_from(actor, hand_on_draft);
        }
        self.follow_parts();
    }

    /// The caller takes the place of a primary that is not connected. That one asks for it back if
    /// it returns, since the person never chose.
    pub fn take_empty_place(&mut self) {
        let absent =
            self.primary().map(|primary| primary.actor.clone()).filter(|primary| primary != self.me());
        self.give_role(&self.me().clone(), Role::Primary, true);
        absent.iter().for_each(|absent| self.update_agent(absent, |agent| agent.asking = true));
    }

    /// When an observer may succeed the primary. Never while it is connected, or while there is none.
    pub fn succession_at(&self) -> Option<Time> {
        let primary = self.primary().filter(|primary| !self.is_present(&primary.actor))?;
        let Absences { watched_since, left_at } = &*self.caller.absences;
        let gone_since = *left_at.get(&primary.actor).unwrap_or(watched_since);
        // The person may have chosen an agent that was already away.
        Some(gone_since.max(primary.role_since).plus(SUCCESSION))
    }

    /// Its requests go back in the queue under a new generation, so its late answers are refused.
    /// A helper keeps those that were addressed to it.
    fn take_work_from(&mut self, actor: &ActorId, hand_on_draft: bool) {
        let works = self.works(actor);
        let addressed = |request: &Request| request.to.as_ref() == Some(actor);
        let lost: Vec<_> = (self.requests.iter().filter(|request| request.is_open()))
            .filter(|request| if addressed(request) { !works } else { request.is_shown_to(actor) })
            .map(|request| request.record.number)
            .collect();
        // One person's seat must not name a path for another person's agent to read.
        let service = self.actor(actor).and_then(|actor| actor.service.as_ref());
        let hand_on_draft = hand_on_draft && service.is_none_or(|service| service.allowed.is_empty());
        let draft = self.agent(actor).and_then(|agent| agent.draft.clone()).filter(|_| hand_on_draft);
        for &number in &lost {
            self.update_request(number, |request| {
                request.to.take_if(|to| to == actor);
                if request.is_shown_to(actor) {
                    request.requeue();
                    request.generation += 1;
                }
                if let Some((_, path)) = draft.as_ref().filter(|(drafted, _)| *drafted == number) {
                    request.previous_draft = Some(path.clone());
                }
            });
        }
        let keeps_claim = works
            && self.agent(actor).and_then(|agent| agent.claim).is_some_and(|claim| !lost.contains(&claim));
        if !keeps_claim {
            self.close_runs_of(actor);
            self.update_agent(actor, |agent| (agent.claim, agent.draft) = (None, None));
        }
        if !works {
            self.update_agent(actor, |agent| agent.paused = false);
            self.stop_waiting(actor);
        }
    }

    /// Notes the copy in which the caller works on its request, for whoever may take that over.
    pub fn note_draft(&mut self, path: &str) -> Result<(), Refusal> {
        let me = self.seated_agent()?.actor.clone();
        crate::limits::check_message("the path", path)?;
        let draft = self.latest_claim().map(|request| (request, path.into()));
        self.update_agent(&me, |agent| agent.draft = draft);
        Ok(())
    }
}
