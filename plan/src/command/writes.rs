//! The commands that change the text. Who may write is decided here, and all else by the document.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    amendments,
    context::{Checked, Context, Transaction, then},
};
use crate::{
    document::{Action, Landing, Proposal, Written, markup},
    event::{Cause, DocumentEvent, ThreadEvent},
    ids::{Label, MessageNumber, Revision},
    limits,
    refusal::{Code, Refusal},
    text::Op,
    threads::Request,
    values::{Role, SuggestionState, VersionCause},
    view::inbox,
    wire::{Applied, Apply, Change, Decision, Mode, Suggest, SuggestForm, Suggested},
};

pub fn type_in(cx: Context<'_>, revision: Revision, op: &Op) -> Checked {
    let Some((client, seq)) = cx.caller.frame.clone().filter(|_| cx.is_person()) else {
        return Err(Code::Forbidden
            .because("an agent writes with `suggest` and `apply`, not with operations")
            .into());
    };
    cx.approval.check_editable()?;
    let op = cx.document.transformed(revision, op)?;
    let edit = Arc::new(cx.document.editing(cx.me().clone(), op, Cause::Typed(client, seq), cx.caller.now));
    then(move |tx| {
        tx.emit(DocumentEvent::Edited(edit.clone()));
        tx.emit_all(tx.document.after_typing(&edit.op));
        tx.follow_up(&edit);
    })
}

pub fn suggest(cx: Context<'_>, input: &Suggest) -> Checked<Suggested> {
    let form = input.form()?;
    cx.working_agent()?;
    check_may_write(cx, Mode::Suggest, input.amend)?;
    let author = input.author.as_deref().map_or_else(|| Ok(default_author(cx)), checked_author)?;
    let landing = Landing::Suggest { author: &author, id: input.id.as_ref() };
    let (action, request, withdrawn) = match form {
        SuggestForm::Change(change @ Change::Selection { request, .. }) => {
            (Action::Change(proposal(cx, change)?, landing), Some(answerable(cx, request)?.number), None)
        }
        SuggestForm::Change(change) => (Action::Change(proposal(cx, change)?, landing), cx.claim(), None),
        SuggestForm::Revise { id, text } => {
            let request = cx.claim().or_else(|| cx.document.suggestions().get(&id.as_text())?.request);
            (Action::Revise { id, text, landing }, request, Some(id.clone()))
        }
    };
    let written = amendments::write(cx, input.amend, action, request)?;
    let revised = withdrawn.as_ref().and_then(|id| cx.approval.get()?.reason_for(id));
    let reason = input.reason.clone().or(revised.map(Into::into));
    then(move |tx| {
        let ids = land(tx, written, request).suggestions;
        amendments::explain(tx, ids.clone(), reason);
        Suggested { revision: tx.revision(), ids, withdrawn }
    })
}

pub fn apply(cx: Context<'_>, input: &Apply) -> Checked<Applied> {
    let change = input.change()?;
    if let Some(undone) = cx.working_agent()?.seat.undone_run.and_then(|run| cx.document.runs().get(run)) {
        let run = Some(undone.label.clone());
        let applied = Applied { revision: cx.revision(), run, already_undone: true, ..Applied::default() };
        return then(|_| applied);
    }
    check_may_write(cx, Mode::Apply, false)?;
    let request = cx.claim();
    let written = cx.write(Action::Change(proposal(cx, change)?, Landing::Apply), request)?;
    then(move |tx| {
        let Written { run, ranges, diff, .. } = land(tx, written, request);
        Applied { revision: tx.revision(), run, ranges, diff, already_undone: false }
    })
}

