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
        comments::check_reply(comment, &reply.text)?;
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
    let mut places = vec![Vec::new(); replies.len()];
    for place in written.into_iter().map(|it| tx.document.clean().to_clean(it)) {
        nearest_comments(tx, &replies, place).into_iter().for_each(|index| places[index].push(place));
    }
    for ((reply, places), changes) in replies.iter().zip(places).zip(&mut changes) {
        match reply.applied.as_slice() {
            [] => changes.extend(made_in_file(tx, reply.comment, places)),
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

fn meet(one: Range, other: Range) -> bool {
    one.from <= other.to && other.from <= one.to
}

/// In the clean text.
fn anchor_of(plan: &Plan, comment: MessageNumber) -> Option<Range> {
    Some(plan.document.clean().to_clean(plan.document.anchor_of(comment)?))
}

/// Of the replies that bring no edits, those whose comments are at a place, or else those on its lines.
fn nearest_comments(plan: &Plan, replies: &[CheckedReply], place: Range) -> Vec<usize> {
    let at = |place: Range| -> Vec<usize> {
        let is_there = |reply: &CheckedReply| {
            reply.quoted.is_empty() && anchor_of(plan, reply.comment).is_some_and(|it| meet(it, place))
        };
        (0..replies.len()).filter(|index| is_there(&replies[*index])).collect()
    };
    // New lines belong to the line above them.
    let reach = Range::new(place.from.saturating_sub(1), place.to);
    Some(at(place))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| at(whole_lines(plan.document.clean().rope(), reach)))
}

/// For each reply, the request's suggestions that its edits made, or else those at its comment.
fn suggested(plan: &Plan, request: Request<'_>, replies: &[CheckedReply]) -> Vec<Vec<ReplyChange>> {
    let (document, mut changes) = (&plan.document, vec![Vec::new(); replies.len()]);
    for mark in request.work.suggestions.iter().filter_map(|id| document.mark(id).ok()) {
        let place = document.clean().to_clean(mark.layout.range);
        // New blocks go after the paragraph that was quoted.
        let is_from = |quoted: &&Range| {
            let between = || text::slice(document.clean().rope(), Range::new(quoted.to, place.from));
            meet(**quoted, place)
                || (place.is_empty() && quoted.to < place.from && !between().trim_end().contains("\n\n"))
        };
        let nearest = |reply: &CheckedReply| reply.quoted.iter().filter(is_from).map(|it| it.from).max();
        let by_edit = (0..replies.len()).filter_map(|index| Some((nearest(&replies[index])?, index))).max();
        let [old, new] = [mark.layout.old, mark.layout.new].map(|half| document.half(half));
        for index in by_edit.map_or_else(|| nearest_comments(plan, replies, place), |(_, index)| vec![index])
        {
            changes[index].push(change(Some(mark.suggestion.id.to_string()), &old, &new));
        }
    }
    changes
}

/// What was written at these places for a comment: its own text as it was and is, and what is new beside that.
fn made_in_file(plan: &Plan, comment: MessageNumber, places: Vec<Range>) -> Vec<ReplyChange> {
    let Some(anchor) = anchor_of(plan, comment) else { return Vec::new() };
    let quote = plan.threads.comment(comment).and_then(|it| it.quote.as_deref()).unwrap_or_default();
    let (within, beside): (Vec<Range>, Vec<Range>) =
        places.into_iter().partition(|place| meet(*place, anchor));
    let whole = within.iter().fold(anchor, |all, it| Range::new(all.from.min(it.from), all.to.max(it.to)));
    let places = (!within.is_empty())
        .then_some((quote, whole))
        .into_iter()
        .chain(beside.into_iter().map(|it| ("", it)));
    let changes =
        places.map(|(old, place)| change(None, old, &text::slice(plan.document.clean().rope(), place)));
    changes.filter(|it| it.old != it.new).collect()
}
