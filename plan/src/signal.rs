//! Sends each signal to the rule that handles it, and on to whoever should hear it.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    ActorId, Code, Event, Halt, Refusal,
    command::Transaction,
    input, limits,
    wire::{ActorKind, AgentSignal, Completion, Envelope, PersonSignal, Signal, SuggestionState},
};

pub const EVERYONE: &str = "all";

pub fn address(actor: &ActorId) -> String {
    format!("actor:{actor}")
}

impl Completion {
    pub fn gone(&self) -> Refusal {
        Code::CompletionGone
            .because(format!("completion request {} was canceled, replaced or unknown", self.request))
    }
}

impl Signal {
    pub(crate) fn parse<T: DeserializeOwned>(
        &self,
        parser: fn(Value) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let payload = if self.payload.is_null() { json!({}) } else { self.payload.clone() };
        parser(json!({ "kind": self.kind, "payload": payload }))
    }

    /// Whether its kind is one of `T`'s, whatever its payload.
    fn is_one_of<T: DeserializeOwned>(&self) -> bool {
        match serde_path_to_error::deserialize::<_, T>(json!({ "kind": self.kind, "payload": {} })) {
            Ok(_) => true,
            Err(error) => error.path().to_string() != "kind",
        }
    }

    /// The actor that it names, with or without the `actor:` prefix.
    pub(crate) fn addressee(&self) -> Option<ActorId> {
        let to = self.to.as_deref().filter(|to| *to != EVERYONE)?;
        Some(ActorId(to.strip_prefix("actor:").unwrap_or(to).into()))
    }
}

