//! What the list of plans shows of each.

use crate::{
    ids::ActorId,
    limits::TITLE_CHARS,
    plan::Plan,
    text,
    wire::{PlanState, Summary, TaskCount},
};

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
            done: self.approval.is_done(),
            tasks: (self.board.progress().filter(|it| it.total > 0))
                .map(|it| TaskCount { done: it.done, total: it.total }),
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
        if self.approval.is_done() {
            return document.suggestions().open_count();
        }
        let arrivals = agents.iter().filter(|agent| agent.asking && present.contains(&agent.actor));
        let failures = threads.open_requests().filter(|request| request.delivery.failure.is_some());
        let questions =
            arrivals.count() + failures.count() + threads.questions().len() + self.board.open_questions();
        if self.approval.get().is_some() {
            return questions + document.suggestions().open_count() + threads.unanswered_comment_count();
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
    let title = plan.origin.source().title.as_deref().or_else(|| plan.document.first_heading());
    text::excerpt(title.or(file_name(plan)).unwrap_or("Untitled plan"), TITLE_CHARS)
}
