//! Waiting for files to change.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

/// Watches the folders on the way to each file, and so also sees a file that is replaced by a rename
/// or does not exist yet.
#[derive(Default)]
pub struct Watch {
    changed: Arc<Notify>,
    watcher: Option<RecommendedWatcher>,
    /// Each with the root above it.
    folders: BTreeSet<(PathBuf, PathBuf)>,
}

impl Watch {
    /// Each file comes after a root, above which nothing is watched.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a Path, &'a Path)>) -> notify::Result<Self> {
        let folders: BTreeSet<(PathBuf, PathBuf)> = (files.into_iter())
            .flat_map(|(root, file)| {
                file.ancestors()
                    .filter(move |path| path.starts_with(root))
                    .map(move |path| (path.into(), root.into()))
            })
            .collect();
        if folders.is_empty() {
            return Ok(Self::default());
        }
        let changed = Arc::new(Notify::new());
        let (wanted, sender) =
            (folders.iter().map(|(path, _)| path.clone()).collect::<BTreeSet<_>>(), changed.clone());
        let handler = move |event: notify::Result<Event>| {
            let is_wanted =
                |event: Event| event.need_rescan() || event.paths.iter().any(|path| wanted.contains(path));
            if event.map_or(true, is_wanted) {
                sender.notify_one();
            }
        };
        // Without the events of reading, which the caller's own reads would cause.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let watcher = Some(RecommendedWatcher::new(handler, Config::default().with_event_kinds(kinds))?);
        let mut watch = Self { changed, watcher, folders };
        watch.renew().map(|()| watch)
    }

    /// Call after a change and before reading: there may be new folders.
    pub fn renew(&mut self) -> notify::Result<()> {
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        // Parents come first, so a folder that appears meanwhile is either watched or reported. A folder
        // behind a link is left to its real path, since one folder reports under only one name.
        for (folder, root) in &self.folders {
            let is_linked = || folder.ancestors().take_while(|above| above != root).any(Path::is_symlink);
            if folder == root || (folder.is_dir() && !is_linked()) {
                watcher.watch(folder, RecursiveMode::NonRecursive)?;
            }
        }
        Ok(())
    }

    pub async fn changed(&self) {
        self.changed.notified().await;
    }
}
