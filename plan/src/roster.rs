//! The people and agents at a plan, each agent's role, and whom it works for.

use serde::{Deserialize, Serialize};

use crate::{
    event::{AgentChange, RosterEvent},
    ids::{ActorId, ClientId, MessageNumber, Revision, RunNumber, Time},
    refusal::{Code, Refusal},
    values::{Actor, ActorKind, Declared, Role, Service},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    actors: Vec<Actor>,
    /// Those that have had a seat, in the order that they first sat down.
    agents: Vec<Agent>,
}

/// [`AgentChange`] says what the fields mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub actor: ActorId,
    pub role: Role,
    /// When it got that role, or last sat down in it.
    pub role_since: Time,
    pub asking: bool,
    pub paused: bool,
    pub question: Option<MessageNumber>,
    pub draft: Option<(MessageNumber, String)>,
    pub rejections_seen: usize,
    pub saw: Option<Revision>,
    pub seat: Seat,
}

/// What lasts only as long as an agent's latest seat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seat {
    pub client: ClientId,
    pub command: String,
    pub declared: Declared,
    pub planner: Option<Planner>,
    pub hosted: Option<String>,
    pub claim: Option<MessageNumber>,
    pub stopped_run: Option<RunNumber>,
    pub undone_run: Option<RunNumber>,
    pub told: Option<Role>,
}

/// The model that a seat offers for splitting orders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planner {
    pub alias: String,
    pub failures: u32,
    pub rests_until: Time,
}

impl Agent {
    /// Whether it takes requests.
    pub fn works(&self) -> bool {
        matches!(self.role, Role::Primary | Role::Helper)
    }

    pub fn is_changed_by(&self, change: &AgentChange) -> bool {
        let mut changed = self.clone();
        changed.apply(change, self.role_since);
        changed != *self
    }

    fn apply(&mut self, change: &AgentChange, at: Time) {
        match change.clone() {
            AgentChange::Role(role) => (self.role, self.role_since, self.seat.told) = (role, at, None),
            AgentChange::Asking(asking) => self.asking = asking,
            AgentChange::Paused(paused) => self.paused = paused,
            AgentChange::Question(question) => self.question = question,
            AgentChange::Draft(draft) => self.draft = draft,
            AgentChange::RejectionsSeen(count) => self.rejections_seen = count,
            AgentChange::Saw(revision) => self.saw = self.saw.max(Some(revision)),
            AgentChange::Claim(request) => self.seat.claim = request,
            AgentChange::StoppedRun(run) => self.seat.stopped_run = run,
            AgentChange::UndoneRun(run) => self.seat.undone_run = run,
            AgentChange::Told(role) => self.seat.told = Some(role),
            AgentChange::Planner { failures, rests_until } => {
                if let Some(planner) = &mut self.seat.planner {
                    (planner.failures, planner.rests_until) = (failures, rests_until);
                }
            }
        }
    }
}

impl Roster {
    pub fn apply(&mut self, event: &RosterEvent, at: Time) {
        match event.clone() {
            RosterEvent::Joined(actor) => self.note(actor),
            RosterEvent::Seated { actor, seat: client, command, declared, planner, hosted } => {
                let planner =
                    planner.map(|alias| Planner { alias, failures: 0, rests_until: Time::default() });
                let (claim, stopped_run, undone_run, told) = Default::default();
                let declared = *declared;
                self.seat(
                    actor.clone(),
                    Seat { client, command, declared, planner, hosted, claim, stopped_run, undone_run, told },
                    at,
                );
                self.actor(&actor).cloned().into_iter().for_each(|seated| self.note(seated));
            }
            RosterEvent::Agent(actor, change) => {
                if let Some(agent) = self.agents.iter_mut().find(|agent| agent.actor == actor) {
                    agent.apply(&change, at);
                }
            }
        }
    }

    fn note(&mut self, actor: Actor) {
        let actor = self.told_apart(actor);
        match self.actors.iter_mut().find(|known| known.id == actor.id) {
            Some(known) => *known = actor,
            None => self.actors.push(actor),
        }
    }

    /// An agent that sat down after a namesake is "Claude #2". The sign keeps "@claude 2 steps are
    /// missing" for the first.
    pub fn told_apart(&self, actor: Actor) -> Actor {
        let Some(place) = self.agents.iter().position(|agent| agent.actor == actor.id) else { return actor };
        // Orders overlook these differences.
        let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
        let taken: Vec<String> =
            self.agents[..place].iter().map(|agent| plain(self.name(&agent.actor))).collect();
        let numbered = (2..).map(|number| format!("{} #{number}", actor.name));
        let name =
            [actor.name.clone()].into_iter().chain(numbered).find(|name| !taken.contains(&plain(name)));
        Actor { name: name.unwrap_or_default(), ..actor }
    }

    fn seat(&mut self, actor: ActorId, seat: Seat, at: Time) {
        match self.agents.iter_mut().find(|agent| agent.actor == actor) {
            Some(agent) => (agent.seat, agent.role_since) = (seat, at),
            None => self.agents.push(Agent {
                actor,
                role: Role::Observer,
                role_since: at,
                asking: true,
                paused: false,
                question: None,
                draft: None,
                rejections_seen: 0,
                saw: None,
                seat,
            }),
        }
    }

