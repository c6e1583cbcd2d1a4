//! Finding a list's file, reading it afresh, and changing it without losing anyone's work.

use std::{
    fs,
    path::{Path, PathBuf},
};

use planseat_plan::{
    Code, Refusal,
    tasks::{self, Change, Date, Edit, TaskList},
};
use planseat_repo::working_tree;

use super::folder::{self, Folder};
use crate::file;

const DEFAULT_NAME: &str = "TASKS.md";
/// An editor takes no lock, so a write starts over when the file changes under it.
const ATTEMPTS: usize = 50;

#[derive(Clone, Debug)]
pub struct ListFile {
    path: PathBuf,
    /// The repository, or else the list's own folder. Grafts stay inside it.
    root: PathBuf,
}

pub fn today() -> Date {
    jiff::ZonedDateTime::now().date()
}

impl ListFile {
    /// The given file. For a folder, by default this one: the nearest `TASKS.md` from there up to the
    /// repository's root, where a new one would go.
    pub fn find(given: Option<&Path>) -> Result<Self, Refusal> {
        let given = given.unwrap_or(Path::new("."));
        if !given.is_dir() {
            let path = file::resolve(given)?;
            let path = fs::canonicalize(&path).unwrap_or(path);
            return Ok(Self { root: working_tree(path.parent().unwrap_or(&path)), path });
        }
        let here = fs::canonicalize(given).map_err(|error| file::failed("use", given, &error))?;
        let root = working_tree(&here);
        let mut above = here.ancestors().take_while(|folder| folder.starts_with(&root));
        let folder = above.find(|folder| folder.join(DEFAULT_NAME).exists()).unwrap_or(&root);
        Ok(Self::default_in(folder))
    }

    /// The list for a plan whose draft is in this folder.
    pub fn for_draft_in(folder: &Path) -> Self {
        Self::default_in(&working_tree(folder))
    }

    /// A cloned repository chooses where its links lead, so only one that stays inside is followed.
    fn default_in(folder: &Path) -> Self {
        let (root, path) = (working_tree(folder), folder.join(DEFAULT_NAME));
        Self {
            path: fs::canonicalize(&path).ok().filter(|real| real.starts_with(&root)).unwrap_or(path),
            root,
        }
    }

    pub(super) fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn read(&self) -> Result<TaskList, Refusal> {
        self.load(&mut self.folder(), false)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn folder(&self) -> Folder<'_> {
        Folder::new(&self.root)
    }

    pub(super) fn load(&self, folder: &mut Folder<'_>, may_be_new: bool) -> Result<TaskList, Refusal> {
        if self.path.is_symlink() {
            folder.consulted.push(self.path.clone());
            return Err(Code::Forbidden
                .because(format!("{} is a link to no file in {}", self.path.display(), self.root.display()))
                .hint("If you mean the file that it leads to, name that with --in."));
        }
        let text = folder.open(self.path.clone())?.or(may_be_new.then(String::new)).ok_or_else(|| {
            Code::NotFound
                .because(format!("there is no task list at {}", self.path.display()))
                .hint("Start one with `planseat tasks add`, or name another with --in.")
        })?;
        Ok(TaskList::read(folder.name(&self.path), text, folder))
    }

    pub fn edit(&self, edit: &Edit) -> Result<Change, Refusal> {
        self.change(matches!(edit, Edit::Add(_)), |list| list.edit(edit))
    }

    pub(super) fn change(
        &self,
        may_be_new: bool,
        decide: impl Fn(TaskList) -> Result<Change, tasks::Error>,
    ) -> Result<Change, Refusal> {
        let _lock = folder::lock(&self.root)?;
        for _ in 0..ATTEMPTS {
            let mut folder = self.folder();
            let mut change = match self.load(&mut folder, may_be_new).and_then(|list| Ok(decide(list)?)) {
                // An editor that truncates the file may have been halfway through it.
                Err(_) if folder.has_changed() => continue,
                outcome => outcome?,
            };
            if folder.save(std::mem::take(&mut change.rewrites))? {
                return Ok(change);
            }
        }
        Err(Code::Conflict
            .because(format!("another program keeps changing {}", self.path.display()))
            .hint("Try again when it has finished."))
    }
}
