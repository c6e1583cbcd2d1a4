//! The git repository around a file. Its configuration is never read, and no program is run.

use std::{
    fs::{self, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use gix_discover::path::{from_gitdir_file, from_plain_file};

pub struct Repository {
    pub root: PathBuf,
}

impl Repository {
    /// The path must be absolute.
    pub fn around(path: &Path) -> Option<Self> {
        let root = path.ancestors().find(|folder| folder.join(".git").exists())?;
        Some(Self { root: root.into() })
    }

    /// This work tree's own git folder. In a linked work tree or a submodule, `.git` only names it.
    fn git_dir(&self) -> Option<PathBuf> {
        let dot_git = self.root.join(".git");
        if dot_git.is_dir() { Some(dot_git) } else { from_gitdir_file(&dot_git).ok() }
    }

    pub fn name(&self) -> Option<String> {
        Some(self.root.file_name()?.to_string_lossy().into())
    }

    pub fn branch(&self) -> Option<String> {
        let head = gix_ref::file::Store::at(self.git_dir()?, Default::default()).find_loose("HEAD").ok()?;
        Some(head.target.try_name()?.shorten().to_string())
    }

    /// Keeps a path out of git for this clone alone. `wildcard` follows the path as it is.
    fn add_exclude(&self, path: &Path, wildcard: &str) -> io::Result<()> {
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
        let own = self.git_dir().ok_or(io::ErrorKind::NotFound)?;
        let shared = own.join(from_plain_file(&own.join("commondir")).transpose()?.unwrap_or_default());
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
pub fn exclude(path: &Path, wildcard: &str) {
    let _ = Repository::around(path).map(|repository| repository.add_exclude(path, wildcard));
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    fn git(folder: &Path, line: &str) -> String {
        let settings = ["user.name=Ada", "user.email=ada@example.com", "protocol.file.allow=always"];
        let mut git = Command::new("git");
        git.current_dir(folder).args(settings.iter().flat_map(|setting| ["-c", setting]));
        let output = git.args(line.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[test]
    fn a_clone_a_linked_work_tree_and_a_submodule_each_have_their_branch_and_exclude_files() {
        let temporary = tempfile::tempdir().unwrap();
        let top = temporary.path().canonicalize().unwrap();
        git(&top, "init --initial-branch trunk main");
        let main = top.join("main");
        git(&main, "commit --allow-empty --message first");
        git(&main, "worktree add -b side ../linked");
        git(&main, "submodule add ./ part");
        for (folder, branch) in [("linked", "side"), ("main/part", "trunk"), ("main", "trunk")] {
            let root = top.join(folder);
            let handle = root.join(format!("{}.json", folder.len()));
            fs::write(&handle, "").unwrap();
            let repository = Repository::around(&handle).unwrap();
            assert_eq!((&repository.root, repository.branch().as_deref()), (&root, Some(branch)));
            assert_ne!(git(&root, "ls-files --others --exclude-standard"), "");
            exclude(&handle, "");
            assert_eq!(git(&root, "ls-files --others --exclude-standard"), "");
        }
        git(&main, "switch --detach");
        assert_eq!(Repository::around(&main).unwrap().branch(), None);
    }
}
