//! Accepting and rejecting. Both delete, so nobody's concurrent edit is undone.

use std::collections::BTreeSet;

use super::action::Write;
use crate::{
    document::{state::Document, suggestions::Mark},
    event::{Cause, DocumentEvent, Rejection},
    ids::Label,
    refusal::{Code, Refusal},
    text::{self, Edges, Mapping, Op, Range, Replacement},
    values::SuggestionState,
};

/// How much of each half is kept to remind the agent of a rejected suggestion.
const REMINDER_CHARS: usize = 400;

impl Document {
    pub(super) fn decide(
        &self,
        ids: &BTreeSet<Label>,
        verdict: SuggestionState,
        reason: Option<&str>,
        write: &Write<'_>,
    ) -> Result<Vec<DocumentEvent>, Refusal> {
        let mut marks: Vec<Mark> = ids.iter().filter_map(|id| self.mark(id).ok()).collect();
        marks.sort_by_key(|mark| mark.layout.range);
        let mut events = Vec::new();
        for Mark { suggestion, layout } in &marks {
            let id = suggestion.id.clone();
            match (verdict, suggestion.is_damaged()) {
                (SuggestionState::Accepted, true) => {
                    let message = format!("suggestion {id} is damaged, and cannot be accepted");
                    return Err(Code::MarkupInText
                        .because(message)
                        .hint("Discard it with `suggestion.reject`."));
                }
                (SuggestionState::Rejected, false) => {
                    let [old, new] =
                        [layout.old, layout.new].map(|half| text::excerpt(&self.half(half), REMINDER_CHARS));
                    events.push(DocumentEvent::Rejected(
                        Rejection { id, old, new, reason: reason.map(Into::into) }.into(),
                    ));
                }
                _ => {}
            }
        }
        events.extend(self.settle(&marks, verdict, write));
        Ok(events)
    }

    /// The marks must be in order.
    pub(super) fn settle(
        &self,
        marks: &[Mark<'_>],
        verdict: SuggestionState,
        write: &Write<'_>,
    ) -> Vec<DocumentEvent> {
        if marks.is_empty() {
            return Vec::new();
        }
        let accept = verdict == SuggestionState::Accepted;
        let accepted = || marks.iter().filter(|_| accept);
        let deleted_by_runs = (accepted()
            .filter_map(|mark| Some((&mark.layout.covered, mark.suggestion.run?))))
        .flat_map(|(covered, run)| covered.iter().map(move |range| (*range, run)))
        .collect();
        let edit = self.editing(
            write.by.clone(),
            self.settling(marks, accept),
            Cause::Settled(deleted_by_runs),
            write.now,
        );
        let mut events = vec![DocumentEvent::Edited(edit.clone())];
        events.extend(marks.iter().map(|mark| DocumentEvent::Settled(mark.suggestion.id.clone(), verdict)));

        // "Redis and Kafka" becomes "NATS and Kafka", not " and KafkaNATS". No length changes.
        let (mapping, mut next) = (Mapping::of(&edit.op), None);
        for Mark { suggestion, layout } in accepted() {
            let (Some(covered), Some(old), Some(new)) = (layout.covered.last(), layout.old, layout.new)
            else {
                continue;
            };
            let (continued, new) = (Range::new(covered.to, old.to), mapping.range(new, Edges::Open));
            if continued.is_empty() || new.is_empty() {
                continue;
            }
            let next = next.get_or_insert_with(|| self.with(&events, write));
            let start = Range::at(mapping.range(continued, Edges::Closed).from);
            let op = Op::replacing(
                next.len(),
                &[Replacement::new(start, next.slice(new)), Replacement::deletion(new)],
            );
            let by = suggestion.actor.clone().unwrap_or_else(|| write.by.clone());
            let moved = DocumentEvent::Edited(next.editing(by, op, Cause::Wrote(suggestion.run), write.now));
            next.apply(&moved, write.now, 0);
            events.push(moved);
        }
        events
    }
}
