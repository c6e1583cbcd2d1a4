//! Hosted agents take over requests, end their turns, and fail.

use super::{
    amendments, answers,
    context::{Checked, Context, emit, then},
    runs, writes,
};
use crate::{
    document::{Action, Written},
    error::CommandError,
    event::{AgentChange, DeliveryChange, ThreadEvent},
    ids::{ActorId, Label, MessageNumber},
    limits,
    refusal::{Code, Refusal},
    text,
    values::{ActorKind, Miss, clean_name},
    view::inbox,
    wire::{Address, EditedCopy, Envelope, Fail, Finish, Mode, PersonSignal, Printed, Respond},
};

const CAUSE_CHARS: usize = 2_000;
/// Leaves room in a message for what was left out.
const LEFT_OUT_CHARS: usize = 3_000;

fn check_hosted(cx: Context<'_>) -> Result<(), Refusal> {
    match cx.working_agent()?.seat.hosted {
        Some(_) => Ok(()),
        None => Err(Code::Forbidden.because("only a hosted agent's seat may do this")),
    }
}

/// The seat looks the name up, and says so if it knows no such agent.
pub fn checked_name(name: Option<String>) -> Result<Option<String>, Refusal> {
    match name {
        Some(name) if clean_name(&name, limits::NAME_CHARS).as_ref() != Some(&name) => {
            Err(Code::InvalidInput.because("payload: expected the name of an agent"))
        }
        name => Ok(name),
    }
}

/// Does nothing if the request has been dealt with meanwhile.
pub fn take_over(cx: Context<'_>, Printed { message, generation }: Printed) -> Checked {
    check_hosted(cx)?;
    let request = cx.threads.request(message).filter(|request| {
        request.delivery.generation == generation && inbox::may_be_taken_over(&cx, *request, &cx.caller.actor)
    });
    let is_free = request.is_some();
    then(move |tx| {
        if is_free {
            runs::end_runs_for(tx, message);
            tx.change_delivery(message, DeliveryChange::TakenOver(tx.me().clone()));
        }
    })
}

pub fn fail(cx: Context<'_>, Fail { request, cause }: &Fail) -> Checked {
    check_hosted(cx)?;
    let (number, miss) = (
        request.message,
        Miss { by: cx.me().clone(), cause: text::excerpt(cause, CAUSE_CHARS), at: cx.caller.now },
    );
    let is_mine = cx.threads.queued(number).is_some_and(|(message, delivery)| {
        delivery.generation == request.generation && inbox::addressee(&cx, message, delivery) == Some(cx.me())
    });
    then(move |tx| {
        if is_mine {
            tx.change_delivery(number, DeliveryChange::Failed(miss));
            tx.change_agent(tx.me(), AgentChange::Claim(None));
        }
    })
}

pub fn choose(cx: Context<'_>, signal: &PersonSignal, seat: ActorId) -> Checked {
    limits::check_serialized("the payload", signal)?;
    pass_to_seat(cx, signal, seat)
}

pub fn retry(cx: Context<'_>, id: &Label) -> Checked {
    let request = cx.threads.request_named(id)?;
    let Some(miss) = &request.delivery.failure else { return then(|_| {}) };
    cx.roster.check_takes_requests(Some(&miss.by), cx.me())?;
    emit([ThreadEvent::Delivery(request.number, DeliveryChange::Retried)])
}

/// A seat runs programs and reads files as its user, so it hears only people whom it serves.
pub fn pass_to_seat(cx: Context<'_>, signal: &PersonSignal, seat: ActorId) -> Checked {
    if !cx.is_present(&seat) {
        let refusal = Code::NotFound.because("that seat is not connected");
        return Err(refusal.hint("Open the plan's file with `planseat` again.").into());
    }
    cx.roster.check_serves(Some(&seat), cx.me())?;
    let envelope = Envelope::new(signal, Some(Address::Actor(seat)), cx.me(), cx.revision());
    then(|tx| tx.relay(envelope, ActorKind::Agent))
}

/// A turn cannot be had again, so its words always land. They say what of its change could not.
pub fn finish(cx: Context<'_>, Finish { respond, copy, goes_on }: &Finish) -> Checked {
    check_hosted(cx)?;
    let answered = answers::own_answer(cx, &respond.request)?.map(|(words, _)| words.to_owned());
    let request = match answered.is_some() {
        true => cx.threads.request_named(&respond.request)?,
        false => writes::answerable(cx, &respond.request)?,
    };
    let number = request.number;
    let (written, left_out) = match copy.as_ref().map(|copy| suggest(cx, copy, number)).transpose() {
        Ok(written) => {
            let left_out = written.iter().flat_map(|it| &it.left_out).map(String::as_str).collect::<Vec<_>>();
            let left_out = left_out.join("\n\n");
            (written.filter(|it| !it.events.is_empty()), left_out)
        }
        Err(CommandError::Refused(refusal)) => {
            (None, format!("Its changes were left out: {}.", refusal.message))
        }
        Err(other) => return Err(other),
    };
    let left_out = text::excerpt(&left_out, LEFT_OUT_CHARS);
    if answered.is_some() || *goes_on {
        let reason = answered.or(respond.why());
        return then(move |tx| {
            writes::land(tx, written.unwrap_or_default(), Some(number));
            amendments::explain_request(tx, number, reason);
            tx.emit_all((!left_out.is_empty()).then_some(ThreadEvent::Progress(number, left_out)));
        });
    }
    let mut words = respond.words()?;
    words.truncate(words.floor_char_boundary(limits::MESSAGE_BYTES - left_out.len() - 2));
    let text = Some([words, left_out].join("\n\n").trim().into());
    let respond = Respond { text, amend: true, reason: respond.why(), ..respond.clone() };
    let change = answers::respond_with(cx, request, &respond, written)?;
    then(|tx| drop(change(tx)))
}

fn suggest(
    cx: Context<'_>,
    EditedCopy { base, text }: &EditedCopy,
    request: MessageNumber,
) -> Result<Written, CommandError> {
    writes::check_may_write(cx, Mode::Suggest, true)?;
    let (author, amends) = (&writes::default_author(cx), cx.approval.get().is_some());
    cx.write_as(cx.me(), Action::Copy { base, text, author, amends }, Some(request))
}
