//! The record of a plan's tasks.

use std::collections::BTreeSet;

use crate::{
    board::Draft,
    plan::Plan,
    tasks::{NewTask, Redraft, TaskRow},
    values::{DraftStage, DraftTask},
    wire::{ChangedRows, TaskBoard, TaskPreview},
};

pub fn board(plan: &Plan) -> Option<TaskBoard> {
    let board = Some(&plan.board).filter(|board| !board.is_empty())?;
    let draft = board.draft().ok();
    let flagged = draft
        .into_iter()
        .flat_map(|draft| draft.tasks.iter().filter(|task| draft.baseline.flags(task.section.as_deref())));
    let mut progress = board.progress().cloned();
    for row in progress.iter_mut().flat_map(|progress| &mut progress.rows) {
        row.flagged =
            board.accepted().is_some_and(|accepted| accepted.baseline.flags(row.section.as_deref()));
    }
    let unwritten = draft.filter(|draft| draft.stage != DraftStage::Written);
    let (preview, left_behind) = unwritten.map(|draft| preview(draft, board.listed())).unwrap_or_default();
    Some(TaskBoard {
        draft: draft.map(|draft| draft.name.clone()),
        stage: draft.map(|draft| draft.stage),
        dropped: draft.map(|draft| draft.dropped.clone()).unwrap_or_default(),
        flagged: flagged.map(|task| task.key.clone()).collect(),
        preview,
        left_behind,
        progress,
        changed: None,
        answers: board.answers().map(|(answer, _)| answer.clone()).collect(),
        trouble: board.trouble().map(Into::into),
    })
}

/// The same with only these rows.
pub fn changes(plan: &Plan, rows: &BTreeSet<usize>) -> Option<TaskBoard> {
    let mut board = board(plan)?;
    if let Some(progress) = &mut board.progress {
        let len = progress.rows.len();
        let indices: Vec<usize> = rows.range(..len).copied().collect();
        progress.rows = indices.iter().map(|index| progress.rows[*index].clone()).collect();
        board.changed = Some(ChangedRows { len, indices });
    }
    Some(board)
}

fn preview(draft: &Draft, rows: &[TaskRow]) -> (Vec<TaskPreview>, Vec<u32>) {
    let tasks = draft.kept_tasks();
    let Redraft { replaces, drops } = Redraft::of(rows, &tasks.iter().map(NewTask::from).collect::<Vec<_>>());
    let previews = tasks.into_iter().zip(replaces).map(|(DraftTask { key, depends_on, .. }, same)| {
        TaskPreview { key, after: depends_on, replaces: same.map(|index| rows[index].id) }
    });
    (previews.collect(), drops.into_iter().map(|index| rows[index].id).collect())
}

impl From<&DraftTask> for NewTask {
    fn from(task: &DraftTask) -> Self {
        let DraftTask { key, title, risk, area, depends_on, section } = task.clone();
        let after = depends_on.iter().map(ToString::to_string).collect();
        Self { key: key.to_string(), title, risk, area, after, section }
    }
}
