//! The task draft's way to the file: the person edits and accepts it, and a seat runs the errands.
//!
//! The channel opens no file. It keeps what is to be written until someone reports that it is.

mod flag;

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::flag::Baseline;
use crate::{
    ActorId, Code, Event, Label, Plan, Refusal,
    approval::check_tasks,
    command::Transaction,
    limits,
    request::About,
    tasks::{Status, answer_lines},
    text,
    wire::{
        Actor, ActorKind, DraftStage, DraftTask, ErrandReport, Errands, Role, TaskAnswer, TaskBoard,
        TaskCall, TaskDraft, TaskEdit, TaskHome,
    },
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    /// Its flags are left unset; the baselines hold them.
    record: TaskBoard,
    home: Option<TaskHome>,
    /// For the latest draft.
    drafted: Baseline,
    /// For the tasks in the file.
    accepted: Baseline,
    last_answer: u64,
    /// A seat touches its owner's files only for people whom it serves.
    accepted_by: Option<ActorId>,
    answered_by: BTreeMap<u64, ActorId>,
}

impl Plan {
    pub(crate) fn board_record(&self) -> Option<TaskBoard> {
        let Board { record, drafted, accepted, .. } = &self.board;
        let flagged = self.tasks.as_ref()?.tasks.iter().filter(|task| drafted.flags(task.section.as_deref()));
        let mut record =
            TaskBoard { flagged: flagged.map(|task| task.key.clone()).collect(), ..record.clone() };
        for row in record.progress.iter_mut().flat_map(|progress| &mut progress.rows) {
            row.flagged = accepted.flags(row.section.as_deref());
        }
        Some(record)
    }

    fn task_draft(&self) -> Result<&TaskDraft, Refusal> {
        self.tasks.as_ref().ok_or_else(|| {
            Code::NotFound
                .because("this plan has no task draft")
                .hint("Approve the plan, then choose \"Break into tasks\" on its page.")
        })
    }

    /// The draft with this name, if it is still open to change.
    fn proposed(&self, draft: &str) -> Result<&TaskDraft, Refusal> {
        let (tasks, record) = (self.task_draft()?, &self.board.record);
        let (why, hint) = match record.stage {
            _ if record.draft != draft => ("the tasks have been drafted again", "Look at the new draft."),
            DraftStage::Proposed => return Ok(tasks),
            _ => ("these tasks are already accepted", "Change them in the task list's file."),
        };
        Err(Code::Conflict.because(why).hint(hint))
    }

    /// The draft without its dropped tasks, in the same order of work.
    fn kept_tasks(&self) -> Vec<DraftTask> {
        let mut tasks = self.tasks.as_ref().map(|draft| draft.tasks.clone()).unwrap_or_default();
        for key in &self.board.record.dropped {
            let Some(index) = tasks.iter().position(|task| task.key == *key) else { continue };
            let dropped = tasks.remove(index);
            for task in tasks.iter_mut().filter(|task| task.depends_on.contains(key)) {
                let mut seen = HashSet::from([key.to_string()]);
                task.depends_on.extend(dropped.depends_on.iter().cloned());
                task.depends_on.retain(|other| seen.insert(other.to_string()));
            }
        }
        tasks
    }

    fn errands(&self, keeper: &Actor, write: bool) -> Errands {
        let is_served = |asker: Option<&ActorId>| {
            keeper.kind == ActorKind::Person || asker.is_none_or(|asker| self.heeds(keeper, asker))
        };
        if !is_served(self.board.accepted_by.as_ref()) {
            return Errands::default();
        }
        let answers = (self.board.record.answers.iter()).filter(|answer| {
            answer.refused.is_none() && is_served(self.board.answered_by.get(&answer.number))
        });
        Errands {
            home: self.board.home.clone(),
            write: write.then(|| self.kept_tasks()),
            answers: answers.cloned().collect(),
            draft_path: None,
        }
    }
}

