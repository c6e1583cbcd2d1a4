//! A suggestion is text in the plan, and a record that knows which characters are its markup.

use std::collections::{BTreeMap, BTreeSet};

use ropey::Rope;
use serde::{Deserialize, Serialize};

use crate::{
    event::{NewSuggestion, Rejection, Setting},
    ids::{ActorId, Label, MessageNumber, Revision, RunNumber, Time},
    text::{self, Edges, Mapping, Range},
    values::{SuggestionKind, SuggestionState},
};

/// More than this before a suggestion is no retyping of its old text.
const LONGEST_LEAD: usize = 200;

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
    /// It is open, and the person has rewritten its old text, or what is beside it, so that it no longer fits.
    pub is_outdated: bool,
    /// Its halves as they were proposed. They are dropped once nothing can ask for them.
    pub(super) original: String,
    pub(super) proposal: String,
    /// The person has typed in it or at its edge, so its mark may no longer show those halves.
    was_touched: bool,
    /// None until the edit that made it has been followed up.
    pub(super) setting: Option<Setting>,
    /// The move that it is a part of.
    link: Option<usize>,
    /// The edit that closed it.
    pub(super) settled_at: Option<Revision>,
    /// That edit was the person's deleting it with the text around it, which an undo or a paste takes back.
    pub(super) was_deleted: bool,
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
    /// What has been typed right before it. Keys that were on their way when it was made land there.
    pub lead: Range,
    /// The markup and the new halves of its copies, which go when it is discarded.
    pub copies: Vec<Range>,
    /// The words of the item that it adds a block under.
    pub parent: Option<Range>,
}

/// An open suggestion, at its place in the text.
pub struct Mark<'a> {
    pub suggestion: &'a Suggestion,
    pub layout: Layout,
}

