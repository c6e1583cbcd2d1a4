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
            version: self.versions.len(),
            for_person: self.suggestions.len()
                + runs.count()
                + questions.count()
                + usize::from(self.awaits_review()),
            for_agent: self.requests.iter().filter(|request| request.is_open()).count(),
            updated_at: self.updated_at,
        }
    }

    /// An agent with no seat has sent a text, and no person has answered yet.
    fn awaits_review(&self) -> bool {
        let submitted = self.requests.iter().any(|request| request.is_open());
        self.agents.is_empty() && self.approval.is_none() && !submitted
    }

    pub(crate) fn title(&self) -> String {
        if let Some(given) = &self.source.title {
            return text::excerpt(given, TITLE_CHARS);
        }
        let clean = self.clean_slice(Range::new(0, self.text.len_chars().min(TITLE_WITHIN_CHARS)));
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
