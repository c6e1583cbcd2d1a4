//! The work on a plan: snapshots of a working tree, and what has changed since.
//!
//! Looking writes nothing into the repository. Git is asked only for names, its index, commits and stored blobs, none
//! of which makes it run a program; files are read, hashed and compared here.

mod compare;
mod current;
mod entry;
mod generated;
mod history;
mod noting;
mod scan;
mod scope;
mod store;
mod texts;
mod view;
mod watch;

use std::{
    io,
    path::{Path, PathBuf},
};

pub use self::{
    compare::Change,
    history::BroughtIn,
    noting::Task,
    scope::Scope,
    store::Base,
    view::{Step, View},
};
use self::{current::Wake, store::Store};
use crate::Repository;

#[derive(Debug, thiserror::Error)]
pub enum WorkError {
    #[error("git cannot list the files of {}: it is not installed, or does not take this folder for a repository", .0.display())]
    Git(PathBuf),
    #[error("cannot use the snapshots in {}: {}", .0.display(), .1)]
    Store(PathBuf, io::Error),
    #[error("the state of the working tree at the approval was not noted")]
    NotNoted,
    #[error("{0:?} is not a working tree of this repository")]
    NoSuchTree(String),
    #[error("{0:?} names no commit of this repository")]
    NoSuchCommit(String),
}

/// One plan's work in one repository.
pub struct Work {
    own: Repository,
    private: PathBuf,
    store: Store,
    wake: Option<Wake>,
    view: Option<View>,
}

impl Work {
    /// `root` is a real path. The snapshots go in `folder`, and nothing under `private` is ever looked at.
    pub fn new(root: &Path, folder: PathBuf, private: &Path) -> Self {
        let own = Repository { root: root.into() };
        Self { own, private: private.into(), store: Store(folder), wake: None, view: None }
    }

    /// From the next update on, `wake` is called whenever a further one may find something.
    pub fn watch(&mut self, wake: impl Fn() + Send + Sync + 'static) {
        self.wake = Some(std::sync::Arc::new(wake));
        self.view = None;
    }

    /// Looks at the tree again. While it is watched, and unless `is_thorough`, only at what has been touched.
    pub fn update(&mut self, is_thorough: bool) -> Result<&mut View, WorkError> {
        let record = self.store.record();
        let repository = self.chosen(&record);
        let view = match self.view.take().filter(|view| view.fits(&repository, &record)) {
            Some(view) => view,
            None => View::open(self, repository, &record)?,
        };
        let view = self.view.insert(view);
        view.update(record, is_thorough).map(|()| view)
    }

    /// The one that the person has chosen, for as long as it exists, or else the plan's own.
    pub fn working_tree(&self) -> Repository {
        self.chosen(&self.store.record())
    }

    fn chosen(&self, record: &store::Record) -> Repository {
        let root = record.tree.clone().filter(|root| self.own.shares_with(root));
        root.map_or_else(|| self.own.clone(), |root| Repository { root })
    }

    /// The plan's own first.
    pub fn working_trees(&self) -> Vec<Repository> {
        self.own.working_trees()
    }

    /// Chooses what is compared with what. A commit may go by any name, and stands for where the branch parts from it.
    pub fn point_at(&mut self, tree: &Path, base: Base) -> Result<(), WorkError> {
        let repository = self.working_trees().into_iter().find(|it| it.root == tree);
        let repository = repository.ok_or_else(|| WorkError::NoSuchTree(tree.to_string_lossy().into()))?;
        let base = match base {
            Base::Commit(name) => {
                let commit = repository.commit(&name).ok_or(WorkError::NoSuchCommit(name))?;
                Base::Commit(repository.fork_from(&commit).unwrap_or(commit))
            }
            other => other,
        };
        let _lock = self.store.lock()?;
        let tree = Some(repository.root).filter(|root| *root != self.own.root);
        self.store.save(&store::Record { tree, base, ..self.store.record() })
    }
}
