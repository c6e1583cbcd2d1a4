//! The agents at a plan, and what each may do.

use serde::{Deserialize, Serialize};

use crate::{
    ActorId, ClientId, Code, Event, Plan, Refusal, RequestNumber, RunNumber,
    command::Transaction,
    limits,
    wire::{ActorKind, AgentRecord, Declared, Role, Seated, Sit},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub actor: ActorId,
    pub role: Role,
    pub command: String,
    pub declared: Declared,
    /// Its latest seat.
    pub seat: ClientId,
    /// The request that its writes and runs attach to.
    pub claim: Option<RequestNumber>,
    /// A run that the person stopped, and that the agent has not yet let go of.
    pub halted: Option<RunNumber>,
    /// A run that it has just heard was undone, and may try to undo again.
    pub echo: Option<RunNumber>,
    /// The role that `signals` last told it of.
    pub told: Option<Role>,
    /// How many of the plan's rejections it has had the chance to see.
    pub rejections_seen: usize,
}

impl Agent {
    pub fn record(&self) -> AgentRecord {
        let Self { actor, role, command, declared, .. } = self.clone();
        AgentRecord { actor, role, command, declared }
    }
}

/// One line without control sequences; None if that is empty or longer than `limit`.
pub fn clean_name(text: &str, limit: usize) -> Option<String> {
    let mut clean = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\u{1b}' => match characters.next() {
                Some('[') => drop(characters.find(|end| ('@'..='~').contains(end))),
                Some(']') if characters.find(|end| matches!(end, '\u{7}' | '\u{1b}')) == Some('\u{1b}') => {
                    characters.next();
                }
                _ => {}
            },
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            _ if character.is_control() => {}
            _ => clean.push(character),
        }
    }
    let clean = clean.trim();
    (1..=limit).contains(&clean.chars().count()).then(|| clean.into())
}

impl Declared {
    fn cleaned(&self) -> Self {
        let clean = |value: &Option<String>, limit| clean_name(value.as_ref()?, limit);
        let is_web = |url: &String| url.starts_with("https://") || url.starts_with("http://");
        Self {
            model: clean(&self.model, 80),
            effort: clean(&self.effort, 24),
            client: clean(&self.client, 80),
            session: clean(&self.session, 120),
            session_url: clean(&self.session_url, 2_048).filter(is_web),
        }
    }
}

impl Plan {
    pub fn agent(&self, actor: &ActorId) -> Option<&Agent> {
        self.agents.iter().find(|agent| &agent.actor == actor)
    }

    pub(crate) fn primary(&self) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.role == Role::Primary)
    }
}

impl Transaction<'_> {
    pub fn sit(&mut self, sit: &Sit) -> Result<Seated, Refusal> {
        let (ActorKind::Agent, Some((seat, _))) = (self.caller.actor.kind, &self.caller.message) else {
            return Err(Code::Forbidden.because("only a seat may sit"));
        };
        limits::check_message("the command", &sit.command)?;
        let me = self.me().clone();
        let before = self.agent(&me).cloned();
        let incumbent = self.primary().map(|primary| primary.actor.clone()).filter(|primary| *primary != me);
        let role = match &incumbent {
            Some(primary) if self.caller.present.contains(primary) => {
                let helps = before.as_ref().is_some_and(|agent| agent.role == Role::Helper);
                if helps { Role::Helper } else { Role::Observer }
            }
            _ => Role::Primary,
        };
        if let Some(absent) = incumbent.filter(|_| role == Role::Primary) {
            self.change_role(&absent, Role::Observer);
        }
        self.abandon_work(&me);
        self.emit(Event::Agent(Box::new(Agent {
            actor: me,
            role,
            command: sit.command.clone(),
            declared: sit.declared.cleaned(),
            seat: seat.clone(),
            claim: None,
            halted: None,
            echo: None,
            told: None,
            rejections_seen: before.map_or(0, |agent| agent.rejections_seen),
        })));
        Ok(Seated { role, revision: self.revision })
    }

    fn change_role(&mut self, actor: &ActorId, role: Role) {
        self.abandon_work(actor);
        self.update_agent(actor, |agent| (agent.role, agent.claim, agent.told) = (role, None, None));
    }

    /// Ends an agent's open runs, and puts its requests back in the queue.
    fn abandon_work(&mut self, actor: &ActorId) {
        self.close_runs_of(actor);
        self.release_claims_of(actor);
    }

    pub fn update_agent(&mut self, actor: &ActorId, change: impl FnOnce(&mut Agent)) {
        let Some(before) = self.agent(actor) else { return };
        let mut agent = before.clone();
        change(&mut agent);
        if agent != *before {
            self.emit(Event::Agent(agent.into()));
        }
    }

    /// The caller, if it is an agent's latest seat.
    pub fn seated_agent(&self) -> Result<&Agent, Refusal> {
        let agent =
            self.agent(self.me()).ok_or_else(|| Code::Forbidden.because("only a seat may do this"))?;
        if self.caller.message.as_ref().is_none_or(|(client, _)| *client != agent.seat) {
            return Err(Code::AgentDisconnected.because("a newer seat of this agent has taken its place"));
        }
        Ok(agent)
    }

    /// The caller, if it is an agent that may answer and suggest.
    pub fn working_agent(&self) -> Result<&Agent, Refusal> {
        let agent = self.seated_agent()?;
        match agent.role {
            Role::Primary | Role::Helper => Ok(agent),
            Role::Observer => Err(self.not_primary("an observer, which may only read")),
            Role::Disconnected => Err(Code::AgentDisconnected.because("the person disconnected this agent")),
        }
    }

    pub fn not_primary(&self, role: &str) -> Refusal {
        let primary = self.primary().and_then(|primary| self.actor(&primary.actor));
        let primary = primary.map_or("nobody", |actor| &actor.name);
        Code::NotPrimary.because(format!("this agent is {role}; {primary} is the primary"))
    }
}
