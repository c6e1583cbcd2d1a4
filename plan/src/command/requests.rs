//! What people ask of agents: opening requests and taking them back.

use super::{
    code,
    context::{Checked, Context, Transaction, then},
    deliver, order,
    post::{self, NewRequest},
    runs,
};
use crate::{
    event::{DeliveryChange, Prompt},
    ids::{ActorId, Label, MessageNumber, Revision},
    limits,
    refusal::Code,
    threads::DeliveryState,
    values::RequestKind,
    wire::{Ask, Intent, NewOrder, Push, Pushed, Task},
};

pub fn ask(cx: Context<'_>, ask: Ask, revision: Revision, to: Option<ActorId>) -> Checked {
    let Ask { id, intent, range, quote, code, text, thread } = ask;
    code::check_place(code.as_ref(), range.is_some())?;
    let kind = if intent == Intent::Edit { RequestKind::Edit } else { RequestKind::Chat };
    let mut range = match range {
        Some(range) => Some(cx.document.since(revision)?.locate(range)?),
        None if kind == RequestKind::Edit && thread.is_none() && code.is_none() => {
            return Err(Code::InvalidInput.because("payload: an edit needs a `range`").into());
        }
        None => None,
    };
    let placeholder = range.take_if(|range| kind == RequestKind::Chat && range.is_empty());
    // In place of a longer one, the start of the selection is quoted.
    let quote = quote.filter(|quote| (1..=limits::MESSAGE_BYTES).contains(&quote.len()));
    limits::check_message("the prompt", &text)?;
    let names_its_agent = || to.is_none() && thread.is_none() && order::is_addressed(cx, &text);
    if let Some(range) = range.filter(|_| kind == RequestKind::Edit && names_its_agent()) {
        let order = NewOrder { id, text, section: None, question: None, not_answer: None };
        return order::send(cx, order, Some(order::Passage { range, quote }));
    }
    let prompt = Prompt { to, placeholder, quote, code, continues: thread, ..Prompt::new(id, kind) };
    open(cx, NewRequest { range, ..NewRequest::new(cx, text, prompt) })
}

pub fn assign(cx: Context<'_>, task: Task, to: Option<ActorId>) -> Checked {
    let Task { id, text, section, thread, confirm } = task;
    let prompt = Prompt { to, section, continues: thread, confirm, ..Prompt::new(id, RequestKind::Task) };
    open(cx, NewRequest::new(cx, text, prompt))
}

pub fn ask_for_tasks(cx: Context<'_>, id: Label, to: Option<ActorId>) -> Checked {
    cx.approval.check_approved("be broken into tasks")?;
    let prompt = Prompt { to, revision: Some(cx.revision()), ..Prompt::new(id, RequestKind::Breakdown) };
    open(cx, NewRequest::new(cx, "Break the plan into tasks".into(), prompt))
}

fn open(cx: Context<'_>, request: NewRequest) -> Checked {
    let request = post::check_deliverable(cx, request)?;
    then(|tx| {
        let number = post::post_request(tx, request);
        order::take_as_answer(tx, number);
    })
}

/// Opens a request that its own agent holds from the start.
pub fn push(cx: Context<'_>, push: &Push) -> Checked<Pushed> {
    let to = cx.roster.helper(&cx.working_agent()?.actor).map(|helper| helper.actor.clone());
    let ((kind, text), id) = (push.form()?, cx.threads.fresh_request_id("push"));
    let prompt = Prompt { to, continues: push.thread.clone(), ..Prompt::new(id.clone(), kind) };
    let request = post::check_deliverable(cx, NewRequest::new(cx, text.into(), prompt))?;
    then(move |tx| {
        let number = post::post_request(tx, request);
        order::take_as_answer(tx, number);
        deliver::claim(tx, number, None);
        let first = tx.threads.message(number).and_then(|message| tx.threads.request(message.thread));
        let (thread, opened) =
            first.map_or((id.clone(), true), |first| (first.prompt.id.clone(), first.number == number));
        Pushed { request: id, thread, opened, revision: tx.revision() }
    })
}

pub fn take_back(cx: Context<'_>, id: &Label) -> Checked {
    let request = cx.threads.request_named(id)?;
    if request.delivery.state == DeliveryState::Answered {
        return Err(Code::RequestGone
            .because(format!("request {id} is already answered"))
            .hint("Read the answer.")
            .into());
    }
    let open = request.delivery.is_open().then_some(request.number);
    then(move |tx| open.into_iter().for_each(|number| withdraw_and_stop(tx, number)))
}

pub fn stop(cx: Context<'_>, id: &Label) -> Checked {
    let number = cx.threads.request_named(id)?.number;
    then(move |tx| stop_work(tx, number))
}

pub fn stop_work(tx: &mut Transaction<'_>, number: MessageNumber) {
    runs::stop_runs_for(tx, number);
    if tx.threads.queued(number).is_some() {
        tx.change_delivery(number, DeliveryChange::Stopped);
    }
}

pub fn revoke(person: ActorId) -> Checked {
    then(move |tx| {
        order::drop_pending_of(tx, &person);
        let theirs = tx.threads.queue().filter(|(message, _)| *tx.roster.owner(&message.from) == person);
        for number in theirs.map(|(message, _)| message.number).collect::<Vec<_>>() {
            withdraw_and_stop(tx, number);
        }
    })
}

fn withdraw_and_stop(tx: &mut Transaction<'_>, number: MessageNumber) {
    post::withdraw(tx, number);
    runs::stop_runs_for(tx, number);
}
