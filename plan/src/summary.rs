//! What the list of plans shows of each.

use std::collections::BTreeMap;

use crate::{
    Plan,
    text::{self, Range, markdown::Outline},
    wire::{Outcome, RunState, Summary},
};

/// A title further down than this is not looked for.
const TITLE_WITHIN_CHARS: usize = 4_000;
const TITLE_CHARS: usize = 200;

impl Plan {
    pub fn summary(&self) -> Summary {
        let last_turns: BTreeMap<_, _> =
            self.requests.iter().map(|request| (request.record.thread, &request.record)).collect();
        let questions = (last_turns.values().filter_map(|turn| turn.reply.as_ref())).filter(|reply| {
            matches!(reply.outcome, Outcome::NeedsInput | Outcome::Warning) && self.approval.is_none()
        });
        let runs =
            self.runs.iter().filter(|run| run.record.state != RunState::Working && !run.record.reviewed);
        Summary {
            title: self.title(),
            path: self.source.path.clone(),
            repository: self.source.repository.clone(),
            branch: self.source.branch.clone(),
            state: self.state(),
            for_person: self.suggestions.len() + runs.count() + questions.count(),
            for_agent: self.requests.iter().filter(|request| request.is_open()).count(),
            updated_at: self.updated_at,
        }
    }

    fn title(&self) -> String {
        let top = Range::new(0, self.text.len_chars().min(TITLE_WITHIN_CHARS));
        let open =
            self.open_suggestions().into_iter().take_while(|suggestion| suggestion.range.from < top.to);
        let hidden = open.flat_map(|suggestion| suggestion.range.without(suggestion.old));
        let clean: String = top.without(hidden).into_iter().map(|shown| self.slice(shown)).collect();
        let heading = Outline::of(&clean)
            .headings
            .into_iter()
            .map(|heading| heading.title)
            .find(|title| !title.is_empty());
        text::excerpt(heading.as_deref().or(self.file_name()).unwrap_or("Untitled plan"), TITLE_CHARS)
    }

    pub(crate) fn file_name(&self) -> Option<&str> {
        self.source.path.as_deref()?.rsplit(['/', '\\']).next()
    }
}
