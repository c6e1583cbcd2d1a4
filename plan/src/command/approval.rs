//! Approving a plan, reporting on it, marking it done, and reopening it.

use super::{
    amendments, check,
    context::{Checked, Context, Transaction, emit, then},
    hosting,
    post::{self, NewRequest},
    requests,
};
use crate::{
    document::Action,
    event::{ApprovalEvent, DocumentEvent, Notification, Prompt, RunChange, ThreadEvent},
    ids::Revision,
    limits,
    refusal::{Code, Refusal},
    threads::{Delivery, Message},
    values::{CommentState, Report, RequestKind, Verdict, VersionCause, WorkMode},
    view,
    wire::{Approve, Blocker},
};

/// `sent_at` is the signal's own revision.
pub fn approve(cx: Context<'_>, approve: Approve, sent_at: Revision) -> Checked {
    let Approve { revision, note, mode, builder } = approve;
    cx.approval.check_editable()?;
    let note = note.filter(|note| !note.trim().is_empty());
    limits::check_message("the note", note.as_deref().unwrap_or_default())?;
    check_unblocked(view::blockers(&cx))?;
    cx.document
        .check_current(revision.unwrap_or(sent_at))
        .map_err(|stale| stale.hint("Read what changed, then approve again."))?;
    let builder = hosting::checked_name(builder)?;
    let build = |hosted: &String| {
        let id = cx.threads.fresh_request_id("build");
        let prompt = Prompt { hosted: Some(hosted.clone()), ..Prompt::new(id, RequestKind::Build) };
        let words = ["Build the approved plan."].into_iter().chain(note.as_deref()).collect::<Vec<_>>();
        post::check_deliverable(cx, NewRequest::new(cx, words.join("\n\n"), prompt))
    };
    let build = builder.as_ref().map(build).transpose()?;
    then(move |tx| {
        freeze(tx, note, mode, builder);
        build.map(|build| post::post_request(tx, build));
    })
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
        freeze(tx, None, None, None);
    })
}

fn check_unblocked(blockers: Vec<Blocker>) -> Result<(), Refusal> {
    if blockers.is_empty() {
        return Ok(());
    }
    let message = format!("the plan cannot be approved yet: {} left to settle", blockers.len());
    Err(Code::ApprovalBlocked.because(message).with("blockers", blockers))
}

fn freeze(tx: &mut Transaction<'_>, note: Option<String>, mode: Option<WorkMode>, builder: Option<String>) {
    let revision = tx.revision();
    // Only reviews can be open, and their comments are all resolved.
    withdraw_all(tx, |message, _| message.prompt().is_some());
    tx.emit_all(tx.threads.questions().clone().into_iter().map(ThreadEvent::QuestionDismissed));
    tx.make_version(VersionCause::Approval);
    tx.emit(ApprovalEvent::Approved { by: tx.me().clone(), revision, note: note.clone(), mode, builder });
    post::notify(tx, Notification::Approved { revision, note });
}

/// No agent is then told to build the plan, or to break it into tasks.
pub fn reopen(cx: Context<'_>) -> Checked {
    if cx.approval.get().is_none() {
        return then(|_| {});
    }
    // In a draft a save needs nobody's consent. The other amendments stay, as suggestions.
    let unsaved = amendments::unsaved(&cx);
    let marks = cx.document.marks().into_iter().filter(|_| cx.file.link().is_some());
    let ids = marks.map(|mark| mark.suggestion.id.clone()).filter(|id| !unsaved.contains(id)).collect();
    let amended = cx.write_as(cx.me(), Action::Accept { ids: &ids, force: false }, None)?;
    then(|tx| {
        withdraw_all(tx, |message, delivery| match message.prompt() {
            Some(prompt) => prompt.kind == RequestKind::Breakdown && delivery.claim().is_none(),
            None => is_about_approval(message),
        });
        stop_all(tx, |prompt| matches!(prompt.kind, RequestKind::Build | RequestKind::Check));
        check::resolve_findings(tx, |finding| finding.verdict == Some(Verdict::Kept));
        tx.emit(ApprovalEvent::Reopened);
        tx.land(amended);
        post::notify(tx, Notification::Reopened { revision: tx.revision() });
    })
}

/// Whatever an agent is still doing for the plan is stopped.
pub fn finish(cx: Context<'_>) -> Checked {
    if cx.approval.check_approved("be marked done")?.is_done {
        return then(|_| {});
    }
    if cx.document.suggestions().open_count() > 0 {
        let refusal = Code::Conflict.because("an amendment still waits for a decision");
        return Err(refusal.hint("Accept or reject it first.").into());
    }
    then(|tx| {
        withdraw_all(tx, |message, _| is_about_approval(message));
        stop_all(tx, |_| true);
        tx.emit(ApprovalEvent::Done(true));
        post::notify(tx, Notification::Done(true));
    })
}

pub fn resume(cx: Context<'_>) -> Checked {
    if !cx.approval.is_done() {
        return then(|_| {});
    }
    then(|tx| {
        withdraw_all(tx, |message, _| is_about_approval(message));
        tx.emit(ApprovalEvent::Done(false));
        post::notify(tx, Notification::Done(false));
    })
}

/// Such a notification is out of date once the plan is reopened, marked done or resumed.
fn is_about_approval(message: &Message) -> bool {
    matches!(
        message.notification(),
        Some(Notification::Approved { .. } | Notification::Amended { .. } | Notification::Done(_))
    )
}

fn stop_all(tx: &mut Transaction<'_>, wanted: impl Fn(&Prompt) -> bool) {
    let open = tx.threads.open_requests().filter(|request| wanted(request.prompt));
    for number in open.map(|request| request.number).collect::<Vec<_>>() {
        requests::stop_work(tx, number);
    }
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
