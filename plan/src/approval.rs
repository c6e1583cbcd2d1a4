//! Approving a plan, reopening it, and the task draft that follows approval.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use crate::{
    Code, Event, Plan, Refusal, Revision,
    command::Transaction,
    limits,
    request::About,
    wire::{
        Approval, Blocker, Breakdown, DraftTask, Outcome, PlanState, Reply, Report, RequestKind,
        RequestState, RunState, SuggestionState, TaskDraft, VersionCause,
    },
};

impl Plan {
    pub fn state(&self) -> PlanState {
        if self.approval.is_some() { PlanState::Approved } else { PlanState::Draft }
    }

    pub(crate) fn check_editable(&self) -> Result<(), Refusal> {
        match &self.approval {
            Some(_) => {
                Err(Code::PlanApproved.because("the plan is approved, and frozen until it is reopened"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn check_approved(&self, wanted: &str) -> Result<&Approval, Refusal> {
        self.approval
            .as_ref()
            .ok_or_else(|| Code::NotApproved.because(format!("only an approved plan can {wanted}")))
    }

    pub(crate) fn blockers(&self) -> Vec<Blocker> {
        let suggestions = self.open_suggestions().into_iter().map(|suggestion| Blocker::Suggestion {
            id: suggestion.id.clone(),
            damaged: suggestion.state == SuggestionState::Damaged,
        });
        let requests =
            (self.requests.iter().filter(|request| request.is_open() && !request.is_unread_review())).map(
                |request| Blocker::Request { id: request.record.id.clone(), number: request.record.number },
            );
        let runs = self.runs.iter().map(|run| &run.record).filter_map(|run| {
            let working = run.state == RunState::Working;
            (working || !run.reviewed).then(|| Blocker::Run {
                id: run.run.clone(),
                number: run.number,
                working,
            })
        });
        let comments = self.comments.iter().filter(|comment| comment.is_open());
        suggestions
            .chain(requests)
            .chain(runs)
            .chain(comments.map(|comment| Blocker::Comment { id: comment.id.clone() }))
            .collect()
    }
}

impl Transaction<'_> {
    pub fn approve(&mut self, seen: Revision, note: Option<String>) -> Result<(), Refusal> {
        self.check_editable()?;
        let note = note.filter(|note| !note.trim().is_empty());
        limits::check_message("the note", note.as_deref().unwrap_or_default())?;
        let blockers = self.blockers();
        if !blockers.is_empty() {
            let message = format!("the plan cannot be approved yet: {} left to settle", blockers.len());
            return Err(Code::ApprovalBlocked.because(message).with("blockers", blockers));
        }
        self.check_current(seen).map_err(|stale| stale.hint("Read what changed, then approve again."))?;
        let mut payload = json!({ "revision": seen });
        note.iter().for_each(|note| payload["note"] = json!(note));
        let approval = Approval { by: self.me().clone(), at: self.now(), revision: seen, note, report: None };
        let unread = self.requests.iter().filter(|request| request.is_unread_review());
        for review in unread.map(|request| request.record.number).collect::<Vec<_>>() {
            self.close_request(review, RequestState::TakenBack);
        }
        self.make_version(VersionCause::Approval);
        self.emit(Event::Approval(Some(approval.into())));
        self.mail("plan.approved", payload, About::Plan);
        Ok(())
    }

    pub fn reopen(&mut self) {
        if self.approval.is_some() {
            self.emit(Event::Approval(None));
            self.mail("plan.reopened", json!({ "revision": self.revision }), About::Plan);
        }
    }

    pub fn report(&mut self, report: &Report) -> Result<(), Refusal> {
        self.working_agent()?;
        self.check_no_lesser_seat()?;
        limits::check_message("the summary", &report.summary)?;
        let approval =
            Approval { report: Some(report.clone()), ..self.check_approved("be reported on")?.clone() };
        self.emit(Event::Approval(Some(approval.into())));
        Ok(())
    }

    pub fn draft_tasks(
        &mut self,
        Breakdown { request, revision, tasks }: Breakdown,
        to: String,
    ) -> Result<(), Refusal> {
        let asked = self.answerable(&request)?.record.clone();
        if asked.kind != RequestKind::Breakdown {
            return Err(Code::NotFound.because(format!("request {request} did not ask for tasks")));
        }
        check_tasks(&tasks)?;
        self.check_current(revision)?;
        let text = format!("Drafted {} {}", tasks.len(), if tasks.len() == 1 { "task" } else { "tasks" });
        self.close_with(
            asked.number,
            Reply { text, outcome: Outcome::Answered, choices: Vec::new(), at: self.now() },
        );
        self.relay(
            "plan.tasks.result",
            to,
            json!({ "request": asked.id, "revision": revision, "tasks": tasks }),
        );
        self.emit(Event::Tasks(TaskDraft { by: self.me().clone(), revision, tasks }));
        self.propose_tasks();
        Ok(())
    }
}

/// Keys are unique, dependencies exist, and the graph has no cycle.
pub(crate) fn check_tasks(tasks: &[DraftTask]) -> Result<(), Refusal> {
    limits::check_list("tasks", tasks)?;
    let invalid = |message: String| Err(Code::InvalidInput.because(message));
    let mut waiting: HashMap<String, HashSet<String>> = HashMap::new();
    for task in tasks {
        limits::check_message("a task", &json!(task).to_string())?;
        if task.title.trim().is_empty() {
            return invalid(format!("task {} has no title", task.key));
        }
        if waiting
            .insert(task.key.to_string(), task.depends_on.iter().map(ToString::to_string).collect())
            .is_some()
        {
            return invalid(format!("the task key {} is repeated", task.key));
        }
    }
    for task in tasks {
        if let Some(unknown) =
            task.depends_on.iter().find(|key| !waiting.contains_key(key.as_text().as_ref()))
        {
            return invalid(format!("task {} depends on the unknown key {unknown}", task.key));
        }
    }
    while let Some(ready) = waiting.iter().find(|(_, after)| after.is_empty()).map(|(key, _)| key.clone()) {
        waiting.remove(&ready);
        for after in waiting.values_mut() {
            after.remove(&ready);
        }
    }
    let mut stuck: Vec<String> = waiting.into_keys().collect();
    stuck.sort();
    if stuck.is_empty() {
        Ok(())
    } else {
        invalid(format!("tasks {} wait on a cycle of dependencies", stuck.join(", ")))
    }
}
