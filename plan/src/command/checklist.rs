//! An approved plan's own checklist. Its marks are in the plan's text, and the board follows that.

use super::{
    context::{Checked, Context, Transaction, then},
    input::Command,
};
use crate::{
    document::{Action, Written},
    error::CommandError,
    event::{DocumentEvent, Event},
    ids::Revision,
    limits,
    plan::Plan,
    refusal::{Code, Refusal},
    tasks::{Mark, Status, TaskList},
    view,
    wire::{CallResult, Checklist},
};

fn list(plan: &Plan) -> TaskList {
    let name = plan.file.link().map(|link| &*link.name).or_else(|| view::file_name(plan));
    TaskList::of_plan(name.unwrap_or("plan.md").into(), plan.document.clean().text().into())
}

/// Follows each command. A draft that was accepted has taken the checklist's place.
pub fn update_board(tx: &mut Transaction<'_>, command: &Command) {
    let may_change =
        |event: &Event| matches!(event, Event::Document(DocumentEvent::Edited(_)) | Event::Approval(_));
    let due = match command {
        Command::Op { .. } => false,
        // An earlier release may have approved it.
        Command::Arrive => tx.board.is_empty(),
        _ => tx.events().iter().any(may_change),
    };
    if due && tx.approval.get().is_some() && tx.board.accepted().is_none() {
        tx.emit_all(tx.board.progressing(list(tx).checklist()));
    }
}

/// None unless the plan is approved, and its checklist is its task list.
pub fn read(plan: &Plan) -> Option<Checklist> {
    plan.approval.get().filter(|_| plan.board.accepted().is_none())?;
    let list = list(plan);
    let progress = Some(list.checklist()).filter(|progress| !progress.rows.is_empty())?;
    let (text, is_finished) = (plan.document.clean().text().into(), progress.done == progress.total);
    Some(Checklist { file: progress.file, text, revision: plan.revision(), is_finished })
}

/// For a click on the box of the board's row with this id.
pub fn mark_task(cx: Context<'_>, id: u32, status: Status) -> Checked {
    let row = cx.board.checklist().and_then(|progress| progress.rows.iter().find(|row| row.id == id));
    let row = row.ok_or_else(|| Code::NotFound.because("that task is not in the plan's checklist"))?;
    let written = mark(cx, &[row.line], status.mark())?;
    then(|tx| drop(tx.land(written)))
}

pub fn mark_lines(cx: Context<'_>, revision: Revision, lines: &[usize], wanted: Mark) -> Checked<CallResult> {
    if !cx.is_person() {
        cx.working_agent()?;
    }
    limits::check_list("tasks", lines)?;
    cx.document.check_current(revision)?;
    let written = mark(cx, lines, wanted)?;
    then(|tx| {
        tx.land(written);
        CallResult::ok()
    })
}

fn mark(cx: Context<'_>, lines: &[usize], mark: Mark) -> Result<Written, CommandError> {
    cx.approval.check_approved("have its tasks marked")?;
    if mark == Mark::Question {
        return Err(Code::PlanApproved
            .because("a step of an approved plan cannot become a question")
            .hint("Ask it in a comment on that step, with `planseat comment`.")
            .into());
    }
    let marks = list(&cx).marks_on(lines, mark).map_err(Refusal::from)?;
    cx.write_as(cx.me(), Action::Mark(&marks), None)
}
