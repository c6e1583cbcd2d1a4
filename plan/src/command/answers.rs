//! How agents answer requests: notes on the way, a reply, or a reply with its change.

use super::{
    amendments, check,
    context::{Checked, Context, Transaction, then},
    post::{self, NewRequest},
    replies, runs, tasks, writes,
};
use crate::{
    board,
    document::{Action, Written},
    event::{AgentChange, Answer, Content, DeliveryChange, Post, Prompt, Response, ThreadEvent},
    ids::{Label, MessageNumber, Revision},
    limits,
    refusal::{Code, Refusal},
    threads::{DeliveryState, Request},
    values::{ActorKind, DraftTask, Outcome, RequestKind},
    wire::{Address, AgentReply, AgentSignal, Breakdown, Candidate, Envelope, Mode, Respond, Responded},
};

pub fn note(cx: Context<'_>, text: &str) -> Checked {
    cx.working_agent()?;
    limits::check_message("the note", text)?;
    let text = text.to_owned();
    if let Some(request) = cx.claim() {
        return then(move |tx| {
            tx.emit(ThreadEvent::Progress(request, text));
            tx.note_activity(request);
        });
    }
    // Outside any request it is a short thread of its own, which waits for nothing.
    let prompt = Prompt::new(cx.threads.fresh_request_id("note"), RequestKind::Raised);
    let request = post::check(cx, NewRequest::new(cx, text, prompt))?;
    then(|tx| {
        let number = post::post_request(tx, request);
        acknowledge(tx, number);
        tx.change_delivery(number, DeliveryChange::Closed);
    })
}

/// The caller's own earlier answer to a request. Only it may repeat that.
pub fn own_answer<'a>(cx: Context<'a>, id: &Label) -> Result<Option<(&'a str, &'a Answer)>, Refusal> {
    let answer = writes::request_meant(cx, id)?.answer.filter(|answer| answer.from == *cx.me());
    Ok(answer.and_then(|message| Some((message.text.as_str(), message.answer()?))))
}

fn check_reply(text: &str, choices: &[String]) -> Result<(), Refusal> {
    limits::check_message("the reply", text)?;
    limits::check_list("choices", choices)?;
    limits::check_message("the text of the choices", &choices.concat())
}

fn outcome_so_far(request: Request<'_>) -> Outcome {
    if request.has_landed() { Outcome::Changed } else { Outcome::Answered }
}

pub fn reply(cx: Context<'_>, reply: &AgentReply, to: Option<Address>) -> Checked {
    cx.working_agent()?;
    check_reply(&reply.text, &reply.choices)?;
    if own_answer(cx, &reply.request)?.is_some_and(|(text, _)| text == reply.text) {
        return then(|_| {});
    }
    let request = writes::answerable(cx, &reply.request)?;
    let (text, outcome) = (reply.text.clone(), reply.outcome.unwrap_or(outcome_so_far(request)));
    let answer = Answer { request: request.number, outcome, choices: reply.choices.clone(), response: None };
    then(|tx| answer_aloud(tx, text, answer, to))
}

/// Makes the change and the reply in one commit.
pub fn respond(cx: Context<'_>, input: &Respond, candidate: Option<&Candidate>) -> Checked<Responded> {
    cx.working_or_seatless()?;
    check_reply(&input.words()?, &input.choices)?;
    let id = input.request.clone();
    if let Some((_, Answer { outcome, response: Some(first), .. })) = own_answer(cx, &id)?
        && first.digest == input.digest()
    {
        let repeated = responded(id, *outcome, first.clone());
        return then(|_| repeated);
    }
    let (request, edits) = (writes::answerable(cx, &id)?, input.all_edits());
    let Some(change) = input.change(edits.as_deref(), candidate)? else {
        return respond_with(cx, request, input, None);
    };
    if let Some(outcome) = input.outcome.filter(|outcome| *outcome != Outcome::Changed) {
        let message = format!("outcome \"{outcome}\" makes no edit; with an edit the outcome is \"changed\"");
        return Err(Code::InvalidInput.because(message).into());
    }
    writes::check_may_write(cx, input.mode, input.amend)?;
    let author = writes::default_author(cx);
    let action = Action::Change(writes::proposal(cx, change)?, writes::landing(input.mode, &author));
    respond_with(cx, request, input, Some(amendments::write(cx, input.amend, action, Some(request.number))?))
}

