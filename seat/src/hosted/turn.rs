//! One request: the working copy goes out with a prompt, and the reply comes back with the copy's changes.

use std::time::Duration;

use agent_client_protocol::v1::schema::{PromptResponse, StopReason};
use planseat_plan::{
    Code, MessageNumber, Refusal, input,
    wire::{Call, Delivery, Finish, HostChoice, Inbox, Outcome, Respond, Shown, TurnStatus},
};
use tokio::time::{Instant, sleep_until};

use super::{
    catalog::Agent,
    conversation::{Answer, Conversation, Event, Next},
    copy::WorkingCopy,
    failure::Failure,
    permission::{self, Asked},
    prompt::{self, Purpose, Question},
    transcript::Transcript,
    worker::Worker,
};
use crate::joined::Joined;

/// The page hears of new words at once, and then no more often than this.
const SHOW_EVERY: Duration = Duration::from_millis(15);
/// A tool may be silent for so many times as long as the agent itself.
const TOOL_PATIENCE: u32 = 5;
/// How long an agent that has answered with its tool gets to end its turn.
const AFTER_ANSWER: Duration = Duration::from_secs(10);
const SHOWN_PERMISSIONS: usize = 3;
/// A message waits this long for a tool of the build to end.
const INTERRUPT_WITHIN: Duration = Duration::from_secs(30);

pub struct Turn<'a> {
    pub joined: &'a Joined,
    pub agent: &'a Agent,
    pub request: MessageNumber,
    pub question: Question,
    pub delivery: &'a Delivery,
}

