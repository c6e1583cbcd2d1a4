//! A task list: one file and those grafted into it, as one tree.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use jiff::civil::Date;

use crate::{
    Mark, ProblemCode, field,
    file::{Entry, Kind, TaskFile},
    status::State,
    words::{self, Role, Token},
};

/// Why a grafted file cannot be loaded.
#[derive(Clone, Debug)]
pub enum LoadError {
    Missing,
    Outside,
    Unreadable(String),
}

/// An entry's place in the whole tree. Places are numbered in reading order.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub file: usize,
    pub entry: usize,
    pub parent: Option<usize>,
    /// The first place after its descendants.
    pub end: usize,
}

#[derive(Debug, Default)]
pub struct TaskList {
    /// The first is the list's own file.
    pub(crate) files: Vec<TaskFile>,
    /// Where each path that a file grafts leads.
    pub(crate) grafts: HashMap<(usize, String), Result<usize, LoadError>>,
    pub(crate) places: Vec<Place>,
    /// The first place with each key.
    pub(crate) keys: HashMap<String, usize>,
    /// The grafts that were left out, and why.
    pub(crate) failed_grafts: Vec<(usize, ProblemCode, String)>,
    pub(crate) states: Vec<State>,
}

impl TaskList {
    pub fn name(&self) -> &str {
        &self.files[0].name
    }

    pub(crate) fn item(&self, index: usize) -> Item<'_> {
        Item { list: self, index }
    }

    pub(crate) fn items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> + ExactSizeIterator {
        (0..self.places.len()).map(|index| self.item(index))
    }

    pub(crate) fn tasks(&self) -> impl Iterator<Item = Item<'_>> {
        self.items().filter(|item| item.mark().is_some())
    }

    pub(crate) fn keyed(&self, key: &str) -> Option<Item<'_>> {
        self.keys.get(key).map(|index| self.item(*index))
    }

    /// The items in a range of places that descend from no other in it.
    pub(crate) fn roots(&self, places: Range<usize>) -> impl Iterator<Item = Item<'_>> {
        let within = move |index: usize| Some(index).filter(|index| *index < places.end);
        std::iter::successors(within(places.start), move |index| within(self.places[*index].end))
            .map(|index| self.item(index))
    }
}

pub(crate) fn graft_path(file: &TaskFile, entry: &Entry) -> Option<String> {
    if let Kind::Graft(path) = &entry.kind { Some(file.text[path.clone()].trim().into()) } else { None }
}

/// A heading, task, graft or bullet in its list.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub list: &'a TaskList,
    pub index: usize,
}

impl<'a> Item<'a> {
    fn place(self) -> &'a Place {
        &self.list.places[self.index]
    }

    /// The numbers of its file, and of its entry there.
    pub fn address(self) -> (usize, usize) {
        (self.place().file, self.place().entry)
    }

    pub fn file(self) -> &'a TaskFile {
        &self.list.files[self.place().file]
    }

    pub fn entry(self) -> &'a Entry {
        &self.file().entries[self.place().entry]
    }

    pub fn text(self) -> &'a str {
        &self.file().text
    }

    pub fn parent(self) -> Option<Self> {
        self.place().parent.map(|index| self.list.item(index))
    }

    /// Itself, then each item above it.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |item| item.parent())
    }

    pub fn descendants(self) -> Range<usize> {
        self.index + 1..self.place().end
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.list.roots(self.descendants())
    }

    pub fn mark(self) -> Option<Mark> {
        if let Kind::Task(mark, _) = self.entry().kind { Some(mark) } else { None }
    }

    pub fn is_heading(self) -> bool {
        matches!(self.entry().kind, Kind::Heading(_))
    }

    /// That of a heading. Anything else is deeper than them all.
    pub fn level(self) -> u8 {
        if let Kind::Heading(level) = self.entry().kind { level } else { u8::MAX }
    }

    pub fn reference(self) -> String {
        format!("{}:{}", self.file().name, self.entry().line)
    }

    pub fn tokens(self) -> &'a [Token] {
        &self.file().tokens[self.entry().tokens.clone()]
    }

    pub fn label(self) -> String {
        let label = graft_path(self.file(), self.entry())
            .unwrap_or_else(|| words::label(self.text(), self.entry().words.clone(), self.tokens()));
        if self.entry().in_front_matter { words::one_line(&label) } else { label }
    }

    pub fn all(self, role: Role) -> impl Iterator<Item = &'a str> {
        let text = self.text();
        self.tokens().iter().filter(move |token| token.role == role).map(|token| &text[token.value.clone()])
    }

    pub fn key(self) -> Option<&'a str> {
        self.all(Role::Key).next()
    }

    pub fn fields_named(self, name: &str) -> impl Iterator<Item = &'a Token> {
        self.tokens().iter().filter(move |token| token.is_field(self.text(), name))
    }

    pub fn field(self, name: &str) -> Option<Cow<'a, str>> {
        self.fields_named(name).next().map(|token| token.value(self.text()))
    }

    pub fn due(self) -> Option<Date> {
        field::date(&self.field("due")?).ok()
    }

    /// The keys that it comes after, each with its place in the text.
    pub fn after(self) -> impl Iterator<Item = (usize, &'a str)> {
        self.fields_named("after").flat_map(move |token| {
            field::keys(&self.text()[token.value.clone()])
                .map(|(offset, key)| (token.value.start + offset, key))
        })
    }

    /// Its own people, or else those of the nearest item above that has any.
    pub fn people(self) -> impl Iterator<Item = &'a str> {
        let named = self.ancestors().find(|item| item.all(Role::Person).next().is_some());
        named.into_iter().flat_map(|item| item.all(Role::Person))
    }

    /// Its own tags, and all those above it.
    pub fn tags(self) -> impl Iterator<Item = &'a str> {
        self.ancestors().flat_map(|item| item.all(Role::Tag))
    }

    pub fn answer(self) -> Option<String> {
        let lines: Vec<&str> =
            self.entry().answers.iter().map(|line| self.text()[line.clone()].trim_end()).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
