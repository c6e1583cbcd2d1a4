//! A plan's own part of a list: writing its tasks and answers there, and reading its progress.

use std::collections::{HashMap, HashSet};

use planseat_text::excerpt;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    Change, Error, Mark, Risk, Status, TaskList,
    add::InsertionPoint,
    edit::answer_splice,
    field, limits,
    list::Item,
    name::fold,
    view::{Node, progress},
    words::{escape, one_line, quote},
};
/// The page is sent no more of any one text.
const SHOWN_CHARS: usize = 1_000;

/// A task to import.
#[derive(Clone, Debug)]
pub struct NewTask {
    pub key: String,
    pub title: String,
    pub risk: Risk,
    pub area: String,
    /// The keys of other tasks in the same import.
    pub after: Vec<String>,
    pub section: Option<String>,
}

/// The tasks under the plan's heading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskProgress {
    pub file: String,
    pub done: usize,
    pub total: usize,
    pub rows: Vec<TaskRow>,
    /// How many further rows there was no room for.
    pub left_out: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TaskRow {
    /// `file:line`
    pub place: String,
    /// How many tasks it is nested in.
    pub depth: usize,
    pub label: String,
    pub status: Status,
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

/// Where in the file a plan's tasks are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskHome {
    /// The accepted draft. A comment in the file names it, once it is written.
    pub draft: String,
    pub heading: String,
}

impl TaskHome {
    fn marker(&self) -> String {
        format!("<!-- planseat:{} -->", self.draft)
    }
}

impl TaskList {
    /// Adds a draft's tasks under the plan's heading, unless its marker shows that they are there.
    pub fn import(self, home: &TaskHome, tasks: &[NewTask]) -> Result<Change, Error> {
        if self.marker_of(home).is_some() {
            return Ok(Change::none("added"));
        }
        let mut point = match self.heading_of(home) {
            Some(heading) => InsertionPoint::apart(0, heading.entry().end),
            None => {
                let mut point = InsertionPoint::apart(0, self.end());
                if self.end() == 0 {
                    point.lead.extend(["# Tasks".into(), String::new()]);
                }
                point.lead.extend([format!("## {}", escape(&home.heading)), String::new()]);
                point
            }
        };
        point.lead.push(home.marker());
        let keys = self.free_keys(tasks);
        let lines: Vec<String> = tasks.iter().map(|task| line(task, &keys)).collect();
        let splice =
            self.fill(point, &lines.iter().map(|line| (Mark::Todo, line.as_str())).collect::<Vec<_>>());
        self.apply("added", splice)
    }

    /// For each of the draft's keys, itself, or else the first of `key-2`, `key-3`… that is free.
    fn free_keys(&self, tasks: &[NewTask]) -> HashMap<String, String> {
        let mut taken: HashSet<String> = tasks.iter().map(|task| task.key.clone()).collect();
        let free = |task: &NewTask| {
            let own = task.key.clone();
            let other = self.keyed(&own).and_then(|_| {
                (2..)
                    .map(|n| format!("{own}-{n}"))
                    .find(|key| self.keyed(key).is_none() && taken.insert(key.clone()))
            });
            (own.clone(), other.unwrap_or(own))
        };
        tasks.iter().map(free).collect()
    }

    /// The file and the byte where the draft's marker stands.
    fn marker_of(&self, home: &TaskHome) -> Option<(usize, usize)> {
        let marker = home.marker();
        self.files.iter().enumerate().find_map(|(number, file)| Some((number, file.text.find(&marker)?)))
    }

    fn heading_of(&self, home: &TaskHome) -> Option<Item<'_>> {
        let title = fold(&one_line(&home.heading));
        self.items().find(|item| item.address().0 == 0 && item.is_heading() && fold(&item.label()) == title)
    }

    /// The tasks under the heading above the marker; without a marker, under the plan's own heading.
    pub fn progress(&self, home: &TaskHome) -> Result<TaskProgress, Error> {
        let places = match self.marker_of(home) {
            Some((file, at)) => (self.items())
                .rfind(|item| item.is_heading() && item.address().0 == file && item.entry().span.start < at)
                .map_or_else(|| self.extent(file), Item::descendants),
            None => self
                .heading_of(home)
                .map(Item::descendants)
                .ok_or_else(|| Error::PlanTasksGone(self.name().into()))?,
        };
        let tasks = || places.clone().map(|index| self.item(index)).filter(|item| item.mark().is_some());
        let rows: Vec<TaskRow> = tasks().take(limits::LIST_ITEMS).filter_map(row).collect();
        let (done, total) = progress(tasks());
        Ok(TaskProgress {
            file: self.name().into(),
            done,
            total,
            left_out: tasks().count() - rows.len(),
            rows,
        })
    }

    /// Writes an answer from the page. `place` and `label` are those of the question's row, whose line may
    /// have moved since.
    pub fn record_answer(self, place: &str, label: &str, answer: &str) -> Result<Change, Error> {
        let same: Vec<Item<'_>> = (self.tasks())
            .filter(|task| task.mark() == Some(Mark::Question) && shown(&task.label()) == label)
            .collect();
        let open: Vec<&Item<'_>> =
            same.iter().filter(|task| task.status() == Some(Status::Question)).collect();
        let question = match (same.iter().find(|task| task.reference() == place), &same[..], &open[..]) {
            (Some(question), ..) | (_, [question], _) | (_, _, &[question]) => *question,
            _ => return Err(Error::QuestionChanged),
        };
        let splice = answer_splice(question, answer)?;
        self.apply("answered", splice)
    }
}

fn line(task: &NewTask, keys: &HashMap<String, String>) -> String {
    let key_of = |key: &String| keys.get(key);
    let risk = serde_json::json!(task.risk);
    let after = field::after(task.after.iter().filter_map(key_of));
    let fields = [
        ("risk", risk.as_str().unwrap_or_default()),
        ("area", &task.area),
        ("after", &after),
        ("section", task.section.as_deref().unwrap_or_default()),
    ];
    let mut line = escape(&task.title);
    line.extend(key_of(&task.key).map(|key| format!(" ^{key}")));
    let values =
        fields.into_iter().map(|(name, value)| (name, quote(value))).filter(|(_, value)| !value.is_empty());
    line.extend(values.map(|(name, value)| format!(" {name}:{value}")));
    line
}

fn shown(text: &str) -> String {
    excerpt(text, SHOWN_CHARS)
}

fn row(task: Item<'_>) -> Option<TaskRow> {
    let Node { label, key, people, after, waiting_on, fields, answer, .. } = task.node();
    let field = |name: &str| fields.get(name).map(|value| shown(value));
    Some(TaskRow {
        place: task.reference(),
        depth: task.ancestors().skip(1).filter(|item| item.mark().is_some()).count(),
        label: shown(&label),
        status: task.counts_as()?,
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
