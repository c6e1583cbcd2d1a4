//! Notices when a client's own operation breaks, deletes or copies a mark.

use super::{Layout, Suggestion, markup, size};
use crate::{
    Event, Label,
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
                    self.mark_copied(found.id, found.author, range.to);
                }
            }
        }
    }

    /// `end` is where the copy's trailer ends.
    fn mark_copied(&mut self, id: &str, author: &str, end: usize) {
        let mut suggestion = self.suggestions.get(id).cloned().unwrap_or_else(|| {
            let nowhere = Layout { range: Range::at(end), old: None, new: None };
            Suggestion::new(Label::Text(id.into()), author, nowhere, "", self.now())
        });
        let text = self.slice(Range::new(0, end));
        let Some(copy) =
            markup::scan(&text).last().map(|found| Layout::of(found, &mut CodePoints::new(&text)))
        else {
            return;
        };
        // A lone trailer must not pair up with the delimiters of another mark.
        let anchored = |open: &Suggestion| open.markup.iter().any(|piece| piece.overlaps(copy.range));
        if self.suggestions.values().any(anchored) {
            let trailer = markup::trailer(&suggestion.id, author).chars().count();
            suggestion.copies.push(Range::new(end - trailer, end));
        } else {
            suggestion.copies.extend(copy.range.without(copy.old));
        }
        suggestion.state = SuggestionState::Damaged;
        self.emit(Event::Suggestion(suggestion.into()));
    }
}
