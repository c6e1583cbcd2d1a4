//! What people ask of agents: opening requests and taking them back.

mod answer;
mod mail;

use std::collections::BTreeMap;

pub use mail::{About, Mail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    ActorId, ClientId, Code, Event, Halt, Label, Plan, Refusal, RequestNumber, Time,
    command::Transaction,
    limits,
    text::{self, Range},
    wire::{Ask, Intent, Push, RequestKind, RequestRecord, RequestState, Signal, Task},
};

/// How much of a selection is kept to show what was asked about.
pub const QUOTE_CHARS: usize = 4_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub record: RequestRecord,
    /// The agent that it is for; by default the primary.
    pub to: Option<ActorId>,
    pub claim: Option<Claim>,
    /// Rises each time the request is taken from the agent that holds it.
    pub generation: u32,
    /// The generation under which each agent was last printed it.
    pub shown: BTreeMap<ActorId, u32>,
    /// The path of an earlier holder's unfinished copy.
    pub previous_draft: Option<String>,
    /// The digest of its selection as the agent last saw it.
    pub selection: Option<String>,
    pub landed: Landed,
    /// The digest and the result of the `respond` that answered it.
    pub response: Option<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub seat: ClientId,
    /// When the agent last did something about it.
    pub active_at: Time,
}

/// What was written for a request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Landed {
    pub suggestions: Vec<Label>,
    pub runs: Vec<Label>,
}

impl Request {
    pub fn is_open(&self) -> bool {
        matches!(self.record.state, RequestState::Queued | RequestState::Working)
    }

    /// It does not hold up approval by itself: its comments do, until they are resolved.
    pub fn is_unread_review(&self) -> bool {
        self.record.kind == RequestKind::Review && self.record.state == RequestState::Queued
    }

    /// Whether this agent has it under the current generation, from this seat or an earlier one.
    pub fn is_shown_to(&self, agent: &ActorId) -> bool {
        self.shown.get(agent) == Some(&self.generation)
    }

    pub fn requeue(&mut self) {
        (self.claim, self.record.state, self.record.agent) = (None, RequestState::Queued, None);
    }

    fn is_breakdown(&self) -> bool {
        self.record.kind == RequestKind::Breakdown
    }
}

/// What tells one new request from another.
pub struct Prompt {
    pub id: Label,
    pub kind: RequestKind,
    pub text: String,
    pub range: Option<Range>,
    pub section: Option<String>,
    pub thread: Option<Label>,
    pub to: Option<ActorId>,
}

impl Prompt {
    pub fn new(id: Label, kind: RequestKind, text: String) -> Self {
        Self { id, kind, text, range: None, section: None, thread: None, to: None }
    }
}

impl Plan {
    pub(crate) fn request(&self, number: RequestNumber) -> Option<&Request> {
        self.requests.get(number.0.checked_sub(1)? as usize)
    }

    /// Breakdowns are numbered apart from prompts, so an id may name one of each. The open one wins.
    pub(crate) fn request_named(&self, id: &Label) -> Result<&Request, Refusal> {
        (self.requests.iter().filter(|request| request.record.id == *id))
            .max_by_key(|request| (request.is_open(), !request.is_breakdown()))
            .ok_or_else(|| Code::NotFound.because(format!("there is no request {id}")))
    }

    /// `promised` counts what will become requests later.
    pub(crate) fn check_room_for_request(&self, promised: usize) -> Result<(), Refusal> {
        if self.requests.iter().filter(|request| request.is_open()).count() + promised < limits::OPEN_REQUESTS
        {
            return Ok(());
        }
        let message = format!("this plan has {} open requests, which is the limit", limits::OPEN_REQUESTS);
        Err(Code::TooLarge.because(message).hint("Wait for answers, or take some back."))
    }

    /// An id for a request that the channel opens.
    pub(crate) fn fresh_request_id(&self, prefix: &str) -> Label {
        Label::fresh(prefix, self.requests.len(), |id| self.request_named(id).is_err())
    }
}

