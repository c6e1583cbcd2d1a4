//! Whether a suggestion still fits what the person has made of its old text, and of the text around it.

use std::collections::{BTreeMap, BTreeSet};

use super::{setting::Standing, shown::Shown, state::Document, suggestions::Mark};
use crate::{
    event::DocumentEvent,
    ids::{ActorId, Label},
    text::{self, Range, merge::merge},
    values::SuggestionState,
};

/// How much of its lines a suggestion is merged in, on each side.
const CONTEXT_CHARS: usize = 2_000;
/// An edit further from a suggestion than this is not beside it.
const NEAR_CHARS: usize = 400;
/// A longer suggestion is only merged when it is accepted, not after each key.
const LONGEST_WATCHED: usize = 32 << 10;
/// Likewise a move with more parts.
const MOST_WATCHED_PARTS: usize = 64;

/// What accepting a suggestion would do.
#[derive(Clone, Debug, PartialEq)]
pub enum Fit {
    /// This takes the place of its old text.
    Gives(String),
    /// Nothing, because someone has made the same insertion.
    IsThere,
    Outdated,
}

impl Document {
    /// The old text as it reads now, and the text right before the mark that is part of it.
    pub(super) fn rewritten(&self, Mark { suggestion, layout }: &Mark<'_>) -> (String, Range) {
        let (old, lead) = (self.half(layout.old), self.slice(layout.lead));
        let joins = lead.ends_with(char::is_alphanumeric) && old.starts_with(char::is_alphanumeric);
        let replaces = !old.starts_with(suggestion.original.split(' ').next().unwrap_or_default());
        let is_plain = !lead.contains(['\n', '{', '}']);
        match layout.old.is_some() && is_plain && (joins || replaces) {
            true => (lead + &old, layout.lead),
            false => (old, Range::at(layout.range.from)),
        }
    }

    /// For each of these, and each that is linked to one. A move fits only if all its parts do.
    pub(super) fn fits(&self, marks: &[Mark<'_>]) -> BTreeMap<Label, Fit> {
        let ids: BTreeSet<&Label> = marks.iter().map(|mark| &mark.suggestion.id).collect();
        let moves = self.suggestions().moves_of(ids.iter().copied());
        let others = moves.iter().copied().flatten().filter(|id| !ids.contains(id));
        let others: Vec<Mark> = others.filter_map(|id| self.mark(id).ok()).collect();
        let shown = self.shown_around(marks.iter().chain(&others));
        let fit = |mark: &Mark<'_>| (mark.suggestion.id.clone(), self.fit(mark, &shown));
        let mut fits: BTreeMap<Label, Fit> = marks.iter().chain(&others).map(fit).collect();
        for parts in moves {
            if parts.iter().any(|id| fits.get(id).is_none_or(|fit| *fit == Fit::Outdated)) {
                for id in parts {
                    fits.entry(id.clone()).and_modify(|fit| *fit = Fit::Outdated);
                }
            }
        }
        fits
    }

    fn fit(&self, mark: &Mark<'_>, shown: &Shown<'_>) -> Fit {
        let ((current, lead), new) = (self.rewritten(mark), self.half(mark.layout.new));
        let (original, place) = (&mark.suggestion.original, Range::new(lead.from, mark.layout.range.to));
        let merged = match current == *original {
            _ if mark.suggestion.state != SuggestionState::Pending => None,
            true => Some(new.clone()),
            // The person's edit would stay behind, on whatever takes the moved text's place.
            false if mark.suggestion.is_linked() => None,
            false => merged_in_line(shown, place, [original, &current, &new]),
        };
        match merged {
            None => Fit::Outdated,
            Some(merged) if merged == current => Fit::Gives(merged),
            Some(merged) => match shown.standing(mark, place, &new) {
                Standing::Holds => Fit::Gives(merged),
                Standing::Repeated => Fit::IsThere,
                Standing::Changed => Fit::Outdated,
            },
        }
    }

    /// The pending suggestions that an edit of this range may bear on.
    fn marks_near(&self, range: Range) -> Vec<Mark<'_>> {
        if self.suggestions().open_count() == 0 {
            return Vec::new();
        }
        let mut marks = self.marks_where(|anchor| anchor.overlaps(range.widened(NEAR_CHARS)));
        marks.retain(|mark| !mark.suggestion.is_damaged());
        marks
    }