impl Turn<'_> {
    /// Ends in peace if the person stops it.
    pub async fn take(&self, worker: &mut Worker) -> Result<(), Failure> {
        let (link, purpose) = (&self.joined.link, self.question.purpose);
        let base = match purpose {
            Purpose::Check => input::lenient::<Shown>(link.call(Call::Show(None)).await?)?.content,
            _ => input::lenient(link.call(Call::WorkingCopy).await?)?,
        };
        let mut copy = WorkingCopy::write(&worker.place.folder, base)?;

        let mut conversation = match worker.running.take() {
            Some(running) => running,
            None => {
                self.show(TurnStatus { is_starting: true, ..self.status() });
                let earlier = worker.session.as_ref().map(|(session, _)| session.clone());
                tokio::select! {
                    started = Conversation::start(self.agent, &worker.place, earlier) => started?,
                    () = self.lost() => return Ok(()),
                }
            }
        };
        let known = worker.session.take().filter(|_| conversation.is_known);
        let role = if worker.place.builds { Purpose::Build } else { purpose };
        let mut words = match known {
            Some(_) => String::new(),
            None => prompt::introduction(role, &copy.path, self.joined.file().map(|it| it.path).as_deref()),
        };
        let mut had = known.map(|(_, had)| had).unwrap_or_default();
        words.extend([std::mem::take(&mut worker.news), self.question.prompt(self.delivery, &had)]);
        if purpose == Purpose::Check {
            words += &prompt::changes(self.joined.work_report(true).await);
        }
        had.insert(self.question.id.clone());
        worker.session = Some((conversation.session.clone(), had));

        let (mut answer, mut transcript) = (conversation.prompt(words, &copy.path), Transcript::default());
        let outcome = self.follow(&mut conversation, &mut answer, &mut transcript, &mut copy, worker).await;
        worker.running = match outcome {
            Ok(Some(_)) => Some(conversation),
            Ok(None) => {
                self.joined.state.status.send_modify(|status| status.turn = None);
                conversation.cancel(answer).await.then_some(conversation)
            }
            Err(_) => None,
        };
        self.joined.inbox.refresh().await;
        let has_answered = self.has_answered(&self.joined.state.inbox.borrow());
        let stop = match outcome {
            _ if has_answered => None,
            Ok(None) => {
                if worker.is_interrupted && purpose == Purpose::Build {
                    self.land_so_far(&mut copy, &transcript).await;
                }
                return Ok(());
            }
            outcome => outcome?,
        };
        let copy = if purpose == Purpose::Check { None } else { copy.changes()? };
        let respond = match stop {
            Some(stop) => self.response(&transcript, stop, copy.is_some())?,
            // Only its changes have yet to land.
            None => self.question.response(""),
        };
        self.finish(Finish { respond, copy, goes_on: false }, transcript.reply()).await
    }

    /// A build is long, so its ticks and amendments do not wait for its end.
    async fn land_so_far(&self, copy: &mut WorkingCopy, said: &Transcript) {
        let Ok(Some(edited)) = copy.changes() else { return };
        let (text, respond) =
            (edited.text.clone(), Respond::saying(self.question.id.clone(), said.reply().into()));
        let finish = Call::Finish(Finish { respond, copy: Some(edited), goes_on: true });
        // An empty file is one that is being written.
        if !text.trim().is_empty() && self.joined.link.call(finish).await.is_ok() {
            copy.base = text;
        }
    }

    /// With its tool.
    fn has_answered(&self, inbox: &Inbox) -> bool {
        !inbox.held.contains(&self.request) && inbox.lost != Some(self.request)
    }

    /// None if the turn is to be cancelled: the request is no longer this agent's, was answered a while ago,
    /// or is a build that gives way to a message.
    async fn follow(
        &self,
        conversation: &mut Conversation,
        answer: &mut Answer<PromptResponse>,
        transcript: &mut Transcript,
        working_copy: &mut WorkingCopy,
        Worker { place, is_interrupted, .. }: &mut Worker,
    ) -> Result<Option<StopReason>, Failure> {
        let (mut choices, mut asked) = (self.joined.state.choices.subscribe(), Vec::<Asked>::new());
        let (mut shown, mut show_at) = (None::<Instant>, Some(Instant::now()));
        let (mut inbox, mut over_at) = (self.joined.state.inbox.subscribe(), None::<Instant>);
        let (mut messages, mut interrupt_at) = (inbox.clone(), None::<Instant>);
        let (copy, gives_way) = (&working_copy.path.clone(), self.question.purpose == Purpose::Build);
        let outcome = loop {
            let is_in_tool = transcript.is_running_a_tool() && asked.is_empty();
            let patience = if is_in_tool { TOOL_PATIENCE } else { 1 };
            let limit = (asked.is_empty() && !place.builds).then(|| self.agent.timeout * patience);
            if place.builds && !transcript.is_running_a_tool() && working_copy.was_touched() {
                self.land_so_far(working_copy, transcript).await;
            }
            if over_at.is_none() && interrupt_at.is_some_and(|at| !is_in_tool || at <= Instant::now()) {
                *is_interrupted = true;
                break Ok(None);
            }
            if show_at.take_if(|at| *at <= Instant::now()).is_some() {
                let permissions = asked.iter().take(SHOWN_PERMISSIONS).map(|it| it.card.clone()).collect();
                let (words, steps) = (transcript.shown_words(), transcript.shown_steps(&place.tree, copy));
                shown = (!words.is_empty()).then(Instant::now);
                self.show(TurnStatus { words, steps, permissions, ..self.status() });
            }
            tokio::select! {
                biased;
                () = self.lost() => break Ok(None),
                () = async { drop(inbox.wait_for(|it| self.has_answered(it)).await) }, if over_at.is_none() => {
                    asked.drain(..).for_each(|it| it.answer(None));
                    over_at = Some(Instant::now() + AFTER_ANSWER);
                }
                () = sleep_until(over_at.unwrap_or_else(Instant::now)), if over_at.is_some() => break Ok(None),
                () = async { drop(messages.wait_for(|it| !it.waiting.is_empty()).await) },
                    if gives_way && interrupt_at.is_none() => interrupt_at = Some(Instant::now() + INTERRUPT_WITHIN),
                () = sleep_until(interrupt_at.unwrap_or_else(Instant::now)),
                    if interrupt_at.is_some() && over_at.is_none() => continue,
                () = sleep_until(show_at.unwrap_or_else(Instant::now)), if show_at.is_some() => continue,
                Ok(HostChoice::Permit { id, allow }) = choices.recv() => {
                    for question in asked.extract_if(.., |it| it.card.id == id) {
                        transcript.denied = (!allow).then(|| question.card.title.clone());
                        question.answer(Some(allow));
                    }
                    conversation.note_answered();
                }
                next = conversation.next(answer, limit) => match next {
                    Ok(Next::Event(Event::Update(update))) => transcript.take(*update),
                    Ok(Next::Event(Event::Permission(request, responder))) => {
                        let call = transcript.update_call(request.tool_call);
                        let question = Asked::new(call, [&place.tree, copy], request.options, *responder);
                        match !question.card.lasts && permission::is_granted(call, &place.tree, copy) {
                            true => question.answer(Some(true)),
                            false if over_at.is_some() => question.answer(None),
                            false => asked.push(question),
                        }
                    }
                    Ok(Next::Answer(response)) => break Ok(Some(response.stop_reason)),
                    Err(failure) => break Err(failure),
                },
            }
            show_at = show_at.or(Some(shown.map_or_else(Instant::now, |at| at + SHOW_EVERY)));
        };
        asked.into_iter().for_each(|it| it.answer(None));
        outcome
    }

    fn response(&self, said: &Transcript, stop: StopReason, has_edited: bool) -> Result<Respond, Failure> {
        let is_declined = stop == StopReason::Refusal || said.denied.is_some();
        if said.has_failed {
            return Err(Failure::Refused(said.reply().into()));
        } else if !is_declined && ((said.reply().is_empty() && !has_edited) || stop == StopReason::Cancelled)
        {
            return Err(Failure::NoAnswer);
        }
        let ending = match (&said.denied, stop) {
            (Some(title), _) => format!("It stopped, since you denied this: {title}"),
            (_, StopReason::MaxTokens | StopReason::MaxTurnRequests) => {
                "It reached its limit before it had finished.".into()
            }
            _ => String::new(),
        };
        let reply = format!("{}\n\n{ending}", said.reply());
        let outcome = (is_declined && !has_edited).then_some(Outcome::Declined);
        Ok(Respond { outcome, ..self.question.response(reply.trim()) })
    }

    /// If the replies to comments are refused, the whole `reply` goes to the request.
    async fn finish(&self, mut finish: Finish, reply: &str) -> Result<(), Failure> {
        let (link, state) = (&self.joined.link, &self.joined.state);
        loop {
            match link.call(Call::Finish(finish.clone())).await {
                Ok(_) | Err(Refusal { code: Code::RequestGone, .. }) => return Ok(()),
                // It has the same effect if it is sent twice.
                Err(Refusal { code: Code::NoChannel | Code::OutcomeUnknown, .. })
                    if state.ending.borrow().is_none() => {}
                Err(_) if !finish.respond.replies.is_empty() => {
                    finish.respond = Respond::saying(self.question.id.clone(), reply.into());
                }
                Err(refusal) => return Err(refusal.into()),
            }
        }
    }

    async fn lost(&self) {
        let _ = self.joined.state.inbox.subscribe().wait_for(|it| it.lost == Some(self.request)).await;
    }

    fn status(&self) -> TurnStatus {
        let (is_starting, words, steps, permissions) = Default::default();
        TurnStatus { request: self.request, is_starting, words, steps, permissions }
    }

    fn show(&self, turn: TurnStatus) {
        self.joined.state.status.send_if_modified(|status| status.turn.replace(turn) != status.turn);
    }
}