impl Transaction<'_> {
    pub fn ask(&mut self, ask: Ask, signal: &Signal) -> Result<(), Halt> {
        let kind = if ask.intent == Intent::Edit { RequestKind::Edit } else { RequestKind::Chat };
        let range = match ask.range {
            Some(range) => Some(self.since(signal.revision.unwrap_or(self.revision))?.locate(range)?),
            None if kind == RequestKind::Edit && ask.thread.is_none() => {
                return Err(Code::InvalidInput.because("payload: an edit needs a `range`").into());
            }
            None => None,
        };
        // A question from the panel may carry a placeholder range.
        let range = range.filter(|range| kind == RequestKind::Edit || !range.is_empty());
        let prompt = Prompt {
            range,
            thread: ask.thread,
            to: signal.addressee(),
            ..Prompt::new(ask.id, kind, ask.text)
        };
        let request = self.checked_request(prompt)?;
        let mut payload = signal.payload.clone();
        payload["quote"] = json!(ask.quote.or_else(|| request.record.quote.clone()).unwrap_or_default());
        Ok(self.open_request(request, &signal.kind, payload)?)
    }

    pub fn assign(&mut self, task: Task, signal: &Signal) -> Result<(), Refusal> {
        let prompt = Prompt::new(task.id, RequestKind::Task, task.text);
        let request = self.checked_request(Prompt {
            section: task.section,
            thread: task.thread,
            to: signal.addressee(),
            ..prompt
        })?;
        self.open_request(request, &signal.kind, signal.payload.clone())
    }

    pub fn ask_for_tasks(&mut self, id: Label, signal: &Signal) -> Result<(), Refusal> {
        self.check_approved("be broken into tasks")?;
        let payload = json!({ "request": id, "revision": self.revision });
        let prompt = Prompt::new(id, RequestKind::Breakdown, "Break the plan into tasks".into());
        let request = self.checked_request(Prompt { to: signal.addressee(), ..prompt })?;
        self.open_request(request, &signal.kind, payload)
    }

    /// Opens a request that its own agent holds from the start.
    pub fn push(&mut self, push: &Push) -> Result<Value, Refusal> {
        self.working_agent()?;
        let (kind, text) = match (&push.prompt, &push.about) {
            (Some(text), None) => (RequestKind::Relayed, text),
            (None, Some(text)) => (RequestKind::Raised, text),
            _ => return Err(Code::InvalidInput.because("give either `prompt` or `about`")),
        };
        let id = self.fresh_request_id("push");
        let prompt = Prompt::new(id.clone(), kind, text.clone());
        let request = self.checked_request(Prompt {
            thread: push.thread.clone(),
            to: self.helper(self.me()),
            ..prompt
        })?;
        let (number, thread) = (request.record.number, request.record.thread);
        self.open_request(request, "agent.request", json!({ "id": id, "text": text, "pushed": true }))?;
        self.claim(number, None);
        let thread = self.request(thread).map(|first| &first.record.id);
        Ok(
            json!({ "request": id, "thread": thread, "opened": push.thread.is_none(), "revision": self.revision }),
        )
    }

    pub fn checked_request(&self, prompt: Prompt) -> Result<Request, Refusal> {
        let Prompt { id, kind, text, range, section, thread, to } = prompt;
        limits::check_message("the prompt", &text)?;
        limits::check_message("the section", section.as_deref().unwrap_or_default())?;
        if matches!(kind, RequestKind::Edit | RequestKind::Task) {
            self.check_editable()?;
        }
        let breakdown = kind == RequestKind::Breakdown;
        let clashes = |other: &Request| {
            other.is_breakdown() == breakdown && (other.is_open() || !breakdown) && other.record.id == id
        };
        if self.requests.iter().any(clashes) {
            return Err(Code::DuplicateId.because(format!("there is already a request {id}")));
        }
        self.check_room_for_request(0)?;
        let number = RequestNumber(self.requests.len() as u32 + 1);
        let earlier = thread.map(|id| self.request_named(&id)).transpose()?;
        let range = range.or(earlier.and_then(|earlier| earlier.record.range));
        let selected = range.map(|range| self.slice(range));
        let record = RequestRecord {
            number,
            id,
            thread: earlier.map_or(number, |earlier| earlier.record.thread),
            kind,
            from: self.me().clone(),
            text,
            range,
            quote: selected.as_deref().map(|quote| text::excerpt(quote, QUOTE_CHARS)),
            section,
            state: RequestState::Queued,
            agent: None,
            notes: Vec::new(),
            reply: None,
            at: self.now(),
        };
        Ok(Request {
            record,
            to: to.or_else(|| self.helper(earlier?.record.agent.as_ref()?)),
            claim: None,
            generation: 1,
            shown: BTreeMap::new(),
            previous_draft: None,
            selection: selected.as_deref().map(text::digest),
            landed: Landed::default(),
            response: None,
        })
    }

    pub fn open_request(&mut self, request: Request, kind: &str, payload: Value) -> Result<(), Refusal> {
        self.check_takes_requests(request.to.as_ref())?;
        self.check_served(request.to.as_ref())?;
        let number = request.record.number;
        self.enqueue(request, kind, payload);
        self.take_as_answer(number);
        Ok(())
    }

    pub fn enqueue(&mut self, request: Request, kind: &str, payload: Value) {
        let (number, from) = (request.record.number, request.record.from.clone());
        self.emit(Event::Request(request.into()));
        self.mail_from(from, kind, payload, About::Request(number));
    }

    pub fn take_back(&mut self, id: &Label) -> Result<(), Refusal> {
        let request = self.request_named(id)?;
        match request.record.state {
            RequestState::Answered => Err(Code::RequestGone
                .because(format!("request {id} is already answered"))
                .hint("Read the answer.")),
            RequestState::Stopped | RequestState::TakenBack => Ok(()),
            RequestState::Queued | RequestState::Working => {
                let number = request.record.number;
                self.close_request(number, RequestState::TakenBack);
                self.halt_runs_for(number);
                Ok(())
            }
        }
    }

    pub fn update_request(&mut self, number: RequestNumber, change: impl FnOnce(&mut Request)) {
        let Some(mut request) = self.request(number).cloned() else { return };
        change(&mut request);
        self.emit(Event::Request(request.into()));
    }

    /// It never comes again.
    pub fn close_request(&mut self, number: RequestNumber, state: RequestState) {
        if let Some(mail) = self.inbox.iter().find(|mail| mail.request() == Some(number)) {
            self.emit(Event::MailClosed(mail.number));
            self.update_request(number, |request| {
                (request.record.state, request.claim) = (state, None);
                request.generation += u32::from(state == RequestState::TakenBack);
            });
        }
    }
}
