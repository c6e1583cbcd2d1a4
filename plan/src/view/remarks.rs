//! Comments and requests as an agent reads them: where they point now, and a bounded part of what was said.

use crate::{
    document::{Clean, keep_marker},
    event::Rejection,
    ids::MessageNumber,
    limits,
    plan::Plan,
    text::{self, Range},
    threads::{Comment, Message, Request},
    values::Actor,
    wire::{Declined, Locked, Place, Remark, Said, Turn},
};

/// An agent is reminded of this many earlier turns or replies, as long as they fit in these bytes.
const RECENT_ITEMS: usize = 20;
const RECENT_BYTES: usize = 32 << 10;

/// The last few of `items`, in order.
fn recent<T>(items: impl DoubleEndedIterator<Item = T>, bytes: impl Fn(&T) -> usize) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        let had_room = used < RECENT_BYTES;
        used += bytes(item);
        had_room
    };
    let mut recent: Vec<T> = items.rev().take(RECENT_ITEMS).take_while(fits).collect();
    recent.reverse();
    recent
}

fn reminder(text: &str) -> String {
    text::excerpt(text, limits::QUOTE_CHARS)
}

/// The last turns before a request in its thread, and how many more there are.
pub fn earlier_turns(plan: &Plan, request: Request<'_>) -> (Vec<Turn>, usize) {
    let turns = plan.threads.turns(request.message.thread);
    let earlier = &turns[..turns.partition_point(|turn| *turn < request.number)];
    let turn = |earlier: Request| Turn {
        kind: earlier.prompt.kind,
        asked: reminder(&earlier.message.text),
        answer: earlier.answer.map(|answer| reminder(&answer.text)),
        outcome: earlier.answer.and_then(Message::answer).map(|answer| answer.outcome),
    };
    let turns = earlier.iter().filter_map(|number| plan.threads.request(*number)).map(turn);
    let shown = recent(turns, |turn| turn.asked.len() + turn.answer.as_ref().map_or(0, String::len));
    let left_out = earlier.len() - shown.len();
    (shown, left_out)
}

/// For a range of the clean text.
pub fn place(clean: &Clean, range: Range) -> Place {
    Place {
        section: clean.outline().section_at(range.from).map(|heading| heading.title.clone()),
        lines: Some(clean.lines(range)),
    }
}

/// Where an anchor is, and what its text has become if that is not its quote.
fn locate(plan: &Plan, anchor: Option<Range>, quote: Option<&String>) -> (Place, Option<String>) {
    let Some(anchor) = anchor else { return Default::default() };
    let clean = plan.document.clean();
    let range = clean.to_clean(anchor);
    let now = reminder(&text::slice(clean.rope(), range));
    (place(clean, range), Some(now).filter(|now| quote.is_none_or(|quote| reminder(quote) != *now)))
}

/// A comment as a review sent it, with the agents' replies that `is_heard` accepts.
pub fn of_comment(
    plan: &Plan,
    comment: &Comment,
    review: MessageNumber,
    is_heard: impl Fn(&Message) -> bool,
) -> Remark {
    let threads = &plan.threads;
    let (place, now) = locate(plan, plan.document.anchor_of(comment.number), comment.quote.as_ref());
    let replies: Vec<&Message> = (comment.replies.iter().filter_map(|reply| threads.message(*reply)))
        .filter(|reply| if reply.is_by_agent() { is_heard(reply) } else { reply.number < review })
        .collect();
    // Only what an answered review has carried before may be left out.
    let is_answered = |earlier: &&MessageNumber| {
        **earlier < review && threads.request(**earlier).is_some_and(|it| it.answer.is_some())
    };
    let known = comment
        .reviews
        .iter()
        .rfind(is_answered)
        .map_or(0, |last| replies.partition_point(|reply| reply.number < *last));
    let left_out = known - recent(replies[..known].iter(), |reply| reply.text.len()).len();
    let said = |reply: &&Message| Said { by: plan.roster.signature(&reply.from), text: reply.text.clone() };
    Remark {
        id: comment.id.clone(),
        by: plan.roster.signature(&comment.author),
        kind: None,
        place,
        quote: comment.quote.clone(),
        code: comment.code.clone().map(Into::into),
        verdict: comment.verdict,
        now,
        text: threads.wording(comment, review).into(),
        replies: replies[left_out..].iter().map(said).collect(),
        thread: Vec::new(),
        left_out,
    }
}

pub fn of_request(plan: &Plan, request: Request<'_>) -> Remark {
    let Request { message, prompt, .. } = request;
    let (mut place, now) = locate(plan, plan.selection(request), prompt.quote.as_ref());
    place.section = place.section.or(prompt.section.clone());
    let (thread, left_out) = earlier_turns(plan, request);
    Remark {
        id: prompt.id.clone(),
        by: plan.roster.signature(&message.from),
        kind: Some(prompt.kind),
        place,
        quote: prompt.quote.clone(),
        code: prompt.code.clone().map(Into::into),
        verdict: None,
        now,
        text: message.text.clone(),
        replies: Vec::new(),
        thread,
        left_out,
    }
}

/// None if a person whom the reader does not serve had proposed it.
pub fn declined(plan: &Plan, reader: &Actor, rejection: &Rejection) -> Option<Declined> {
    let Rejection { id, old, new, reason, section, lines } = rejection.clone();
    let author = plan.document.suggestions().get(&id.as_text()).and_then(|it| it.actor.as_ref());
    let may_read = author.is_none_or(|it| plan.roster.is_agent(it) || plan.roster.actor_serves(reader, it));
    may_read.then_some(Declined { id, place: Place { section, lines }, old, new, reason })
}

pub fn locks(plan: &Plan) -> Vec<Locked> {
    let locks = plan.document.clean_locks().into_iter();
    locks
        .map(|(lock, lines)| Locked {
            id: lock.id.clone(),
            place: place(plan.document.clean(), lines),
            marker: keep_marker(&lock.id),
        })
        .collect()
}
