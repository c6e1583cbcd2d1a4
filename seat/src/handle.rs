//! The file through which verbs find a seat. The seat holds a lock on it for as long as it lives.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use planseat_plan::{Code, Refusal};
use serde::{Deserialize, Serialize};

use crate::{file, platform};

pub const SUFFIX: &str = "collab.json";
/// Anything longer is not a handle.
const MOST_BYTES: u64 = 4_096;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handle {
    /// The seat's port on 127.0.0.1.
    pub port: u16,
    pub token: String,
    #[serde(default)]
    pub artifact: String,
    /// For people. Only the lock tells whether the seat is alive.
    #[serde(default)]
    pub pid: u32,
}

fn content(file: &File) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = file.take(MOST_BYTES).read_to_end(&mut bytes);
    bytes
}

impl Handle {
    /// The handle of a seat that is alive.
    pub fn read(path: &Path) -> Result<Self, Refusal> {
        let invalid = |why: &str| {
            Code::HandleInvalid.because(format!("the handle {} is invalid: {why}", path.display()))
        };
        if !path.is_file() {
            return Err(invalid("there is no such file, so the seat has exited or never started"));
        }
        let file = File::open(path).map_err(|error| invalid(&error.to_string()))?;
        match (serde_json::from_slice(&content(&file)), platform::is_held(&file)) {
            (Ok(handle), true) => Ok(handle),
            (Ok(_), false) => Err(invalid("the seat has exited")),
            (Err(_), true) => Err(invalid("the seat is still starting")),
            (Err(_), false) => Err(invalid("it is not a seat's handle")),
        }
    }

    /// Whether a seat is alive there, although it may still be starting.
    pub fn is_held(path: &Path) -> bool {
        path.is_file() && File::open(path).is_ok_and(|file| platform::is_held(&file))
    }

    /// The live handles in a folder. Opening every file is slow, so `*.json` is tried first.
    pub fn all_in(folder: &Path) -> Vec<(PathBuf, Self)> {
        let usual = Self::named_in(folder, true);
        if usual.is_empty() { Self::named_in(folder, false) } else { usual }
    }

    /// Those whose names end in `.json`, or those whose names do not.
    pub(crate) fn named_in(folder: &Path, is_json: bool) -> Vec<(PathBuf, Self)> {
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let paths =
            paths.filter(|path| is_json == path.extension().is_some_and(|extension| extension == "json"));
        let mut live: Vec<_> =
            paths.filter_map(|path| Self::read(&path).ok().map(|handle| (path, handle))).collect();
        live.sort_by(|a, b| a.0.cmp(&b.0));
        live
    }
}

/// A handle file that this process holds. Dropping it deletes the file.
pub struct HeldHandle {
    file: File,
    pub path: PathBuf,
}

impl HeldHandle {
    /// Takes a free path, an empty file or a dead seat's handle.
    pub async fn claim(path: &Path) -> Result<Self, Refusal> {
        let path = file::resolve(path)?;
        let failed = |error| file::failed("write the handle", &path, &error);
        let foreign = || {
            let message = format!("{} exists, and is not a seat's handle", path.display());
            Code::FileExists.because(message).hint("Pass another --handle.")
        };
        loop {
            if fs::symlink_metadata(&path).is_ok_and(|found| !found.is_file()) {
                return Err(foreign());
            }
            let file = platform::open_private(&path).map_err(failed)?;
            if !file::hold(&file).await.map_err(failed)? {
                return Err(Code::HandleInUse.because(format!("a live seat holds {}", path.display())));
            }
            // The last seat may have deleted it between the opening and the locking.
            if !platform::is_at(&file, &path) {
                continue;
            }
            let found = content(&file);
            if !found.is_empty() && serde_json::from_slice::<Handle>(&found).is_err() {
                return Err(foreign());
            }
            platform::make_private(&path).and_then(|()| file.set_len(0)).map_err(failed)?;
            planseat_repo::exclude(&path, "");
            return Ok(Self { file, path });
        }
    }

    pub fn publish(&self, handle: &Handle) -> Result<(), Refusal> {
        let json = serde_json::to_string_pretty(handle).unwrap_or_default() + "\n";
        file::rewrite(&self.file, &json).map_err(|error| file::failed("write the handle", &self.path, &error))
    }

    pub fn is_in_place(&self) -> bool {
        platform::is_at(&self.file, &self.path)
    }

    /// Deletes the file, unless something else has taken its place.
    pub fn release(&self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

impl Drop for HeldHandle {
    fn drop(&mut self) {
        self.release();
    }
}
