//! Approving a plan, reporting on it, and reopening it.

use super::{
    context::{Checked, Context, Transaction, emit, then},
    post,
};
use crate::{
    document::Action,
    event::{ApprovalEvent, DocumentEvent, Notification, RunChange, ThreadEvent},
    ids::Revision,
    limits,
    refusal::{Code, Refusal},
    threads::{Delivery, Message},
    values::{CommentState, Report, RequestKind, VersionCause, WorkMode},
    view,
    wire::Blocker,
};

pub fn approve(cx: Context<'_>, revision: Revision, note: Option<String>, mode: Option<WorkMode>) -> Checked {
    cx.approval.check_editable()?;
    let note = note.filter(|note| !note.trim().is_empty());
    limits::check_message("the note", note.as_deref().unwrap_or_default())?;
    check_unblocked(view::blockers(&cx))?;
    cx.document
        .check_current(revision)
        .map_err(|stale| stale.hint("Read what changed, then approve again."))?;
    then(move |tx| freeze(tx, note, mode))
}

/// It settles what only waited for the person's nod: finished runs, and comments that the agent has answered.
/// Anything else would be lost, so it still blocks.
pub fn approve_in_harness(cx: Context<'_>) -> Checked {
    if !cx.is_person() {
        return Err(Code::Forbidden.because("only a person may approve a plan").into());
    }
    cx.approval.check_editable()?;
    let (mut runs, mut comments, mut others) = (Vec::new(), Vec::new(), Vec::new());
    let answered = |id| {
        let comment = cx.threads.comment_named(id).ok().filter(|it| it.state != CommentState::Unsent)?;
        cx.threads.request(*comment.reviews.last()?)?.answer.map(|_| comment.number)
    };
    let blockers = view::blockers(&cx);
    for blocker in &blockers {
        match blocker {
            Blocker::Run { number, working: false, .. } => runs.push(*number),
            Blocker::Comment { id } if answered(id).is_some() => comments.extend(answered(id)),
            other => others.push(other.clone()),
        }
    }
    check_unblocked(others)?;
    then(|tx| {
        tx.emit_all(runs.into_iter().map(|run| DocumentEvent::Run(run, RunChange::Reviewed)));
        tx.emit_all(
            comments.into_iter().map(|comment| ThreadEvent::Comment(comment, CommentState::Resolved)),
        );
        freeze(tx, None, None);
    })
}

fn check_unblocked(blockers: Vec<Blocker>) -> Result<(), Refusal> {
    if blockers.is_empty() {
        return Ok(());
    }
    let message = format!("the plan cannot be approved yet: {} left to settle", blockers.len());
    Err(Code::ApprovalBlocked.because(message).with("blockers", blockers))
}

fn freeze(tx: &mut Transaction<'_>, note: Option<String>, mode: Option<WorkMode>) {
    let revision = tx.revision();
    // Only reviews can be open, and their comments are all resolved.
    withdraw_all(tx, |message, _| message.prompt().is_some());
    tx.emit_all(tx.threads.questions().clone().into_iter().map(ThreadEvent::QuestionDismissed));
    tx.make_version(VersionCause::Approval);
    tx.emit(ApprovalEvent::Approved { by: tx.me().clone(), revision, note: note.clone(), mode });
    post::notify(tx, Notification::Approved { revision, note });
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
