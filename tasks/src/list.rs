//! A task list: one file and those grafted into it, as one tree.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use jiff::civil::Date;

use crate::{
    Mark, ProblemCode, field,
    file::{Entry, Kind, TaskFile},
    state::State,
    words::{self, Role, Token},
};

const MOST_FILES: usize = 1_000;
const DEEPEST_GRAFT: usize = 16;

/// Where a list's grafted files come from.
pub trait FileSource {
    /// The one name of the file that `path` leads to from the file named `from`.
    fn locate(&mut self, from: &str, path: &str) -> Result<String, LoadError>;
    fn read(&mut self, name: &str) -> Result<String, LoadError>;
}

/// Why a grafted file cannot be loaded.
#[derive(Clone, Debug)]
pub enum LoadError {
    Missing,
    Outside,
    Unreadable(String),
}

/// An entry's place in the whole tree. Places are numbered in reading order.
#[derive(Clone, Debug)]
struct Place {
    file: usize,
    entry: usize,
    parent: Option<usize>,
    /// The first place after its descendants.
    end: usize,
}

#[derive(Debug, Default)]
pub struct TaskList {
    /// The first is the list's own file.
    pub(crate) files: Vec<TaskFile>,
    /// Where each path that a file grafts leads.
    grafts: HashMap<(usize, String), Result<usize, LoadError>>,
    places: Vec<Place>,
    /// The first place with each key.
    keys: HashMap<String, usize>,
    /// The grafts that were left out, and why.
    pub(crate) failed_grafts: Vec<(usize, ProblemCode, String)>,
    pub(crate) states: Vec<State>,
}

impl TaskList {
    pub fn read(name: String, text: String, source: &mut impl FileSource) -> Self {
        let mut list = Self { files: vec![TaskFile::read(name, text)], ..Self::default() };
        let mut next = 0;
        while let Some(file) = list.files.get(next) {
            let paths: Vec<String> =
                file.entries.iter().filter_map(|entry| graft_path(file, entry)).collect();
            for path in paths {
                let grafted = list.fetch(next, &path, source);
                list.grafts.insert((next, path), grafted);
            }
            next += 1;
        }
        list.link();
        list
    }

    fn fetch(&mut self, from: usize, path: &str, source: &mut impl FileSource) -> Result<usize, LoadError> {
        let name = source.locate(&self.files[from].name, path)?;
        if let Some(known) = self.files.iter().position(|file| file.name == name) {
            return Ok(known);
        }
        if self.files.len() >= MOST_FILES {
            return Err(LoadError::Unreadable(format!("a list holds at most {MOST_FILES} files")));
        }
        let text = source.read(&name)?;
        self.files.push(TaskFile::read(name, text));
        Ok(self.files.len() - 1)
    }

    /// Builds the tree from the files.
    pub(crate) fn link(&mut self) {
        (self.places, self.failed_grafts) = Default::default();
        self.place(0, None, &mut Vec::new(), &mut vec![false; self.files.len()]);
        for index in (0..self.places.len()).rev() {
            if let Place { parent: Some(parent), end, .. } = self.places[index] {
                self.places[parent].end = self.places[parent].end.max(end);
            }
        }
        let mut keys = HashMap::with_capacity(self.places.len());
        for item in self.items() {
            for key in item.all(Role::Key) {
                keys.entry(key.into()).or_insert(item.index);
            }
        }
        self.keys = keys;
        self.states = self.derive_states();
    }

    fn place(&mut self, file: usize, under: Option<usize>, stack: &mut Vec<usize>, seen: &mut [bool]) {
        seen[file] = true;
        stack.push(file);
        let mut placed: Vec<usize> = Vec::with_capacity(self.files[file].entries.len());
        for entry in 0..self.files[file].entries.len() {
            let (index, written) = (self.places.len(), &self.files[file].entries[entry]);
            let parent = written.parent.map(|parent| placed[parent]).or(under);
            self.places.push(Place { file, entry, parent, end: index + 1 });
            placed.push(index);
            let Some(path) = graft_path(&self.files[file], written) else { continue };
            let (code, why) = match self.grafts.get(&(file, path.clone())) {
                Some(Ok(target)) if stack.contains(target) => {
                    (ProblemCode::CircularGraft, "leads back to this file".into())
                }
                Some(Ok(target)) if seen[*target] => {
                    (ProblemCode::RepeatedGraft, "is already in the list".into())
                }
                Some(Ok(_)) if stack.len() > DEEPEST_GRAFT => {
                    (ProblemCode::UnreadableGraft, format!("is more than {DEEPEST_GRAFT} grafts deep"))
                }
                Some(Ok(target)) => {
                    self.place(*target, Some(index), stack, seen);
                    continue;
                }
                Some(Err(LoadError::Missing)) | None => (ProblemCode::MissingGraft, "does not exist".into()),
                Some(Err(LoadError::Outside)) => {
                    (ProblemCode::OutsideGraft, "is outside the repository".into())
                }
                Some(Err(LoadError::Unreadable(why))) => {
                    (ProblemCode::UnreadableGraft, format!("cannot be read: {why}"))
                }
            };
            self.failed_grafts.push((index, code, format!("{path} {why}")));
        }
        stack.pop();
    }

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

fn graft_path(file: &TaskFile, entry: &Entry) -> Option<String> {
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

    pub fn reference(self) -> String {
        format!("{}:{}", self.file().name, self.entry().line)
    }

    pub fn tokens(self) -> &'a [Token] {
        &self.file().tokens[self.entry().tokens.clone()]
    }

    pub fn label(self) -> String {
        graft_path(self.file(), self.entry())
            .unwrap_or_else(|| words::label(self.text(), self.entry().words.clone(), self.tokens()))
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
