//! The git repository around a file, read without running git.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

pub struct Repository {
    pub root: PathBuf,
    /// This work tree's own git folder.
    git: PathBuf,
}

impl Repository {
    /// The path must be absolute.
    pub fn around(path: &Path) -> Option<Self> {
        let root = path.ancestors().find(|folder| folder.join(".git").exists())?;
        // In a linked work tree or a submodule, `.git` is a file that names the folder.
        let git = match fs::read_to_string(root.join(".git")) {
            Ok(link) => root.join(link.strip_prefix("gitdir:")?.trim()),
            Err(_) => root.join(".git"),
        };
        Some(Self { root: root.into(), git })
    }

    pub fn name(&self) -> Option<String> {
        Some(self.root.file_name()?.to_string_lossy().into())
    }

    pub fn branch(&self) -> Option<String> {
        Some(fs::read_to_string(self.git.join("HEAD")).ok()?.strip_prefix("ref: refs/heads/")?.trim().into())
    }

    /// Keeps a path out of git for this clone alone. `wildcard` follows the path as it is.
    pub fn exclude(&self, path: &Path, wildcard: &str) -> io::Result<()> {
        let mut pattern = String::new();
        for part in path.strip_prefix(&self.root).map_err(io::Error::other)? {
            pattern.push('/');
            for character in part.to_string_lossy().chars() {
                match character {
                    '\\' | '*' | '?' | '[' | ' ' => pattern.extend(['\\', character]),
                    '\n' | '\r' => pattern.push('?'),
                    _ => pattern.push(character),
                }
            }
        }
        pattern.push_str(wildcard);
        let shared = fs::read_to_string(self.git.join("commondir"))
            .map_or(self.git.clone(), |common| self.git.join(common.trim()));
        fs::create_dir_all(shared.join("info"))?;
        let list = shared.join("info/exclude");
        let listed = fs::read(&list).unwrap_or_default();
        if listed.split(|&byte| byte == b'\n').any(|line| line == pattern.as_bytes()) {
            return Ok(());
        }
        let gap = if listed.last().is_some_and(|&last| last != b'\n') { "\n" } else { "" };
        OpenOptions::new()
            .create(true)
            .append(true)
            .open(list)?
            .write_all(format!("{gap}{pattern}\n").as_bytes())
    }
}

/// Best effort: a repository that cannot be written to cannot be committed to either.
pub fn keep_out(path: &Path, wildcard: &str) {
    let _ = Repository::around(path).map(|repository| repository.exclude(path, wildcard));
}