impl Transaction<'_> {
    fn update_board(&mut self, change: impl FnOnce(&mut Board)) {
        let mut board = self.board.clone();
        change(&mut board);
        if board != self.board {
            self.emit(Event::Board(board.into()));
        }
    }

    /// Follows each new draft. What is in the file from an earlier one stays on the board.
    pub fn propose_tasks(&mut self) {
        let name = text::digest(&json!([self.now(), self.position, self.tasks]).to_string())[..12].into();
        let drafted = Baseline::of(self.sections());
        self.update_board(|board| {
            (board.record.draft, board.record.stage, board.drafted) = (name, DraftStage::Proposed, drafted);
            board.record.dropped.clear();
        });
    }

    pub fn edit_task(&mut self, edit: TaskEdit) -> Result<(), Refusal> {
        let TaskEdit { draft, key, title, risk, area, depends_on, dropped } = edit;
        let mut draft = self.proposed(&draft)?.clone();
        let task = (draft.tasks.iter_mut().find(|task| task.key == key))
            .ok_or_else(|| Code::NotFound.because(format!("the draft has no task {key}")))?;
        let old = task.clone();
        *task = DraftTask {
            title: title.unwrap_or(old.title),
            risk: risk.unwrap_or(old.risk),
            area: area.unwrap_or(old.area),
            depends_on: depends_on.unwrap_or(old.depends_on),
            ..old
        };
        let key: Label = task.key.clone();
        check_tasks(&draft.tasks)?;
        if self.tasks.as_ref() != Some(&draft) {
            self.emit(Event::Tasks(draft));
        }
        if let Some(dropped) = dropped {
            self.update_board(|board| {
                board.record.dropped.retain(|other| *other != key);
                board.record.dropped.extend(dropped.then_some(key));
            });
        }
        Ok(())
    }

    pub fn accept_tasks(&mut self, draft: &str) -> Result<(), Refusal> {
        if self.board.record.draft == draft && self.board.record.stage != DraftStage::Proposed {
            return Ok(());
        }
        self.proposed(draft)?;
        self.check_approved("have its tasks accepted")?;
        if self.kept_tasks().is_empty() {
            return Err(Code::ValidationError
                .because("there is no task to accept")
                .hint("Put one back, or have the tasks drafted again."));
        }
        let home = TaskHome { draft: draft.into(), heading: self.summary().title };
        let me = self.me().clone();
        self.update_board(|board| {
            board.accepted_by = Some(me);
            (board.record.stage, board.record.trouble) = (DraftStage::Accepted, None);
            (board.home, board.accepted) = (Some(home), board.drafted.clone());
        });
        Ok(())
    }

    pub fn answer_task(&mut self, place: String, question: String, text: &str) -> Result<(), Refusal> {
        self.check_served(None)?;
        let text = answer_lines(text)?.join("\n");
        let mut rows = self.board.record.progress.iter().flat_map(|progress| &progress.rows);
        if !rows.any(|row| row.status == Status::Question && row.label == question) {
            return Err(Code::Conflict
                .because("that question is no longer open")
                .hint("Look at the tasks as they now stand."));
        }
        limits::check_message("the place", &place)?;
        limits::check_list("answers that wait", &self.board.record.answers)?;
        let me = self.me().clone();
        self.update_board(|board| {
            board.last_answer += 1;
            board.answered_by.retain(|number, _| board.record.answers.iter().any(|it| it.number == *number));
            board.answered_by.insert(board.last_answer, me);
            let answers = &mut board.record.answers;
            answers.retain(|earlier| earlier.place != place || earlier.question != question);
            answers.push(TaskAnswer { number: board.last_answer, place, question, text, refused: None });
        });
        Ok(())
    }

    pub fn dismiss_answer(&mut self, number: u64) {
        self.update_board(|board| board.record.answers.retain(|answer| answer.number != number));
    }

    /// The person has looked at the flagged tasks. From now on they answer to the text as it stands.
    pub fn clear_task_flags(&mut self) {
        let now = Baseline::of(self.sections());
        self.update_board(|board| (board.drafted, board.accepted) = (now.clone(), now));
    }

    /// Follows each command that may have changed a section.
    pub fn flag_tasks(&mut self, typed: bool) {
        let Some(draft) = &self.tasks else { return };
        let mut rows = self.board.record.progress.iter().flat_map(|progress| &progress.rows);
        let named =
            draft.tasks.iter().any(|task| task.section.is_some()) || rows.any(|row| row.section.is_some());
        if !named || (typed && !self.keystroke_may_compare()) {
            return;
        }
        let (now, Board { drafted, accepted, .. }) = (self.sections(), &self.board);
        let changed = (drafted.differences(&now), accepted.differences(&now));
        if changed.0 != drafted.changed || changed.1 != accepted.changed {
            self.update_board(|board| (board.drafted.changed, board.accepted.changed) = changed);
        }
    }

    pub fn task_call(&mut self, call: &TaskCall) -> Result<Value, Refusal> {
        let is_person = self.caller.actor.kind == ActorKind::Person;
        let keeps_file = is_person || self.seated_agent()?.role == Role::Primary;
        Ok(match call {
            TaskCall::Errands if keeps_file => {
                json!(self.errands(&self.caller.actor, self.board.record.stage == DraftStage::Accepted))
            }
            TaskCall::Errands => json!(Errands::default()),
            TaskCall::Import if is_person => {
                self.task_draft()?;
                self.accept_tasks(&self.board.record.draft.clone())?;
                json!(Errands {
                    draft_path: self.source.path.clone(),
                    ..self.errands(&self.caller.actor, true)
                })
            }
            TaskCall::Import => return Err(Code::Forbidden.because("only a person accepts tasks")),
            TaskCall::Report(report) if keeps_file => {
                self.take_report(report.clone())?;
                json!({ "ok": true })
            }
            TaskCall::Report(_) => return Err(self.not_primary("not the one that keeps the task list")),
        })
    }

    /// The agent hears of tasks and answers once they are in the file, where it will look for them.
    fn take_report(&mut self, report: ErrandReport) -> Result<(), Refusal> {
        let ErrandReport { written, mut answers, progress, trouble } = report;
        limits::check_message("the trouble", trouble.as_deref().unwrap_or_default())?;
        limits::check_list("tasks", progress.as_ref().map_or(&[], |progress| &progress.rows))?;
        limits::check_plan(json!([progress.as_ref()]).to_string().len())?;
        let record = &self.board.record;
        let is_new = record.stage == DraftStage::Accepted && written.as_ref() == Some(&record.draft);
        answers.retain(|answer| record.answers.iter().any(|waiting| waiting.number == answer.number));
        let file = progress.as_ref().map(|progress| progress.file.clone());
        self.update_board(|Board { record, .. }| {
            if is_new {
                record.stage = DraftStage::Written;
            }
            record.answers.retain_mut(|waiting| {
                let Some(done) = answers.iter().find(|done| done.number == waiting.number) else {
                    return true;
                };
                waiting.refused = done.refused.clone();
                done.refused.is_some()
            });
            (record.progress, record.trouble) = (progress.or(record.progress.take()), trouble);
        });
        if is_new {
            self.mail(
                "tasks.written",
                json!({ "file": file, "count": self.kept_tasks().len() }),
                About::Plan,
            );
        }
        for TaskAnswer { place, question, text, .. } in answers.into_iter().filter(|it| it.refused.is_none())
        {
            self.mail(
                "tasks.answered",
                json!({ "ref": place, "question": question, "answer": text }),
                About::Plan,
            );
        }
        Ok(())
    }
}
