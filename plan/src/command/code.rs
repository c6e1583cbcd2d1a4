//! Questions about the repository, which only pass through, and what people say about its lines and references.

use serde_json::json;

use super::context::{Checked, Context, emit, then};
use crate::{
    event::OriginEvent,
    ids::ActorId,
    limits,
    refusal::{Code, Refusal},
    values::{ActorKind, CodePlace},
    wire::{Address, CodeAnswer, CodeQuery, CodeRequest, Envelope, PersonSignal, WorkQuery},
};

const PATH_BYTES: usize = 4_096;

pub fn request(cx: Context<'_>, request: CodeRequest) -> Checked {
    let is_own_user = [cx.me(), &request.seat].contains(&cx.roster.owner(&request.seat));
    match &request.query {
        CodeQuery::Texts { texts } => limits::check_list("texts", texts)?,
        // A plan's page is its owner's to give out.
        CodeQuery::Open { .. } if !is_own_user => {
            return Err(Code::Forbidden
                .because("only the seat's own user may open its files as plans")
                .into());
        }
        // Other working trees and old commits hold code that the seat was not started to show.
        CodeQuery::Work { about: WorkQuery::Trees | WorkQuery::Compare { .. } } if !is_own_user => {
            return Err(Code::Forbidden
                .because("only the seat's own user may choose what is compared")
                .into());
        }
        query => limits::check_serialized("the query", query)?,
    }
    let seat = request.seat.clone();
    super::hosting::pass_to_seat(cx, &PersonSignal::AskForCode(request), seat)
}

/// A seat answers only people whom it serves.
pub fn answer(cx: Context<'_>, to: &ActorId, answer: &CodeAnswer) -> Checked {
    if cx.is_person() || !cx.roster.actor_serves(&cx.caller.actor, to) {
        return Err(Code::Forbidden
            .because("only a seat may answer, and only someone whom it serves")
            .into());
    }
    let signal = json!({ "kind": "code.answer", "payload": answer });
    let envelope = Envelope::new(&signal, Some(Address::Actor(to.clone())), cx.me(), cx.revision());
    then(|tx| tx.relay(envelope, ActorKind::Person))
}

pub fn confirm(cx: Context<'_>, text: String, right: bool) -> Checked {
    if text.is_empty() || text.len() > PATH_BYTES {
        return Err(Code::InvalidInput.because("payload.text: expected a reference").into());
    }
    let confirmed = cx.origin.confirmed();
    limits::check_count("confirmed references", confirmed.len() + usize::from(right))?;
    emit((confirmed.contains(&text) != right).then_some(OriginEvent::Confirmed(text, right)))
}

pub fn check_place(place: Option<&CodePlace>, has_range: bool) -> Result<(), Refusal> {
    let problem = match place {
        Some(_) if has_range => "give `range` or `code`, not both",
        Some(CodePlace { path, .. })
            if path.is_empty() || path.len() > PATH_BYTES || path.contains(char::is_control) =>
        {
            "path: expected the path of a file"
        }
        Some(CodePlace { lines: [first, last], .. }) if *first == 0 || first > last => {
            "lines: expected the first and the last, counting from 1"
        }
        _ => return Ok(()),
    };
    Err(Code::InvalidInput.because(problem))
}
