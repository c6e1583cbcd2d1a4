//! Approving a plan, reporting on it, and reopening it.

use super::{
    context::{Checked, Context, Transaction, emit, then},
    post,
};
use crate::{
    document::Action,
    event::{ApprovalEvent, Notification, ThreadEvent},
    ids::Revision,
    limits,
    refusal::Code,
    threads::{Delivery, Message},
    values::{Report, RequestKind, VersionCause},
    view,
};

pub fn approve(cx: Context<'_>, revision: Revision, note: Option<String>) -> Checked {
    cx.approval.check_editable()?;
    let note = note.filter(|note| !note.trim().is_empty());
    limits::check_message("the note", note.as_deref().unwrap_or_default())?;
    let blockers = view::blockers(&cx);
    if !blockers.is_empty() {
        let message = format!("the plan cannot be approved yet: {} left to settle", blockers.len());
        return Err(Code::ApprovalBlocked.because(message).with("blockers", blockers).into());
    }
    cx.document
        .check_current(revision)
        .map_err(|stale| stale.hint("Read what changed, then approve again."))?;
    then(move |tx| {
        // Only reviews can be open, and their comments are all resolved.
        withdraw_all(tx, |message, _| message.prompt().is_some());
        tx.emit_all(tx.threads.questions().clone().into_iter().map(ThreadEvent::QuestionDismissed));
        tx.make_version(VersionCause::Approval);
        tx.emit(ApprovalEvent::Approved { by: tx.me().clone(), revision, note: note.clone() });
        post::notify(tx, Notification::Approved { revision, note });
    })
}

/// No agent is then told to build the plan, or to break it into tasks.
pub fn reopen(cx: Context<'_>) -> Checked {
    if cx.approval.get().is_none() {
        return then(|_| {});
    }
    // Amendments are what the file holds already, and in a draft a save needs nobody's consent.
    let marks = cx.document.marks().into_iter().filter(|_| cx.file.link().is_some());
    let ids = marks.map(|mark| mark.suggestion.id.clone()).collect();
    let amended = cx.write_as(cx.me(), Action::Accept { ids: &ids, force: false }, None)?;
    then(|tx| {
        withdraw_all(tx, |message, delivery| match message.prompt() {
            Some(prompt) => prompt.kind == RequestKind::Breakdown && delivery.claim().is_none(),
            None => matches!(message.notification(), Some(Notification::Approved { .. })),
        });
        tx.emit(ApprovalEvent::Reopened);
        tx.land(amended);
        post::notify(tx, Notification::Reopened { revision: tx.revision() });
    })
}

fn withdraw_all(tx: &mut Transaction<'_>, wanted: impl Fn(&Message, &Delivery) -> bool) {
    let open = tx.threads.queue().filter(|(message, delivery)| wanted(message, delivery));
    for number in open.map(|(message, _)| message.number).collect::<Vec<_>>() {
        post::withdraw(tx, number);
    }
}

pub fn report(cx: Context<'_>, report: &Report) -> Checked {
    cx.working_agent()?;
    cx.check_no_lesser_seat()?;
    limits::check_message("the summary", &report.summary)?;
    cx.approval.check_approved("be reported on")?;
    emit([ApprovalEvent::Reported(report.clone())])
}
