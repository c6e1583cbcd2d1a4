//! A suggestion is text in the plan, and a record that anchors its delimiters.

mod damage;
pub(crate) mod markup;
mod settle;

use std::collections::BTreeMap;

pub use markup::{DELIMITERS, check_plain, delimiter_in};
use serde::{Deserialize, Serialize};

use crate::{
    ActorId, Label, Plan, RequestNumber, RunNumber, Time,
    text::{self, CodePoints, Edges, Mapping, Range, markdown::Outline},
    wire::{SuggestionKind, SuggestionRecord, SuggestionState},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub id: Label,
    pub author: String,
    pub actor: Option<ActorId>,
    pub state: SuggestionState,
    pub range: Range,
    pub old: Option<Range>,
    pub new: Option<Range>,
    /// The characters of its delimiters and trailer.
    markup: Vec<Range>,
    /// How many pieces and code points `markup` has while it is whole.
    markup_size: (usize, usize),
    /// The markup and the new halves of its copies, which go when it is discarded.
    copies: Vec<Range>,
    /// The characters that it first covered. Only these go when it is accepted.
    covered: Vec<Range>,
    /// The digest of the new half as proposed, to tell whether the person has edited it.
    pub proposed: String,
    pub request: Option<RequestNumber>,
    pub run: Option<RunNumber>,
    pub at: Time,
}

/// A rejected suggestion, kept for its author to learn from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub id: Label,
    pub actor: Option<ActorId>,
    pub old: String,
    pub new: String,
    pub reason: Option<String>,
    pub at: Time,
}

/// Where a mark and its halves are.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub range: Range,
    pub old: Option<Range>,
    pub new: Option<Range>,
}

impl Layout {
    fn of(found: &markup::Found<'_>, positions: &mut CodePoints<'_>) -> Self {
        let from = positions.at(found.whole.start);
        let old = found.old.as_ref().map(|bytes| positions.range(bytes));
        let new = found.new.as_ref().map(|bytes| positions.range(bytes));
        Self { range: Range::new(from, positions.at(found.whole.end)), old, new }
    }
}

impl Suggestion {
    pub(crate) fn new(id: Label, author: &str, layout: Layout, proposed: &str, at: Time) -> Self {
        let Layout { range, old, new } = layout;
        let markup = range.without(old.into_iter().chain(new));
        Self {
            id,
            author: author.into(),
            actor: None,
            state: SuggestionState::Pending,
            range,
            old,
            new,
            markup_size: size(&markup),
            markup,
            copies: Vec::new(),
            covered: old.into_iter().filter(|old| !old.is_empty()).collect(),
            proposed: text::digest(proposed),
            request: None,
            run: None,
            at,
        }
    }

    /// The marks of a starting draft that stand outside code.
    pub(crate) fn in_draft(text: &str, now: Time) -> Vec<Self> {
        let marks = markup::scan(text);
        let outline = if marks.is_empty() { Outline::default() } else { Outline::of(text) };
        let mut positions = CodePoints::new(text);
        let mut by_id: BTreeMap<&str, Self> = BTreeMap::new();
        for mark in marks.iter().filter(|mark| mark.is_whole()) {
            let layout = Layout::of(mark, &mut positions);
            if outline.in_code(layout.range.from) {
                continue;
            }
            let proposed = mark.new.clone().map_or("", |new| &text[new]);
            (by_id.entry(mark.id))
                .and_modify(|first| {
                    first.state = SuggestionState::Damaged;
                    first.copies.extend(layout.range.without(layout.old));
                })
                .or_insert_with(|| {
                    Self::new(Label::Text(mark.id.into()), mark.author, layout, proposed, now)
                });
        }
        by_id.into_values().collect()
    }

    pub fn is_open(&self) -> bool {
        matches!(self.state, SuggestionState::Pending | SuggestionState::Damaged)
    }

    pub fn kind(&self) -> SuggestionKind {
        match (self.old, self.new) {
            (Some(_), Some(_)) => SuggestionKind::Replace,
            (Some(_), None) => SuggestionKind::Delete,
            (None, _) => SuggestionKind::Insert,
        }
    }

    pub(crate) fn markup(&self) -> &[Range] {
        &self.markup
    }

    pub(crate) fn covered(&self) -> &[Range] {
        &self.covered
    }

    pub(crate) fn follow(&mut self, mapping: &Mapping<'_>) {
        mapping.pieces(&mut self.copies);
        if mapping.splices().first().is_none_or(|first| first.old.from > self.range.to) {
            return;
        }
        self.range = mapping.range(self.range, Edges::Closed);
        for half in [&mut self.old, &mut self.new].into_iter().flatten() {
            *half = mapping.range(*half, Edges::Open);
        }
        mapping.pieces(&mut self.markup);
        mapping.pieces(&mut self.covered);
    }

    pub(crate) fn record(&self) -> SuggestionRecord {
        SuggestionRecord {
            id: self.id.to_string(),
            author: self.author.clone(),
            actor: self.actor.clone(),
            kind: self.kind(),
            state: self.state,
            range: self.range,
            old_range: self.old,
            new_range: self.new,
            request: self.request,
            run: self.run,
            at: self.at,
        }
    }
}

fn size(pieces: &[Range]) -> (usize, usize) {
    (pieces.len(), pieces.iter().map(|piece| piece.len()).sum())
}

impl Plan {
    /// The open suggestions, in the order of the text.
    pub(crate) fn open_suggestions(&self) -> Vec<&Suggestion> {
        let mut open: Vec<&Suggestion> = self.suggestions.values().collect();
        open.sort_by_key(|suggestion| suggestion.range);
        open
    }

    /// Whether this id is, or ever was, a suggestion's.
    pub(crate) fn knows_suggestion(&self, id: &str) -> bool {
        self.suggestions.contains_key(id) || self.settled.contains(id)
    }

    /// A stretch of the text as it would be with its suggestions rejected.
    pub(crate) fn clean_slice(&self, range: Range) -> String {
        let open = self.open_suggestions().into_iter().filter(|suggestion| suggestion.range.overlaps(range));
        let hidden = open.flat_map(|suggestion| suggestion.range.without(suggestion.old));
        range.without(hidden).into_iter().map(|shown| self.slice(shown)).collect()
    }

    /// The text of a half; empty if there is none.
    pub(crate) fn half(&self, half: Option<Range>) -> String {
        half.map(|range| self.slice(range)).unwrap_or_default()
    }
}
