//! Notices when a client's own operation breaks, deletes or copies a mark.

use super::{Layout, Suggestion, markup, size};
use crate::{
    Event, Label, Plan,
    command::Transaction,
    text::{CodePoints, Op, Range},
    wire::SuggestionState,
};

impl Transaction<'_> {
    /// Call with the operation that was just made.
    pub fn notice_damage(&mut self, op: &Op) {
        let broken = |suggestion: &&Suggestion| {
            suggestion.state == SuggestionState::Pending && size(&suggestion.markup) != suggestion.markup_size
        };
        for mut suggestion in self.suggestions.values().filter(broken).cloned().collect::<Vec<_>>() {
            suggestion.state = if suggestion.markup.is_empty() {
                SuggestionState::Rejected
            } else {
                SuggestionState::Damaged
            };
            self.emit(Event::Suggestion(suggestion.into()));
        }
        if self.suggestions.is_empty() && self.settled.is_empty() {
            return;
        }
        // A copy is complete when the last character of its trailer arrives.
        for splice in op.splices().iter().filter(|splice| splice.text.contains('}')) {
            let window = Range::new(splice.new.from.saturating_sub(markup::LONGEST_TRAILER), splice.new.to);
            let text = self.slice(window);
            let mut positions = CodePoints::new(&text);
            for found in markup::scan(&text) {
                let range = positions.range(&found.whole).offset_by(window.from);
                if range.to > splice.new.from && self.knows_suggestion(found.id) {
                    self.mark_copied(found.id, found.author, range);
                }
            }
        }
    }

    fn mark_copied(&mut self, id: &str, author: &str, copy: Range) {
        let mut suggestion = self.suggestions.get(id).cloned().unwrap_or_else(|| {
            // It anchors nothing: discarding finds each copy by its trailer.
            let nowhere = Layout { range: Range::at(copy.from), old: None, new: None };
            Suggestion::new(Label::Text(id.into()), author, nowhere, "", self.now())
        });
        suggestion.state = SuggestionState::Damaged;
        self.emit(Event::Suggestion(suggestion.into()));
    }
}

impl Plan {
    /// What must go so that no copy of these damaged suggestions is left. Old halves stay.
    pub(super) fn copies_of(&self, damaged: &[&Suggestion]) -> Vec<Range> {
        if damaged.is_empty() {
            return Vec::new();
        }
        let text = self.text.to_string();
        let mut positions = CodePoints::new(&text);
        let mut doomed = Vec::new();
        for found in markup::scan(&text) {
            let Some(original) = damaged.iter().find(|suggestion| suggestion.id.as_text() == found.id) else {
                continue;
            };
            let copy = Layout::of(&found, &mut positions);
            let is_original = original
                .markup
                .iter()
                .any(|piece| piece.contains(Range::new(copy.range.to - 1, copy.range.to)));
            if is_original {
                continue;
            }
            // A lone trailer must not pair up with the delimiters of a mark that is anchored.
            let anchored = |open: &Suggestion| open.markup.iter().any(|piece| piece.overlaps(copy.range));
            if self.suggestions.values().any(anchored) && found.is_whole() {
                let trailer = markup::trailer(&original.id, found.author).chars().count();
                doomed.push(Range::new(copy.range.to - trailer, copy.range.to));
            } else {
                doomed.extend(copy.range.without(copy.old));
            }
        }
        doomed
    }
}
