//! Lands changes as suggestions.

use std::cell::LazyCell;

use super::{
    action::{Landing, Written},
    changes::Changes,
    staged::Staged,
};
use crate::{
    document::markup,
    event::{Cause, DocumentEvent, NewSuggestion},
    ids::Label,
    refusal::{Code, Refusal},
    text::{self, CodePoints, Op, Range, Replacement, markdown::Outline},
    values::{SuggestionKind, SuggestionState},
};

impl Staged<'_> {
    /// Wraps each change in markup. `id` names the first.
    pub(super) fn suggest(
        &mut self,
        changes: &[Replacement],
        author: &str,
        id: Option<&Label>,
    ) -> Result<Written, Refusal> {
        if let Some(id) = id.filter(|id| self.suggestions().knows(&id.as_text())) {
            return Err(Code::DuplicateId.because(format!("there has already been a suggestion {id}")));
        }
        let (write, mut written) = (self.write, Written::default());
        if changes.is_empty() {
            return Ok(written);
        }
        self.check_delimiters_in_code(changes)?;
        let run = self.runs().open_of(write.by).map(|run| run.number);
        let (mut inserts, mut events, mut added) = (Vec::new(), Vec::new(), 0);
        let marked: Vec<Replacement> = changes.iter().flat_map(|it| self.markable(it)).collect();
        let moves = self.parts_of_moves(&marked);
        for (index, Replacement { range, text }) in marked.into_iter().enumerate() {
            let id = id.cloned().filter(|_| index == 0).unwrap_or_else(|| self.fresh_suggestion_id(index));
            let kind = SuggestionKind::of(!range.is_empty(), !text.is_empty());
            let (open, close) = markup::brackets(kind);
            let arrow = if kind == SuggestionKind::Replace { markup::ARROW } else { "" };
            let tail = format!("{arrow}{text}{close}{}", markup::trailer(&id.as_text(), author));
            let covered = self.slice(range);
            markup::check_reads_back(&format!("{open}{covered}{tail}"), &covered, &text)?;
            let old = range.offset_by(added + open.len());
            let suggestion = NewSuggestion {
                id: id.clone(),
                author: author.into(),
                actor: Some(write.by.clone()),
                range: Range::new(range.from + added, old.to + tail.chars().count()),
                old: (kind != SuggestionKind::Insert).then_some(old),
                new: (kind != SuggestionKind::Delete)
                    .then(|| Range::sized(old.to + arrow.len(), text.chars().count())),
                proposed: text::digest(&text),
                request: write.request,
                run,
            };
            added = suggestion.range.to - range.to;
            inserts.extend([
                Replacement::new(Range::at(range.from), open),
                Replacement::new(Range::at(range.to), tail),
            ]);
            events.push(DocumentEvent::Suggested(suggestion.into()));
            written.suggestions.push(id);
        }
        let ids =
            |parts: Vec<usize>| parts.into_iter().map(|index| written.suggestions[index].clone()).collect();
        events.extend(moves.into_iter().map(|parts| DocumentEvent::Linked(ids(parts))));
        let accepted = || Op::replacing(self.len(), changes).applied_to(&self.marked());
        events.extend(run.map(|run| DocumentEvent::Run(run, self.effect(changes, &LazyCell::new(accepted)))));
        self.edit(write.by, &inserts.into(), Cause::Wrote(run))?;
        self.emit(events);
        Ok(written)
    }

    /// Old text with an arrow in it cannot be the first half of a replacement.
    fn markable(&self, change: &Replacement) -> Vec<Replacement> {
        match !change.text.is_empty() && self.slice(change.range).contains(markup::ARROW) {
            true => vec![
                Replacement::deletion(change.range),
                Replacement::new(Range::at(change.range.to), &change.text),
            ],
            false => vec![change.clone()],
        }
    }

    /// In code, a delimiter is only text. Elsewhere a reader would take it for markup.
    fn check_delimiters_in_code(&self, changes: &[Replacement]) -> Result<(), Refusal> {
        let check = |what: &str, text: &str, start: usize, outline: &Outline| {
            let mut positions = CodePoints::new(text);
            let mut delimiters =
                markup::DELIMITERS.iter().flat_map(|delimiter| text.match_indices(delimiter));
            let outside = delimiters.find(|(at, _)| !outline.in_code(start + positions.at(*at)));
            outside.map_or(Ok(()), |(_, delimiter)| markup::check_plain(what, delimiter))
        };
        let holds = |change: &Replacement| {
            markup::delimiter_in(&change.text).or(markup::delimiter_in(&self.slice(change.range))).is_some()
        };
        if !changes.iter().any(holds) {
            return Ok(());
        }
        let clean = self.clean();
        let in_clean: Vec<Replacement> = changes
            .iter()
            .map(|change| Replacement::new(clean.to_clean(change.range), &change.text))
            .collect();
        let op = Op::replacing(clean.rope().len_chars(), &in_clean);
        let accepted = Outline::of(&op.applied_to(clean.text()));
        op.splices().iter().try_for_each(|splice| {
            check("the new text", splice.text, splice.new.from, &accepted)?;
            check(
                "the covered text",
                &text::slice(clean.rope(), splice.old),
                splice.old.from,
                clean.outline(),
            )
        })
    }

    fn fresh_suggestion_id(&self, index: usize) -> Label {
        let mut seed = format!("{} {} {index}", self.revision(), self.write.now.0);
        loop {
            seed = text::digest(&seed);
            // The index keeps the ids of one write apart.
            let id = format!("s_{:.8}", format!("{index:x}z{seed}"));
            if !self.suggestions().knows(&id) {
                return Label::Text(id);
            }
        }
    }

    /// Withdraws the writer's own suggestion and, given new text, proposes that in its place.
    pub(super) fn revise(
        &mut self,
        id: &Label,
        text: Option<&str>,
        landing: &Landing<'_>,
    ) -> Result<Written, Refusal> {
        let mark = self.mark(id)?;
        let (suggestion, layout) = (mark.suggestion, &mark.layout);
        if suggestion.actor.as_ref() != Some(self.write.by) {
            return Err(Code::Forbidden.because(format!("suggestion {id} is someone else's")));
        }
        if !self.is_as_proposed(&mark) {
            let conflict = self.conflict(layout.new.unwrap_or(layout.range));
            return Err(conflict.hint("The person is editing this suggestion; leave it to them."));
        }
        if text.is_some() && self.rewritten(&mark).0 != suggestion.original {
            let conflict = self.conflict(layout.old.unwrap_or(layout.range));
            return Err(
                conflict.hint("Withdraw this suggestion, and write against the text as it now stands.")
            );
        }
        if text.is_some() && suggestion.is_linked() {
            return Err(Code::InvalidInput
                .because(format!("suggestion {id} is a part of a move"))
                .hint("Withdraw it, which withdraws the whole move, and suggest anew."));
        }
        let old = self.half(layout.old);
        let range = Range::sized(layout.range.from, old.chars().count());
        self.discard(&self.suggestions().with_linked(&[id.clone()].into()), SuggestionState::Withdrawn)?;
        let Some(text) = text.filter(|text| *text != old) else { return Ok(Written::default()) };
        self.advance();
        let changes = Changes::from(vec![Replacement::new(range, text)]);
        self.check_allowed(&changes, self.write)?;
        self.land(&changes, landing)
    }
}
