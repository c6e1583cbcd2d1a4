//! The working tree that a plan is about.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use planseat_plan::{Code, Refusal, image};
use planseat_repo::{Listing, Reference, Repository};

use crate::{Home, file, registry::FileEntry, state::lock};

/// A listing serves for this long, or for so many times as long as it took to read.
const KEPT: Duration = Duration::from_secs(1);
const KEPT_TIMES: u32 = 20;

pub struct CodeTree {
    pub(super) root: PathBuf,
    /// The plan's file.
    pub(super) plan: Option<PathBuf>,
    /// With when it is out of date.
    listing: Mutex<Option<(Arc<Listing>, Instant)>>,
}

impl CodeTree {
    /// None outside a repository, and in one that is the user's whole home, where their keys are.
    pub fn around(folder: &Path, plan: Option<PathBuf>) -> Option<Self> {
        let root = file::real_path(&Repository::around(&file::real_path(folder))?.root);
        let holds_home = Repository { root: root.clone() }.holds_home();
        (!holds_home).then(|| Self { root, plan, listing: Mutex::default() })
    }

    /// For a command with no seat: that of the plan's file, or else that of the current folder.
    pub fn of_plan(home: &Home, artifact: &str) -> Option<Self> {
        match FileEntry::all(home).find(|entry| entry.artifact == artifact) {
            Some(FileEntry { tree, path, .. }) => Self::around(&tree, Some(path)),
            None => Self::around(Path::new("."), None),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn listing(&self) -> Result<Arc<Listing>, Refusal> {
        let (mut kept, began) = (lock(&self.listing), Instant::now());
        if let Some((listing, _)) = kept.as_ref().filter(|(_, until)| began < *until) {
            return Ok(listing.clone());
        }
        let listing = Listing::read(&self.root).map_err(|error| Code::IoError.because(error.to_string()))?;
        let until = Instant::now() + KEPT.max(began.elapsed() * KEPT_TIMES);
        Ok(kept.insert((listing.into(), until)).0.clone())
    }

    pub(super) fn forget_listing(&self) {
        lock(&self.listing).take();
    }

    pub(super) fn check(&self, text: &str) -> Result<Vec<Reference>, Refusal> {
        let listing = self.listing()?;
        let mut references = planseat_repo::check(text, &listing, self.plan.as_deref());
        // An agent makes a file and names it in the same moment.
        if listing.is_outdated() {
            self.forget_listing();
            references = planseat_repo::check(text, &*self.listing()?, self.plan.as_deref());
        }
        // The channel keeps a pasted image, so it need not be in the tree.
        references.retain(|it| !it.status.is_wrong() || image::pasted_in(&it.text).is_empty());
        Ok(references)
    }
}
