//! What the two steps of a command work with.

use std::{ops::Deref, sync::Arc};

use super::input::Caller;
use crate::{
    document::{Action, Write, Written},
    error::CommandError,
    event::{AgentChange, DeliveryChange, DocumentEvent, Edit, Event, RosterEvent, ThreadEvent},
    ids::{ActorId, MessageNumber, Revision, Time},
    plan::Plan,
    refusal::{Code, Refusal},
    roster::Agent,
    threads::Request,
    values::{ActorKind, RequestKind, Role, VersionCause},
    wire::Envelope,
};

/// What a command's checks give: its change, or why there is none.
pub type Checked<T = ()> = Result<Box<dyn FnOnce(&mut Transaction<'_>) -> T>, CommandError>;

/// Ends a command's checks.
pub fn then<T>(change: impl FnOnce(&mut Transaction<'_>) -> T + 'static) -> Checked<T> {
    Ok(Box::new(change))
}

/// Ends the checks of a command whose change is these events.
pub fn emit<E: Into<Event>>(events: impl IntoIterator<Item = E> + 'static) -> Checked {
    then(|tx| tx.emit_all(events))
}

/// The plan and the caller, to read.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub plan: &'a Plan,
    pub caller: &'a Caller,
}

/// The same, to change. Events take effect as they are emitted.
pub struct Transaction<'a> {
    plan: &'a mut Plan,
    pub caller: &'a Caller,
    events: Vec<Event>,
    relayed: Option<(Envelope, ActorKind)>,
}

impl Deref for Context<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.plan
    }
}

impl Deref for Transaction<'_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.plan
    }
}

pub fn seat_succeeded() -> Refusal {
    Code::AgentDisconnected
        .because("a newer seat of this agent has taken its place")
        .hint("Use that seat, or stop this one and start it again.")
}

impl<'a> Context<'a> {
    pub fn me(self) -> &'a ActorId {
        &self.caller.actor.id
    }

    pub fn is_person(self) -> bool {
        self.caller.actor.kind == ActorKind::Person
    }

    pub fn is_present(self, agent: &ActorId) -> bool {
        self.caller.present.contains(agent)
    }

    /// The caller, if it is an agent's latest seat.
    pub fn seated_agent(self) -> Result<&'a Agent, Refusal> {
        let agent = self
            .plan
            .roster
            .agent(self.me())
            .ok_or_else(|| Code::Forbidden.because("only a seat may do this"))?;
        match &self.caller.frame {
            Some((client, _)) if *client == agent.seat.client => Ok(agent),
            _ => Err(seat_succeeded()),
        }
    }

    /// The caller, if it is a seat that may answer and suggest.
    pub fn working_agent(self) -> Result<&'a Agent, Refusal> {
        let agent = self.seated_agent()?;
        match agent.role {
            Role::Primary | Role::Helper => Ok(agent),
            Role::Observer => Err(self.roster.not_primary("an observer, which may only read")),
            Role::Disconnected => Err(Code::AgentDisconnected.because("the person disconnected this agent")),
        }
    }

    /// The same, or None for an agent that has no seat.
    pub fn working_or_seatless(self) -> Result<Option<&'a Agent>, Refusal> {
        let has_no_seat = !self.is_person() && self.roster.agent(self.me()).is_none();
        if has_no_seat { Ok(None) } else { self.working_agent().map(Some) }
    }

    /// For what concerns the whole plan: of the seats, only the primary's may do it.
    pub fn check_no_lesser_seat(self) -> Result<(), Refusal> {
        match self.roster.agent(self.me()).map(|_| self.working_agent()).transpose()? {
            Some(agent) if agent.role == Role::Helper => Err(self.roster.not_primary("a helper")),
            _ => Ok(()),
        }
    }

    /// The request that the caller's seat took last, however it stands now.
    pub fn last_claim(self) -> Option<Request<'a>> {
        self.plan.threads.request(self.roster.agent(self.me())?.seat.claim?)
    }

    /// That request, if the seat still holds it.
    pub fn claim(self) -> Option<MessageNumber> {
        self.last_claim().filter(|request| request.delivery.claim().is_some()).map(|request| request.number)
    }

    /// Checks a write by the caller, which [`Transaction::land`] then makes.
    pub fn write(self, action: Action<'_>, request: Option<MessageNumber>) -> Result<Written, CommandError> {
        self.approval.check_editable()?;
        self.write_as(self.me(), action, request)
    }

    /// The same for anyone, and also on an approved plan.
    pub fn write_as(
        self,
        by: &ActorId,
        action: Action<'_>,
        request: Option<MessageNumber>,
    ) -> Result<Written, CommandError> {
        let asked =
            request.and_then(|number| self.plan.threads.request(number)).map(|request| request.prompt);
        let section = asked.filter(|it| it.kind == RequestKind::Task).and_then(|it| it.section.as_deref());
        let yielding = self.plan.file.taken_back();
        self.document.write(&Write { by, now: self.caller.now, request, section, yielding, action })
    }
}

