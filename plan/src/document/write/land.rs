//! Lands resolved changes, as suggestions or directly.

use std::collections::HashSet;

use super::{
    action::{Action, Landing, Proposal, Write, Written},
    validate,
};
use crate::{
    document::{markup, state::Document},
    event::{Cause, DocumentEvent, NewSuggestion, RunChange},
    ids::Label,
    limits,
    refusal::{Code, Refusal},
    text::{self, Op, Range, Replacement, diff, markdown},
    values::{RunState, Step, SuggestionKind},
};

const MOST_REMOVED_SECTIONS: usize = 50;

impl Document {
    pub(super) fn land(
        &self,
        changes: &[Replacement],
        landing: &Landing<'_>,
        write: &Write<'_>,
    ) -> Result<Written, Refusal> {
        let open = self.runs().open_of(write.by);
        let (open, prefix) = match *landing {
            Landing::Suggest { author, id } => return self.suggest(changes, author, id, write),
            Landing::Apply => (open, "apply"),
            Landing::Reviewed { prefix, .. } => (None, prefix),
        };
        let mut written = Written { run: open.map(|run| run.label.clone()), ..Written::default() };
        if changes.is_empty() {
            return Ok(written);
        }
        let op = Op::replacing(self.len(), changes);
        self.check_size(&op)?;
        let before = self.marked();
        let after = op.applied_to(&before);
        let restores = matches!(write.action, Action::Change(Proposal::Restore(_), _));
        if !restores && validate::adds_markup(&before, &after, |id| self.suggestions().knows(id)) {
            return Err(Code::MarkupInText
                .because("the text adds suggestion markup")
                .hint("Make suggestions with `suggest`."));
        }
        if let Landing::Apply = landing {
            let names =
                [self.revision(), self.revision().next()].map(|revision| format!("revision {revision}"));
            written.diff =
                text::unified_by(&op, [&names[0], &names[1]], &before, &after, limits::MESSAGE_BYTES);
            written.ranges = op.splices().iter().map(|splice| splice.new).collect();
        }
        let run = open.map_or(self.runs().next_number(), |run| run.number);
        if open.is_none() {
            let label = Label::Text(format!("{prefix}-{}", run.0));
            (written.run, written.is_own_run) = (Some(label.clone()), true);
            let (actor, request) = (write.by.clone(), write.request);
            written.events.push(DocumentEvent::RunOpened { label, actor, request, state: RunState::Done });
        }
        let edit = self.editing(write.by.clone(), op, Cause::Wrote(Some(run)), write.now);
        written
            .events
            .extend([DocumentEvent::Edited(edit), DocumentEvent::Run(run, self.effect(changes, || after))]);
        if let Landing::Reviewed { step, .. } = *landing {
            let steps = RunChange::Steps(vec![Step { text: step.into(), done: true }]);
            written.events.extend([steps, RunChange::Reviewed].map(|change| DocumentEvent::Run(run, change)));
        }
        Ok(written)
    }