    /// After an edit of this range: which suggestions it has made outdated or fit again, and the settings of
    /// those that lack one.
    pub(super) fn reassessing(&self, range: Range) -> Vec<DocumentEvent> {
        let near = self.marks_near(range);
        if near.is_empty() {
            return Vec::new();
        }
        let is_watched = |Mark { suggestion, layout }: &Mark<'_>| {
            let moves = self.suggestions().moves_of([&suggestion.id]);
            layout.range.len() <= LONGEST_WATCHED
                && moves.iter().all(|parts| parts.len() <= MOST_WATCHED_PARTS)
        };
        let (watched, long): (Vec<_>, Vec<_>) = near.into_iter().partition(is_watched);
        let fits = self.fits(&watched);
        // A parent that was moved, or deleted and put back, has lost its range.
        let lacks_setting = |Mark { suggestion, layout }: &&Mark<'_>| {
            suggestion.setting.as_ref().is_none_or(|setting| {
                setting.parent.is_some()
                    && layout.parent.is_none_or(Range::is_empty)
                    && matches!(fits.get(&suggestion.id), Some(Fit::Gives(_)))
            })
        };
        let unsituated: Vec<&Mark> = watched.iter().chain(&long).filter(lacks_setting).collect();
        let shown = self.shown_around(unsituated.iter().copied());
        let situated = unsituated.iter().map(|mark| {
            let place = Range::new(self.rewritten(mark).1.from, mark.layout.range.to);
            let setting = shown.setting(mark, place, &self.half(mark.layout.new));
            DocumentEvent::Situated(mark.suggestion.id.clone(), Some(setting.into()))
        });
        let changed = fits.iter().filter_map(|(id, fit)| {
            let (suggestion, is_outdated) = (self.suggestions().get(&id.as_text())?, *fit == Fit::Outdated);
            (is_outdated != suggestion.is_outdated).then(|| DocumentEvent::Outdated(id.clone(), is_outdated))
        });
        situated.chain(changed).collect()
    }

    /// A decision on some suggestions, which edits this range, makes none beside them outdated. Only one that
    /// would insert the same words again keeps its setting, and so sees them as there.
    pub(super) fn beside_decision(&self, range: Range, decided: &BTreeSet<Label>) -> Vec<DocumentEvent> {
        let (decided, mut near): (Vec<_>, Vec<_>) =
            self.marks_near(range).into_iter().partition(|mark| decided.contains(&mark.suggestion.id));
        let words = |mark: &Mark<'_>| self.half(mark.layout.new).trim().to_owned();
        let inserted: BTreeSet<String> = decided.iter().map(words).collect();
        near.retain(|mark| mark.layout.old.is_some() || !inserted.contains(&words(mark)));
        self.unsituating(&near)
    }

    /// Nor does what an agent writes beside its own suggestions.
    pub(super) fn beside_own_write(&self, range: Range, by: &ActorId) -> Vec<DocumentEvent> {
        let mut near = self.marks_near(range);
        near.retain(|mark| mark.suggestion.actor.as_ref() == Some(by));
        self.unsituating(&near)
    }

    /// Those that fit now take their settings from after the edit that these events come with.
    fn unsituating(&self, marks: &[Mark<'_>]) -> Vec<DocumentEvent> {
        let fits = self.fits(marks);
        let ids = marks.iter().map(|mark| &mark.suggestion.id);
        ids.filter(|id| matches!(fits.get(id), Some(Fit::Gives(_))))
            .map(|id| DocumentEvent::Situated(id.clone(), None))
            .collect()
    }

    fn shown_around<'a>(&self, marks: impl Iterator<Item = &'a Mark<'a>>) -> Shown<'_> {
        let around = |Mark { layout, .. }: &Mark<'_>| {
            let from = layout.parent.map_or(layout.range.from, |parent| parent.from.min(layout.range.from));
            Range::new(from, layout.range.to).widened(CONTEXT_CHARS + layout.range.len())
        };
        self.shown(&marks.map(around).collect::<Vec<_>>())
    }
}

/// Merges the three wordings of a place. None if the person changed the words that the proposal changes.
fn merged_in_line(shown: &Shown<'_>, place: Range, wordings: [&String; 3]) -> Option<String> {
    let [before, after] = shown.rest_of_lines(place, CONTEXT_CHARS);
    let [base, current, new] = wordings.map(|it| format!("{before}{it}{after}"));
    let merge = merge(&base, &current, &new);
    let merged = text::replaced(&current, &merge.changes);
    Some(merged.strip_prefix(&before)?.strip_suffix(&after)?.into()).filter(|_| merge.conflicts.is_empty())
}
