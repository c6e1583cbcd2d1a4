//! The queue as an agent with no seat reads it, with all else that has happened since it last sent the plan.

use std::collections::BTreeSet;

use ropey::Rope;

use super::{changes::reworded, inbox, prose, remarks, summary::title, texts::round_text};
use crate::{
    document::whole_lines,
    error::CommandError,
    ids::{ActorId, RunNumber},
    plan::Plan,
    text::{self, Range},
    threads::Request,
    values::{Actor, CommentState},
    wire::{Feedback, Printed, Rewrite},
};

/// The reader's agent will act on it, so it holds only what people whom the reader serves have sent.
pub fn feedback(plan: &Plan, reader: &Actor, present: &[ActorId]) -> Result<Feedback, CommandError> {
    let (document, threads, round) = (&plan.document, &plan.threads, plan.origin.round());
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
        if review.delivery.is_open() || last_word.index() >= round.messages {
            comments.push(remark);
        } else if remark.quote.is_some() && remark.now.is_none() {
            earlier.push(remark);
        }
    }
    comments.sort_by_key(|comment| comment.place.lines);

    let waiting: Vec<Request> = inbox::of_reader(plan, reader, present).collect();
    let requests = waiting.iter().filter(|request| request.prompt.review.is_none());
    let rejections = document.suggestions().rejections().iter().skip(round.rejections).flatten();
    let approval = plan.approval.get();
    Ok(Feedback {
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
        approval_note: approval.filter(|it| is_served(&it.by)).and_then(|it| it.note.clone()),
        approved_by_other: approval.filter(|it| !is_served(&it.by)).map(|it| plan.roster.name(&it.by).into()),
        rewrites: rewrites(plan)?,
        comments,
        requests: requests.map(|request| remarks::of_request(plan, *request)).collect(),
        rejections: rejections.map(|(rejection, _)| remarks::declined(rejection)).collect(),
        locks: remarks::locks(plan),
        earlier,
        unsent,
        printed: waiting
            .iter()
            .map(|it| Printed { message: it.number, generation: it.delivery.generation })
            .collect(),
    })
}

/// The person's own edits, for a review to carry.
pub fn describe_edits(plan: &Plan) -> Result<String, CommandError> {
    Ok(prose::edits(&rewrites(plan)?))
}

/// The lines that differ from what the agent sent last, apart from what agents wrote there.
fn rewrites(plan: &Plan) -> Result<Vec<Rewrite>, CommandError> {
    let (base, clean) = (round_text(plan, plan.origin.round())?, plan.document.clean());
    let (old, new, by_agents) = (Rope::from_str(&base), clean.rope(), written_by_agents(plan));
    let is_whole_lines = |text: &Rope, range: Range| {
        range.from == text.line_to_char(text.char_to_line(range.from))
            && (range.is_empty() || text.char(range.to - 1) == '\n')
    };
    let mut found: Vec<[Range; 2]> = Vec::new();
    for hunk in reworded(&base, clean.text()) {
        let [was, now] = [(&old, hunk.old), (new, hunk.new)]
            .map(|(text, bytes)| Range::new(text.byte_to_char(bytes.start), text.byte_to_char(bytes.end)));
        let marked = clean.to_marked(now);
        let next = by_agents.partition_point(|written| written.to < marked.to);
        if by_agents.get(next).is_some_and(|written| written.contains(marked)) {
            continue;
        }
        let lines = match is_whole_lines(&old, was) && is_whole_lines(new, now) {
            true => [was, now],
            false => [whole_lines(&old, was), whole_lines(new, now)],
        };
        match found.last_mut() {
            Some([was, now]) if lines[1].from <= now.to => {
                (was.to, now.to) = (lines[0].to.max(was.to), lines[1].to.max(now.to))
            }
            _ => found.push(lines),
        }
    }
    let shown = |text: &Rope, range| text::slice(text, range).trim_matches('\n').to_owned();
    let rewrite = |[was, now]: [Range; 2]| Rewrite {
        place: remarks::place(clean, now),
        was: shown(&old, was),
        now: shown(new, now),
    };
    Ok(found.into_iter().map(rewrite).collect())
}

/// What agents have written this round and still stands, and the points where they deleted, in order.
fn written_by_agents(plan: &Plan) -> Vec<Range> {
    let (provenance, runs) =
        (plan.document.provenance(), plan.document.runs().all().iter().skip(plan.origin.round().runs));
    let runs: BTreeSet<RunNumber> =
        runs.filter(|run| plan.roster.is_agent(&run.actor)).map(|run| run.number).collect();
    let suggested = (provenance.credits())
        .filter(|(_, author, run)| run.is_none() && author.is_some_and(|author| plan.roster.is_agent(author)))
        .map(|(range, ..)| range);
    let mut written: Vec<Range> =
        provenance.footprints(&runs).into_values().flatten().chain(suggested).collect();
    written.sort_unstable();
    written.dedup_by(|next, last| {
        let joins = next.from <= last.to + 1;
        last.to = if joins { last.to.max(next.to) } else { last.to };
        joins
    });
    written
}
