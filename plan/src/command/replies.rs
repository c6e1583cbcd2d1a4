//! An agent's replies to the comments of a review, each with the changes that were made for it.

use super::{
    comments,
    context::{Context, Transaction},
};
use crate::{
    document::whole_lines,
    event::{Content, Post, ThreadEvent},
    ids::MessageNumber,
    limits,
    plan::Plan,
    refusal::Refusal,
    text::{self, Range},
    threads::Request,
    values::{CommentState, QuotedEdit, ReplyChange},
    wire::{Mode, Respond},
};

const MOST_CHANGES: usize = 20;
const CHANGE_CHARS: usize = 400;

pub struct CheckedReply {
    comment: MessageNumber,
    text: String,
    /// The lines of the clean text that its suggested edits quote.
    quoted: Vec<Range>,
    /// Its edits, if they are made at once.
    applied: Vec<QuotedEdit>,
}

/// A comment that was deleted after the review was sent gets no reply.
pub fn check(cx: Context<'_>, request: Request<'_>, input: &Respond) -> Result<Vec<CheckedReply>, Refusal> {
    limits::check_list("replies", &input.replies)?;
    let sent = request.prompt.review.iter().flat_map(|review| &review.comments);
    let mut deleted: Vec<_> = sent.filter_map(|number| cx.threads.comment(*number)).collect();
    deleted.retain(|comment| comment.state == CommentState::Deleted);
    let mut checked = Vec::new();
    for reply in input.replies.iter().filter(|it| deleted.iter().all(|gone| gone.id != it.comment)) {
        let comment = cx.threads.comment_named(&reply.comment)?;
        comments::check_reply(cx, comment, &reply.text)?;
        let (mut quoted, mut applied) = (Vec::new(), Vec::new());
        match input.mode {
            _ if reply.edits.is_empty() => {}
            Mode::Apply => applied.clone_from(&reply.edits),
            Mode::Suggest => {
                let found = cx.document.find_quotes(&reply.edits)?;
                quoted.extend(found.into_iter().map(|(place, _)| cx.document.clean().to_clean(place)));
            }
        }
        checked.push(CheckedReply { comment: comment.number, text: reply.text.clone(), quoted, applied });
    }
    Ok(checked)
}

/// Call once the response's change has landed.
pub fn post(tx: &mut Transaction<'_>, request: MessageNumber, replies: Vec<CheckedReply>) {
    let Some(request) = tx.threads.request(request).filter(|_| !replies.is_empty()) else { return };
    let mut changes = suggested(tx, request, &replies);
    let runs = tx.document.runs().all().iter().rev().take_while(|run| run.at >= request.message.at);
    let runs = runs.filter(|run| run.request == Some(request.number)).map(|run| run.number).collect();
    let written: Vec<Range> = tx.document.provenance().footprints(&runs).into_values().flatten().collect();
    for (reply, changes) in replies.iter().zip(&mut changes) {
        match reply.applied.as_slice() {
            [] => changes.extend(made_in_file(tx, reply, &written)),
            edits => changes.extend(edits.iter().map(|edit| change(None, &edit.quote, &edit.text))),
        }
        changes.truncate(MOST_CHANGES);
    }
    for (CheckedReply { comment, text, .. }, changes) in replies.into_iter().zip(changes) {
        let content = Content::Reply { by_agent: true, changes };
        tx.emit(ThreadEvent::Posted(
            Post { thread: Some(comment), from: tx.me().clone(), text, content }.into(),
        ));
    }
}

fn change(suggestion: Option<String>, old: &str, new: &str) -> ReplyChange {
    ReplyChange { suggestion, old: text::excerpt(old, CHANGE_CHARS), new: text::excerpt(new, CHANGE_CHARS) }
}

/// The lines of the clean text that a comment is on, with the line break after them.
fn lines_of(plan: &Plan, comment: MessageNumber) -> Option<Range> {
    let clean = plan.document.clean();
    let lines = whole_lines(clean.rope(), clean.to_clean(plan.document.anchor_of(comment)?));
    Some(Range::new(lines.from, lines.to + 1))
}

/// For each reply, the request's suggestions that its edits made, or else those on its comment's lines.
fn suggested(plan: &Plan, request: Request<'_>, replies: &[CheckedReply]) -> Vec<Vec<ReplyChange>> {
    let (document, mut changes) = (&plan.document, vec![Vec::new(); replies.len()]);
    let lines: Vec<Option<Range>> = replies.iter().map(|reply| lines_of(plan, reply.comment)).collect();
    for mark in request.work.suggestions.iter().filter_map(|id| document.mark(id).ok()) {
        let place = document.clean().to_clean(mark.layout.range);
        let meets = |range: Range| range.from <= place.to && place.from <= range.to;
        // New blocks go after the paragraph that was quoted.
        let is_from = |quoted: &Range| {
            let between = || text::slice(document.clean().rope(), Range::new(quoted.to, place.from));
            meets(*quoted)
                || (place.is_empty() && quoted.to < place.from && !between().trim_end().contains("\n\n"))
        };
        let nearest =
            |reply: &CheckedReply| reply.quoted.iter().filter(|it| is_from(it)).map(|it| it.from).max();
        let by_edit = (0..replies.len()).filter_map(|index| Some((nearest(&replies[index])?, index))).max();
        let is_on = |index: &usize| replies[*index].quoted.is_empty() && lines[*index].is_some_and(meets);
        let shown = change(
            Some(mark.suggestion.id.to_string()),
            &document.half(mark.layout.old),
            &document.half(mark.layout.new),
        );
        match by_edit {
            Some((_, index)) => changes[index].push(shown),
            None => (0..replies.len()).filter(is_on).for_each(|index| changes[index].push(shown.clone())),
        }
    }
    changes
}

/// What the request's runs wrote on a comment's lines.
fn made_in_file(plan: &Plan, reply: &CheckedReply, written: &[Range]) -> Vec<ReplyChange> {
    let (document, clean) = (&plan.document, plan.document.clean());
    let Some((anchor, lines)) = document.anchor_of(reply.comment).zip(lines_of(plan, reply.comment)) else {
        return Vec::new();
    };
    let quote = plan.threads.comment(reply.comment).and_then(|it| it.quote.as_deref()).unwrap_or_default();
    let (mut anchor, mut beside) = (clean.to_clean(anchor), Vec::new());
    let mut is_rewritten = false;
    for place in written.iter().map(|it| clean.to_clean(*it)) {
        if place.from <= anchor.to && anchor.from <= place.to {
            (anchor, is_rewritten) = (Range::new(anchor.from.min(place.from), anchor.to.max(place.to)), true);
        } else if place.from <= lines.to && lines.from < place.to {
            beside.push(change(None, "", &text::slice(clean.rope(), place)));
        }
    }
    let rewritten = is_rewritten.then(|| change(None, quote, &text::slice(clean.rope(), anchor)));
    rewritten.into_iter().chain(beside).filter(|it| it.old != it.new).collect()
}
