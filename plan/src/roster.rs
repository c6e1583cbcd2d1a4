//! The agents at a plan, and what each may do.

use serde::{Deserialize, Serialize};

use crate::{
    ActorId, ClientId, Code, Event, Plan, Refusal, RequestNumber, RunNumber, Time,
    command::Transaction,
    limits,
    order::Planner,
    wire::{ActorKind, AgentRecord, Declared, Role, Seated, Sit},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub actor: ActorId,
    pub role: Role,
    /// When it got that role, or last sat down in it.
    pub role_since: Time,
    pub asking: bool,
    pub paused: bool,
    pub question: Option<RequestNumber>,
    /// The path of the copy that it last made for a request.
    pub draft: Option<(RequestNumber, String)>,
    pub planner: Option<Planner>,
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
        let Self { actor, role, command, declared, asking, paused, question, draft, planner, .. } =
            self.clone();
        let (drafting, planner) = (draft.map(|(request, _)| request), planner.map(|planner| planner.alias));
        AgentRecord { actor, role, command, declared, asking, paused, question, drafting, planner }
    }

    /// Whether it takes requests.
    pub fn works(&self) -> bool {
        matches!(self.role, Role::Primary | Role::Helper)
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

    pub(crate) fn works(&self, actor: &ActorId) -> bool {
        self.agent(actor).is_some_and(Agent::works)
    }

    pub(crate) fn name_of(&self, actor: &ActorId) -> &str {
        self.actor(actor).map_or("an agent", |actor| &actor.name)
    }

    /// For a request that names the agent it is for.
    pub(crate) fn check_takes_requests(&self, to: Option<&ActorId>) -> Result<(), Refusal> {
        let Some(to) = to.filter(|to| !self.works(to)) else { return Ok(()) };
        let name = self.name_of(to);
        Err(match self.agent(to).map(|agent| agent.role) {
            None => Code::NotFound.because("a request must be addressed to an agent"),
            Some(Role::Disconnected) => {
                Code::AgentDisconnected.because(format!("{name} was disconnected")).hint("Ask another agent.")
            }
            Some(_) => Code::NotPrimary
                .because(format!("{name} is an observer, which gets no requests"))
                .hint("Make it the primary or a helper first."),
        })
    }
}

pub fn seat_succeeded() -> Refusal {
    Code::AgentDisconnected
        .because("a newer seat of this agent has taken its place")
        .hint("Use that seat, or stop this one and start it again.")
}

impl Transaction<'_> {
    pub fn sit(&mut self, sit: &Sit) -> Result<Seated, Refusal> {
        let (ActorKind::Agent, Some((seat, _))) = (self.caller.actor.kind, &self.caller.message) else {
            return Err(Code::Forbidden.because("only a seat may sit"));
        };
        limits::check_message("the command", &sit.command)?;
        let me = self.me().clone();
        let before = self.agent(&me).cloned();
        let answered =
            self.primary().is_some_and(|primary| primary.actor != me && self.is_present(&primary.actor));
        // A restart is no arrival: the agent stays what the person made it.
        let kept = before.as_ref().filter(|agent| agent.role != Role::Disconnected);
        self.close_runs_of(&me);
        self.release_claims_of(&me);
        self.emit(Event::Agent(Box::new(Agent {
            actor: me,
            role: kept.map_or(Role::Observer, |agent| agent.role),
            role_since: self.now(),
            asking: kept.is_none_or(|agent| agent.asking),
            paused: kept.is_some_and(|agent| agent.paused),
            question: kept.and_then(|agent| agent.question),
            draft: kept.and_then(|agent| agent.draft.clone()),
            planner: sit
                .planner
                .as_deref()
                .and_then(|alias| clean_name(alias, limits::NAME_CHARS))
                .map(Planner::new),
            command: sit.command.clone(),
            declared: sit.declared.cleaned(),
            seat: seat.clone(),
            claim: None,
            halted: None,
            echo: None,
            told: None,
            rejections_seen: before.as_ref().map_or(0, |agent| agent.rejections_seen),
        })));
        if !answered {
            self.take_empty_place();
        }
        Ok(Seated { role: self.seated_agent()?.role, revision: self.revision })
    }

    pub fn is_present(&self, agent: &ActorId) -> bool {
        self.caller.present.contains(agent)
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
            return Err(seat_succeeded());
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

    /// For what concerns the whole plan: of the seats, only the primary's may do it.
    pub fn check_no_lesser_seat(&self) -> Result<(), Refusal> {
        match self.agent(self.me()).map(|_| self.working_agent()).transpose()? {
            Some(agent) if agent.role == Role::Helper => Err(self.not_primary("a helper")),
            _ => Ok(()),
        }
    }

    pub fn not_primary(&self, role: &str) -> Refusal {
        let primary = self.primary().map_or("nobody", |primary| self.name_of(&primary.actor));
        Code::NotPrimary.because(format!("this agent is {role}; {primary} is the primary"))
    }
}
