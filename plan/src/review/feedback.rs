//! Gathers what has happened since the agent last sent the plan.

use ropey::Rope;

use super::{
    changes::reworded,
    lock::{keep_marker, whole_lines},
};
use crate::{
    ActorId, Halt, Plan, RunNumber,
    request::{QUOTE_CHARS, Request},
    text::{self, Edges, Mapping, Op, Range, markdown::Outline},
    wire::{
        Actor, ActorKind, CommentRecord, CommentState, Declined, Feedback, Locked, Place, Remark,
        RequestKind, Rewrite, Said,
    },
};

/// The text without its suggestions, as `show` prints it and as line numbers count it.
struct Clean<'a> {
    plan: &'a Plan,
    string: String,
    text: Rope,
    outline: Outline,
    settling: &'a Op,
}

impl Clean<'_> {
    fn place(&self, range: Range) -> Place {
        let last = range.to.saturating_sub(1).max(range.from);
        Place {
            section: self.outline.section_at(range.from).map(|heading| heading.title.clone()),
            lines: Some([range.from, last].map(|position| self.text.char_to_line(position) + 1)),
        }
    }

    fn name(&self, actor: &ActorId) -> String {
        self.plan.actor(actor).map(|actor| actor.name.clone()).unwrap_or_default()
    }

    /// Where an anchor is, and what its text has become if that is not its quote.
    fn locate(&self, range: Option<Range>, quote: Option<&String>) -> (Place, Option<String>) {
        let Some(range) = range.map(|range| Mapping::of(self.settling).range(range, Edges::Closed)) else {
            return Default::default();
        };
        let now = text::excerpt(&text::slice(&self.text, range), QUOTE_CHARS);
        (self.place(range), Some(now).filter(|now| Some(now) != quote))
    }

    fn comment(&self, comment: &CommentRecord) -> Remark {
        let (place, now) = self.locate(comment.range, comment.quote.as_ref());
        let replies = comment
            .replies
            .iter()
            .map(|reply| Said { by: self.name(&reply.author), text: reply.text.clone() })
            .collect();
        let CommentRecord { id, quote, text, .. } = comment.clone();
        Remark { id, by: self.name(&comment.author), place, quote, now, text, replies }
    }

    fn request(&self, Request { record, .. }: &Request) -> Remark {
        let (mut place, now) = self.locate(record.range, record.quote.as_ref());
        place.section = place.section.or(record.section.clone());
        let (id, quote, text) = (record.id.clone(), record.quote.clone(), record.text.clone());
        Remark { id, by: self.name(&record.from), place, quote, now, text, replies: Vec::new() }
    }

    /// The lines that differ from `base`, apart from what agents wrote there.
    fn rewrites(&self, base: &str) -> Vec<Rewrite> {
        let (old, back) = (Rope::from_str(base), Mapping::back_over(self.settling));
        let by_agents = self.plan.written_by_agents();
        let mut found: Vec<[Range; 2]> = Vec::new();
        for hunk in reworded(base, &self.string) {
            let [was, now] = [(&old, hunk.old), (&self.text, hunk.new)].map(|(text, bytes)| {
                Range::new(text.byte_to_char(bytes.start), text.byte_to_char(bytes.end))
            });
            let raw = back.range(now, Edges::Closed);
            let next = by_agents.partition_point(|written| written.to < raw.to);
            if by_agents.get(next).is_some_and(|written| written.contains(raw)) {
                continue;
            }
            let whole = |text: &Rope, range: Range| {
                range.from == text.line_to_char(text.char_to_line(range.from))
                    && (range.is_empty() || text.char(range.to - 1) == '\n')
            };
            let lines = match whole(&old, was) && whole(&self.text, now) {
                true => [was, now],
                false => [whole_lines(&old, was), whole_lines(&self.text, now)],
            };
            match found.last_mut() {
                Some([was, now]) if lines[1].from <= now.to => {
                    (was.to, now.to) = (lines[0].to.max(was.to), lines[1].to.max(now.to))
                }
                _ => found.push(lines),
            }
        }
        let shown = |text: &Rope, range| text::slice(text, range).trim_matches('\n').to_owned();
        found
            .into_iter()
            .map(|[was, now]| Rewrite {
                place: self.place(now),
                was: shown(&old, was),
                now: shown(&self.text, now),
            })
            .collect()
    }
}

