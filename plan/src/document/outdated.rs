//! Whether a suggestion still fits what the person has made of its old text.

use super::{state::Document, suggestions::Mark};
use crate::{
    event::DocumentEvent,
    text::{Mapping, Op, Range, merge::merge},
};

/// How much of its lines a suggestion is merged in, on each side.
const CONTEXT_CHARS: usize = 2_000;
/// A longer suggestion is only merged when it is accepted, not after each key.
const LONGEST_WATCHED: usize = 32 << 10;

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

    /// What accepting makes of the rewritten text. None if the person changed the words that it changes.
    pub(super) fn merged(&self, mark: &Mark<'_>) -> Option<String> {
        let ((current, lead), new) = (self.rewritten(mark), self.half(mark.layout.new));
        if current == mark.suggestion.original {
            return Some(new);
        }
        let (text, end) = (self.text(), mark.layout.range.to);
        let on_line = |characters: ropey::iter::Chars<'_>| {
            characters.take(CONTEXT_CHARS).take_while(|character| *character != '\n').count()
        };
        let before =
            self.clean_slice(Range::new(lead.from - on_line(text.chars_at(lead.from).reversed()), lead.from));
        let after = self.clean_slice(Range::sized(end, on_line(text.chars_at(end))));
        let [base, current, new] =
            [&mark.suggestion.original, &current, &new].map(|it| format!("{before}{it}{after}"));
        let merge = merge(&base, &current, &new);
        let merged = Op::replacing(current.chars().count(), &merge.changes).applied_to(&current);
        Some(merged.strip_prefix(&before)?.strip_suffix(&after)?.into())
            .filter(|_| merge.conflicts.is_empty())
    }

    /// For the suggestions that the last edit touched.
    pub(super) fn newly_outdated(&self, edit: &Mapping<'_>) -> Vec<DocumentEvent> {
        let (Some(first), Some(last)) = (edit.splices().first(), edit.splices().last()) else {
            return Vec::new();
        };
        if self.suggestions().open_count() == 0 {
            return Vec::new();
        }
        let is_near = |anchor: Range| anchor.from <= last.new.to && first.new.from <= anchor.to;
        let check = |mark: &Mark<'_>| {
            let is_watched = !mark.suggestion.is_damaged() && mark.layout.range.len() <= LONGEST_WATCHED;
            let is_outdated = is_watched && self.merged(mark).is_none();
            (is_outdated != mark.suggestion.is_outdated)
                .then(|| DocumentEvent::Outdated(mark.suggestion.id.clone(), is_outdated))
        };
        self.marks_where(is_near).iter().filter_map(check).collect()
    }
}
