//! Changes to an approved plan. It is approved with no suggestion open, so each that it has is an amendment.

use std::collections::BTreeSet;

use super::{
    context::{Checked, Context, Transaction, then},
    post, writes,
};
use crate::{
    document::{Action, Mark, Written},
    error::CommandError,
    event::{ApprovalEvent, DocumentEvent, Notification},
    ids::{Label, MessageNumber, Revision},
    limits,
    plan::Plan,
    refusal::Code,
    text::{self, Range, Replacement, diff},
    values::{Amendment, SuggestionState, VersionCause},
    wire::NewAmendment,
};

const HALF_CHARS: usize = 400;
const REASON_CHARS: usize = 1_000;

/// An agent's write, which on an approved plan must say that it amends.
pub fn write(
    cx: Context<'_>,
    amend: bool,
    action: Action<'_>,
    request: Option<MessageNumber>,
) -> Result<Written, CommandError> {
    if amend { cx.write_as(cx.me(), action, request) } else { cx.write(action, request) }
}

/// On a draft they are ordinary suggestions, and have no reason.
pub fn explain(tx: &mut Transaction<'_>, suggestions: Vec<Label>, reason: Option<String>) {
    if tx.approval.get().is_some() && !suggestions.is_empty() {
        let reason = reason.map(|it| text::excerpt(it.trim(), REASON_CHARS)).filter(|it| !it.is_empty());
        tx.emit(ApprovalEvent::Proposed { suggestions, reason });
    }
}

/// Gives the reason to a request's open amendments that have none, such as those that its agent saved in the file.
pub fn explain_request(tx: &mut Transaction<'_>, request: MessageNumber, reason: Option<String>) {
    let Some(approved) = tx.approval.get() else { return };
    let marks = tx.document.marks().into_iter().map(|mark| mark.suggestion);
    let unexplained = marks.filter(|it| it.request == Some(request) && approved.reason_for(&it.id).is_none());
    explain(tx, unexplained.map(|it| it.id.clone()).collect(), reason);
}

/// A person's own, which on a draft is an ordinary suggestion. It covers only the stretch in which the words differ.
pub fn propose(cx: Context<'_>, NewAmendment { range, text, reason }: NewAmendment, at: Revision) -> Checked {
    cx.approval.check_not_done()?;
    limits::check_message("the reason", reason.as_deref().unwrap_or_default())?;
    limits::check_message("the new text", &text)?;
    let range = cx.document.since(at)?.locate(range)?;
    let words = diff::replacements(&cx.document.slice(range), &text);
    let Some((first, last)) = words.first().zip(words.last()) else {
        return Err(Code::InvalidInput.because("the new words are the same as the old").into());
    };
    let differing = Range::new(first.range.from, last.range.to);
    let len = text.chars().count().saturating_sub(range.len() - differing.len());
    let new: String = text.chars().skip(differing.from).take(len).collect();
    let change = Replacement::new(differing.offset_by(range.from), new);
    let written =
        cx.write_as(cx.me(), Action::Propose { change: &change, author: &writes::default_author(cx) }, None)?;
    then(|tx| {
        let suggestions = tx.land(written).suggestions;
        explain(tx, suggestions, reason);
    })
}

/// The open amendments that the plan's file does not hold.
pub fn unsaved(plan: &Plan) -> BTreeSet<Label> {
    let Some(approved) = plan.approval.get() else { return BTreeSet::new() };
    let saved: BTreeSet<&Label> =
        plan.file.left_by(plan.file.digest(), None).flat_map(|it| &it.own).collect();
    let open = plan.document.marks().into_iter().map(|mark| &mark.suggestion.id);
    open.filter(|id| approved.was_proposed(id) && !saved.contains(id)).cloned().collect()
}

/// Makes a decision on amendments, and tells the agent.
pub fn decide(cx: Context<'_>, action: Action<'_>, reason: Option<String>) -> Checked {
    let written = cx.write_as(cx.me(), action, None)?;
    let (mut accepted, mut rejected, mut proposer) = (Vec::new(), Vec::new(), None);
    for event in &written.events {
        let DocumentEvent::Settled(id, state) = event else { continue };
        let Ok(mark) = cx.document.mark(id) else { continue };
        let agent = mark.suggestion.actor.as_ref().filter(|actor| cx.roster.is_agent(actor));
        if *state == SuggestionState::Accepted {
            accepted.push(describe(&cx, &mark));
        // A save that is taken for the person's may be their agent's.
        } else if agent.is_some() || cx.approval.get().is_some_and(|it| !it.was_proposed(id)) {
            proposer = proposer.or(agent.cloned());
            rejected.push(describe(&cx, &mark));
        }
    }
    then(move |tx| {
        tx.land(written);
        let told = |all: &[Amendment]| all.iter().take(limits::TOLD_AMENDMENTS).cloned().collect();
        if !accepted.is_empty() {
            let (revision, amendments) = (tx.revision(), told(&accepted));
            tx.make_version(VersionCause::Approval);
            tx.emit_all([ApprovalEvent::Accepted(accepted), ApprovalEvent::Amended(revision)]);
            post::notify(tx, Notification::Amended { revision, amendments });
        }
        if !rejected.is_empty() {
            post::notify(
                tx,
                Notification::AmendmentsRejected { amendments: told(&rejected), reason, proposer },
            );
        }
    })
}

fn describe(plan: &Plan, Mark { suggestion, layout }: &Mark<'_>) -> Amendment {
    let [old, new] =
        [layout.old, layout.new].map(|half| text::excerpt(&plan.document.half(half), HALF_CHARS));
    Amendment {
        id: suggestion.id.clone(),
        section: plan.document.clean().section_at(layout.range.from),
        old,
        new,
        reason: plan.approval.get().and_then(|it| it.reason_for(&suggestion.id)).map(Into::into),
    }
}
