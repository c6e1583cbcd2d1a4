//! The person edits and accepts the task draft, and whoever has the file writes it there.

use super::{
    checklist,
    context::{Checked, Context, Transaction, emit, then},
    input::Command,
    post,
};
use crate::{
    board::{self, check_tasks},
    event::{BoardEvent, DocumentEvent, Event, Notification, Sections},
    ids::ActorId,
    limits,
    plan::Plan,
    refusal::{Code, Refusal},
    tasks::answer_lines,
    text,
    values::{DraftStage, DraftTask, Role, TaskAnswer},
    view,
    wire::{CallResult, PendingWrites, TaskCall, TaskEdit, TaskProgress, WriteReport},
};

/// Typing compares this much of the plan per keystroke on average, however large the plan is.
const BYTES_PER_KEYSTROKE: usize = 64 << 10;

/// A pending suggestion has changed nothing yet.
fn sections(plan: &Plan) -> Sections {
    let clean = plan.document.clean();
    board::sections(clean.text(), clean.outline())
}

/// The tasks must have been checked.
pub fn propose(tx: &mut Transaction<'_>, tasks: Vec<DraftTask>) {
    let name = text::digest(&format!("{} {} {tasks:?}", tx.now().0, tx.position()))[..12].into();
    tx.emit(BoardEvent::Drafted {
        name,
        by: tx.me().clone(),
        revision: tx.revision(),
        tasks,
        sections: sections(tx),
    });
}

pub fn edit(cx: Context<'_>, edit: TaskEdit) -> Checked {
    let TaskEdit { draft, key, title, risk, area, depends_on, dropped } = edit;
    let mut tasks = cx.board.proposed(&draft)?.tasks.clone();
    let task = (tasks.iter_mut().find(|task| task.key == key))
        .ok_or_else(|| Code::NotFound.because(format!("the draft has no task {key}")))?;
    let before = task.clone();
    task.title = title.unwrap_or(before.title.clone());
    task.risk = risk.unwrap_or(before.risk);
    task.area = area.unwrap_or(before.area.clone());
    task.depends_on = depends_on.unwrap_or(before.depends_on.clone());
    let edited = (*task != before).then(|| BoardEvent::TaskEdited(task.clone()));
    check_tasks(&tasks)?;
    emit(edited.into_iter().chain(dropped.map(|dropped| BoardEvent::TaskDropped(before.key, dropped))))
}

pub fn accept(cx: Context<'_>, draft: &str) -> Checked {
    cx.roster.check_serves(None, cx.me())?;
    emit(accepting(cx, draft)?)
}

/// None if the draft is accepted already.
fn accepting(cx: Context<'_>, name: &str) -> Result<Option<BoardEvent>, Refusal> {
    if cx.board.draft().is_ok_and(|draft| draft.name == name && draft.stage != DraftStage::Proposed) {
        return Ok(None);
    }
    let draft = cx.board.proposed(name)?;
    cx.approval.check_approved("have its tasks accepted")?;
    if draft.kept_tasks().is_empty() {
        return Err(Code::ValidationError
            .because("there is no task to accept")
            .hint("Put one back, or have the tasks drafted again."));
    }
    Ok(Some(BoardEvent::Accepted { by: cx.me().clone(), heading: view::title(&cx) }))
}

pub fn answer(cx: Context<'_>, place: String, question: String, text: &str) -> Checked {
    cx.roster.check_serves(None, cx.me())?;
    let text = answer_lines(text).map_err(Refusal::from)?.join("\n");
    if !cx.board.questions().any(|open| open == question) {
        return Err(Code::Conflict
            .because("that question is no longer open")
            .hint("Look at the tasks as they now stand.")
            .into());
    }
    limits::check_message("the place", &place)?;
    limits::check_count("answers that wait", cx.board.answers().len())?;
    emit([BoardEvent::Answered { by: cx.me().clone(), place, question, text }])
}

pub fn dismiss_answer(cx: Context<'_>, number: u64) -> Checked {
    emit(is_waiting(&cx, number).then_some(BoardEvent::AnswerRemoved(number)))
}

fn is_waiting(plan: &Plan, number: u64) -> bool {
    plan.board.answers().any(|(answer, _)| answer.number == number)
}

/// The person has looked at the flagged tasks. From now on they answer to the text as it stands.
pub fn clear_flags(cx: Context<'_>) -> Checked {
    emit(cx.board.draft().ok().map(|_| BoardEvent::Unflagged(sections(&cx))))
}

