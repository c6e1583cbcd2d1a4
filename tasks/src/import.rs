//! A plan's own part of a list: writing its tasks and answers there, and reading its progress.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use planseat_text::Bytes;
use serde::{Deserialize, Serialize};

use crate::{
    Change, Error, Mark, Risk, Status, TaskList, TaskProgress,
    add::InsertionPoint,
    edit::answer_splice,
    field,
    list::Item,
    name::fold,
    progress::shown,
    words::{escape, is_name, one_line, quote},
};

pub(crate) const DRAFTED_FIELDS: [&str; 4] = ["risk", "area", "after", "section"];
const MARKER: (&str, &str) = ("<!-- planseat:", " -->");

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

/// Where in the file a plan's tasks are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskHome {
    /// The accepted draft. A comment in the file names it, once it is written.
    pub draft: String,
    pub heading: String,
    /// The drafts that were accepted before it, one of which the comment may still name.
    #[serde(default)]
    pub earlier: Vec<String>,
}

impl TaskHome {
    pub(crate) fn marker(&self) -> String {
        format!("{}{}{}", MARKER.0, self.draft, MARKER.1)
    }
}

/// The comment above a plan's tasks.
pub(crate) struct Marker {
    pub file: usize,
    pub span: Bytes,
    draft: String,
}

impl Marker {
    pub fn point_after(&self) -> InsertionPoint {
        let mut point = InsertionPoint::apart(self.file, self.span.end);
        point.lead.clear();
        point
    }
}

impl TaskList {
    /// Adds a draft's tasks under the plan's heading, or merges them with an earlier draft's, unless the marker shows
    /// that they are there. `source` is a line that says which plan they are from.
    pub fn import(self, home: &TaskHome, tasks: &[NewTask], source: Option<&str>) -> Result<Change, Error> {
        match self.marker_of(home) {
            Some(marker) if marker.draft == home.draft => return Ok(Change::none("added")),
            Some(marker) => {
                let places = self.places_under(&marker);
                return self.redraft(home, marker, places, tasks);
            }
            None => {}
        }
        let mut point = match self.heading_of(home) {
            Some(heading) => InsertionPoint::apart(0, heading.entry().end),
            None => {
                let mut point = InsertionPoint::apart(0, self.end());
                if self.end() == 0 {
                    point.lead.extend(["# Tasks".into(), String::new()]);
                }
                let mut titles = (2..).map(|number| format!("{} ({number})", home.heading));
                let is_free = |title: &String| self.heading_titled(title).is_none();
                let title = Some(home.heading.clone()).filter(is_free).or_else(|| titles.find(is_free));
                point.lead.extend([format!("## {}", escape(&title.unwrap_or_default())), String::new()]);
                point
            }
        };
        point.lead.extend(source.into_iter().flat_map(|source| [one_line(source), String::new()]));
        point.lead.push(home.marker());
        let keys = self.free_keys(tasks);
        let lines: Vec<String> = tasks.iter().map(|task| line(task, &keys)).collect();
        let splice =
            self.fill(point, &lines.iter().map(|line| (Mark::Todo, line.as_str())).collect::<Vec<_>>());
        self.apply("added", splice)
    }

    /// For each of the draft's keys, itself, or else the first of `key-2`, `key-3`… that is free.
    pub(crate) fn free_keys(&self, tasks: &[NewTask]) -> HashMap<String, String> {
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

    pub(crate) fn markers(&self) -> impl DoubleEndedIterator<Item = Marker> {
        let found = self.files.iter().enumerate().flat_map(|(file, read)| {
            read.text.match_indices(MARKER.0).filter_map(move |(at, _)| {
                let draft = read.text[at + MARKER.0.len()..].split_once(MARKER.1)?.0;
                let span = at..at + MARKER.0.len() + draft.len() + MARKER.1.len();
                // An agent's instructions stand between comments of the same form.
                (is_name(draft) && !matches!(draft, "begin" | "end")).then(|| Marker {
                    file,
                    span,
                    draft: draft.into(),
                })
            })
        });
        found.collect::<Vec<_>>().into_iter()
    }

    /// That of the latest of the plan's drafts that has one.
    fn marker_of(&self, home: &TaskHome) -> Option<Marker> {
        let mut drafts = home.earlier.iter().chain([&home.draft]).rev();
        drafts.find_map(|draft| self.markers().find(|marker| marker.draft == *draft))
    }

    pub(crate) fn heading_above(&self, marker: &Marker) -> Option<Item<'_>> {
        let is_above = |item: &Item<'_>| item.entry().span.start < marker.span.start;
        self.items().rfind(|item| item.is_heading() && item.address().0 == marker.file && is_above(item))
    }

    /// From the marker to the end of its section, or to the next plan's marker.
    pub(crate) fn places_under(&self, marker: &Marker) -> Range<usize> {
        let level = self.heading_above(marker).map_or(u8::MAX - 1, Item::level);
        let next =
            self.markers().find(|next| next.file == marker.file && next.span.start > marker.span.start);
        let extent = self.extent(marker.file);
        let mut own = (extent.clone().map(|index| self.item(index)))
            .filter(|item| item.address().0 == marker.file && item.entry().span.start > marker.span.start)
            .peekable();
        let start = own.peek().map_or(extent.end, |first| first.index);
        let is_past = |item: &Item<'_>| {
            item.level() <= level
                || next.as_ref().is_some_and(|next| item.entry().span.start > next.span.start)
        };
        start..own.find(is_past).map_or(extent.end, |past| past.index)
    }

    fn heading_titled(&self, title: &str) -> Option<Item<'_>> {
        let title = fold(&one_line(title));
        self.items().find(|item| item.address().0 == 0 && item.is_heading() && fold(&item.label()) == title)
    }

    /// The heading with the plan's title, unless it is another plan's.
    fn heading_of(&self, home: &TaskHome) -> Option<Item<'_>> {
        let heading = self.heading_titled(&home.heading)?;
        let mut taken = self.markers().filter_map(|marker| self.heading_above(&marker));
        (!taken.any(|other| other.index == heading.index)).then_some(heading)
    }

    /// The tasks under the plan's marker; without a marker, those under its heading.
    pub fn progress(&self, home: &TaskHome) -> Result<TaskProgress, Error> {
        let places = (self.marker_of(home).map(|marker| self.places_under(&marker)))
            .or_else(|| self.heading_of(home).map(Item::descendants))
            .ok_or_else(|| Error::PlanTasksGone(self.name().into()))?;
        Ok(self.progress_in(places))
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

pub(crate) fn line(task: &NewTask, keys: &HashMap<String, String>) -> String {
    let key_of = |key: &String| keys.get(key);
    let risk = serde_json::json!(task.risk);
    let after = field::after(task.after.iter().filter_map(key_of));
    let section = task.section.as_deref().unwrap_or_default();
    let fields =
        DRAFTED_FIELDS.into_iter().zip([risk.as_str().unwrap_or_default(), &task.area, &after, section]);
    let mut line = escape(&task.title);
    line.extend(key_of(&task.key).map(|key| format!(" ^{key}")));
    let values = fields.map(|(name, value)| (name, quote(value))).filter(|(_, value)| !value.is_empty());
    line.extend(values.map(|(name, value)| format!(" {name}:{value}")));
    line
}
