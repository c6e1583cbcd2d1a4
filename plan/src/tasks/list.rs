//! A task list: one file and those grafted into it, as one tree.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use jiff::civil::Date;

use super::{
    Fault, Mark, field,
    sheet::{Entry, Kind, Sheet},
    standing::Standing,
    words::{self, Role, Token},
};

const MOST_FILES: usize = 1_000;
const DEEPEST_GRAFT: usize = 16;

/// Where a list's grafted files come from.
pub trait Shelf {
    /// The one name of the file that `path` leads to from the file named `from`.
    fn locate(&mut self, from: &str, path: &str) -> Result<String, Unshelved>;
    fn read(&mut self, name: &str) -> Result<String, Unshelved>;
}

/// Why a shelf does not give a file.
#[derive(Clone, Debug)]
pub enum Unshelved {
    Missing,
    Outside,
    Unreadable(String),
}

/// An entry's place in the whole tree. Places are numbered in reading order.
#[derive(Clone, Debug)]
struct Place {
    sheet: usize,
    entry: usize,
    parent: Option<usize>,
    /// The first place after its descendants.
    end: usize,
}

#[derive(Debug, Default)]
pub struct TaskList {
    /// The first is the list's own file.
    pub(super) sheets: Vec<Sheet>,
    /// Where each path that a sheet grafts leads.
    grafts: HashMap<(usize, String), Result<usize, Unshelved>>,
    places: Vec<Place>,
    /// The first place with each key.
    keys: HashMap<String, usize>,
    /// The grafts that were left out, and why.
    pub(super) ungrafted: Vec<(usize, Fault, String)>,
    pub(super) standings: Vec<Standing>,
}

impl TaskList {
    pub fn read(name: String, text: String, shelf: &mut impl Shelf) -> Self {
        let mut list = Self { sheets: vec![Sheet::read(name, text)], ..Self::default() };
        let mut next = 0;
        while let Some(sheet) = list.sheets.get(next) {
            let paths: Vec<String> =
                sheet.entries.iter().filter_map(|entry| graft_path(sheet, entry)).collect();
            for path in paths {
                let grafted = list.fetch(next, &path, shelf);
                list.grafts.insert((next, path), grafted);
            }
            next += 1;
        }
        list.link();
        list
    }

    fn fetch(&mut self, from: usize, path: &str, shelf: &mut impl Shelf) -> Result<usize, Unshelved> {
        let name = shelf.locate(&self.sheets[from].name, path)?;
        if let Some(known) = self.sheets.iter().position(|sheet| sheet.name == name) {
            return Ok(known);
        }
        if self.sheets.len() >= MOST_FILES {
            return Err(Unshelved::Unreadable(format!("a list holds at most {MOST_FILES} files")));
        }
        let text = shelf.read(&name)?;
        self.sheets.push(Sheet::read(name, text));
        Ok(self.sheets.len() - 1)
    }

    /// Builds the tree from the sheets.
    pub(super) fn link(&mut self) {
        (self.places, self.ungrafted) = Default::default();
        self.place(0, None, &mut Vec::new(), &mut vec![false; self.sheets.len()]);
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
        self.standings = self.assess();
    }