impl Layout {
    fn ranges(&mut self) -> impl Iterator<Item = &mut Range> {
        let Self { range, old, new, markup, lead, copies, parent } = self;
        [range, lead].into_iter().chain(old).chain(new).chain(markup).chain(copies).chain(parent)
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

    fn follow(&mut self, mapping: &Mapping<'_>, is_typed: bool) {
        self.range = mapping.range(self.range, Edges::Closed);
        let lead = mapping.range(self.lead, if is_typed { Edges::Open } else { Edges::Closed });
        let stands = lead.to == self.range.from && (is_typed || lead.len() == self.lead.len());
        self.lead = if stands && lead.len() <= LONGEST_LEAD { lead } else { Range::at(self.range.from) };
        for half in [&mut self.old, &mut self.new].into_iter().flatten() {
            *half = mapping.range(*half, Edges::Open);
        }
        self.parent = self.parent.map(|parent| mapping.range(parent, Edges::Closed));
        for pieces in [&mut self.markup, &mut self.copies] {
            *pieces = mapping.pieces(pieces);
        }
    }

    /// All that goes when it is rejected.
    pub fn without_old(&self) -> impl Iterator<Item = Range> {
        // Where the arrow between the halves is gone, what is typed there lies in both.
        let new = self.new.into_iter().flat_map(|new| new.without(self.old));
        self.markup.iter().chain(&self.copies).copied().chain(new)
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

    pub fn is_linked(&self) -> bool {
        self.link.is_some()
    }

    /// What puts it at another place.
    pub(super) fn placed(&self, range: Range, old: Option<Range>, new: Option<Range>) -> NewSuggestion {
        let (id, author, actor) = (self.id.clone(), self.author.clone(), self.actor.clone());
        let (proposed, request, run) = (self.proposed.clone(), self.request, self.run);
        NewSuggestion { id, author, actor, range, old, new, proposed, request, run }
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
    rejections: Vec<Option<(Rejection, Time)>>,
    /// The parts of each suggested move.
    links: Vec<Vec<Label>>,
}

impl Suggestions {
    pub(super) fn add(&mut self, suggestion: NewSuggestion, text: &Rope, at: Time) -> Range {
        let NewSuggestion { id, author, actor, range, old, new, proposed, request, run } = suggestion;
        let (markup, lead) = (range.without(old.into_iter().chain(new)), Range::at(range.from));
        let mut layout = Layout { range, old, new, markup, lead, ..Layout::default() };
        let (anchor, markup_size) = (layout.anchor(), layout.markup_size());
        let [original, proposal] = [old, new].map(|half| text::slice(text, half.unwrap_or_default()));
        let mut suggestion = Suggestion {
            id: id.clone(),
            author,
            actor,
            kind: SuggestionKind::of(old.is_some(), new.is_some()),
            state: SuggestionState::Pending,
            proposed,
            request,
            run,
            at,
            is_outdated: false,
            original,
            proposal,
            was_touched: false,
            setting: None,
            link: None,
            settled_at: None,
            was_deleted: false,
            layout,
            markup_size,
        };
        if let Some(known) = self.by_id.remove(&*id.as_text()) {
            self.open -= usize::from(known.is_open());
            self.broken.remove(&id);
            if !known.is_open() {
                let rejection =
                    self.rejections.iter_mut().rfind(|it| it.as_ref().is_some_and(|it| it.0.id == id));
                rejection.map(Option::take);
            }
            (suggestion.at, suggestion.is_outdated) = (known.at, known.is_outdated);
            (suggestion.was_touched, suggestion.setting, suggestion.link) =
                (known.was_touched, known.setting, known.link);
            if !known.original.is_empty() || !known.proposal.is_empty() {
                (suggestion.original, suggestion.proposal) = (known.original, known.proposal);
            }
        }
        self.open += 1;
        self.by_id.insert(id.to_string(), suggestion);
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
            None => {
                let range = Range::at(pieces.last()?.to);
                Layout { range, lead: range, ..Layout::default() }
            }
        };
        layout.copies.extend(pieces);
        Some(layout.anchor())
    }

    pub(super) fn situate(&mut self, id: &Label, setting: Option<Setting>, anchor: Range) -> Option<Range> {
        let suggestion = self.by_id.get_mut(&*id.as_text())?;
        let parent = setting.as_ref().and_then(|setting| Some(setting.parent.as_ref()?.0));
        suggestion.layout =
            Layout { parent, ..std::mem::take(&mut suggestion.layout).placed_at(anchor.from) };
        suggestion.setting = setting;
        Some(suggestion.layout.anchor())
    }

    pub(super) fn link(&mut self, ids: &[Label]) {
        for id in ids {
            self.by_id.get_mut(&*id.as_text()).into_iter().for_each(|it| it.link = Some(self.links.len()));
        }
        self.links.push(ids.to_vec());
    }

    pub(super) fn follow(
        &mut self,
        id: &Label,
        anchor: Range,
        mapping: &Mapping<'_>,
        is_typed: bool,
    ) -> Option<Range> {
        let suggestion = self.by_id.get_mut(&*id.as_text())?;
        let mut layout = std::mem::take(&mut suggestion.layout).placed_at(anchor.from);
        layout.follow(mapping, is_typed);
        suggestion.was_touched |= is_typed;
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
    }

    pub(super) fn settle(&mut self, id: &Label, state: SuggestionState, revision: Revision, is_typed: bool) {
        self.set_state(id, state);
        let Some(suggestion) = self.by_id.get_mut(&*id.as_text()) else { return };
        (suggestion.layout, suggestion.is_outdated) = Default::default();
        (suggestion.settled_at, suggestion.was_deleted) = (Some(revision), is_typed);
        let may_be_undone = state == SuggestionState::Accepted && suggestion.run.is_some();
        if !may_be_undone && !suggestion.was_touched && state != SuggestionState::Outdated {
            (suggestion.original, suggestion.proposal) = Default::default();
        }
    }

    pub(super) fn set_outdated(&mut self, id: &Label, is_outdated: bool) {
        self.by_id.get_mut(&*id.as_text()).into_iter().for_each(|it| it.is_outdated = is_outdated);
    }

    pub(super) fn add_rejection(&mut self, rejection: Rejection, at: Time) {
        self.rejections.push(Some((rejection, at)));
    }

    /// Open or settled.
    pub fn get(&self, id: &str) -> Option<&Suggestion> {
        self.by_id.get(id)
    }

    pub fn is_closed_as_outdated(&self, id: &Label) -> bool {
        self.get(&id.as_text()).is_some_and(|it| it.state == SuggestionState::Outdated)
    }

    /// All parts of each move that any of these is a part of.
    pub(super) fn moves_of<'a>(&self, ids: impl IntoIterator<Item = &'a Label>) -> Vec<&[Label]> {
        let links: BTreeSet<usize> = ids.into_iter().filter_map(|id| self.get(&id.as_text())?.link).collect();
        links.into_iter().filter_map(|link| Some(self.links.get(link)?.as_slice())).collect()
    }

    /// These, and those that are decided with them.
    pub(super) fn with_linked(&self, ids: &BTreeSet<Label>) -> BTreeSet<Label> {
        self.moves_of(ids).into_iter().flatten().chain(ids).cloned().collect()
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

    pub(super) fn accepted_of(&self, run: RunNumber) -> impl Iterator<Item = &Suggestion> {
        self.by_id.values().filter(move |it| it.run == Some(run) && it.state == SuggestionState::Accepted)
    }

    /// Whose each accepted one was, and the edit that accepted it.
    pub fn acceptances(&self) -> impl Iterator<Item = (&ActorId, Revision)> {
        let accepted = self.by_id.values().filter(|it| it.state == SuggestionState::Accepted);
        accepted.filter_map(|it| it.actor.as_ref().zip(it.settled_at))
    }

    /// Those that an undo of the run closed. A person's own Reject leaves a rejection on record.
    pub(super) fn undone_of(&self, run: RunNumber) -> impl Iterator<Item = &Suggestion> {
        let by_hand: BTreeSet<&Label> = self.rejections.iter().flatten().map(|(it, _)| &it.id).collect();
        let rejected =
            self.by_id.values().filter(|it| it.state == SuggestionState::Rejected && !it.was_deleted);
        rejected.filter(move |it| it.run == Some(run) && !by_hand.contains(&it.id))
    }

    /// Oldest first. One that the person took back leaves a gap, so that the others keep their places.
    pub fn rejections(&self) -> &[Option<(Rejection, Time)>] {
        &self.rejections
    }
}