    /// Wraps each change in markup.
    fn suggest(
        &self,
        changes: &[Replacement],
        author: &str,
        id: Option<&Label>,
        write: &Write<'_>,
    ) -> Result<Written, Refusal> {
        if let Some(id) = id.filter(|id| self.suggestions().knows(&id.as_text())) {
            return Err(Code::DuplicateId.because(format!("there has already been a suggestion {id}")));
        }
        if changes.is_empty() {
            return Ok(Written::default());
        }
        let run = self.runs().open_of(write.by).map(|run| run.number);
        let (mut inserts, mut written, mut added) = (Vec::new(), Written::default(), 0);
        for (index, Replacement { range, text }) in changes.iter().enumerate() {
            markup::check_plain("the new text", text)?;
            markup::check_plain("the covered text", &self.slice(*range))?;
            let id =
                id.cloned().filter(|_| index == 0).unwrap_or_else(|| self.fresh_suggestion_id(index, write));
            let kind = SuggestionKind::of(!range.is_empty(), !text.is_empty());
            let (open, close) = markup::brackets(kind);
            let arrow = if kind == SuggestionKind::Replace { markup::ARROW } else { "" };
            let tail = format!("{arrow}{text}{close}{}", markup::trailer(&id.as_text(), author));
            let old = range.offset_by(added + open.len());
            let suggestion = NewSuggestion {
                id: id.clone(),
                author: author.into(),
                actor: Some(write.by.clone()),
                range: Range::new(range.from + added, old.to + tail.chars().count()),
                old: (kind != SuggestionKind::Insert).then_some(old),
                new: (kind != SuggestionKind::Delete)
                    .then(|| Range::sized(old.to + arrow.len(), text.chars().count())),
                proposed: text::digest(text),
                request: write.request,
                run,
            };
            added = suggestion.range.to - range.to;
            inserts.extend([
                Replacement::new(Range::at(range.from), open),
                Replacement::new(Range::at(range.to), tail),
            ]);
            written.events.push(DocumentEvent::Suggested(suggestion.into()));
            written.suggestions.push(id);
        }
        let op = Op::replacing(self.len(), &inserts);
        self.check_size(&op)?;
        let edit = self.editing(write.by.clone(), op, Cause::Wrote(run), write.now);
        written.events.insert(0, DocumentEvent::Edited(edit));
        let accepted = || Op::replacing(self.len(), changes).applied_to(&self.marked());
        written.events.extend(run.map(|run| DocumentEvent::Run(run, self.effect(changes, accepted))));
        Ok(written)
    }

    fn fresh_suggestion_id(&self, index: usize, write: &Write<'_>) -> Label {
        let mut seed = format!("{} {} {index}", self.revision(), write.now.0);
        loop {
            seed = text::digest(&seed);
            // The index keeps the ids of one write apart.
            let id = format!("s_{:.8}", format!("{index:x}z{seed}"));
            if !self.suggestions().knows(&id) {
                return Label::Text(id);
            }
        }
    }

    /// What changes do, for their run's card. `after` gives the text with them made.
    fn effect(&self, changes: &[Replacement], after: impl FnOnce() -> String) -> RunChange {
        let removed: Vec<String> = changes.iter().map(|change| self.slice(change.range)).collect();
        let may_lose_heading = removed.iter().any(|text| text.contains(['#', '\n']));
        RunChange::Wrote {
            words_added: changes.iter().map(|change| diff::word_count(&change.text)).sum(),
            words_removed: removed.iter().map(|text| diff::word_count(text)).sum(),
            removed_sections: if may_lose_heading {
                self.sections_removed_by(changes, after)
            } else {
                Vec::new()
            },
        }
    }

    /// A section is removed when its heading is gone along with most of its text. A heading that
    /// is only renamed or moved does not count.
    fn sections_removed_by(&self, changes: &[Replacement], after: impl FnOnce() -> String) -> Vec<String> {
        let deleted = |range: Range| -> usize {
            let from = changes.partition_point(|change| change.range.to <= range.from);
            let inside = changes[from..].iter().take_while(|change| change.range.from < range.to);
            inside.map(|change| change.range.shared_len(range)).sum()
        };
        let clean = self.clean();
        let is_gutted = |heading: &&markdown::Heading| {
            let section = clean.section_to_marked(heading.section);
            deleted(clean.to_marked(heading.line)) > 0 && 2 * deleted(section) > section.len()
        };
        let gutted: Vec<_> = clean.outline().headings.iter().filter(is_gutted).collect();
        if gutted.is_empty() {
            return Vec::new();
        }
        let after = after();
        let kept: HashSet<&str> = (after.lines().zip(after.lines().skip(1).chain([""])))
            .filter(|(line, next)| {
                line.trim_start().starts_with('#') || next.starts_with("==") || next.starts_with("--")
            })
            .map(|(line, _)| markdown::bare(line))
            .collect();
        let gone = gutted.into_iter().filter(|heading| !kept.contains(heading.source.as_str()));
        gone.map(|heading| heading.title.clone()).take(MOST_REMOVED_SECTIONS).collect()
    }
}
