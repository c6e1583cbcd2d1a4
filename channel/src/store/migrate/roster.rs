//! Old actors and agents.

use std::collections::{HashMap, HashSet};

use planseat_plan::{
    ActorId, Time,
    event::{AgentChange, RosterEvent},
    wire::{Actor, ActorKind, Role},
};

use super::{convert::Events, old, threads::Threads};
use crate::store::error::StoreError;

#[derive(Default)]
pub struct Roster {
    /// With a seat or without.
    agent_ids: HashSet<ActorId>,
    agents: HashMap<ActorId, old::Agent>,
}

impl Roster {
    pub fn is_agent(&self, actor: &ActorId) -> bool {
        self.agent_ids.contains(actor)
    }

    pub fn actor(&mut self, actor: &Actor, out: &mut Events) {
        self.agent_ids.extend((actor.kind == ActorKind::Agent).then(|| actor.id.clone()));
        out.push(RosterEvent::Joined(actor.clone()));
    }

    pub fn agent(
        &mut self,
        agent: &old::Agent,
        threads: &Threads,
        out: &mut Events,
    ) -> Result<(), StoreError> {
        let known = self.agents.insert(agent.actor.clone(), agent.clone());
        if known.as_ref().is_none_or(|before| has_new_seat(before, agent)) {
            out.push(RosterEvent::Seated {
                hosted: None,
                actor: agent.actor.clone(),
                seat: agent.seat.clone(),
                command: agent.command.clone(),
                declared: agent.declared.clone().into(),
                planner: agent.planner.as_ref().map(|planner| planner.alias.clone()),
            });
        }
        let before =
            known.unwrap_or_else(|| old::Agent { role: Role::Observer, asking: true, ..agent.clone() });
        let question = threads.optional_number(agent.question)?;
        let claim = threads.optional_number(agent.claim)?;
        let drafted = threads.optional_number(agent.draft.as_ref().map(|(request, _)| *request))?;
        let draft = drafted.zip(agent.draft.clone()).map(|(number, (_, path))| (number, path));
        let (failures, rests_until) = planner_health(agent);
        let changes = [
            (agent.role != before.role).then_some(AgentChange::Role(agent.role)),
            (agent.asking != before.asking).then_some(AgentChange::Asking(agent.asking)),
            (agent.paused != before.paused).then_some(AgentChange::Paused(agent.paused)),
            (agent.question != before.question).then_some(AgentChange::Question(question)),
            (agent.draft != before.draft).then_some(AgentChange::Draft(draft)),
            (agent.claim != before.claim).then_some(AgentChange::Claim(claim)),
            (agent.halted != before.halted).then_some(AgentChange::StoppedRun(agent.halted)),
            (agent.echo != before.echo).then_some(AgentChange::UndoneRun(agent.echo)),
            agent.told.filter(|_| agent.told != before.told).map(AgentChange::Told),
            (agent.rejections_seen != before.rejections_seen)
                .then_some(AgentChange::RejectionsSeen(agent.rejections_seen)),
            ((failures, rests_until) != planner_health(&before))
                .then_some(AgentChange::Planner { failures, rests_until }),
        ];
        out.extend(
            changes.into_iter().flatten().map(|change| RosterEvent::Agent(agent.actor.clone(), change)),
        );
        Ok(())
    }
}

/// A seat that sat down again under the same client id shows only in `role_since`.
fn has_new_seat(before: &old::Agent, agent: &old::Agent) -> bool {
    let alias = |agent: &old::Agent| agent.planner.as_ref().map(|planner| planner.alias.clone());
    (&before.seat, &before.command, &before.declared) != (&agent.seat, &agent.command, &agent.declared)
        || alias(before) != alias(agent)
        || (before.role == agent.role && before.role_since != agent.role_since)
}

fn planner_health(agent: &old::Agent) -> (u32, Time) {
    agent.planner.as_ref().map(|planner| (planner.failures, planner.rests_until)).unwrap_or_default()
}
