//! Putting a message in the queue for an agent, and withdrawing it.

use super::context::{Context, Transaction};
use crate::{
    event::{AnchorKey, Content, DeliveryChange, DocumentEvent, Notification, Post, Prompt, ThreadEvent},
    ids::{ActorId, MessageNumber},
    limits,
    refusal::{Code, Refusal},
    text::{self, Range},
    threads::Request,
    values::{CommentState, RequestKind},
    view::inbox,
};

/// A request that has yet to be posted.
pub struct NewRequest {
    pub from: ActorId,
    pub text: String,
    /// Its selection at the head. Without one, it takes over that of the request that it continues.
    pub range: Option<Range>,
    pub prompt: Prompt,
}

/// One that has passed [`check`].
pub struct CheckedRequest {
    request: NewRequest,
    thread: Option<MessageNumber>,
}

impl NewRequest {
    pub fn new(cx: Context<'_>, text: String, prompt: Prompt) -> Self {
        Self { from: cx.me().clone(), text, range: None, prompt }
    }
}

/// `promised` counts what will become requests later.
pub fn check_room(cx: Context<'_>, promised: usize) -> Result<(), Refusal> {
    if cx.threads.open_request_count() + promised < limits::OPEN_REQUESTS {
        return Ok(());
    }
    let message = format!("this plan has {} open requests, which is the limit", limits::OPEN_REQUESTS);
    Err(Code::TooLarge.because(message).hint("Wait for answers, or take some back."))
}

/// Fills in what the request takes from its thread and from the text.
pub fn check(cx: Context<'_>, mut request: NewRequest) -> Result<CheckedRequest, Refusal> {
    let prompt = &mut request.prompt;
    limits::check_message("the prompt", &request.text)?;
    limits::check_message("the section", prompt.section.as_deref().unwrap_or_default())?;
    let earlier = prompt.continues.as_ref().map(|id| cx.plan.threads.request_named(id)).transpose()?;
    // The answer to a question about the tasks asks for them again.
    let asked_about_tasks =
        |earlier: Request| earlier.is_breakdown() && cx.threads.questions().contains(&earlier.number);
    if earlier.is_some_and(asked_about_tasks) && cx.approval.get().is_some() {
        (prompt.kind, prompt.revision) = (RequestKind::Breakdown, Some(cx.revision()));
    }
    if !cx.threads.is_request_id_free(&prompt.id, prompt.kind) {
        return Err(Code::DuplicateId.because(format!("there is already a request {}", prompt.id)));
    }
    check_room(cx, 0)?;
    if let Some(earlier) = earlier {
        let helper = earlier.delivery.agent.as_ref().filter(|agent| cx.roster.helper(agent).is_some());
        prompt.code = prompt.code.take().or_else(|| earlier.prompt.code.clone());
        (prompt.to, prompt.anchor) = (prompt.to.take().or(helper.cloned()), earlier.prompt.anchor);
    }
    let is_free = prompt.hosted.is_none() && prompt.order.is_none() && !cx.roster.is_agent(&request.from);
    if let Some(builder) = inbox::builder(&cx).filter(|builder| is_free && cx.is_present(builder))
        && prompt.kind != RequestKind::Breakdown
        && cx.roster.serves(builder, &request.from)
    {
        // A reply to an agent stays with it.
        let is_new = earlier.is_none_or(|earlier| earlier.prompt.kind == RequestKind::Build);
        prompt.to = prompt.to.take().or(is_new.then(|| builder.clone()));
        let goes_on = earlier.is_some() && is_new && prompt.to.as_ref() == Some(builder);
        if goes_on && prompt.kind == RequestKind::Task && !cx.approval.is_done() {
            prompt.kind = RequestKind::Build;
        }
    }
    if let Some(range) = request.range.or_else(|| cx.selection(earlier?)) {
        let selected = cx.document.slice(range);
        prompt.selection = Some(cx.document.seen(range));
        prompt.quote.get_or_insert_with(|| text::excerpt(&selected, limits::QUOTE_CHARS));
    }
    Ok(CheckedRequest { request, thread: earlier.map(|earlier| earlier.message.thread) })
}

/// Like [`check`], and refuses a request that no agent would be given.
pub fn check_deliverable(cx: Context<'_>, request: NewRequest) -> Result<CheckedRequest, Refusal> {
    let checked = check(cx, request)?;
    cx.roster.check_takes_requests(checked.request.prompt.to.as_ref(), cx.me())?;
    Ok(checked)
}

pub fn post_request(
    tx: &mut Transaction<'_>,
    CheckedRequest { request, thread }: CheckedRequest,
) -> MessageNumber {
    let NewRequest { from, text, range, mut prompt } = request;
    prompt.anchor = range.map(|_| tx.threads.next_number()).or(prompt.anchor);
    post(tx, Post { thread, from, text, content: Content::Request(prompt.into()) }, range)
}

/// With a range, the message is anchored there.
pub fn post(tx: &mut Transaction<'_>, post: Post, range: Option<Range>) -> MessageNumber {
    let number = tx.threads.next_number();
    tx.emit_all(range.map(|range| DocumentEvent::Anchored(AnchorKey::Message(number), range)));
    tx.emit(ThreadEvent::Posted(post.into()));
    number
}

pub fn notify(tx: &mut Transaction<'_>, notification: Notification) {
    let content = Content::Notification(notification);
    post(tx, Post { thread: None, from: tx.me().clone(), text: String::new(), content }, None);
}

/// Takes an open message out of the queue for good. The comments of a review are unsent again.
pub fn withdraw(tx: &mut Transaction<'_>, number: MessageNumber) {
    tx.change_delivery(number, DeliveryChange::TakenBack);
    let review = tx.threads.request(number).and_then(|request| request.prompt.review.as_ref());
    let unsent: Vec<ThreadEvent> = (review.iter().flat_map(|review| &review.comments))
        .filter_map(|comment| tx.threads.comment(*comment))
        .filter(|comment| comment.state == CommentState::Sent && comment.reviews.last() == Some(&number))
        .map(|comment| ThreadEvent::Comment(comment.number, CommentState::Unsent))
        .collect();
    tx.emit_all(unsent);
}