impl Transaction<'_> {
    pub fn signal(&mut self, signal: &Signal) -> Result<(), Halt> {
        let forbidden =
            |whose: &str| Code::Forbidden.because(format!("only {whose} may send `{}`", signal.kind));
        match self.caller.actor.kind {
            ActorKind::Person => match signal.parse(input::lenient) {
                Ok(parsed) => self.person_signal(parsed, signal),
                Err(_) if signal.is_one_of::<AgentSignal>() => Err(forbidden("an agent").into()),
                Err(invalid) => Err(invalid.into()),
            },
            ActorKind::Agent => match signal.parse(input::strict) {
                Ok(parsed) => Ok(self.agent_signal(parsed, signal)?),
                Err(_) if signal.is_one_of::<PersonSignal>() => Err(forbidden("a person").into()),
                Err(invalid) => Err(invalid.into()),
            },
        }
    }

    fn person_signal(&mut self, parsed: PersonSignal, signal: &Signal) -> Result<(), Halt> {
        if let Some(unknown) = signal.addressee().filter(|actor| self.actor(actor).is_none()) {
            return Err(Code::NotFound.because(format!("nobody here is actor {unknown}")).into());
        }
        let revision = signal.revision.unwrap_or(self.revision);
        match parsed {
            PersonSignal::Ask(ask) => self.ask(ask, signal)?,
            PersonSignal::Task(task) => self.assign(task, signal)?,
            PersonSignal::Breakdown { request } => self.ask_for_tasks(request, signal)?,
            PersonSignal::EditTask(edit) => self.edit_task(edit)?,
            PersonSignal::AcceptTasks { draft } => {
                self.check_served(None).and_then(|()| self.accept_tasks(&draft))?
            }
            PersonSignal::AnswerTask { place, question, text } => self.answer_task(place, question, &text)?,
            PersonSignal::DismissAnswer { number } => self.dismiss_answer(number),
            PersonSignal::UnflagTasks {} => self.clear_task_flags(),
            PersonSignal::TakeBack { id } => self.take_back(&id)?,
            PersonSignal::SetRole(choice) => self.set_role(&choice)?,
            PersonSignal::SendOrder(order) => self.send_order(order)?,
            PersonSignal::CancelOrder { id } => self.cancel_order(&id)?,
            PersonSignal::ReleaseOrder { id } => self.release_order(&id)?,
            PersonSignal::Accept(decision) => self.decide_on(&decision, SuggestionState::Accepted)?,
            PersonSignal::Reject(decision) => self.decide_on(&decision, SuggestionState::Rejected)?,
            PersonSignal::StopRun(choice) => self.stop_run(&choice)?,
            PersonSignal::ReviewRun(choice) => self.review_run(&choice)?,
            PersonSignal::UndoRun(choice) => self.undo_run(&choice)?,
            PersonSignal::Approve(approve) => {
                self.approve(approve.revision.unwrap_or(revision), approve.note)?
            }
            PersonSignal::Reopen {} => self.reopen(),
            PersonSignal::Comment(new) => self.add_comment(new, revision)?,
            PersonSignal::EditComment { id, text } => self.edit_comment(&id, Some(text))?,
            PersonSignal::DeleteComment { id } => self.edit_comment(&id, None)?,
            PersonSignal::ReplyToComment { id, text } => self.reply_to_comment(&id, text)?,
            PersonSignal::ResolveComment { id } => self.resolve_comment(&id, true)?,
            PersonSignal::ReopenComment { id } => self.resolve_comment(&id, false)?,
            PersonSignal::Submit(submit) => self.submit(submit)?,
            PersonSignal::Lock { id, range } => self.lock(id, range, revision)?,
            PersonSignal::Unlock { id } => self.unlock(&id)?,
            PersonSignal::Restore { version } => self.restore(&version)?,
            PersonSignal::Complete(request) => {
                self.check_editable()?;
                let revision = request.revision.unwrap_or(revision);
                if revision == self.revision {
                    crate::text::Range::at(request.position)
                        .check_within(self.text.len_chars())
                        .map_err(Refusal::from)?;
                }
                let mut payload = signal.payload.clone();
                payload["revision"] = json!(revision);
                return Ok(self.pass_to_agent(signal, payload)?);
            }
            PersonSignal::CancelCompletion { .. } => {
                return Ok(self.pass_to_agent(signal, signal.payload.clone())?);
            }
        }
        if let Some(to) = &signal.to {
            let to = signal.addressee().map_or(to.clone(), |actor| address(&actor));
            self.relay(&signal.kind, to, signal.payload.clone());
        }
        Ok(())
    }

    fn agent_signal(&mut self, parsed: AgentSignal, signal: &Signal) -> Result<(), Refusal> {
        let to = signal.addressee().map_or(EVERYONE.into(), |actor| address(&actor));
        match parsed {
            AgentSignal::Reply(answer) => self.reply(answer, to),
            AgentSignal::RunStatus(status) => self.report_run(status, to),
            AgentSignal::Breakdown(breakdown) => self.draft_tasks(breakdown, to),
            AgentSignal::Completion(completion) => {
                self.working_agent()?;
                if signal.revision.is_some_and(|revision| revision != self.revision) {
                    return Err(completion.gone());
                }
                for text in completion.alternatives.iter().chain([&completion.text]) {
                    limits::check_message("the completion", text)?;
                    crate::suggestion::check_plain("the completion", text)?;
                }
                self.passing = Some(self.envelope(&signal.kind, to, json!(completion)));
                Ok(())
            }
        }
    }

    fn pass_to_agent(&mut self, signal: &Signal, payload: Value) -> Result<(), Refusal> {
        limits::check_message("the payload", &payload.to_string())?;
        self.check_takes_requests(signal.addressee().as_ref())?;
        let agent = signal.addressee().or_else(|| self.primary().map(|agent| agent.actor.clone()));
        self.check_served(agent.as_ref())?;
        self.passing =
            Some(self.envelope(&signal.kind, agent.as_ref().map(address).unwrap_or_default(), payload));
        Ok(())
    }

    fn envelope(&self, kind: &str, to: String, payload: Value) -> Envelope {
        Envelope { kind: kind.into(), to, from: self.me().clone(), revision: self.revision, payload }
    }

    /// Tells people's sockets. Agents hear through their mail instead.
    pub fn relay(&mut self, kind: &str, to: String, payload: Value) {
        self.emit(Event::Relayed(self.envelope(kind, to, payload).into()));
    }
}