impl<'a> Transaction<'a> {
    pub fn new(plan: &'a mut Plan, caller: &'a Caller) -> Self {
        Self { plan, caller, events: Vec::new(), relayed: None }
    }

    pub fn finish(self) -> (Vec<Event>, Option<(Envelope, ActorKind)>) {
        (self.events, self.relayed)
    }

    pub fn context(&self) -> Context<'_> {
        Context { plan: self.plan, caller: self.caller }
    }

    pub fn me(&self) -> &'a ActorId {
        &self.caller.actor.id
    }

    pub fn now(&self) -> Time {
        self.caller.now
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    pub fn emit(&mut self, event: impl Into<Event>) {
        let event = event.into();
        self.plan.apply(&event, self.now());
        self.events.push(event);
    }

    pub fn emit_all<E: Into<Event>>(&mut self, events: impl IntoIterator<Item = E>) {
        events.into_iter().for_each(|event| self.emit(event));
    }

    /// Passes a signal on to the connected sockets of this kind. It is not stored.
    pub fn relay(&mut self, envelope: Envelope, hearers: ActorKind) {
        self.relayed = Some((envelope, hearers));
    }

    /// Emits nothing if it is so already, or if the actor has had no seat.
    pub fn change_agent(&mut self, actor: &ActorId, change: AgentChange) {
        if self.roster.agent(actor).is_some_and(|agent| agent.is_changed_by(&change)) {
            self.emit(RosterEvent::Agent(actor.clone(), change));
        }
    }

    pub fn change_delivery(&mut self, message: MessageNumber, change: DeliveryChange) {
        self.emit(ThreadEvent::Delivery(message, change));
    }

    /// Notes work on a request, which keeps it from coming again.
    pub fn note_activity(&mut self, request: MessageNumber) {
        if self.threads.request(request).is_some_and(|request| request.delivery.claim().is_some()) {
            self.change_delivery(request, DeliveryChange::Active);
        }
    }

    /// The same text as the latest version's makes no new one.
    pub fn make_version(&mut self, cause: VersionCause) {
        self.emit_all(self.document.versioning(cause, Some(self.me().clone())));
    }

    /// Makes a checked write. Gives it back without its events.
    pub fn land(&mut self, mut written: Written) -> Written {
        let (mut last_edit, before): (Option<Arc<Edit>>, _) = (None, self.revision());
        for event in std::mem::take(&mut written.events) {
            if let DocumentEvent::Edited(edit) = &event {
                last_edit.replace(edit.clone()).inspect(|last| self.follow_up(last));
            }
            self.emit(event);
        }
        if let Some(last) = last_edit {
            self.follow_up(&last);
            self.keep_seen(&last.by, before);
        }
        written
    }

    /// An agent that knew the plan at this revision knows it still, since it made the change itself.
    pub fn keep_seen(&mut self, agent: &ActorId, before: Revision) {
        if self.roster.agent(agent).is_some_and(|it| it.saw == Some(before)) {
            self.change_agent(agent, AgentChange::Saw(self.revision()));
        }
    }

    /// Call after an edit and the events that came with it.
    pub fn follow_up(&mut self, edit: &Edit) {
        self.emit_all(self.document.after_edit(&edit.op));
    }
}