/// `verdict` is pending to take a decision back.
pub fn decide(cx: Context<'_>, decision: Decision, verdict: SuggestionState) -> Checked {
    let Decision { id, ids, reason, force } = decision;
    let reason = reason.filter(|reason| !reason.trim().is_empty());
    limits::check_message("the reason", reason.as_deref().unwrap_or_default())?;
    let force = force == Some(true) && verdict == SuggestionState::Accepted;
    let suggestions = cx.document.suggestions();
    let may_be_closed =
        |id: &Label| verdict == SuggestionState::Pending || (force && suggestions.is_closed_as_outdated(id));
    match (&id, &ids) {
        (Some(id), _) if !may_be_closed(id) => drop(cx.document.mark(id)?),
        (None, None) => return Err(Code::InvalidInput.because("payload: missing field `id`").into()),
        // Of several, someone else may just have settled a few.
        _ => {}
    }
    let ids: BTreeSet<Label> = id.into_iter().chain(ids.into_iter().flatten()).collect();
    if suggestions.open_count() == 0 && !ids.iter().any(may_be_closed) {
        return then(|_| {});
    }
    let action = match verdict {
        SuggestionState::Accepted => Action::Accept { ids: &ids, force },
        SuggestionState::Pending => Action::Reopen(&ids),
        _ => Action::Reject { ids: &ids, reason: reason.as_deref() },
    };
    if cx.approval.get().is_some() && ids.iter().all(|id| cx.document.mark(id).is_ok() || !may_be_closed(id))
    {
        return amendments::decide(cx, action, reason.clone());
    }
    let written = cx.write(action, None)?;
    then(move |tx| {
        if force {
            tx.make_version(VersionCause::Replaced);
        }
        tx.land(written);
    })
}

/// Brings back an earlier text as a new change, which is a run that can be undone.
pub fn restore(cx: Context<'_>, name: &str) -> Checked {
    cx.approval.check_editable()?;
    let wanted = cx.document.text_ref(name)?;
    let landing = Landing::Reviewed { prefix: "restore", step: &format!("Restored {}", wanted.name()) };
    let written =
        cx.write(Action::Change(Proposal::Restore(&cx.document.text_of(wanted)?), landing), None)?;
    then(|tx| {
        if !written.events.is_empty() {
            tx.make_version(VersionCause::Replaced);
        }
        tx.land(written);
        tx.make_version(VersionCause::Restore);
    })
}

/// Makes an agent's write. One that is a whole run makes a version.
pub fn land(tx: &mut Transaction<'_>, written: Written, request: Option<MessageNumber>) -> Written {
    let written = land_for(tx, written, request);
    if written.is_own_run {
        tx.make_version(VersionCause::Run);
    }
    written
}

/// Makes a write, and notes it as work on the request.
pub fn land_for(tx: &mut Transaction<'_>, written: Written, request: Option<MessageNumber>) -> Written {
    let changed = !written.events.is_empty();
    let written = tx.land(written);
    if let Some(request) = request.filter(|_| changed) {
        tx.emit(ThreadEvent::Landed {
            request,
            suggestions: written.suggestions.clone(),
            run: written.run.clone(),
        });
        tx.note_activity(request);
    }
    written
}

pub fn check_may_write(cx: Context<'_>, mode: Mode, amend: bool) -> Result<(), Refusal> {
    let agent = cx.working_or_seatless()?;
    if mode == Mode::Apply && agent.is_some_and(|agent| agent.role == Role::Helper) {
        return Err(cx
            .roster
            .not_primary("a helper, which suggests but does not apply")
            .hint("Use `suggest`."));
    }
    cx.approval.check_not_done()?;
    match cx.approval.check_editable() {
        Err(frozen) if amend && mode == Mode::Apply => {
            return Err(frozen.hint("An amendment is only ever suggested. Leave `mode` out."));
        }
        // It is no part of any earlier work that was stopped or taken back.
        Err(_) if amend => return Ok(()),
        editable => editable?,
    }
    if let Some(run) = agent.and_then(|agent| cx.document.runs().get(agent.seat.stopped_run?)) {
        return Err(run.stopped());
    }
    // A write that names no request is for the last claim, until the agent asks for the next.
    match cx.last_claim().filter(|request| request.delivery.is_taken_back()) {
        Some(request) => Err(Code::RequestGone
            .because(format!("request {} was taken back", request.prompt.id))
            .hint("Drop the work for it. If this write was for something else, send it again.")),
        None => Ok(()),
    }
}

