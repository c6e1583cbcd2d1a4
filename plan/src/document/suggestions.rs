//! A suggestion is text in the plan, and a record that knows which characters are its markup.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    event::{NewSuggestion, Rejection},
    ids::{ActorId, Label, MessageNumber, RunNumber, Time},
    text::{Edges, Mapping, Range},
    values::{SuggestionKind, SuggestionState},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub id: Label,
    pub author: String,
    pub actor: Option<ActorId>,
    pub kind: SuggestionKind,
    pub state: SuggestionState,
    /// The digest of the new half as proposed, to tell whether the person has edited it.
    pub proposed: String,
    pub request: Option<MessageNumber>,
    pub run: Option<RunNumber>,
    pub at: Time,
    /// Counted from the start of its anchor, so that an edit elsewhere only moves that.
    layout: Layout,
    /// How many pieces and code points its markup has while it is whole.
    markup_size: (usize, usize),
}

/// Where the parts of a suggestion are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The mark and its trailer.
    pub range: Range,
    pub old: Option<Range>,
    pub new: Option<Range>,
    /// The characters of its delimiters and trailer.
    pub markup: Vec<Range>,
    /// The characters that it first covered. Only these go when it is accepted.
    pub covered: Vec<Range>,
    /// The markup and the new halves of its copies, which go when it is discarded.
    pub copies: Vec<Range>,
}

/// An open suggestion, at its place in the text.
pub struct Mark<'a> {
    pub suggestion: &'a Suggestion,
    pub layout: Layout,
}

impl Layout {
    fn ranges(&mut self) -> impl Iterator<Item = &mut Range> {
        let Self { range, old, new, markup, covered, copies } = self;
        [range].into_iter().chain(old).chain(new).chain(markup).chain(covered).chain(copies)
    }

    fn placed_at(mut self, start: usize) -> Self {
        self.ranges().for_each(|range| *range = range.offset_by(start));
        self
    }

    /// Gives the smallest range around it all, and counts from the start of that.
    fn anchor(&mut self) -> Range {
        let around = |all: Range, one: &mut Range| Range::new(all.from.min(one.from), all.to.max(one.to));
        let first = self.range;
        let anchor = self.ranges().fold(first, around);
        self.ranges().for_each(|range| *range = Range::sized(range.from - anchor.from, range.len()));
        anchor
    }

    fn follow(&mut self, mapping: &Mapping<'_>) {
        self.range = mapping.range(self.range, Edges::Closed);
        for half in [&mut self.old, &mut self.new].into_iter().flatten() {
            *half = mapping.range(*half, Edges::Open);
        }
        for pieces in [&mut self.markup, &mut self.covered, &mut self.copies] {
            *pieces = mapping.pieces(pieces);
        }
    }

    fn markup_size(&self) -> (usize, usize) {
        (self.markup.len(), self.markup.iter().map(|piece| piece.len()).sum())
    }
}

impl Suggestion {
    pub fn is_open(&self) -> bool {
        matches!(self.state, SuggestionState::Pending | SuggestionState::Damaged)
    }

    pub fn is_damaged(&self) -> bool {
        self.state == SuggestionState::Damaged
    }

    pub(super) fn at(&self, anchor: Range) -> Mark<'_> {
        Mark { suggestion: self, layout: self.layout.clone().placed_at(anchor.from) }
    }
}

/// The methods that move a suggestion give its new anchor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Suggestions {
    /// Settled ones stay, so that their ids and their markup are still known.
    by_id: BTreeMap<String, Suggestion>,
    open: usize,
    /// The pending ones whose markup an edit has just broken.
    broken: BTreeSet<Label>,
    rejections: Vec<(Rejection, Time)>,
}

impl Suggestions {
    pub(super) fn add(&mut self, suggestion: NewSuggestion, at: Time) -> Range {
        let NewSuggestion { id, author, actor, range, old, new, proposed, request, run } = suggestion;
        let markup = range.without(old.into_iter().chain(new));
        let covered = old.into_iter().filter(|old| !old.is_empty()).collect();
        let mut layout = Layout { range, old, new, markup, covered, copies: Vec::new() };
        let (anchor, markup_size) = (layout.anchor(), layout.markup_size());
        let (kind, state) = (SuggestionKind::of(old.is_some(), new.is_some()), SuggestionState::Pending);
        self.open += 1;
        self.by_id.insert(
            id.to_string(),
            Suggestion { id, author, actor, kind, state, proposed, request, run, at, layout, markup_size },
        );
        anchor
    }

    /// A copy of a settled suggestion's markup opens it again, as a damaged one with no halves.
    pub(super) fn add_copies(
        &mut self,
        id: &Label,
        pieces: Vec<Range>,
        anchor: Option<Range>,
    ) -> Option<Range> {
        self.set_state(id, SuggestionState::Damaged);
        let layout = &mut self.by_id.get_mut(&*id.as_text())?.layout;
        *layout = match anchor {
            Some(anchor) => std::mem::take(layout).placed_at(anchor.from),
            None => Layout { range: Range::at(pieces.last()?.to), ..Layout::default() },
        };
        layout.copies.extend(pieces);
        Some(layout.anchor())
    }

    pub(super) fn follow(&mut self, id: &Label, anchor: Range, mapping: &Mapping<'_>) -> Option<Range> {
        let suggestion = self.by_id.get_mut(&*id.as_text())?;
        let mut layout = std::mem::take(&mut suggestion.layout).placed_at(anchor.from);
        layout.follow(mapping);
        if suggestion.state == SuggestionState::Pending && layout.markup_size() != suggestion.markup_size {
            self.broken.insert(id.clone());
        }
        suggestion.layout = layout;
        Some(suggestion.layout.anchor())
    }

    pub(super) fn set_state(&mut self, id: &Label, state: SuggestionState) {
        let Some(suggestion) = self.by_id.get_mut(&*id.as_text()) else { return };
        self.open -= usize::from(suggestion.is_open());
        suggestion.state = state;
        self.open += usize::from(suggestion.is_open());
        self.broken.remove(id);
        if !suggestion.is_open() {
            suggestion.layout = Layout::default();
        }
    }

    pub(super) fn add_rejection(&mut self, rejection: Rejection, at: Time) {
        self.rejections.push((rejection, at));
    }

    /// Open or settled.
    pub fn get(&self, id: &str) -> Option<&Suggestion> {
        self.by_id.get(id)
    }

    /// Whether this id is, or ever was, a suggestion's.
    pub fn knows(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub fn open_count(&self) -> usize {
        self.open
    }

    pub(super) fn broken(&self) -> impl Iterator<Item = &Label> {
        self.broken.iter()
    }

    /// Oldest first.
    pub fn rejections(&self) -> &[(Rejection, Time)] {
        &self.rejections
    }
}
