//! Hearing of every change in a working tree.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use notify::{Config, ErrorKind, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::{Repository, tree::Ignores};

/// Past so many, it is quicker to look at the whole tree.
const MOST_PATHS: usize = 200;
/// There, watching a folder with all under it would take a watch for each ignored folder too.
const FOLDER_BY_FOLDER: bool = cfg!(target_os = "linux");

/// What may have changed since the last look.
#[derive(Default)]
pub struct Touched {
    pub paths: BTreeSet<String>,
    /// Also set for a change to what git ignores.
    pub is_all: bool,
    /// The index or the branch.
    pub is_git: bool,
}

pub struct TreeWatch {
    root: PathBuf,
    watcher: RecommendedWatcher,
    touched: Arc<Mutex<Touched>>,
    folders: BTreeSet<String>,
    /// The system has refused a watch, so changes may go unheard.
    pub is_partial: bool,
}

fn lock(touched: &Mutex<Touched>) -> MutexGuard<'_, Touched> {
    touched.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Touched {
    /// False if it is of no account.
    fn add(&mut self, repository: &Repository, of_git: &[PathBuf], path: &Path) -> bool {
        let name = repository.name_of(path).filter(|name| !name.split('/').any(|part| part == ".git"));
        match name {
            _ if of_git.iter().any(|file| file == path) => {
                (self.is_git, self.is_all) = (true, self.is_all || path.ends_with("exclude"))
            }
            Some(name) if name.is_empty() || name.ends_with(".gitignore") => self.is_all = true,
            Some(_) if self.is_all || self.paths.len() >= MOST_PATHS => self.is_all = true,
            Some(name) => self.paths.extend([name]),
            None => return false,
        }
        true
    }
}

impl TreeWatch {
    /// `wake` is called on another thread.
    pub fn new(repository: &Repository, wake: Arc<dyn Fn() + Send + Sync>) -> Option<Self> {
        let (own, shared) =
            (repository.git_dir()?.canonicalize().ok()?, repository.shared_dir()?.canonicalize().ok()?);
        let of_git =
            [own.join("HEAD"), own.join("index"), own.join("logs/HEAD"), shared.join("info/exclude")];
        let touched = Arc::new(Mutex::new(Touched { is_all: true, ..Touched::default() }));
        let handler = {
            let (touched, repository, of_git) = (touched.clone(), repository.clone(), of_git.clone());
            move |event: notify::Result<Event>| {
                let mut touched = lock(&touched);
                match event.ok().filter(|event| !event.need_rescan()) {
                    Some(event)
                        if event.paths.iter().filter(|it| touched.add(&repository, &of_git, it)).count()
                            == 0 =>
                    {
                        return;
                    }
                    Some(_) => {}
                    None => touched.is_all = true,
                }
                wake();
            }
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(handler, config).ok()?;
        for folder in of_git.iter().filter_map(|file| file.parent()) {
            let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        let is_partial =
            !FOLDER_BY_FOLDER && watcher.watch(&repository.root, RecursiveMode::Recursive).is_err();
        Some(Self { root: repository.root.clone(), watcher, touched, folders: BTreeSet::new(), is_partial })
    }

    /// Call before looking. New folders are watched from now on, so what is put in them is either seen or heard of.
    pub fn take(&mut self) -> Touched {
        let touched = std::mem::take(&mut *lock(&self.touched));
        let tops = touched.paths.iter().map(|path| format!("{path}/"));
        let mut open: Vec<String> = if touched.is_all { vec![String::new()] } else { tops.collect() };
        let root = self.root.clone();
        let mut ignores = Ignores::new(&root);
        open.retain(|top| {
            // A folder may have been replaced by another of its name, which the old watch does not cover.
            let under = self.folders.range(top.clone()..).take_while(|folder| folder.starts_with(top));
            for folder in under.cloned().collect::<Vec<_>>() {
                self.folders.remove(&folder);
            }
            let is_folder =
                root.join(top.trim_end_matches('/')).symlink_metadata().is_ok_and(|it| it.is_dir());
            FOLDER_BY_FOLDER && is_folder && (top.is_empty() || !ignores.cover(top))
        });
        while let Some(folder) = open.pop() {
            self.add(&folder);
            let entries = root.join(&folder).read_dir().into_iter().flatten().flatten();
            let inner =
                entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir()) && it.file_name() != ".git");
            let inner = inner.filter_map(|entry| Some(format!("{folder}{}/", entry.file_name().to_str()?)));
            open.extend(inner.filter(|inner| !ignores.name(inner)));
        }
        touched
    }

    /// Also for a folder that is ignored, but has tracked files.
    pub fn add(&mut self, folder: &str) {
        if FOLDER_BY_FOLDER && !self.folders.contains(folder) {
            let watched = self
                .watcher
                .watch(self.root.join(folder).components().as_path(), RecursiveMode::NonRecursive);
            self.is_partial |= watched.is_err_and(|error| matches!(error.kind, ErrorKind::MaxFilesWatch));
            self.folders.insert(folder.into());
        }
    }
}