    fn place(&mut self, sheet: usize, under: Option<usize>, trail: &mut Vec<usize>, seen: &mut [bool]) {
        seen[sheet] = true;
        trail.push(sheet);
        let mut placed: Vec<usize> = Vec::with_capacity(self.sheets[sheet].entries.len());
        for entry in 0..self.sheets[sheet].entries.len() {
            let (index, written) = (self.places.len(), &self.sheets[sheet].entries[entry]);
            let parent = written.parent.map(|parent| placed[parent]).or(under);
            self.places.push(Place { sheet, entry, parent, end: index + 1 });
            placed.push(index);
            let Some(path) = graft_path(&self.sheets[sheet], written) else { continue };
            let (fault, why) = match self.grafts.get(&(sheet, path.clone())) {
                Some(Ok(target)) if trail.contains(target) => {
                    (Fault::CircularGraft, "leads back to this file".into())
                }
                Some(Ok(target)) if seen[*target] => (Fault::RepeatedGraft, "is already in the list".into()),
                Some(Ok(_)) if trail.len() > DEEPEST_GRAFT => {
                    (Fault::UnreadableGraft, format!("is more than {DEEPEST_GRAFT} grafts deep"))
                }
                Some(Ok(target)) => {
                    self.place(*target, Some(index), trail, seen);
                    continue;
                }
                Some(Err(Unshelved::Missing)) | None => (Fault::MissingGraft, "does not exist".into()),
                Some(Err(Unshelved::Outside)) => (Fault::OutsideGraft, "is outside the repository".into()),
                Some(Err(Unshelved::Unreadable(why))) => {
                    (Fault::UnreadableGraft, format!("cannot be read: {why}"))
                }
            };
            self.ungrafted.push((index, fault, format!("{path} {why}")));
        }
        trail.pop();
    }

    pub fn name(&self) -> &str {
        &self.sheets[0].name
    }

    pub(super) fn item(&self, index: usize) -> Item<'_> {
        Item { list: self, index }
    }

    pub(super) fn items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> + ExactSizeIterator {
        (0..self.places.len()).map(|index| self.item(index))
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = Item<'_>> {
        self.items().filter(|item| item.mark().is_some())
    }

    pub(super) fn keyed(&self, key: &str) -> Option<Item<'_>> {
        self.keys.get(key).map(|index| self.item(*index))
    }

    /// The items in a range of places that descend from no other in it.
    pub(super) fn tops(&self, places: Range<usize>) -> impl Iterator<Item = Item<'_>> {
        let within = move |index: usize| Some(index).filter(|index| *index < places.end);
        std::iter::successors(within(places.start), move |index| within(self.places[*index].end))
            .map(|index| self.item(index))
    }
}

fn graft_path(sheet: &Sheet, entry: &Entry) -> Option<String> {
    if let Kind::Graft(path) = &entry.kind { Some(sheet.text[path.clone()].trim().into()) } else { None }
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

    /// The numbers of its sheet, and of its entry there.
    pub fn address(self) -> (usize, usize) {
        (self.place().sheet, self.place().entry)
    }

    pub fn sheet(self) -> &'a Sheet {
        &self.list.sheets[self.place().sheet]
    }

    pub fn entry(self) -> &'a Entry {
        &self.sheet().entries[self.place().entry]
    }

    pub fn text(self) -> &'a str {
        &self.sheet().text
    }

    pub fn parent(self) -> Option<Self> {
        self.place().parent.map(|index| self.list.item(index))
    }

    /// Itself, then each item above it.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |item| item.parent())
    }

    pub fn descendants(self) -> Range<usize> {
        self.index + 1..self.place().end
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        self.list.tops(self.descendants())
    }

    pub fn mark(self) -> Option<Mark> {
        if let Kind::Task(mark, _) = self.entry().kind { Some(mark) } else { None }
    }

    pub fn is_heading(self) -> bool {
        matches!(self.entry().kind, Kind::Heading(_))
    }

    pub fn reference(self) -> String {
        format!("{}:{}", self.sheet().name, self.entry().line)
    }

    pub fn tokens(self) -> &'a [Token] {
        &self.sheet().tokens[self.entry().tokens.clone()]
    }

    pub fn label(self) -> String {
        graft_path(self.sheet(), self.entry())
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
        let named = self.lineage().find(|item| item.all(Role::Person).next().is_some());
        named.into_iter().flat_map(|item| item.all(Role::Person))
    }

    /// Its own tags, and all those above it.
    pub fn tags(self) -> impl Iterator<Item = &'a str> {
        self.lineage().flat_map(|item| item.all(Role::Tag))
    }

    pub fn answer(self) -> Option<String> {
        let lines: Vec<&str> =
            self.entry().answers.iter().map(|line| self.text()[line.clone()].trim_end()).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
