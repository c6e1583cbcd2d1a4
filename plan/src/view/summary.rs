//! What the list of plans shows of each.

use crate::{
    ids::ActorId,
    plan::Plan,
    text::{self, Range, markdown::Outline},
    wire::{PlanState, Summary},
};

/// A title further down than this is not looked for.
const TITLE_WITHIN_CHARS: usize = 4_000;
/// Enough for a usual first line.
const FIRST_LINE_CHARS: usize = 200;
const TITLE_CHARS: usize = 200;

impl Plan {
    /// `present` are the agents whose seats are connected.
    pub fn summary(&self, present: &[ActorId]) -> Summary {
        let (source, file) = (self.origin.source(), self.file.link());
        Summary {
            title: title(self),
            path: file.map(|file| file.path.clone()).or_else(|| source.path.clone()),
            repository: source.repository.clone(),
            branch: file.map_or(&source.branch, |file| &file.branch).clone(),
            file: file.cloned(),
            // With a seat there, this would cost time at each edit and be out of date at once.
            file_is_behind: file.is_some()
                && present.is_empty()
                && self.state() == PlanState::Draft
                && !self.document.clean().digest().starts_with(self.file.digest()),
            state: self.state(),
            version: self.document.versions().all().len(),
            for_person: self.waiting_for_person(present),
            for_agent: self.threads.open_request_count(),
            updated_at: self.updated_at(),
        }
    }

    /// The open requests that no connected seat has taken.
    pub fn waiting_for_agent(&self, present: &[ActorId]) -> usize {
        let holders = self.threads.open_requests().map(|request| request.delivery.claim());
        holders.filter(|holder| holder.is_none_or(|(agent, _)| !present.contains(agent))).count()
    }

    /// How many things wait for a person. The list, the page and `status` all show this number.
    pub fn waiting_for_person(&self, present: &[ActorId]) -> usize {
        let (document, threads, agents) = (&self.document, &self.threads, self.roster.agents());
        let arrivals = agents.iter().filter(|agent| agent.asking && present.contains(&agent.actor));
        let questions = arrivals.count() + threads.questions().len() + self.board.open_questions();
        if self.approval.get().is_some() {
            return questions + self.file.link().map_or(0, |_| document.suggestions().open_count());
        }
        // An agent with no seat has sent a text, and no person has answered yet.
        let is_sent = !self.file.has_text() || self.origin.round().by.is_some();
        let awaits_review = is_sent && agents.is_empty() && threads.open_request_count() == 0;
        questions
            + document.suggestions().open_count()
            + document.runs().unreviewed().len()
            + threads.unanswered_comment_count()
            + usize::from(awaits_review)
    }
}

pub fn file_name(plan: &Plan) -> Option<&str> {
    let path = plan.file.link().map(|link| &link.path).or(plan.origin.source().path.as_ref())?;
    path.rsplit(['/', '\\']).next()
}

pub fn title(plan: &Plan) -> String {
    let start = |len: usize| plan.document.clean_slice(Range::new(0, plan.document.len().min(len)));
    let first_heading = |text: &str| {
        Outline::of(text).headings.into_iter().map(|heading| heading.title).find(|title| !title.is_empty())
    };
    let in_first_line = || first_heading(start(FIRST_LINE_CHARS).split_once('\n')?.0);
    let heading = || in_first_line().or_else(|| first_heading(&start(TITLE_WITHIN_CHARS)));
    let title = plan.origin.source().title.clone().or_else(heading);
    text::excerpt(title.as_deref().or(file_name(plan)).unwrap_or("Untitled plan"), TITLE_CHARS)
}
