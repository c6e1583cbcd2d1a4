//! What the commands and tools show of a list.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::Serialize;

use crate::{Error, Mark, Severity, Status, TaskList, field, file::Kind, list::Item, words::Role};

/// An item, with what it inherits.
#[derive(Clone, Debug, Serialize)]
pub struct Node {
    pub label: String,
    /// None for a heading, a graft or a bullet that groups tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<String>,
    /// In working hours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub estimate: Option<serde_json::Number>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// The unfinished keys that it, or an item above it, comes after.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub waiting_on: Vec<String>,
    /// Every field but `after`, as it is written.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    /// `file:line`
    #[serde(rename = "ref")]
    pub reference: String,
    /// The labels above it, outermost first.
    pub path: Vec<String>,
    pub node: Node,
}

#[derive(Clone, Debug, Serialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub reference: String,
    /// `task`, `heading`, `graft` or `group`.
    pub kind: &'static str,
    #[serde(flatten)]
    pub node: Node,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Branch>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tree {
    pub file: String,
    pub children: Vec<Branch>,
}

/// One file's progress, with that of the files grafted into it. Questions and dropped tasks are not counted.
#[derive(Clone, Debug, Serialize)]
pub struct FileSummary {
    pub file: String,
    pub done: usize,
    pub total: usize,
    pub ready: usize,
    pub waiting: usize,
    pub late: usize,
    /// In this file itself.
    pub errors: usize,
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    names.filter(|name| seen.insert(*name)).map(Into::into).collect()
}

/// How many of these items are finished, and how many count at all.
pub(crate) fn progress<'a>(items: impl Iterator<Item = Item<'a>>) -> (usize, usize) {
    let tasks = items.filter(|item| item.mark() != Some(Mark::Question));
    let counted = tasks.filter_map(Item::counts_as).filter(|status| *status != Status::Dropped);
    counted.fold((0, 0), |(done, total), status| (done + usize::from(status.is_finished()), total + 1))
}

impl Item<'_> {
    pub fn node(self) -> Node {
        let text = self.text();
        let fields = self.tokens().iter().rev().filter(|token| token.role == Role::Field);
        let hours = self.field("est").and_then(|estimate| field::hours(&estimate));
        Node {
            label: self.label(),
            status: self.status(),
            optional: self.entry().optional,
            key: self.key().map(Into::into),
            people: distinct(self.people()),
            tags: distinct(self.tags()),
            due: self.due().map(|due| due.to_string()),
            estimate: hours.and_then(|hours| match hours.fract() == 0.0 {
                true => Some((hours as u64).into()),
                false => serde_json::Number::from_f64((hours * 100.0).round() / 100.0),
            }),
            after: distinct(self.after().map(|(_, key)| key)),
            waiting_on: distinct(self.waiting_on()),
            fields: (fields.filter(|token| token.name(text) != "after"))
                .map(|token| (token.name(text).into(), token.value(text).into()))
                .collect(),
            answer: self.answer(),
            notes: self.entry().notes.iter().map(|note| text[note.clone()].trim_end().into()).collect(),
        }
    }

    pub fn found(self) -> Found {
        let above = self.ancestors().skip(1).filter(|item| !matches!(item.entry().kind, Kind::Graft(_)));
        let mut path: Vec<String> = above.map(Item::label).collect();
        path.reverse();
        Found { reference: self.reference(), path, node: self.node() }
    }

    /// None for a heading or a bullet with no task under it.
    fn branch(self) -> Option<Branch> {
        let kind = match self.entry().kind {
            Kind::Task(..) => "task",
            Kind::Graft(_) => "graft",
            Kind::Heading(_) => "heading",
            Kind::Bullet | Kind::UnknownMark(_) => "group",
        };
        let children: Vec<Branch> = self.children().filter_map(Item::branch).collect();
        (matches!(kind, "task" | "graft") || !children.is_empty()).then(|| Branch {
            reference: self.reference(),
            kind,
            node: self.node(),
            children,
        })
    }
}

impl TaskList {
    /// The places of a file and of all that is grafted into it.
    pub(crate) fn extent(&self, file: usize) -> std::ops::Range<usize> {
        match self.items().find(|item| item.address().0 == file) {
            Some(first) => first.parent().map_or(0..self.items().len(), Item::descendants),
            None => 0..0,
        }
    }

    /// The whole list, or one of its files.
    pub fn tree(&self, path: Option<&str>) -> Result<Tree, Error> {
        let file = match path.map(|path| (path, self.files_named(path))) {
            None => 0,
            Some((_, found)) if found.len() == 1 => found[0],
            Some((path, _)) => {
                let files = self.files.iter().map(|file| file.name.clone()).collect();
                return Err(Error::NoSuchFile { file: path.into(), list: self.name().into(), files });
            }
        };
        let children = self.roots(self.extent(file)).filter_map(Item::branch).collect();
        Ok(Tree { file: self.files[file].name.clone(), children })
    }

    pub fn summaries(&self, today: Date) -> Vec<FileSummary> {
        let mut errors = self.check();
        errors.retain(|problem| problem.severity == Severity::Error);
        let summary = |(file, name): (usize, &String)| {
            let extent = self.extent(file);
            let items = || extent.clone().map(|index| self.item(index));
            let (done, total) = progress(items());
            FileSummary {
                file: name.clone(),
                done,
                total,
                ready: items().filter(|item| item.is_ready()).count(),
                waiting: items().filter(|item| item.is_waiting()).count(),
                late: items().filter(|item| item.is_late(today)).count(),
                errors: errors.iter().filter(|problem| problem.file == *name).count(),
            }
        };
        self.files.iter().map(|file| &file.name).enumerate().map(summary).collect()
    }
}
