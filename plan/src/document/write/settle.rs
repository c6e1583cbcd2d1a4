//! Accepting and rejecting suggestions.

use std::collections::{BTreeMap, BTreeSet};

use super::{changes::Changes, staged::Staged};
use crate::{
    document::{outdated::Fit, state::Document, suggestions::Mark},
    error::CommandError,
    event::{Cause, DocumentEvent, Rejection},
    ids::Label,
    refusal::{Code, Refusal},
    text::{self, Op, Range, Replacement, diff, merge::Merge},
    values::SuggestionState,
};

/// How much of each half is kept to remind the agent of a rejected suggestion.
const REMINDER_CHARS: usize = 400;
const OUTDATED: &str = "The text that it changes had been rewritten.";

impl Document {
    /// The text with all suggestions accepted, apart from the damaged and the outdated.
    pub(crate) fn all_accepted(&self) -> Op {
        self.accepted_except(&BTreeSet::new())
    }

    pub(super) fn accepted_except(&self, rejected: &BTreeSet<Label>) -> Op {
        let marks = self.marks();
        let fits = self.fits(&marks);
        let settle = |mark: &Mark<'_>| {
            let accepting =
                self.accepting(mark, &fits, false).filter(|_| !rejected.contains(&mark.suggestion.id));
            accepting.unwrap_or_else(|| discarding(mark))
        };
        Op::replacing(self.len(), &in_order(marks.iter().flat_map(settle).collect()))
    }

    /// None if it is damaged or outdated. Where the old text is as it was, this only deletes, so that
    /// nothing is lost that someone is typing in either half.
    fn accepting(
        &self,
        mark: &Mark<'_>,
        fits: &BTreeMap<Label, Fit>,
        force: bool,
    ) -> Option<Vec<Replacement>> {
        if mark.suggestion.is_damaged() {
            return None;
        }
        let (layout, (_, lead), new) = (&mark.layout, self.rewritten(mark), self.half(mark.layout.new));
        let merged = match fits.get(&mark.suggestion.id)? {
            Fit::Gives(merged) => merged,
            Fit::IsThere => "",
            Fit::Outdated => force.then_some(&new)?,
        };
        let mut changes: Vec<Replacement> = layout
            .markup
            .iter()
            .chain(&layout.old)
            .chain([&lead])
            .map(|it| Replacement::deletion(*it))
            .collect();
        let start = layout.new.map_or(layout.range.to, |new| new.from);
        let words = diff::replacements(&new, merged).into_iter();
        changes.extend(words.map(|word| Replacement::new(word.range.offset_by(start), word.text)));
        Some(changes)
    }

    pub(super) fn ids_in_the_way(&self, changes: &Changes) -> BTreeSet<Label> {
        self.marks_in_the_way(changes).iter().map(|mark| mark.suggestion.id.clone()).collect()
    }

    fn open_marks(&self, ids: &BTreeSet<Label>) -> Vec<Mark<'_>> {
        let mut marks: Vec<Mark> = ids.iter().filter_map(|id| self.mark(id).ok()).collect();
        marks.sort_by_key(|mark| mark.layout.range);
        marks
    }

    fn rejection(&self, Mark { suggestion, layout }: &Mark<'_>, reason: Option<&str>) -> DocumentEvent {
        let [old, new] =
            [&suggestion.original, &self.half(layout.new)].map(|half| text::excerpt(half, REMINDER_CHARS));
        let (id, reason, clean) = (suggestion.id.clone(), reason.map(Into::into), self.clean());
        let section = clean.section_at(layout.range.from);
        let lines = Some(clean.lines(clean.to_clean(layout.range)));
        DocumentEvent::Rejected(Rejection { id, old, new, reason, section, lines }.into())
    }
}

fn discarding(mark: &Mark<'_>) -> Vec<Replacement> {
    mark.layout.without_old().map(Replacement::deletion).collect()
}

/// The pieces of damaged suggestions may overlap.
fn in_order(mut changes: Vec<Replacement>) -> Vec<Replacement> {
    changes.sort_by_key(|change| change.range);
    let mut done = 0;
    for Replacement { range, .. } in &mut changes {
        *range = Range::new(range.from.max(done), range.to.max(done));
        done = range.to;
    }
    changes
}