/// The rest of a response, once its change is worked out.
pub fn respond_with(
    cx: Context<'_>,
    request: Request<'_>,
    input: &Respond,
    written: Option<Written>,
) -> Checked<Responded> {
    let (number, earlier, mode) =
        (request.number, outcome_so_far(request), written.as_ref().map(|_| input.mode));
    let outcome = input.outcome.unwrap_or(if written.is_some() { Outcome::Changed } else { earlier });
    let written = written.unwrap_or_default();
    if outcome == Outcome::Changed && written.events.is_empty() && earlier != Outcome::Changed {
        let refusal = Code::ValidationError.because("the outcome is \"changed\", but nothing changes");
        return Err(refusal.hint("Send a change, or use the outcome \"answered\".").into());
    }
    let tasks = input.tasks.clone();
    if let Some(tasks) = &tasks {
        check_breakdown(cx, request, request.prompt.revision.unwrap_or_default(), tasks)?;
    }
    let replies = replies::check(cx, request, input)?;
    let (id, digest, text, choices) =
        (input.request.clone(), input.digest(), input.words()?, input.choices.clone());
    let why = input.amend.then(|| input.why());
    then(move |tx| {
        let Written { suggestions, run, ranges, diff, .. } = writes::land(tx, written, Some(number));
        why.into_iter().for_each(|reason| amendments::explain_request(tx, number, reason));
        replies::post(tx, number, replies);
        let (ranges, diff) = Some((ranges, diff)).filter(|_| mode == Some(Mode::Apply)).unzip();
        let suggestions = Some(suggestions).filter(|_| mode == Some(Mode::Suggest));
        let response = Response { digest, revision: tx.revision(), suggestions, run, ranges, diff };
        runs::finish_runs_for(tx, number);
        answer_aloud(
            tx,
            text,
            Answer { request: number, outcome, choices, response: Some(response.clone()) },
            None,
        );
        tasks.into_iter().for_each(|tasks| tasks::propose(tx, tasks));
        responded(id, outcome, response)
    })
}

fn responded(request: Label, outcome: Outcome, response: Response) -> Responded {
    let Response { revision, suggestions: ids, run, ranges, diff, .. } = response;
    Responded { revision, ids, run, ranges, diff, ok: true, request, outcome }
}

pub fn break_down(cx: Context<'_>, breakdown: &Breakdown, to: Option<Address>) -> Checked {
    cx.working_agent()?;
    // After a question, the agent may still name the request that began the thread.
    let named = cx.threads.request_named(&breakdown.request)?;
    let latest = cx.threads.turns(named.message.thread).last().and_then(|last| cx.threads.request(*last));
    let latest = latest.filter(|latest| named.is_breakdown() && latest.is_breakdown()).unwrap_or(named);
    let request = writes::answerable(cx, &latest.prompt.id)?;
    check_breakdown(cx, request, breakdown.revision, &breakdown.tasks)?;
    let (number, breakdown) =
        (request.number, Breakdown { request: request.prompt.id.clone(), ..breakdown.clone() });
    then(move |tx| {
        let count = breakdown.tasks.len();
        let text = format!("Drafted {count} {}", if count == 1 { "task" } else { "tasks" });
        answer(
            tx,
            text,
            Answer { request: number, outcome: Outcome::Answered, choices: Vec::new(), response: None },
        );
        tasks::propose(tx, breakdown.tasks.clone());
        tx.relay(
            Envelope::new(&AgentSignal::Breakdown(breakdown), to, tx.me(), tx.revision()),
            ActorKind::Person,
        );
    })
}

fn check_breakdown(
    cx: Context<'_>,
    request: Request<'_>,
    revision: Revision,
    tasks: &[DraftTask],
) -> Result<(), Refusal> {
    if !request.is_breakdown() {
        return Err(Code::NotFound.because(format!("request {} did not ask for tasks", request.prompt.id)));
    }
    board::check_tasks(tasks)?;
    // Since then there have only been ticks, and amendments that still wait.
    let approved = cx.approval.get().map_or(cx.revision(), |approved| approved.revision);
    if (approved..cx.revision()).contains(&revision) { Ok(()) } else { cx.document.check_current(revision) }
}

/// An agent that names a request has seen it, although perhaps only in its seat's own output.
fn acknowledge(tx: &mut Transaction<'_>, number: MessageNumber) {
    if tx.threads.request(number).is_some_and(|request| request.delivery.state == DeliveryState::Waiting) {
        let change = match tx.roster.agent(tx.me()) {
            Some(_) => DeliveryChange::Claimed { agent: tx.me().clone(), selection: None },
            None => DeliveryChange::Read(tx.me().clone()),
        };
        tx.change_delivery(number, change);
    }
}

pub fn answer(tx: &mut Transaction<'_>, text: String, answer: Answer) {
    acknowledge(tx, answer.request);
    if answer.outcome.asks() {
        tx.change_agent(tx.me(), AgentChange::Question(Some(answer.request)));
    }
    let is_check = tx.threads.request(answer.request).is_some_and(|it| it.prompt.kind == RequestKind::Check);
    if is_check && matches!(answer.outcome, Outcome::Answered | Outcome::Changed) {
        check::resolve_findings(tx, |finding| finding.number < answer.request);
    }
    let thread = tx.threads.message(answer.request).map(|request| request.thread);
    post::post(
        tx,
        Post { thread, from: tx.me().clone(), text, content: Content::Answer(answer.into()) },
        None,
    );
}

/// People's sockets also hear it as a signal.
fn answer_aloud(tx: &mut Transaction<'_>, text: String, reply: Answer, to: Option<Address>) {
    if let Some(request) = tx.threads.request(reply.request).map(|request| request.prompt.id.clone()) {
        let said = AgentReply {
            request,
            text: text.clone(),
            outcome: Some(reply.outcome),
            choices: reply.choices.clone(),
        };
        tx.relay(Envelope::new(&AgentSignal::Reply(said), to, tx.me(), tx.revision()), ActorKind::Person);
    }
    answer(tx, text, reply);
}
