//! The events of a starting draft and of a client's own operation, which may break or copy a mark.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{locks::grown_section, markup, state::Document, suggestions::Suggestion};
use crate::{
    error::CommandError,
    event::{AnchorKey, Cause, DocumentEvent, Edit, NewSuggestion},
    ids::{ActorId, Label, Revision, Stamp, Time},
    limits,
    refusal::{Code, Refusal},
    text::{self, CodePoints, Mapping, Op, Range, markdown::Outline},
    values::SuggestionState,
};

impl Document {
    /// The marks of a draft that stand outside code become suggestions.
    pub(crate) fn creating(text: String) -> Result<Vec<DocumentEvent>, Refusal> {
        limits::check_plan(text.len())?;
        limits::check_no_nul(&text)?;
        let marks = markup::scan(&text);
        let outline = if marks.is_empty() { Outline::default() } else { Outline::of(&text) };
        let mut positions = CodePoints::new(&text);
        let mut found: BTreeMap<&str, (NewSuggestion, Vec<Range>)> = BTreeMap::new();
        for mark in marks.iter().filter(|mark| mark.is_whole()) {
            let (range, old, new) = mark.ranges(&mut positions);
            if outline.in_code(range.from) {
                continue;
            }
            found.entry(mark.id).and_modify(|(_, copies)| copies.extend(range.without(old))).or_insert_with(
                || {
                    let (id, author) = (Label::Text(mark.id.into()), mark.author.into());
                    let proposed = text::digest(mark.new.clone().map_or("", |new| &text[new]));
                    let (actor, request, run) = Default::default();
                    (NewSuggestion { id, author, actor, range, old, new, proposed, request, run }, Vec::new())
                },
            );
        }
        let mut events = Vec::new();
        for (suggestion, pieces) in found.into_values() {
            let copied =
                (!pieces.is_empty()).then(|| DocumentEvent::Copied { id: suggestion.id.clone(), pieces });
            events.extend([DocumentEvent::Suggested(suggestion.into())].into_iter().chain(copied));
        }
        events.insert(0, DocumentEvent::Created(text));
        if events.len() > 1 {
            let mut draft = Self::default();
            events.iter().for_each(|event| draft.apply(event, Time::default(), 0));
            events.extend(draft.reassessing(Range::new(0, draft.len())));
        }
        Ok(events)
    }

    /// A client's operation on an earlier revision, carried to the head.
    pub(crate) fn transformed(&self, revision: Revision, op: &Op) -> Result<Op, CommandError> {
        if !self.is_within_reach(revision) {
            let fault = if revision > self.revision() { "does not exist" } else { "is too far behind" };
            let message = format!("revision {revision} {fault}; the plan is at {}", self.revision());
            return Err(Code::BadOp.because(message).into());
        }
        let since = self.since(revision)?;
        let misfit = || {
            let (spans, len) = (op.base_len(), since.base_len);
            Code::BadOp.because(format!(
                "the operation spans {spans} code points, but revision {revision} has {len}"
            ))
        };
        if op.base_len() != since.base_len {
            return Err(misfit().into());
        }
        let op = (since.edits.iter())
            .try_fold(op.clone(), |op, stored| Some(op.transform(&stored.op)?.0))
            .ok_or_else(misfit)?;
        self.check_size(&op)?;
        op.splices().iter().try_for_each(|splice| limits::check_no_nul(splice.text))?;
        Ok(op)
    }

    pub(super) fn check_size(&self, op: &Op) -> Result<(), Refusal> {
        let most = self.text().len_bytes() + op.inserted_bytes();
        if most <= limits::PLAN_BYTES {
            return Ok(());
        }
        let removed = op
            .splices()
            .into_iter()
            .map(|splice| self.text().slice(splice.old.from..splice.old.to).len_bytes());
        limits::check_plan(most - removed.sum::<usize>())
    }

    /// An operation on the head, as the next revision.
    pub(crate) fn editing(&self, by: ActorId, op: Op, cause: Cause, now: Time) -> Edit {
        let mut removed = String::new();
        for splice in op.splices().iter().filter(|splice| !splice.old.is_empty()) {
            removed.extend(self.text().slice(splice.old.from..splice.old.to).chunks());
        }
        let mut hasher = DefaultHasher::new();
        (self.stamp().0, now.0, op.target_len()).hash(&mut hasher);
        let stamp = Stamp(hasher.finish() as u32);
        Edit { revision: self.revision().next(), stamp, by, op, removed, moves: Vec::new(), cause }
    }