impl Staged<'_> {
    pub(super) fn accept(&mut self, ids: &BTreeSet<Label>, force: bool) -> Result<(), CommandError> {
        let ids = &self.suggestions().with_linked(ids);
        let is_outdated = |id: &&Label| self.suggestions().is_closed_as_outdated(id);
        if force {
            self.reopen(&ids.iter().filter(is_outdated).cloned().collect())?;
            self.advance();
        }
        self.take_in_leads(ids)?;
        let (mut changes, mut events, mut deleted_by_runs) = (Vec::new(), Vec::new(), Vec::new());
        let marks = self.open_marks(ids);
        let fits = self.fits(&marks);
        for mark @ Mark { suggestion, layout } in &marks {
            let id = suggestion.id.clone();
            if suggestion.is_damaged() {
                let refusal =
                    Code::MarkupInText.because(format!("suggestion {id} is damaged, and cannot be accepted"));
                return Err(refusal.hint("Discard it with `suggestion.reject`.").into());
            }
            if let Some(accepting) = self.accepting(mark, &fits, force) {
                changes.extend(accepting);
                deleted_by_runs.extend(layout.old.filter(|old| !old.is_empty()).zip(suggestion.run));
                events.push(DocumentEvent::Settled(id, SuggestionState::Accepted));
            } else {
                changes.extend(discarding(mark));
                events.extend([
                    self.rejection(mark, Some(OUTDATED)),
                    DocumentEvent::Settled(id, SuggestionState::Outdated),
                ]);
            }
        }
        let changes = Changes::from(in_order(changes));
        if let Some(span) = changes.span() {
            events.extend(self.beside_decision(span, ids));
            self.edit(self.write.by, &changes, Cause::Settled(deleted_by_runs))?;
            self.emit(events);
        }
        Ok(())
    }

    pub(super) fn reject(&mut self, ids: &BTreeSet<Label>, reason: Option<&str>) -> Result<(), Refusal> {
        let ids = &self.suggestions().with_linked(ids);
        self.take_in_leads(ids)?;
        self.note_rejections(ids, reason);
        self.discard(ids, SuggestionState::Rejected)
    }

    /// Old text that was retyped before its mark goes inside it, where taking the decision back looks for it.
    fn take_in_leads(&mut self, ids: &BTreeSet<Label>) -> Result<(), Refusal> {
        let (mut changes, mut events) = (Vec::new(), Vec::new());
        for mark @ Mark { suggestion, layout } in &self.open_marks(ids) {
            let lead = self.rewritten(mark).1;
            let Some(old) = layout.old.filter(|_| !lead.is_empty() && !suggestion.is_damaged()) else {
                continue;
            };
            let opener = Range::new(layout.range.from, old.from);
            changes.extend([
                Replacement::new(Range::at(lead.from), self.slice(opener)),
                Replacement::deletion(opener),
            ]);
            let [whole, old] =
                [Range::new(lead.from, layout.range.to), Range::new(old.from - lead.len(), old.to)];
            events.push(DocumentEvent::Suggested(suggestion.placed(whole, Some(old), layout.new).into()));
        }
        if !events.is_empty() {
            self.edit(self.write.by, &changes.into(), Cause::Wrote(None))?;
            self.emit(events);
            self.advance();
        }
        Ok(())
    }

    fn note_rejections(&mut self, ids: &BTreeSet<Label>, reason: Option<&str>) {
        let whole = self.open_marks(ids).into_iter().filter(|mark| !mark.suggestion.is_damaged());
        let rejections: Vec<DocumentEvent> = whole.map(|mark| self.rejection(&mark, reason)).collect();
        self.emit(rejections);
    }

    /// Takes out those of these suggestions that are open, and leaves their old text.
    pub(super) fn discard(&mut self, ids: &BTreeSet<Label>, state: SuggestionState) -> Result<(), Refusal> {
        let marks = self.open_marks(ids);
        let settled: Vec<_> =
            marks.iter().map(|mark| DocumentEvent::Settled(mark.suggestion.id.clone(), state)).collect();
        if !settled.is_empty() {
            let changes = in_order(marks.iter().flat_map(discarding).collect());
            self.edit(self.write.by, &changes.into(), Cause::Settled(Vec::new()))?;
            self.emit(settled);
        }
        Ok(())
    }

    /// A person's changes to the clean text, with the suggestions in moved text. Those in their way are closed first.
    pub(super) fn overriding(&mut self, wanted: &Merge) -> Result<Changes, Refusal> {
        loop {
            let changes = self.among_suggestions(wanted, true);
            let ids = self.ids_in_the_way(&changes);
            if ids.is_empty() {
                return Ok(changes);
            }
            self.close_as_outdated(&ids)?;
        }
    }

    pub(super) fn close_as_outdated(&mut self, ids: &BTreeSet<Label>) -> Result<(), Refusal> {
        let ids = &self.suggestions().with_linked(ids);
        self.note_rejections(ids, Some(OUTDATED));
        self.discard(ids, SuggestionState::Outdated)?;
        self.advance();
        Ok(())
    }
}
