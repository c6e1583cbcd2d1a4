//! A plan's own part of a list: writing its tasks and answers there, and reading its progress.

use std::collections::{HashMap, HashSet};

use super::{
    Change, Mark, Status, TaskList,
    add::Slot,
    edit::answering,
    field,
    list::Item,
    name::fold,
    view::{Node, progress},
    words::{escape, one_line, quote},
};
use crate::{
    Code, Refusal, limits, text,
    wire::{DraftTask, TaskAnswer, TaskHome, TaskProgress, TaskRow},
};

/// The page is sent no more of any one text.
const SHOWN_CHARS: usize = 1_000;

impl TaskHome {
    fn marker(&self) -> String {
        format!("<!-- planseat:{} -->", self.draft)
    }
}

impl TaskList {
    /// Adds a draft's tasks under the plan's heading, unless its marker shows that they are there.
    pub fn import(self, home: &TaskHome, tasks: &[DraftTask]) -> Result<Change, Refusal> {
        if self.marker_of(home).is_some() {
            return Ok(Change::none("added"));
        }
        let mut slot = match self.heading_of(home) {
            Some(heading) => Slot::apart(0, heading.entry().end),
            None => {
                let mut slot = Slot::apart(0, self.end());
                if self.end() == 0 {
                    slot.lead.extend(["# Tasks".into(), String::new()]);
                }
                slot.lead.extend([format!("## {}", escape(&home.heading)), String::new()]);
                slot
            }
        };
        slot.lead.push(home.marker());
        let keys = self.free_keys(tasks);
        let lines: Vec<String> = tasks.iter().map(|task| line(task, &keys)).collect();
        let splice =
            self.fill(slot, &lines.iter().map(|line| (Mark::Todo, line.as_str())).collect::<Vec<_>>());
        self.apply("added", splice)
    }

    /// For each of the draft's keys, itself, or else the first of `key-2`, `key-3`… that is free.
    fn free_keys(&self, tasks: &[DraftTask]) -> HashMap<String, String> {
        let mut taken: HashSet<String> = tasks.iter().map(|task| task.key.to_string()).collect();
        let free = |task: &DraftTask| {
            let own = task.key.to_string();
            let other = self.keyed(&own).and_then(|_| {
                (2..)
                    .map(|n| format!("{own}-{n}"))
                    .find(|key| self.keyed(key).is_none() && taken.insert(key.clone()))
            });
            (own.clone(), other.unwrap_or(own))
        };
        tasks.iter().map(free).collect()
    }

    /// The sheet and the byte where the draft's marker stands.
    fn marker_of(&self, home: &TaskHome) -> Option<(usize, usize)> {
        let marker = home.marker();
        self.sheets.iter().enumerate().find_map(|(number, sheet)| Some((number, sheet.text.find(&marker)?)))
    }

    fn heading_of(&self, home: &TaskHome) -> Option<Item<'_>> {
        let title = fold(&one_line(&home.heading));
        self.items().find(|item| item.address().0 == 0 && item.is_heading() && fold(&item.label()) == title)
    }

    /// The tasks under the heading above the marker; without a marker, under the plan's own heading.
    pub fn progress(&self, home: &TaskHome) -> Result<TaskProgress, Refusal> {
        let places = match self.marker_of(home) {
            Some((sheet, at)) => (self.items())
                .rfind(|item| item.is_heading() && item.address().0 == sheet && item.entry().span.start < at)
                .map_or_else(|| self.extent(sheet), Item::descendants),
            None => self.heading_of(home).map(Item::descendants).ok_or_else(|| {
                Code::NotFound.because(format!("{} no longer holds this plan's tasks", self.name()))
            })?,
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

    /// Writes an answer from the page. The question's line may have moved since.
    pub fn record(self, answer: &TaskAnswer) -> Result<Change, Refusal> {
        let same: Vec<Item<'_>> = (self.tasks())
            .filter(|task| task.mark() == Some(Mark::Question) && shown(&task.label()) == answer.question)
            .collect();
        let open: Vec<&Item<'_>> =
            same.iter().filter(|task| task.status() == Some(Status::Question)).collect();
        let question = match (same.iter().find(|task| task.reference() == answer.place), &same[..], &open[..])
        {
            (Some(question), ..) | (_, [question], _) | (_, _, &[question]) => *question,
            _ => return Err(Code::Conflict.because("the question has changed in the file")),
        };
        let splice = answering(question, &answer.text)?;
        self.apply("answered", splice)
    }
}

fn line(task: &DraftTask, keys: &HashMap<String, String>) -> String {
    let key_of = |label: &crate::Label| keys.get(label.as_text().as_ref());
    let risk = serde_json::json!(task.risk);
    let after = field::after(task.depends_on.iter().filter_map(key_of));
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
    text::excerpt(text, SHOWN_CHARS)
}

fn row(task: Item<'_>) -> Option<TaskRow> {
    let Node { label, key, people, after, waiting_on, fields, answer, .. } = task.node();
    let field = |name: &str| fields.get(name).map(|value| shown(value));
    Some(TaskRow {
        place: task.reference(),
        depth: task.lineage().skip(1).filter(|item| item.mark().is_some()).count(),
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