    /// What follows from a client's operation, which must be the last one applied.
    pub(crate) fn after_typing(&self, op: &Op) -> Vec<DocumentEvent> {
        let broken = self.suggestions().broken().map(|id| match self.mark(id) {
            Ok(mark) if !mark.layout.markup.is_empty() => DocumentEvent::Damaged(id.clone()),
            _ => DocumentEvent::Settled(id.clone(), SuggestionState::Rejected),
        });
        let due = self.versions().is_snapshot_due_with_typing(self.revision(), self.text().len_bytes());
        let snapshot = due.then(|| DocumentEvent::Snapshot(String::from(self.text())));
        // What is left of a move may be far from this edit.
        let parts = self.suggestions().moves_of(self.suggestions().broken()).into_iter().flatten();
        let stranded =
            parts.filter(|id| self.mark(id).is_ok()).map(|id| DocumentEvent::Outdated(id.clone(), true));
        stranded.chain(broken).chain(self.copies_in(op)).chain(snapshot).collect()
    }

    /// What follows from any edit, which must be the last one applied, once the events that came with it are.
    pub(crate) fn after_edit(&self, op: &Op) -> Vec<DocumentEvent> {
        let mapping = Mapping::of(op);
        let mut anchored = self.anchors().returned(self.text(), &mapping);
        if self.was_typed() && self.lock_count() > 0 {
            let grown = |(key, anchor): (&AnchorKey, Range)| match key {
                AnchorKey::Lock(_) => Some((key.clone(), grown_section(self.text(), anchor, &mapping)?)),
                _ => None,
            };
            anchored.splice(0..0, self.anchors().iter().filter_map(grown));
        }
        // The order of the anchors in memory is no part of the state.
        anchored.sort_by(|a, b| a.0.cmp(&b.0));
        let anchored = anchored.into_iter().map(|(key, range)| DocumentEvent::Anchored(key, range));
        anchored.chain(mapping.span().into_iter().flat_map(|(_, edited)| self.reassessing(edited))).collect()
    }

    /// A copy is complete when the last character of its trailer arrives. The first copy of a deleted
    /// suggestion is that suggestion again.
    fn copies_in(&self, op: &Op) -> Vec<DocumentEvent> {
        if self.suggestions().is_empty() {
            return Vec::new();
        }
        let is_known = |found: &markup::Found<'_>| self.suggestions().knows(found.id);
        let may_end_trailer = |inserted: &Range| {
            let near =
                self.slice(Range::new(inserted.from.saturating_sub(markup::LONGEST_TRAILER), inserted.to));
            let before = near.len() - self.text().slice(inserted.from..inserted.to).len_bytes();
            markup::scan(&near).iter().any(|found| found.whole.end > before && is_known(found))
        };
        let splices = op.splices().into_iter().filter(|splice| splice.text.contains('}'));
        let inserted: Vec<Range> = splices.map(|splice| splice.new).filter(may_end_trailer).collect();
        let Some(last) = inserted.last() else { return Vec::new() };

        let mut anchored: Vec<Range> = self.marks().into_iter().flat_map(|mark| mark.layout.markup).collect();
        anchored.sort_unstable();
        let text = self.slice(Range::new(0, last.to));
        let mut positions = CodePoints::new(&text);
        let mut copies: BTreeMap<&str, Vec<Range>> = BTreeMap::new();
        let mut returned = BTreeMap::new();
        for found in markup::scan(&text).into_iter().filter(is_known) {
            let (range, old, new) = found.ranges(&mut positions);
            if !Range::new(range.to - 1, range.to).overlaps_any(&inserted) {
                continue;
            }
            let deleted = self.suggestions().get(found.id).filter(|it| self.is_deleted(it));
            if let Some(suggestion) = deleted.filter(|_| found.is_whole() && !range.overlaps_any(&anchored))
                && !returned.contains_key(found.id)
            {
                returned
                    .insert(found.id, DocumentEvent::Suggested(suggestion.placed(range, old, new).into()));
                continue;
            }
            let pieces = copies.entry(found.id).or_default();
            // A lone trailer must not pair up with the delimiters of another mark.
            if range.overlaps_any(&anchored) {
                pieces.push(Range::new(
                    range.to - markup::trailer(found.id, found.author).chars().count(),
                    range.to,
                ));
            } else {
                pieces.extend(range.without(old));
            }
        }
        let copied = |(id, pieces): (&str, _)| DocumentEvent::Copied { id: Label::Text(id.into()), pieces };
        returned.into_values().chain(copies.into_iter().map(copied)).collect()
    }

    /// Whether the person has deleted all its markup, just now or before.
    fn is_deleted(&self, suggestion: &Suggestion) -> bool {
        match self.mark(&suggestion.id) {
            Ok(mark) => !suggestion.is_damaged() && mark.layout.markup.is_empty(),
            Err(_) => suggestion.was_deleted,
        }
    }
}