/// Follows each command that may have changed a section.
pub fn flag_changed_sections(tx: &mut Transaction<'_>, command: &Command) {
    let may_change = |event: &Event| {
        matches!(event, Event::Document(DocumentEvent::Edited(_)) | Event::Approval(_) | Event::Board(_))
    };
    let due = match command {
        Command::Op { .. } => {
            tx.revision().0.is_multiple_of((tx.document.text().len_bytes() / BYTES_PER_KEYSTROKE + 1) as u64)
        }
        // Typing may have skipped the last comparison.
        Command::Arrive => tx.approval.get().is_none(),
        _ => tx.events().iter().any(may_change),
    };
    if due && tx.board.names_sections() {
        tx.emit_all(tx.board.flagging(&sections(tx)));
    }
}

pub fn call(cx: Context<'_>, call: &TaskCall) -> Checked<CallResult> {
    let stands_in = || {
        cx.roster.is_hosted(cx.me())
            && cx.roster.primary().is_none_or(|primary| !cx.is_present(&primary.actor))
            && cx.board.draft().is_ok_and(|draft| draft.by == *cx.me())
    };
    let has_file =
        || Ok::<_, Refusal>(cx.is_person() || cx.seated_agent()?.role == Role::Primary || stands_in());
    match call {
        TaskCall::Checklist => {
            let checklist = checklist::read(&cx);
            then(|_| CallResult::Checklist(checklist))
        }
        TaskCall::Mark { revision, lines, mark } => checklist::mark_lines(cx, *revision, lines, *mark),
        TaskCall::Pending => {
            let is_accepted = cx.board.draft().is_ok_and(|draft| draft.stage == DraftStage::Accepted);
            let writes = if has_file()? { pending_writes(cx, is_accepted) } else { PendingWrites::default() };
            then(|_| CallResult::PendingWrites(writes))
        }
        TaskCall::Import if cx.is_person() => {
            cx.roster.check_serves(None, cx.me())?;
            let accepted = accepting(cx, &cx.board.draft()?.name)?;
            then(|tx| {
                tx.emit_all(accepted);
                let draft_path = tx.origin.source().path.clone();
                CallResult::PendingWrites(PendingWrites { draft_path, ..pending_writes(tx.context(), true) })
            })
        }
        TaskCall::Import => Err(Code::Forbidden.because("only a person accepts tasks").into()),
        TaskCall::Report(report) if has_file()? => take_report(cx, report.clone()),
        TaskCall::Report(_) => Err(cx.roster.not_primary("not the one that keeps the task list").into()),
    }
}

/// A seat touches its owner's files only for people whom it serves.
fn pending_writes(cx: Context<'_>, with_tasks: bool) -> PendingWrites {
    let is_served = |asker: &ActorId| cx.is_person() || cx.roster.actor_serves(&cx.caller.actor, asker);
    let Some(accepted) = cx.board.accepted().filter(|accepted| is_served(&accepted.by)) else {
        return PendingWrites::default();
    };
    let answers = cx.board.answers().filter(|(answer, by)| answer.refused.is_none() && is_served(by));
    PendingWrites {
        home: Some(accepted.home.clone()),
        write: cx.board.draft().ok().filter(|_| with_tasks).map(|draft| draft.kept_tasks()),
        answers: answers.map(|(answer, _)| answer.clone()).collect(),
        draft_path: None,
    }
}

/// The agent hears of tasks and answers once they are in the file, where it will look for them.
fn take_report(cx: Context<'_>, report: WriteReport) -> Checked<CallResult> {
    let WriteReport { written, mut answers, progress, trouble } = report;
    limits::check_message("the trouble", trouble.as_deref().unwrap_or_default())?;
    limits::check_list("tasks", progress.as_ref().map_or(&[], |progress| &progress.rows))?;
    limits::check_plan(limits::serialized_bytes(&progress))?;
    answers.retain(|answer| is_waiting(&cx, answer.number));
    let Ok(draft) = cx.board.draft() else { return then(|_| CallResult::ok()) };
    let is_new = draft.stage == DraftStage::Accepted && written.as_ref() == Some(&draft.name);
    let count = is_new.then(|| draft.kept_tasks().len());
    let progressed = (progress.clone().filter(|_| cx.board.accepted().is_some()))
        .and_then(|progress| cx.board.progressing(TaskProgress { in_plan: false, ..progress }));
    let troubled = (cx.board.trouble() != trouble.as_deref()).then_some(BoardEvent::Trouble(trouble));
    then(move |tx| {
        tx.emit_all(progressed.into_iter().chain(troubled));
        if let Some(count) = count {
            tx.emit(BoardEvent::Written);
            post::notify(
                tx,
                Notification::TasksWritten { file: progress.map(|progress| progress.file), count },
            );
        }
        for TaskAnswer { number, place, question, text, refused } in answers {
            if let Some(why) = refused {
                tx.emit(BoardEvent::AnswerRefused(number, why));
            } else {
                tx.emit(BoardEvent::AnswerRemoved(number));
                post::notify(tx, Notification::TaskAnswered { place, question, answer: text });
            }
        }
        CallResult::ok()
    })
}
