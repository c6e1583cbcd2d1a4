//! Lands resolved changes, as suggestions or directly.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Signature, validate};
use crate::{
    Code, Event, Label, Plan, Refusal, RequestNumber, RunNumber,
    command::Transaction,
    history::Cause,
    limits,
    suggestion::{Layout, Suggestion, check_plain, markup},
    text::{self, Op, Range, Replacement, diff, markdown},
    wire::{Mode, Step, SuggestionKind, VersionCause},
};

/// What a write does, for its run's card.
struct Effect {
    words_added: usize,
    words_removed: usize,
    removed_sections: Vec<String>,
}

impl Transaction<'_> {
    pub fn land(
        &mut self,
        changes: &[Replacement],
        mode: Mode,
        signature: &Signature,
        request: Option<RequestNumber>,
    ) -> Result<Value, Refusal> {
        self.check_clear_of_suggestions(changes)?;
        match mode {
            Mode::Suggest => {
                let (op, suggestions) = self.marking(changes, signature)?;
                Ok(self.mark(op, suggestions, changes, request))
            }
            Mode::Apply => self.overwrite(changes, request),
        }
    }

    /// The operation that wraps each change in markup, and the records that go with it.
    pub(super) fn marking(
        &self,
        changes: &[Replacement],
        signature: &Signature,
    ) -> Result<(Op, Vec<Suggestion>), Refusal> {
        let author = self.author(signature)?;
        if let Some(id) = signature.id.as_ref().filter(|id| self.knows_suggestion(&id.as_text())) {
            return Err(Code::DuplicateId.because(format!("there has already been a suggestion {id}")));
        }
        let (mut inserts, mut suggestions) = (Vec::new(), Vec::new());
        let mut added = 0;
        for (index, Replacement { range, text }) in changes.iter().enumerate() {
            check_plain("the new text", text)?;
            check_plain("the covered text", &self.slice(*range))?;
            let id = signature
                .id
                .clone()
                .filter(|_| index == 0)
                .unwrap_or_else(|| self.fresh_suggestion_id(index));
            let (kind, arrow) = match (range.is_empty(), text.is_empty()) {
                (true, _) => (SuggestionKind::Insert, ""),
                (false, true) => (SuggestionKind::Delete, ""),
                (false, false) => (SuggestionKind::Replace, markup::ARROW),
            };
            let (open, close) = markup::brackets(kind);
            let tail = format!("{arrow}{text}{close}{}", markup::trailer(&id, &author));
            let old = range.offset_by(added + open.len());
            let layout = Layout {
                range: Range::new(range.from + added, old.to + tail.chars().count()),
                old: (kind != SuggestionKind::Insert).then_some(old),
                new: (kind != SuggestionKind::Delete)
                    .then(|| Range::sized(old.to + arrow.len(), text.chars().count())),
            };
            added = layout.range.to - range.to;
            inserts.extend([
                Replacement::new(Range::at(range.from), open),
                Replacement::new(Range::at(range.to), tail),
            ]);
            suggestions.push(Suggestion::new(id, &author, layout, text, self.now()));
        }
        let op = Op::replacing(self.text.len_chars(), &inserts);
        self.check_size(&op)?;
        Ok((op, suggestions))
    }

    pub(super) fn mark(
        &mut self,
        op: Op,
        suggestions: Vec<Suggestion>,
        changes: &[Replacement],
        request: Option<RequestNumber>,
    ) -> Value {
        let ids: Vec<Label> = suggestions.iter().map(|suggestion| suggestion.id.clone()).collect();
        if !changes.is_empty() {
            let run = self.open_run(self.me());
            let effect = run.map(|run| (run, self.effect(changes)));
            self.edit(self.me().clone(), op, Cause::Wrote(run));
            for mut suggestion in suggestions {
                (suggestion.actor, suggestion.request, suggestion.run) =
                    (Some(self.me().clone()), request, run);
                self.emit(Event::Suggestion(suggestion.into()));
            }
            effect.into_iter().for_each(|(run, effect)| self.credit(run, effect));
            self.work_on(request, |request| request.landed.suggestions.extend_from_slice(&ids));
        }
        json!({ "revision": self.revision, "ids": ids })
    }

    fn overwrite(
        &mut self,
        changes: &[Replacement],
        request: Option<RequestNumber>,
    ) -> Result<Value, Refusal> {
        let open = self.open_run(self.me());
        if changes.is_empty() {
            let run = open.and_then(|run| self.run(run)).map(|run| &run.record.run);
            return Ok(json!({ "revision": self.revision, "run": run, "ranges": [], "diff": "" }));
        }
        let (op, before, after) = self.check_overwrite(changes)?;
        let names = [self.revision, self.revision.next()].map(|revision| format!("revision {revision}"));
        let diff = text::unified_by(&op, [&names[0], &names[1]], &before, &after, limits::MESSAGE_BYTES);
        let ranges: Vec<Range> = op.splices().iter().map(|splice| splice.new).collect();
        let effect = self.effect(changes);

        let run = open.unwrap_or_else(|| self.run_of_its_own("apply", request));
        self.edit(self.me().clone(), op, Cause::Wrote(Some(run)));
        self.credit(run, effect);
        if open.is_none() {
            self.make_version(VersionCause::Run);
        }
        let label = self.run(run).map(|run| run.record.run.clone());
        self.work_on(request, |request| {
            request.landed.runs.extend(label.clone());
            request.landed.runs.dedup();
        });
        Ok(json!({ "revision": self.revision, "run": label, "ranges": ranges, "diff": diff }))
    }

    /// Gives the operation, and the text before and after it.
    pub fn check_overwrite(&self, changes: &[Replacement]) -> Result<(Op, String, String), Refusal> {
        let op = Op::replacing(self.text.len_chars(), changes);
        self.check_size(&op)?;
        let before = String::from(&self.text);
        let after = op.applied_to(&before);
        if validate::adds_markup(&before, &after, |id| self.knows_suggestion(id)) {
            return Err(Code::MarkupInText
                .because("the text adds suggestion markup")
                .hint("Make suggestions with `suggest`."));
        }
        Ok((op, before, after))
    }

    /// Lands checked changes as a run that can be undone, but waits for no review.
    pub fn rewrite(&mut self, changes: &[Replacement], prefix: &str, step: String) {
        if changes.is_empty() {
            return;
        }
        let (effect, run) = (self.effect(changes), self.run_of_its_own(prefix, None));
        self.edit(self.me().clone(), Op::replacing(self.text.len_chars(), changes), Cause::Wrote(Some(run)));
        self.credit(run, effect);
        self.update_run(run, |run| (run.steps, run.reviewed) = (vec![Step { text: step, done: true }], true));
    }

    fn credit(&mut self, run: RunNumber, effect: Effect) {
        self.update_run(run, |run| {
            run.words_added += effect.words_added;
            run.words_removed += effect.words_removed;
            run.removed_sections.extend(effect.removed_sections);
            run.reviewed = false;
        });
    }

    fn author(&self, signature: &Signature) -> Result<String, Refusal> {
        let Some(author) = &signature.author else {
            return Ok(self.caller.actor.name.replace(['{', '}', '~'], " "));
        };
        check_plain("the author", author)?;
        if author.contains(char::is_control) || !(1..=limits::NAME_CHARS).contains(&author.chars().count()) {
            return Err(Code::InvalidInput
                .because(format!("author: expected one line of 1 to {} characters", limits::NAME_CHARS)));
        }
        Ok(author.clone())
    }

    fn fresh_suggestion_id(&self, index: usize) -> Label {
        let mut seed = format!("{} {} {index}", self.revision, self.now().0);
        loop {
            seed = text::digest(&seed);
            // The index keeps the ids of one write apart.
            let id = format!("s_{:.8}", format!("{index:x}z{seed}"));
            if !self.knows_suggestion(&id) {
                return Label::Text(id);
            }
        }
    }
}

