//! How agents answer requests: notes on the way, a reply, or a reply with its change.

use serde_json::{Value, json};

use super::{About, Landed, Request};
use crate::{
    Code, Halt, Label, Refusal, RequestNumber,
    command::Transaction,
    limits,
    signal::EVERYONE,
    text,
    wire::{Answer, Candidate, Note, Outcome, Reply, RequestState, Respond},
    write::{Address, Signature},
};

/// A thread shows the latest progress, not a log.
const MOST_NOTES: usize = 20;

impl Transaction<'_> {
    /// The request with this id, if the caller may still answer it.
    pub fn answerable(&self, id: &Label) -> Result<&Request, Refusal> {
        self.working_agent()?;
        let request = self.request_named(id)?;
        let gone = |why: &str| Err(Code::RequestGone.because(format!("request {id} {why}")));
        match request.record.state {
            RequestState::TakenBack => gone("was taken back"),
            _ if request.record.reply.is_some() => gone("is already answered"),
            _ if self.recipient(About::Request(request.record.number)).as_ref() != Some(self.me()) => {
                gone("is another agent's")
            }
            _ if !self.serves(self.me(), &request.record.from) => {
                gone("is from someone whom this agent does not serve")
            }
            _ if request.shown.get(self.me()).is_some_and(|held| *held < request.generation) => {
                gone("was handed on since this agent took it; `signals` prints it again")
            }
            _ => Ok(request),
        }
    }

    /// Only the agent that answered may repeat the answer.
    fn own_answer_to(&self, id: &Label) -> Result<Option<&Request>, Refusal> {
        Ok(Some(self.request_named(id)?).filter(|request| request.record.agent.as_ref() == Some(self.me())))
    }

    pub fn note(&mut self, text: &str) -> Result<(), Refusal> {
        self.working_agent()?;
        limits::check_message("the note", text)?;
        let note = Note { text: text.into(), at: self.now() };
        let claim = self.latest_claim();
        self.work_on(claim, |request| {
            let notes = &mut request.record.notes;
            notes.push(note);
            notes.drain(..notes.len().saturating_sub(MOST_NOTES));
        });
        if claim.is_none() {
            self.raise_note(text)?;
        }
        Ok(())
    }

    /// A note outside any request is a short thread of its own, which waits for nothing.
    fn raise_note(&mut self, text: &str) -> Result<(), Refusal> {
        let prompt =
            super::Prompt::new(self.fresh_request_id("note"), crate::wire::RequestKind::Raised, text.into());
        let mut request = self.checked_request(prompt)?;
        (request.record.state, request.record.agent) = (RequestState::Answered, Some(self.me().clone()));
        self.emit(crate::Event::Request(request.into()));
        Ok(())
    }

    pub fn reply(&mut self, answer: Answer, to: String) -> Result<(), Refusal> {
        self.working_agent()?;
        check_reply(&answer.text, &answer.choices)?;
        if self
            .own_answer_to(&answer.request)?
            .and_then(|request| request.record.reply.as_ref())
            .is_some_and(|reply| reply.text == answer.text)
        {
            return Ok(());
        }
        let request = self.answerable(&answer.request)?;
        let outcome = answer.outcome.unwrap_or(request.landed.outcome());
        let reply = Reply { text: answer.text, outcome, choices: answer.choices, at: self.now() };
        self.answer(request.record.number, reply, to);
        Ok(())
    }

    /// Makes the change and the reply in one commit.
    pub fn respond(&mut self, respond: &Respond, candidate: Option<&Candidate>) -> Result<Value, Halt> {
        self.working_agent()?;
        check_reply(&respond.text, &respond.choices)?;
        let digest = text::digest(&json!(respond).to_string());
        if let Some((_, result)) = self
            .own_answer_to(&respond.request)?
            .and_then(|request| request.response.as_ref())
            .filter(|(first, _)| *first == digest)
        {
            return Ok(result.clone());
        }
        let request = self.answerable(&respond.request)?;
        let address = match (&respond.replace, &respond.edits, candidate) {
            (None, None, None) => None,
            (Some(text), None, None) => Some(Address::Selection { request: &respond.request, text }),
            (None, Some(edits), None) => Some(Address::Quotes(edits)),
            (None, None, Some(candidate)) => Some(Address::Candidate(candidate)),
            _ => {
                return Err(Code::InvalidInput
                    .because("give at most one of `replace`, `edits` and `candidate`")
                    .into());
            }
        };
        let (number, earlier) = (request.record.number, request.landed.outcome());
        let outcome = respond.outcome.unwrap_or(if address.is_some() { Outcome::Changed } else { earlier });
        if address.is_some() && outcome != Outcome::Changed {
            let message =
                format!("outcome {} makes no edit; with an edit the outcome is \"changed\"", json!(outcome));
            return Err(Code::InvalidInput.because(message).into());
        }
        let changes = match &address {
            Some(address) => self.resolve(address, respond.mode)?,
            None => Vec::new(),
        };
        if outcome == Outcome::Changed && changes.is_empty() && earlier != Outcome::Changed {
            return Err(Code::ValidationError
                .because("the outcome is \"changed\", but nothing changes")
                .hint("Send a change, or use the outcome \"answered\".")
                .into());
        }
        let mut result = match address {
            Some(_) => self.land(&changes, respond.mode, &Signature::default(), Some(number))?,
            None => json!({ "revision": self.revision }),
        };
        result["ok"] = json!(true);
        result["request"] = json!(respond.request);
        result["outcome"] = json!(outcome);
        self.finish_runs_for(number);
        let reply =
            Reply { text: respond.text.clone(), outcome, choices: respond.choices.clone(), at: self.now() };
        self.answer(number, reply, EVERYONE.into());
        self.update_request(number, |request| request.response = Some((digest, result.clone())));
        Ok(result)
    }

    fn answer(&mut self, number: RequestNumber, reply: Reply, to: String) {
        let id = self.request(number).map(|request| &request.record.id);
        let payload =
            json!({ "request": id, "text": reply.text, "outcome": reply.outcome, "choices": reply.choices });
        self.close_with(number, reply);
        self.relay("agent.reply", to, payload);
    }

    pub fn close_with(&mut self, number: RequestNumber, reply: Reply) {
        let me = self.me().clone();
        self.close_request(number, RequestState::Answered);
        if matches!(reply.outcome, Outcome::NeedsInput | Outcome::Warning) {
            self.update_agent(&me, |agent| agent.question = Some(number));
        }
        self.update_request(number, |request| {
            (request.record.reply, request.record.agent) = (Some(reply), Some(me))
        });
    }
}

impl Landed {
    fn outcome(&self) -> Outcome {
        if *self == Self::default() { Outcome::Answered } else { Outcome::Changed }
    }
}

fn check_reply(text: &str, choices: &[String]) -> Result<(), Refusal> {
    limits::check_message("the reply", text)?;
    limits::check_list("choices", choices)?;
    limits::check_message("the text of the choices", &choices.concat())
}