impl Plan {
    /// The reader's agent will act on it, so it holds only what people whom the reader heeds have sent.
    pub(crate) fn feedback(&self, reader: &Actor) -> Result<Feedback, Halt> {
        let by_person =
            |actor: &ActorId| self.actor(actor).is_some_and(|actor| actor.kind == ActorKind::Person);
        let sent =
            (self.comments.iter()).filter(|comment| comment.state == CommentState::Sent).filter(|comment| {
                by_person(&comment.author) || comment.replies.iter().any(|reply| by_person(&reply.author))
            });
        let (sent, withheld): (Vec<_>, Vec<_>) = sent.partition(|comment| {
            let review = comment.request.and_then(|number| self.request(number));
            review.is_none_or(|review| self.heeds(reader, &review.record.from))
        });
        // A person's reply waits to be sent, but an agent's does not.
        let heeded_part = |comment: &CommentRecord| {
            let mut comment = comment.clone();
            comment.replies.retain(|reply| by_person(&reply.author) || self.heeds(reader, &reply.author));
            comment
        };
        let (current, earlier): (Vec<_>, Vec<_>) =
            sent.into_iter().map(heeded_part).partition(|comment| comment.round == self.round.number);
        let feedback = self.gather(&current, &earlier, Some(reader))?;
        Ok(Feedback { unsent: feedback.unsent + withheld.len(), ..feedback })
    }

    /// For a seat, which gets requests and rejections by themselves.
    pub(super) fn feedback_on(&self, comments: &[CommentRecord]) -> Result<Feedback, Halt> {
        self.gather(comments, &[], None)
    }

    fn gather(
        &self,
        comments: &[CommentRecord],
        earlier: &[CommentRecord],
        reader: Option<&Actor>,
    ) -> Result<Feedback, Halt> {
        let everything = reader.is_some();
        let heeded = |sender: &ActorId| reader.is_some_and(|reader| self.heeds(reader, sender));
        let (approval, stranger) = match &self.approval {
            Some(approval) if everything && !heeded(&approval.by) => (None, self.actor(&approval.by)),
            approval => (approval.as_ref(), None),
        };
        let base = self.round_text()?;
        let (string, settling) = self.settled_text(false);
        let clean = Clean {
            plan: self,
            text: Rope::from_str(&string),
            outline: Outline::of(&string),
            string,
            settling: &settling,
        };
        let mut comments: Vec<Remark> = comments.iter().map(|comment| clean.comment(comment)).collect();
        comments.sort_by_key(|comment| comment.place.lines);
        let waiting = || {
            self.requests.iter().filter(|request| {
                heeded(&request.record.from) && request.is_open() && request.claim.is_none()
            })
        };
        let rejections = self.rejections.iter().skip(self.round.rejections).filter(|_| everything).cloned();
        Ok(Feedback {
            title: self.title(),
            state: self.state(),
            version: self.versions.last().map(|latest| latest.name()).unwrap_or_default(),
            parent: self
                .versions
                .get(self.round.version)
                .filter(|_| self.round.unmerge.is_none())
                .map(|version| version.name()),
            approved_by_other: stranger.map(|approver| approver.name.clone()),
            revision: self.revision,
            approval_note: approval.and_then(|approval| approval.note.clone()),
            rewrites: clean.rewrites(&base),
            comments,
            requests: waiting()
                .filter(|request| request.record.kind != RequestKind::Review)
                .map(|request| clean.request(request))
                .collect(),
            rejections: rejections
                .map(|it| Declined { id: it.id, old: it.old, new: it.new, reason: it.reason })
                .collect(),
            locks: (self.clean_locks().0.into_iter())
                .map(|(lock, lines)| Locked {
                    id: lock.id.clone(),
                    place: clean.place(lines),
                    marker: keep_marker(&lock.id),
                })
                .collect(),
            earlier: earlier
                .iter()
                .map(|comment| clean.comment(comment))
                .filter(|remark| remark.quote.is_some() && remark.now.is_none())
                .collect(),
            unsent: self
                .comments
                .iter()
                .filter(|comment| everything && comment.state == CommentState::Unsent)
                .count(),
            waiting_through: waiting().map(|request| request.record.number).max(),
        })
    }

    /// What seats have written this round and still stands, and the points where they deleted, in order.
    fn written_by_agents(&self) -> Vec<Range> {
        let is_agent =
            |actor: Option<&crate::wire::Actor>| actor.is_some_and(|actor| actor.kind == ActorKind::Agent);
        let runs = self
            .runs
            .iter()
            .skip(self.round.runs)
            .map(|run| &run.record)
            .filter(|run| is_agent(self.actor(&run.actor)));
        let runs: std::collections::BTreeSet<RunNumber> = runs.map(|run| run.number).collect();
        let suggested = (self.provenance.credits())
            .filter(|(_, credit)| {
                credit.run.is_none()
                    && is_agent(credit.author.and_then(|index| self.actors.get(index as usize)))
            })
            .map(|(range, _)| range);
        let mut written: Vec<Range> =
            self.provenance.footprints(&runs).into_values().flatten().chain(suggested).collect();
        written.sort_unstable();
        written.dedup_by(|next, last| {
            let joins = next.from <= last.to + 1;
            last.to = if joins { last.to.max(next.to) } else { last.to };
            joins
        });
        written
    }
}
