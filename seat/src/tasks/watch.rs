//! Waiting for files to change.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

/// Watches the folders on the way to each file, and so also sees a file that is replaced by a rename
/// or does not exist yet. After a change, make a new one: there may be new folders.
#[derive(Default)]
pub struct Watch {
    changed: Arc<Notify>,
    _watcher: Option<RecommendedWatcher>,
}

impl Watch {
    /// Nothing above `root` is watched.
    pub fn new(root: &Path, files: &[PathBuf]) -> notify::Result<Self> {
        if files.is_empty() {
            return Ok(Self::default());
        }
        let paths: BTreeSet<PathBuf> = (files.iter().flat_map(|file| file.ancestors()))
            .filter(|path| path.starts_with(root))
            .map(PathBuf::from)
            .collect();
        let changed = Arc::new(Notify::new());
        let (wanted, sender) = (paths.clone(), changed.clone());
        let handler = move |event: notify::Result<Event>| {
            let is_wanted =
                |event: Event| event.need_rescan() || event.paths.iter().any(|path| wanted.contains(path));
            if event.map_or(true, is_wanted) {
                sender.notify_one();
            }
        };
        // Without the events of reading, which the caller's own reads would cause.
        let mut watcher =
            RecommendedWatcher::new(handler, Config::default().with_event_kinds(EventKindMask::CORE))?;
        // Parents come first, so a folder that appears meanwhile is either watched or reported. A folder
        // behind a link is left to its real path, since one folder reports under only one name.
        let is_linked =
            |path: &Path| path.ancestors().take_while(|above| *above != root).any(Path::is_symlink);
        for folder in paths.iter().filter(|path| *path == root || (path.is_dir() && !is_linked(path))) {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        Ok(Self { changed, _watcher: Some(watcher) })
    }

    pub async fn changed(&self) {
        self.changed.notified().await;
    }
}
