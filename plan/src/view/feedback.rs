//! The queue as an agent with no seat reads it, with all else that has happened since it last sent the plan.

use super::{inbox, prose, remarks, rewrites::rewrites, summary::title};
use crate::{
    error::CommandError,
    ids::ActorId,
    limits,
    plan::Plan,
    threads::Request,
    values::{Actor, CommentState, RequestKind},
    wire::{Feedback, Printed, Remark},
};

/// The reader's agent will act on it, so it holds only what people whom the reader serves have sent.
pub fn feedback(plan: &Plan, reader: &Actor, present: &[ActorId]) -> Result<Feedback, CommandError> {
    let (document, threads, round) = (&plan.document, &plan.threads, plan.origin.round());
    let approval = plan.approval.get();
    let is_served = |sender: &ActorId| plan.roster.actor_serves(reader, sender);
    let (mut comments, mut earlier, mut unsent) = (Vec::new(), Vec::new(), 0);
    for comment in threads.open_comments() {
        let mut reviews = comment.reviews.iter().rev().filter_map(|review| threads.request(*review));
        let review =
            reviews.find(|review| !review.delivery.is_taken_back() && is_served(&review.message.from));
        let is_withheld = comment.reviews.last() != review.as_ref().map(|review| &review.number);
        unsent += usize::from(comment.state == CommentState::Unsent || is_withheld);
        let Some(review) = review else { continue };
        let remark = remarks::of_comment(plan, comment, review.number, |reply| is_served(&reply.from));
        let last_word = review.answer.unwrap_or(review.message).number;
        if review.delivery.is_open() || (approval.is_none() && last_word.index() >= round.messages) {
            comments.push(remark);
        } else if approval.is_none() && remark.quote.is_some() && remark.now.is_none() {
            earlier.push(remark);
        }
    }
    comments.sort_by_key(|comment| comment.place.lines);

    let waiting: Vec<Request> = inbox::of_reader(plan, reader, present).collect();
    // The next capture answers a review, and an approved plan has none.
    let requests = waiting.iter().filter(|request| request.prompt.review.is_none() || approval.is_some());
    let rejections = document.suggestions().rejections().iter().skip(round.rejections).flatten();
    let amendments = approval.map_or(&[][..], |it| &it.amendments);
    let remark = |request: &Request<'_>| match request.prompt.kind {
        RequestKind::Check => Remark { text: prose::CHECK.into(), ..remarks::of_request(plan, *request) },
        _ => remarks::of_request(plan, *request),
    };
    Ok(Feedback {
        images: Vec::new(),
        title: title(plan),
        state: plan.state(),
        version: document.versions().latest().map(|latest| latest.name()).unwrap_or_default(),
        parent: document
            .versions()
            .all()
            .get(round.version)
            .filter(|_| round.unmerge.is_none())
            .map(|it| it.name()),
        revision: plan.revision(),
        approved_at: approval.map(|it| it.at),
        approval_note: approval.filter(|it| is_served(&it.by)).and_then(|it| it.note.clone()),
        work_mode: approval.filter(|it| is_served(&it.by)).and_then(|it| it.mode),
        approved_by_other: approval.filter(|it| !is_served(&it.by)).map(|it| plan.roster.name(&it.by).into()),
        builder: approval.and_then(|it| it.builder.clone()),
        amendments: amendments[amendments.len().saturating_sub(limits::TOLD_AMENDMENTS)..].into(),
        done: plan.approval.is_done(),
        rewrites: rewrites(plan)?,
        comments,
        requests: requests.map(remark).collect(),
        rejections: rejections
            .filter_map(|(rejection, _)| remarks::declined(plan, reader, rejection))
            .collect(),
        locks: remarks::locks(plan),
        earlier,
        unsent,
        printed: waiting
            .iter()
            .map(|it| Printed { message: it.number, generation: it.delivery.generation })
            .collect(),
    })
}
