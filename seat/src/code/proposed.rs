//! A plan's text with its pending suggestions beside it. It is checked as if they were accepted.

use planseat_plan::{
    text::{self, Range, Replacement},
    wire::SuggestionState,
};
use planseat_repo::Reference;
use serde_json::{Value, json};

use crate::replica::Replica;

#[derive(Default)]
pub struct Proposed {
    /// As the plan's file has it.
    pub content: String,
    /// In order, each with its id.
    pub suggestions: Vec<(String, Replacement)>,
}

impl Proposed {
    pub(super) fn of(replica: &Replica) -> Self {
        let mut pending: Vec<_> =
            replica.suggestions.values().filter(|it| it.state == SuggestionState::Pending).collect();
        pending.sort_by_key(|it| it.range);
        let slice = |range| text::slice(&replica.text, range);
        let (mut proposed, mut done, mut length) = (Self::default(), 0, 0);
        for suggestion in pending {
            if suggestion.range.from < done {
                continue;
            }
            let (before, old) =
                (Range::new(done, suggestion.range.from), suggestion.old_range.unwrap_or_default());
            proposed.content.extend([slice(before), slice(old)]);
            let range = Range::new(length + before.len(), length + before.len() + old.len());
            let new = slice(suggestion.new_range.unwrap_or_default());
            proposed.suggestions.push((suggestion.id.clone(), Replacement::new(range, new)));
            (done, length) = (suggestion.range.to, range.to);
        }
        proposed.content += &slice(Range::new(done, replica.text.len_chars()));
        proposed
    }

    pub(super) fn accepted(&self) -> String {
        text::replaced(
            &self.content,
            &self.suggestions.iter().map(|(_, change)| change.clone()).collect::<Vec<_>>(),
        )
    }

    /// A reference of the accepted text, with its line in `content` and the suggestion that brings it.
    pub(super) fn problem(&self, reference: Reference) -> Value {
        let Range { from, to } = reference.range;
        let (mut added, mut removed, mut within) = (0, 0, None);
        for (id, Replacement { range, text }) in &self.suggestions {
            let (start, length) = (range.from + added - removed, text.chars().count());
            if from < start + length {
                within = (start < to).then_some((id, range.from));
                break;
            }
            (added, removed) = (added + length, removed + range.len());
        }
        let position = (from + removed - added).min(within.map_or(usize::MAX, |(_, start)| start));
        let line = 1 + self.content.chars().take(position).filter(|character| *character == '\n').count();
        let Some((id, _)) = within else { return json!(Reference { line, ..reference }) };
        let note = "The reference is in a pending suggestion, and not yet in the plan's text.";
        let cause = reference.cause.as_ref().map(|cause| format!("{cause} {note}"));
        let mut problem = json!(Reference { line, cause, ..reference });
        problem["suggestion"] = json!(id);
        problem
    }
}
