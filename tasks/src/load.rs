//! Reads a list with the files that are grafted into it, and builds its tree.

use std::collections::{HashMap, HashSet};

use crate::{
    LoadError, ProblemCode, TaskList,
    file::TaskFile,
    list::{Place, graft_path},
    words::Role,
};

const MOST_FILES: usize = 1_000;
const DEEPEST_GRAFT: usize = 16;

/// Where a list's grafted files come from.
pub trait FileSource {
    /// The one name of the file that `path` leads to from the file named `from`.
    fn locate(&mut self, from: &str, path: &str) -> Result<String, LoadError>;
    fn read(&mut self, name: &str) -> Result<String, LoadError>;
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
        self.find_numeric_keys();
        let mut keys = HashMap::with_capacity(self.places.len());
        for item in self.items() {
            for key in item.all(Role::Key) {
                keys.entry(key.into()).or_insert(item.index);
            }
        }
        self.keys = keys;
        self.states = self.derive_states();
    }

    /// `^5` is a key if something comes after it, or if it stands once, where a draft writes its key.
    fn find_numeric_keys(&mut self) {
        let mut uses: HashMap<String, usize> = HashMap::new();
        for number in self.items().flat_map(|item| item.all(Role::Version)) {
            *uses.entry(number.into()).or_default() += 1;
        }
        if uses.is_empty() {
            return;
        }
        let awaited: HashSet<String> =
            self.items().flat_map(|item| item.after()).map(|(_, key)| key.into()).collect();
        for TaskFile { text, tokens, .. } in &mut self.files {
            for token in tokens.iter_mut().filter(|token| token.role == Role::Version) {
                let number = &text[token.value.clone()];
                let is_drafted = uses.get(number) == Some(&1) && text[token.span.end..].starts_with(" risk:");
                if is_drafted || awaited.contains(number) {
                    token.role = Role::Key;
                }
            }
        }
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
}
