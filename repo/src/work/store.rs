//! The folder that holds one plan's snapshots of one working tree.
//!
//! The first snapshot lists every file, and each one after it only how it differs. Texts that git does not have are
//! copied. Several processes may use the folder at once.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    WorkError,
    entry::{Entry, FileKind},
    scan,
};

const RECORD: &str = "record.json";
pub const FIRST: &str = "first.json";
const TEXTS: &str = "texts";
/// One snapshot copies at most so much.
const MOST_COPIED: u64 = 256 << 20;
/// How long another process's snapshot is waited for.
const LONGEST_SNAPSHOT: Duration = Duration::from_secs(60);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// Oldest first.
    pub snapshots: Vec<Snapshot>,
    /// The snapshots as they were before tasks were unticked, until the next one is taken.
    #[serde(default)]
    pub before_unticking: Vec<Snapshot>,
    /// The last number that a snapshot got.
    pub last: u32,
    /// Another working tree that the person has chosen.
    pub tree: Option<PathBuf>,
    pub base: Base,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub number: u32,
    pub root: PathBuf,
    /// The tasks that were first seen to be done at this moment.
    pub tasks: Vec<u32>,
    pub approval: Option<Approval>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    /// In milliseconds.
    pub at: u64,
    pub head: Option<String>,
    /// So many files had changed again by the time of the snapshot, which has them as they were committed.
    pub estimated: usize,
}

/// What the working tree is compared with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    #[default]
    Approval,
    /// Of a plan that has been reopened and approved again.
    FirstApproval,
    Commit(String),
}

impl Record {
    pub fn approvals(&self) -> impl DoubleEndedIterator<Item = (&Snapshot, &Approval)> {
        self.snapshots.iter().filter_map(|snapshot| Some((snapshot, snapshot.approval.as_ref()?)))
    }
}

pub struct Store(pub PathBuf);

pub fn delta_name(number: u32) -> String {
    format!("{number}.json")
}

impl Store {
    fn failed(&self, cause: impl Into<io::Error>) -> WorkError {
        WorkError::Store(self.0.clone(), cause.into())
    }

    /// Held while the record is read, changed and written.
    pub fn lock(&self) -> Result<File, WorkError> {
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        let mut lock = || {
            folders.recursive(true).create(self.0.join(TEXTS))?;
            let file = File::create(self.0.join("lock"))?;
            crate::lock_within(&file, LONGEST_SNAPSHOT).map(|()| file)
        };
        lock().map_err(|cause| self.failed(cause))
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<T, WorkError> {
        let bytes = fs::read(self.0.join(name)).map_err(|cause| self.failed(cause))?;
        serde_json::from_slice(&bytes).map_err(|cause| self.failed(cause))
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<(), WorkError> {
        let bytes = serde_json::to_vec(value).map_err(|cause| self.failed(cause))?;
        self.write_bytes(&self.0.join(name), &bytes)
    }

    fn write_bytes(&self, path: &Path, bytes: &[u8]) -> Result<(), WorkError> {
        let write = || {
            let mut fresh = tempfile::NamedTempFile::new_in(&self.0)?;
            fresh.write_all(bytes)?;
            fresh.persist(path).map(drop).map_err(|failed| failed.error)
        };
        write().map_err(|cause| self.failed(cause))
    }

    /// One that is missing or damaged begins again.
    pub fn record(&self) -> Record {
        self.read(RECORD).unwrap_or_default()
    }

    pub fn save(&self, record: &Record) -> Result<(), WorkError> {
        self.write(RECORD, record)
    }

    pub fn text(&self, entry: &Entry) -> Option<Vec<u8>> {
        fs::read(self.0.join(TEXTS).join(&*entry.id)).ok()
    }

    /// Copies a file, unless `copied` says that there is no room. One that has just changed again gets a new entry.
    pub fn keep(
        &self,
        root: &Path,
        path: &str,
        entry: &mut Entry,
        copied: &mut u64,
    ) -> Result<(), WorkError> {
        let place = |entry: &Entry| self.0.join(TEXTS).join(&*entry.id);
        let is_wanted = entry.kind != FileKind::Repository && !entry.is_unread() && entry.modified.is_some();
        if !is_wanted || *copied + entry.size > MOST_COPIED || place(entry).exists() {
            return Ok(());
        }
        let Some((bytes, found)) = scan::read(root, path).zip(root.join(path).symlink_metadata().ok()) else {
            return Ok(());
        };
        let stat = super::entry::Stat::of(&found);
        if (stat.size, Some(stat.modified)) != (entry.size, entry.modified) {
            *entry = Entry::of_bytes(&bytes, entry.kind, stat);
        }
        *copied += entry.size;
        // Of a binary file it is enough to know that it is one.
        self.write_bytes(&place(entry), if bytes.contains(&0) { &[0] } else { &bytes })
    }
}
