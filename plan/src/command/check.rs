//! Having an agent hold the work against the approved plan.

use super::{
    context::{Checked, Context, Transaction, then},
    hosting,
    post::{self, NewRequest},
};
use crate::{
    event::{Prompt, ThreadEvent},
    ids::ActorId,
    refusal::Code,
    threads::Comment,
    values::{CommentState, RequestKind},
    wire::NewCheck,
};

pub fn request(cx: Context<'_>, NewCheck { id, agent }: NewCheck, to: Option<ActorId>) -> Checked {
    cx.approval.check_approved("have its work checked")?;
    cx.approval.check_not_done()?;
    let earlier = cx.threads.open_requests().find(|request| request.prompt.kind == RequestKind::Check);
    if earlier.is_some_and(|it| it.delivery.failure.is_none()) {
        let refusal = Code::Conflict.because("a check is under way");
        return Err(refusal.hint("Wait for it, or take it back on the Activity tab.").into());
    }
    let (failed, hosted) = (earlier.map(|it| it.number), hosting::checked_name(agent)?);
    let prompt =
        Prompt { to: to.filter(|_| hosted.is_none()), hosted, ..Prompt::new(id, RequestKind::Check) };
    let request =
        post::check_deliverable(cx, NewRequest::new(cx, "Check the work against the plan".into(), prompt))?;
    then(move |tx| {
        failed.into_iter().for_each(|number| post::withdraw(tx, number));
        post::post_request(tx, request);
    })
}

/// Resolves these findings, unless the person has written something in one that is still to be sent.
pub fn resolve_findings(tx: &mut Transaction<'_>, wanted: impl Fn(&Comment) -> bool) {
    let findings =
        tx.threads.open_comments().filter(|it| it.verdict.is_some() && it.state == CommentState::Sent);
    let resolved =
        findings.filter(|it| wanted(it)).map(|it| ThreadEvent::Comment(it.number, CommentState::Resolved));
    tx.emit_all(resolved.collect::<Vec<_>>());
}
