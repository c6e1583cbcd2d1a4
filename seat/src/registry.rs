//! What this user's home records of files and seats, so that a command needs neither an id nor a handle.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use planseat_plan::{Refusal, text};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Conversation, Handle, Home, file, handle::SUFFIX, platform};

const FILES: &str = "files";
const SEATS: &str = "seats";
const HOSTED: &str = "hosted";
const ENTRY: &str = "entry";

/// The plan that a file was last given to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: PathBuf,
    /// The working tree that the plan is about.
    pub tree: PathBuf,
    /// A team server's URL.
    pub server: Option<String>,
    pub artifact: String,
    /// The plan that had the file before. Its text may have been moved elsewhere.
    pub previous: Option<String>,
    /// The user chose to sync the two. A team server's word for that is not enough.
    pub is_synced: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeatEntry {
    pub handle: PathBuf,
    /// The plan's file.
    pub file: Option<PathBuf>,
    pub is_synced: bool,
    /// The working trees in which verbs find it.
    pub trees: Vec<PathBuf>,
    pub agent: String,
    /// It only syncs the file, and gives way to an agent's seat.
    pub for_person: bool,
    /// Its models, and whom it serves.
    pub flags: Vec<String>,
    /// The one that it wakes.
    pub conversation: Option<Conversation>,
    /// Its `--answer-with`, which a seat that takes its place keeps.
    pub answer_with: Option<String>,
}

fn key(path: &Path) -> String {
    format!("{:.16}", text::digest(&path.to_string_lossy()))
}

fn place(home: &Home, folder: &str, path: &Path, extension: &str) -> PathBuf {
    home.folder().join(folder).join(key(path)).with_extension(extension)
}

fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn load_all<T: DeserializeOwned>(home: &Home, folder: &str) -> impl Iterator<Item = T> {
    let paths =
        fs::read_dir(home.folder().join(folder)).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|it| it == ENTRY)).filter_map(|path| load(&path))
}

fn make_folder(home: &Home, folder: &str) -> Result<PathBuf, Refusal> {
    let folder = home.folder().join(folder);
    (fs::create_dir_all(&folder).and_then(|()| platform::make_private(&folder)))
        .map_err(|error| file::failed("make", &folder, &error))?;
    Ok(folder)
}

fn store(home: &Home, folder: &str, path: &Path, entry: &impl Serialize) -> Result<(), Refusal> {
    let (within, path) = (make_folder(home, folder)?, place(home, folder, path, ENTRY));
    let write = || {
        let mut fresh = tempfile::NamedTempFile::new_in(within)?;
        fresh.write_all(&serde_json::to_vec(entry)?)?;
        fresh.persist(&path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| file::failed("write", &path, &error))
}

/// A real path that belongs to one hosted agent at one plan.
pub(crate) fn hosted_path(
    home: &Home,
    artifact: &str,
    agent: &str,
    ending: &str,
) -> Result<PathBuf, Refusal> {
    let name = key(&Path::new(artifact).join(agent));
    Ok(file::real_path(&make_folder(home, HOSTED)?).join(format!("{name}.{ending}")))
}

impl FileEntry {
    /// The path must be a real one.
    pub fn of(home: &Home, path: &Path) -> Option<Self> {
        load(&place(home, FILES, path, ENTRY))
    }

    /// The same, if the user has chosen to sync that file.
    pub fn synced(home: &Home, path: &Path) -> Option<Self> {
        Self::of(home, path).filter(|entry| entry.is_synced)
    }

    pub(crate) fn all(home: &Home) -> impl Iterator<Item = Self> {
        load_all(home, FILES)
    }

    /// A file that is synced stays so.
    pub fn record(&self, home: &Home) -> Result<(), Refusal> {
        match Self::of(home, &self.path) {
            Some(known) if known == *self || (known.is_synced && !self.is_synced) => Ok(()),
            _ => store(home, FILES, &self.path, self),
        }
    }

    pub fn forget(&self, home: &Home) {
        let _ = fs::remove_file(place(home, FILES, &self.path, ENTRY));
    }

    /// What the seats that sync a file lock, to take turns.
    pub(crate) fn lock_file(home: &Home, path: &Path) -> Result<File, Refusal> {
        file::create_private(&place(home, FILES, path, "lock"))
    }
}

impl SeatEntry {
    /// By their handles' paths. Entries of seats that have ended are removed.
    pub fn live(home: &Home) -> Vec<(Self, Handle)> {
        let with_handle = |entry: Self| {
            let handle = Handle::read(&entry.handle).ok();
            if handle.is_none() && !Handle::is_held(&entry.handle) {
                Self::remove(home, &entry.handle);
            }
            handle.map(|handle| (entry, handle))
        };
        let mut live: Vec<_> = load_all(home, SEATS).filter_map(with_handle).collect();
        live.sort_by(|a, b| a.0.handle.cmp(&b.0.handle));
        live
    }

    pub fn live_at(home: &Home, artifact: &str) -> Vec<(Self, Handle)> {
        Self::live(home).into_iter().filter(|(_, handle)| handle.artifact == artifact).collect()
    }

    pub(crate) fn add(&self, home: &Home) -> Result<(), Refusal> {
        let known: Option<Self> = load(&place(home, SEATS, &self.handle, ENTRY));
        if known.as_ref() == Some(self) { Ok(()) } else { store(home, SEATS, &self.handle, self) }
    }

    pub(crate) fn remove(home: &Home, handle: &Path) {
        let _ = fs::remove_file(place(home, SEATS, handle, ENTRY));
    }

    /// Whether a real path is one that a synced plan's seat may have by default.
    pub fn is_default_handle(home: &Home, path: &Path) -> bool {
        path.parent() == Some(&file::real_path(&home.folder().join(SEATS)))
            && path.to_string_lossy().ends_with(SUFFIX)
    }

    /// A synced plan's handles are kept out of its repository. The same file and name give the same handle, and
    /// so the same agent, unless that is in use at another plan.
    pub(crate) fn default_handle(
        home: &Home,
        file: &Path,
        agent: &str,
        artifact: &str,
    ) -> Result<PathBuf, Refusal> {
        let folder = file::real_path(&make_folder(home, SEATS)?);
        let named = |attempt: usize| {
            folder.join(format!("{}.{SUFFIX}", key(&file.join(format!("{agent} {attempt}")))))
        };
        let is_free = |path: &PathBuf| Handle::read(path).ok().is_none_or(|live| live.artifact == artifact);
        Ok((0..).map(named).find(is_free).unwrap_or_default())
    }
}
