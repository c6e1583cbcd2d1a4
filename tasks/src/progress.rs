//! How a plan's tasks stand, as the page is shown them.

use std::ops::Range;

use planseat_text::excerpt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Risk, Status, TaskList,
    identity::{Identity, same_or_reworded_tasks},
    limits,
    list::Item,
    view::{Node, progress},
};

/// The page is sent no more of any one text.
const SHOWN_CHARS: usize = 1_000;

/// A plan's own checklist, or its part of a task list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskProgress {
    pub file: String,
    /// Where `file` starts from, for a task list.
    pub folder: Option<String>,
    /// It is the plan's own checklist.
    #[serde(default)]
    pub in_plan: bool,
    /// Neither count includes questions or dropped tasks.
    pub done: usize,
    pub total: usize,
    pub rows: Vec<TaskRow>,
    /// How many further rows there was no room for.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskRow {
    /// From 1. It stays while the task is ticked, moved or reworded, and is never used again. The channel sets this.
    #[serde(default)]
    pub id: u32,
    /// `file:line`
    pub place: String,
    /// From 1. In a plan's own checklist, lines are counted in the text without suggestions.
    #[serde(default)]
    pub line: usize,
    /// The nearest heading above it.
    pub heading: Option<String>,
    /// How many tasks it is nested in.
    pub depth: usize,
    pub label: String,
    pub status: Status,
    #[serde(default)]
    pub optional: bool,
    pub key: Option<String>,
    pub after: Vec<String>,
    pub waiting_on: Vec<String>,
    pub people: Vec<String>,
    pub risk: Option<Risk>,
    pub area: Option<String>,
    pub section: Option<String>,
    pub answer: Option<String>,
    /// Its section has changed since it was drafted. The channel sets this.
    pub flagged: bool,
}

impl TaskProgress {
    /// Gives each row the id that it has among the earlier ones, or else one after `last_id`.
    pub fn identify(&mut self, earlier: &[TaskRow], mut last_id: u32) {
        let identity = |row: &TaskRow| Identity {
            key: row.key.clone(),
            under: row.heading.clone().unwrap_or_default(),
            label: row.label.clone(),
        };
        let [old, new] = [earlier, &self.rows].map(|rows| rows.iter().map(identity).collect::<Vec<_>>());
        for (row, same) in self.rows.iter_mut().zip(same_or_reworded_tasks(&old, &new)) {
            row.id = same.map(|index| earlier[index].id).filter(|id| *id > 0).unwrap_or_else(|| {
                last_id += 1;
                last_id
            });
        }
    }
}

impl TaskList {
    pub(crate) fn tasks_in(&self, places: Range<usize>) -> impl Iterator<Item = Item<'_>> {
        places.map(|index| self.item(index)).filter(|item| item.mark().is_some())
    }

    pub(crate) fn progress_in(&self, places: Range<usize>) -> TaskProgress {
        let tasks = || self.tasks_in(places.clone());
        let rows: Vec<TaskRow> = tasks().take(limits::LIST_ITEMS).filter_map(row).collect();
        let ((done, total), left_out) = (progress(tasks()), tasks().count() - rows.len());
        TaskProgress { file: self.name().into(), folder: None, in_plan: false, done, total, left_out, rows }
    }
}

pub(crate) fn shown(text: &str) -> String {
    excerpt(text, SHOWN_CHARS)
}

pub(crate) fn row(task: Item<'_>) -> Option<TaskRow> {
    let Node { label, optional, key, people, after, waiting_on, fields, answer, .. } = task.node();
    let field = |name: &str| fields.get(name).map(|value| shown(value));
    Some(TaskRow {
        id: 0,
        place: task.reference(),
        line: task.entry().line,
        heading: task.ancestors().find(|item| item.is_heading()).map(|heading| shown(&heading.label())),
        depth: task.ancestors().skip(1).filter(|item| item.mark().is_some()).count(),
        label: shown(&label),
        status: task.counts_as()?,
        optional,
        key,
        after,
        waiting_on,
        people,
        risk: field("risk").and_then(|risk| serde_json::from_value(risk.into()).ok()),
        area: field("area"),
        section: field("section"),
        answer: answer.as_deref().map(shown),
        flagged: false,
    })
}