    pub fn actors(&self) -> &[Actor] {
        &self.actors
    }

    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    pub fn actor(&self, id: &ActorId) -> Option<&Actor> {
        self.actors.iter().find(|actor| actor.id == *id)
    }

    pub fn agent(&self, id: &ActorId) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.actor == *id)
    }

    pub fn is_agent(&self, id: &ActorId) -> bool {
        self.actor(id).is_some_and(|actor| actor.kind == ActorKind::Agent)
    }

    /// The person whom an actor works for, which on one person's channel is not known.
    pub fn owner<'a>(&'a self, id: &'a ActorId) -> &'a ActorId {
        self.actor(id).and_then(|actor| actor.service.as_ref()).map_or(id, |service| &service.owner)
    }

    pub fn primary(&self) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.role == Role::Primary)
    }

    pub fn helper(&self, id: &ActorId) -> Option<&Agent> {
        self.agent(id).filter(|agent| agent.role == Role::Helper)
    }

    /// Work for a helper stays with it. All other work follows the primary's place.
    pub fn recipient(&self, named: Option<&ActorId>) -> Option<&Agent> {
        named.and_then(|id| self.helper(id)).or_else(|| self.primary())
    }

    pub fn works(&self, id: &ActorId) -> bool {
        self.agent(id).is_some_and(Agent::works)
    }

    pub fn is_hosted(&self, id: &ActorId) -> bool {
        self.agent(id).is_some_and(|agent| agent.seat.hosted.is_some())
    }

    pub fn name(&self, id: &ActorId) -> &str {
        self.actor(id).map_or("an agent", |actor| &actor.name)
    }

    /// The name under someone's words. Anyone may give an agent any name, so on a team server its owner's follows.
    pub fn signature(&self, id: &ActorId) -> String {
        match self.actor(id) {
            Some(Actor {
                name, kind: ActorKind::Agent, service: Some(Service { owner_name, .. }), ..
            }) => {
                format!("{name} ({owner_name}'s agent)")
            }
            _ => self.name(id).into(),
        }
    }

    /// "Otto", "Otto and Ada", "Otto, Ada and Kim".
    pub fn names<'a>(&self, ids: impl IntoIterator<Item = &'a ActorId>) -> String {
        let names: Vec<&str> = ids.into_iter().map(|id| self.name(id)).collect();
        match names.split_last() {
            Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
            _ => names.concat(),
        }
    }

    /// Whether an agent takes work from an actor. On one person's channel every agent does.
    pub fn serves(&self, agent: &ActorId, asker: &ActorId) -> bool {
        self.actor(agent).is_none_or(|agent| self.actor_serves(agent, asker))
    }

    /// An agent that asks must serve nobody whom this one does not, or it could pass their requests on.
    pub fn actor_serves(&self, actor: &Actor, asker: &ActorId) -> bool {
        let Some(own) = &actor.service else { return true };
        let is_served = |person: &ActorId| own.people().any(|served| served == person);
        match self.actor(asker).and_then(|asker| asker.service.as_ref()) {
            Some(theirs) => theirs.people().all(is_served),
            None => is_served(asker),
        }
    }

    /// Refuses at once what would never be delivered. None is the primary; without one, a request waits.
    pub fn check_serves(&self, agent: Option<&ActorId>, asker: &ActorId) -> Result<(), Refusal> {
        let agent = agent.or_else(|| Some(&self.primary()?.actor));
        match agent.filter(|agent| !self.serves(agent, asker)).and_then(|agent| self.actor(agent)) {
            Some(Actor { name, service: Some(Service { owner_name, .. }), .. }) => Err(Code::Forbidden
                .because(format!("{name} is {owner_name}'s agent, and takes no requests from you"))
                .hint(format!("Seat your own agent, or have {owner_name} start theirs with --allow."))),
            _ => Ok(()),
        }
    }

    /// Like [`Self::check_serves`], and an agent that is named must have a role that gets requests.
    pub fn check_takes_requests(&self, to: Option<&ActorId>, asker: &ActorId) -> Result<(), Refusal> {
        let Some(idle) = to.filter(|to| !self.works(to)) else { return self.check_serves(to, asker) };
        let name = self.name(idle);
        Err(match self.agent(idle).map(|agent| agent.role) {
            None => Code::NotFound.because("a request must be addressed to an agent"),
            Some(Role::Disconnected) => {
                Code::AgentDisconnected.because(format!("{name} was disconnected")).hint("Ask another agent.")
            }
            Some(_) => Code::NotPrimary
                .because(format!("{name} is an observer, which gets no requests"))
                .hint("Make it the primary or a helper first."),
        })
    }

    pub fn not_primary(&self, role: &str) -> Refusal {
        let primary = self.primary().map_or("nobody", |primary| self.name(&primary.actor));
        Code::NotPrimary.because(format!("this agent is {role}; {primary} is the primary"))
    }
}