/// An agent that has the id wrong is told the right one.
pub fn request_meant<'a>(cx: Context<'a>, id: &Label) -> Result<Request<'a>, Refusal> {
    let held = cx.last_claim().filter(|held| held.delivery.is_open());
    cx.plan.threads.request_named(id).map_err(|unknown| match held {
        Some(held) => unknown.hint(format!("The request that you hold has the id {}.", held.prompt.id)),
        None => unknown,
    })
}

/// The request with this id, if the caller may still answer it.
pub fn answerable<'a>(cx: Context<'a>, id: &Label) -> Result<Request<'a>, Refusal> {
    let request @ Request { message, delivery, .. } = request_meant(cx, id)?;
    let is_mine = match cx.working_or_seatless()? {
        Some(agent) => cx.roster.recipient(delivery.to.as_ref()) == Some(agent),
        None => inbox::is_free_of_seats(&cx, delivery, &cx.caller.present),
    };
    let why = match request.answer {
        _ if delivery.is_taken_back() => "was taken back",
        Some(_) => "is already answered",
        None if !is_mine => "is another agent's",
        None if !cx.roster.actor_serves(&cx.caller.actor, &message.from) => {
            "is from someone whom this agent does not serve"
        }
        None if delivery.was_taken_from(cx.me()) => {
            "was handed on since this agent took it; `signals` prints it again"
        }
        None => return Ok(request),
    };
    let refusal = Code::RequestGone.because(format!("request {id} {why}"));
    Err(match cx.roster.agent(cx.me()) {
        Some(_) => refusal,
        None => refusal.hint(
            "A capture answers all that `revise` has printed, so respond before you capture. Run `planseat \
             revise` for what is still open.",
        ),
    })
}

pub fn proposal<'a>(cx: Context<'a>, change: Change<'a>) -> Result<Proposal<'a>, Refusal> {
    Ok(match change {
        Change::Quotes(edits) => Proposal::Quotes(edits),
        Change::Range { base, rebase, range, text } => Proposal::Range { base, rebase, range, text },
        Change::Document { base, rebase, text } => Proposal::Document { base, rebase, text },
        Change::Candidate(candidate) => {
            Proposal::Candidate { base: candidate.revision, text: &candidate.document }
        }
        Change::Selection { request: id, text } => {
            let request = answerable(cx, id)?;
            let range = cx.selection(request).ok_or_else(|| {
                Code::InvalidInput
                    .because(format!("request {id} has no selection"))
                    .hint("Address the text with `edits`.")
            })?;
            Proposal::Selection { range, seen: request.delivery.selection.as_ref(), text }
        }
    })
}

pub fn landing(mode: Mode, author: &str) -> Landing<'_> {
    match mode {
        Mode::Suggest => Landing::Suggest { author, id: None },
        Mode::Apply => Landing::Apply,
    }
}

pub fn default_author(cx: Context<'_>) -> String {
    author_named(&cx.roster.told_apart(cx.caller.actor.clone()).name)
}

/// A label that can stand in a trailer.
pub fn author_named(name: &str) -> String {
    name.replace(|it: char| it.is_control() || "{}~".contains(it), " ")
        .chars()
        .take(limits::NAME_CHARS)
        .collect()
}

fn checked_author(author: &str) -> Result<String, Refusal> {
    markup::check_plain("the author", author)?;
    if author.contains(char::is_control) || !(1..=limits::NAME_CHARS).contains(&author.chars().count()) {
        let message = format!("author: expected one line of 1 to {} characters", limits::NAME_CHARS);
        return Err(Code::InvalidInput.because(message));
    }
    Ok(author.into())
}
