//! Signals wait here, in order, until the agent has seen them. Requests wait until they are closed.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Claim, Request};
use crate::{
    ActorId, Code, Event, Plan, Refusal, RequestNumber, RunNumber, Time,
    command::Transaction,
    roster::Agent,
    signal::address,
    text::{self, Range},
    wire::{Context, Delivery, Envelope, Receipt, RequestState, Role, Turn, Waiting},
};

/// A request comes again once the agent has done nothing about it for this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// How far `around` reaches on each side of a selection.
const AROUND_CHARS: usize = 400;
const MOST_REJECTIONS: usize = 50;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mail {
    pub number: u64,
    pub kind: String,
    pub from: ActorId,
    pub payload: Value,
    pub about: About,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum About {
    Plan,
    Request(RequestNumber),
    Run(RunNumber),
}

impl Mail {
    pub fn request(&self) -> Option<RequestNumber> {
        if let About::Request(number) = self.about { Some(number) } else { None }
    }
}

impl Plan {
    /// Work for a helper stays with it. All other work follows the primary's place.
    pub(crate) fn helper(&self, actor: &ActorId) -> Option<ActorId> {
        self.agent(actor).filter(|agent| agent.role == Role::Helper).map(|agent| agent.actor.clone())
    }

    pub(crate) fn recipient(&self, about: About) -> Option<ActorId> {
        let named = match about {
            About::Plan => None,
            About::Request(number) => self.request(number)?.to.as_ref(),
            About::Run(number) => Some(&self.run(number)?.record.actor),
        };
        named.and_then(|actor| self.helper(actor)).or_else(|| Some(self.primary()?.actor.clone()))
    }

    /// Its recipient, unless that does not serve the sender, or is paused and has yet to take this request.
    pub(crate) fn addressee(&self, mail: &Mail) -> Option<ActorId> {
        let agent = self.agent(&self.recipient(mail.about)?)?;
        let request = mail.request().and_then(|number| self.request(number));
        let withheld = agent.paused
            && request.is_some_and(|request| {
                request.record.from != agent.actor && !request.is_shown_to(&agent.actor)
            });
        (!withheld && self.serves(&agent.actor, &mail.from)).then(|| agent.actor.clone())
    }

    pub(crate) fn mail_for<'a>(&'a self, agent: &'a ActorId) -> impl Iterator<Item = &'a Mail> {
        self.inbox.iter().filter(move |mail| self.addressee(mail).as_ref() == Some(agent))
    }

    /// As of now.
    pub(crate) fn envelope_of(&self, mail: &Mail, agent: &ActorId) -> Envelope {
        let mut payload = mail.payload.clone();
        if let Some(range) = mail.request().and_then(|number| self.request(number)?.record.range) {
            payload["range"] = json!(range);
        }
        Envelope {
            kind: mail.kind.clone(),
            to: address(agent),
            from: mail.from.clone(),
            revision: self.revision,
            payload,
        }
    }

    /// When a claimed request comes again. None for mail that is due now.
    fn due_at(&self, mail: &Mail) -> Option<Time> {
        Some(self.request(mail.request()?)?.claim.as_ref()?.active_at.plus(PATIENCE))
    }

    fn delivery(&self, mail: &Mail, agent: &Agent) -> (Delivery, Receipt) {
        let mut delivery = Delivery::from(self.envelope_of(mail, &agent.actor));
        let mut selection = None;
        if let Some(request) = mail.request().and_then(|number| self.request(number)) {
            let context = self.context(request);
            selection = context.quote.as_deref().map(text::digest);
            delivery.context = Some(context);
            delivery.generation = Some(request.generation);
            delivery.previous_agent_draft = request.previous_draft.clone();
            delivery.redelivered = !request.shown.is_empty();
            delivery.landed = delivery.redelivered.then(|| json!(request.landed));
            delivery.thread = self.earlier_turns(request);
            delivery.rejections = (self.rejections.iter().skip(agent.rejections_seen).rev())
                .filter(|rejection| {
                    rejection
                        .actor
                        .as_ref()
                        .is_none_or(|author| *author == agent.actor || self.helper(author).is_none())
                })
                .take(MOST_REJECTIONS)
                .map(|it| json!({ "id": it.id, "old": it.old, "new": it.new, "reason": it.reason }))
                .collect();
            delivery.rejections.reverse();
        }
        let generation = delivery.generation;
        (
            delivery,
            Receipt::Mail { number: mail.number, generation, selection, rejections: self.rejections.len() },
        )
    }

    fn context(&self, request: &Request) -> Context {
        let Some(range) = request.record.range else {
            return Context { quote: None, section: request.record.section.clone(), around: None };
        };
        let line_start = |position: usize| self.text.line_to_char(self.text.char_to_line(position));
        let far = Range::new(
            range.from.saturating_sub(AROUND_CHARS),
            self.text.len_chars().min(range.to + AROUND_CHARS),
        );
        // Whole lines, where that leaves something.
        let from =
            Some(line_start(far.from)).filter(|start| far.from - start < AROUND_CHARS).unwrap_or(far.from);
        let to = Some(line_start(far.to))
            .filter(|start| *start > range.to && far.to < self.text.len_chars())
            .unwrap_or(far.to);
        Context {
            quote: Some(self.slice(range)),
            section: self.outline().section_at(range.from).map(|heading| heading.title.clone()),
            around: Some(self.slice(Range::new(from, to))),
        }
    }

    fn earlier_turns(&self, request: &Request) -> Vec<Turn> {
        (self.requests.iter().map(|earlier| &earlier.record))
            .filter(|earlier| {
                earlier.thread == request.record.thread && earlier.number < request.record.number
            })
            .filter(|earlier| earlier.state != RequestState::TakenBack)
            .map(|earlier| Turn {
                kind: earlier.kind,
                asked: earlier.text.clone(),
                answer: earlier.reply.as_ref().map(|reply| reply.text.clone()),
                outcome: earlier.reply.as_ref().map(|reply| reply.outcome),
            })
            .collect()
    }
}

impl Transaction<'_> {
    pub fn mail(&mut self, kind: &str, payload: Value, about: About) {
        self.mail_from(self.me().clone(), kind, payload, about);
    }

    pub(super) fn mail_from(&mut self, from: ActorId, kind: &str, payload: Value, about: About) {
        let mail = Mail { number: self.last_mail + 1, kind: kind.into(), from, payload, about };
        self.emit(Event::Mailed(mail.into()));
    }

    pub fn next_for_agent(&mut self) -> Result<Waiting, Refusal> {
        let now = self.now();
        if self.seated_agent()?.role == Role::Observer && self.succession_at().is_some_and(|at| at <= now) {
            self.take_empty_place();
        }
        let agent = self.seated_agent()?.clone();
        let heard = self.lost_claim().is_some();
        self.update_agent(&agent.actor, |agent| {
            (agent.echo, agent.claim) = (None, agent.claim.filter(|_| !heard))
        });
        if agent.role == Role::Disconnected
            || (agent.role == Role::Observer && agent.told != Some(agent.role))
        {
            return Ok(Waiting::Role(agent.role, Receipt::Role(agent.role)));
        }
        if let Some(mail) =
            self.mail_for(&agent.actor).find(|mail| self.due_at(mail).is_none_or(|due| due <= now))
        {
            let (delivery, receipt) = self.delivery(mail, &agent);
            return Ok(Waiting::Signal(delivery.into(), receipt));
        }
        let due = match agent.role {
            Role::Observer => self.succession_at(),
            _ => self.mail_for(&agent.actor).filter_map(|mail| self.due_at(mail)).min(),
        };
        Ok(Waiting::Nothing { due_in_ms: due.map(|due| due.0 - now.0) })
    }

    pub fn printed(&mut self, receipt: &Receipt) -> Result<(), Refusal> {
        let me = self.seated_agent()?.actor.clone();
        let (number, generation, selection, rejections) = match receipt {
            Receipt::Mail { number, generation, selection, rejections } => {
                (*number, *generation, selection, *rejections)
            }
            Receipt::Role(role) => {
                self.update_agent(&me, |agent| agent.told = Some(*role));
                return Ok(());
            }
        };
        // It may have been taken back, or handed to another agent, while it was being printed.
        let Some(mail) = self.mail_for(&me).find(|mail| mail.number == number).cloned() else {
            return Ok(());
        };
        match mail.about {
            About::Request(request) if self.request(request).map(|now| now.generation) != generation => {}
            About::Request(request) => {
                self.claim(request, selection.clone());
                self.update_agent(&me, |agent| agent.rejections_seen = rejections);
            }
            About::Run(run) if mail.kind == "run.undo" => {
                self.emit(Event::MailClosed(number));
                self.update_agent(&me, |agent| agent.echo = Some(run));
            }
            About::Run(_) | About::Plan => self.emit(Event::MailClosed(number)),
        }
        Ok(())
    }

    /// The caller's seat takes a request, having seen its selection with this digest.
    pub fn claim(&mut self, number: RequestNumber, selection: Option<String>) {
        let Some((seat, _)) = self.caller.message.clone() else { return };
        let (me, active_at) = (self.me().clone(), self.now());
        self.update_request(number, |request| {
            request.claim = Some(Claim { seat, active_at });
            request.shown.insert(me.clone(), request.generation);
            request.selection = selection.or(request.selection.take());
            (request.record.state, request.record.agent) = (RequestState::Working, Some(me.clone()));
        });
        self.update_agent(&me, |agent| (agent.claim, agent.halted) = (Some(number), None));
    }

    /// The open request that the caller took last.
    pub fn latest_claim(&self) -> Option<RequestNumber> {
        let number = self.agent(self.me())?.claim?;
        self.request(number).filter(|request| request.claim.is_some()).map(|_| number)
    }

    /// The request that the caller took last, if it has been taken back since.
    fn lost_claim(&self) -> Option<&Request> {
        self.request(self.agent(self.me())?.claim?)
            .filter(|request| request.record.state == RequestState::TakenBack)
    }

    /// A write that names no request is for the latest claim, until the agent asks for the next.
    pub fn check_still_wanted(&self) -> Result<(), Refusal> {
        let Some(Request { record, .. }) = self.lost_claim() else { return Ok(()) };
        Err(Code::RequestGone
            .because(format!("request {} was taken back", record.id))
            .hint("Drop the work for it. If this write was for something else, send it again."))
    }

    /// Records work on a request, which also keeps it from coming again.
    pub fn work_on(&mut self, number: Option<RequestNumber>, work: impl FnOnce(&mut Request)) {
        let now = self.now();
        let Some(number) = number else { return };
        self.update_request(number, |request| {
            request.claim.iter_mut().for_each(|claim| claim.active_at = now);
            work(request);
        });
    }

    pub fn release_claims_of(&mut self, actor: &ActorId) {
        let held =
            |request: &&Request| request.claim.is_some() && request.record.agent.as_ref() == Some(actor);
        for number in
            self.requests.iter().filter(held).map(|request| request.record.number).collect::<Vec<_>>()
        {
            self.update_request(number, Request::requeue);
        }
    }
}