impl Plan {
    /// The changes must be in order.
    pub(crate) fn suggestions_touched_by(
        &self,
        changes: &[Replacement],
    ) -> impl Iterator<Item = &Suggestion> {
        self.open_suggestions().into_iter().filter(|suggestion| {
            let next = changes.partition_point(|change| change.range.to <= suggestion.range.from);
            changes.get(next).is_some_and(|change| change.range.overlaps(suggestion.range))
        })
    }

    pub(crate) fn check_clear_of_suggestions(&self, changes: &[Replacement]) -> Result<(), Refusal> {
        match self.suggestions_touched_by(changes).next() {
            Some(Suggestion { id, .. }) => Err(Code::OverlapsSuggestion
                .because(format!("the write overlaps pending suggestion {id}"))
                .with("id", id)),
            None => Ok(()),
        }
    }

    fn effect(&self, changes: &[Replacement]) -> Effect {
        let removed: Vec<String> = changes.iter().map(|change| self.slice(change.range)).collect();
        let may_lose_heading = removed.iter().any(|text| text.contains(['#', '\n']));
        Effect {
            words_added: changes.iter().map(|change| diff::word_count(&change.text)).sum(),
            words_removed: removed.iter().map(|text| diff::word_count(text)).sum(),
            removed_sections: if may_lose_heading { self.sections_removed_by(changes) } else { Vec::new() },
        }
    }

    /// A section is removed when its heading is gone along with most of its text. A heading that
    /// is only renamed or moved does not count.
    fn sections_removed_by(&self, changes: &[Replacement]) -> Vec<String> {
        const MOST_NAMED: usize = 50;
        let deleted = |range: Range| -> usize {
            let from = changes.partition_point(|change| change.range.to <= range.from);
            let inside = changes[from..].iter().take_while(|change| change.range.from < range.to);
            inside.map(|change| change.range.shared_len(range)).sum()
        };
        let mut gutted = self.outline().headings;
        gutted.retain(|heading| {
            deleted(heading.line) > 0 && 2 * deleted(heading.section) > heading.section.len()
        });
        if gutted.is_empty() {
            return Vec::new();
        }
        let after = Op::replacing(self.text.len_chars(), changes).applied_to(&String::from(&self.text));
        let kept: HashSet<&str> = (after.lines().zip(after.lines().skip(1).chain([""])))
            .filter(|(line, next)| {
                line.trim_start().starts_with('#') || next.starts_with("==") || next.starts_with("--")
            })
            .map(|(line, _)| markdown::bare(line))
            .collect();
        gutted
            .into_iter()
            .filter(|heading| !kept.contains(heading.source.as_str()))
            .map(|heading| heading.title)
            .take(MOST_NAMED)
            .collect()
    }
}
