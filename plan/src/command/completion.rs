//! Ghost text. Its signals are checked and passed on, and never stored.

use super::context::{Checked, Context, then};
use crate::{
    document::markup,
    ids::{ActorId, Revision},
    limits,
    text::Range,
    values::ActorKind,
    wire::{Address, AgentSignal, Completion, CompletionRequest, Envelope, PersonSignal},
};

pub fn request(
    cx: Context<'_>,
    request: CompletionRequest,
    revision: Revision,
    to: Option<ActorId>,
) -> Checked {
    cx.approval.check_editable()?;
    let revision = request.revision.unwrap_or(revision);
    if revision == cx.revision() {
        Range::at(request.position).check_within(cx.document.len())?;
    }
    pass_to_agent(cx, &PersonSignal::Complete(CompletionRequest { revision: Some(revision), ..request }), to)
}

pub fn pass_to_agent(cx: Context<'_>, signal: &PersonSignal, to: Option<ActorId>) -> Checked {
    limits::check_serialized("the payload", signal)?;
    cx.roster.check_takes_requests(to.as_ref(), cx.me())?;
    let Some(agent) = to.or_else(|| Some(cx.roster.primary()?.actor.clone())) else { return then(|_| {}) };
    let envelope = Envelope::new(signal, Some(Address::Actor(agent)), cx.me(), cx.revision());
    then(|tx| tx.relay(envelope, ActorKind::Agent))
}

pub fn offer(
    cx: Context<'_>,
    completion: &Completion,
    revision: Option<Revision>,
    to: Option<Address>,
) -> Checked {
    cx.working_agent()?;
    if revision.is_some_and(|revision| revision != cx.revision()) {
        return Err(completion.gone().into());
    }
    for text in completion.alternatives.iter().chain([&completion.text]) {
        limits::check_message("the completion", text)?;
        markup::check_plain("the completion", text)?;
    }
    let envelope = Envelope::new(&AgentSignal::Completion(completion.clone()), to, cx.me(), cx.revision());
    then(|tx| tx.relay(envelope, ActorKind::Person))
}
