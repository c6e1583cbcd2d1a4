//! The one rule for what may be read.

use std::{
    fs::{File, OpenOptions},
    io::Read,
    path::{Component, Path, PathBuf},
};

use super::{Ignores, folders_of, is_git_folder};
use crate::{Repository, has_other_names};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    #[error("there is no such file")]
    NotFound,
    #[error("it is outside the working tree")]
    Outside,
    #[error("it is one of git's own files")]
    GitFolder,
    #[error("git ignores it")]
    Ignored,
    #[error("it is neither a regular file nor a folder")]
    Special,
    #[error("it is a hard link, whose other name could be anywhere")]
    HardLink,
}

/// The real path of a file or folder that may be read. `path` is relative to the root, or absolute.
pub fn readable(root: &Path, path: &str) -> Result<PathBuf, Denied> {
    let root = root.canonicalize().map_err(|_| Denied::NotFound)?;
    let (real, name) = resolve(&root, path)?;
    // A repository within this one has its own rules, and must itself not be ignored.
    let nested = folders_of(&name).filter(|folder| root.join(folder).join(".git").exists());
    let mut top = "";
    for part in nested.chain([name.as_str()]).filter(|part| !part.is_empty()) {
        if is_ignored(&root.join(top), &part[top.len()..]) {
            return Err(Denied::Ignored);
        }
        top = part;
    }
    Ok(real)
}

/// All of the rule but ignoring. Gives the real path, and its name in the tree, where a folder ends with a slash.
pub(crate) fn resolve(root: &Path, path: &str) -> Result<(PathBuf, String), Denied> {
    let joined = root.join(path);
    // The answer must not tell what exists outside.
    let Ok(real) = joined.canonicalize() else {
        let is_plain = !joined.components().any(|part| part == Component::ParentDir);
        let above = joined.ancestors().find_map(|folder| folder.canonicalize().ok());
        let is_inside = is_plain && above.is_some_and(|above| above.starts_with(root));
        return Err(if is_inside { Denied::NotFound } else { Denied::Outside });
    };
    let within = real.strip_prefix(root).map_err(|_| Denied::Outside)?;
    let parts: Option<Vec<&str>> = within.iter().map(|part| part.to_str()).collect();
    let parts = parts.ok_or(Denied::NotFound)?;
    if parts.iter().any(|part| is_git_folder(part)) {
        return Err(Denied::GitFolder);
    }
    let (found, name) = (real.metadata().map_err(|_| Denied::NotFound)?, parts.join("/"));
    match (found.is_dir(), found.is_file()) {
        (true, _) if name.is_empty() => Ok((real, name)),
        (true, _) => Ok((real, name + "/")),
        (_, true) if has_other_names(&found) => Err(Denied::HardLink),
        (_, true) => Ok((real, name)),
        _ => Err(Denied::Special),
    }
}

fn is_ignored(top: &Path, name: &str) -> bool {
    let arguments = ["--cached", "--others", "--exclude-standard", "--", name.trim_end_matches('/')];
    let repository = top.join(".git").exists().then(|| Repository { root: top.into() });
    match repository.and_then(|repository| repository.list_files(&arguments)) {
        Some(listed) if !listed.is_empty() => false,
        // Git lists no empty folder.
        Some(_) if name.ends_with('/') => {
            !top.join(name).read_dir().is_ok_and(|mut entries| entries.next().is_none())
                || Ignores::new(top).cover(name)
        }
        Some(_) => true,
        None => Ignores::new(top).cover(name),
    }
}

/// Reads a file whose folder is known to be inside the tree, unless it is a link, special, or too large.
pub(crate) fn read_regular(path: &Path, largest: u64, bytes: &mut Vec<u8>) -> Option<()> {
    let file = open(path)?;
    let found = file.metadata().ok()?;
    (found.is_file() && found.len() <= largest && !has_other_names(&found)).then_some(())?;
    bytes.clear();
    bytes.reserve(found.len() as usize);
    file.take(found.len()).read_to_end(bytes).ok().map(drop)
}

fn open(path: &Path) -> Option<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW | libc::O_NONBLOCK);
    #[cfg(not(unix))]
    (!path.is_symlink()).then_some(())?;
    options.read(true).open(path).ok()
}
