//! The git repository around a file. Looking changes nothing, and runs no program that its configuration names.

use std::{
    fs::{self, OpenOptions},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, SystemTime},
};

use gix_discover::path::{from_gitdir_file, from_plain_file};

/// A lock that is older was left by a crash, or is held while someone writes a commit message.
const LONGEST_CHECKOUT: Duration = Duration::from_secs(5);
/// Git waits for ever on a pipe that has the name of one of its files.
const LONGEST_COMMAND: Duration = Duration::from_secs(60);

#[derive(Clone)]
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
    pub fn git_dir(&self) -> Option<PathBuf> {
        let dot_git = self.root.join(".git");
        if dot_git.is_dir() { Some(dot_git) } else { from_gitdir_file(&dot_git).ok() }
    }

    /// The git folder that all of the repository's work trees share.
    pub(crate) fn shared_dir(&self) -> Option<PathBuf> {
        let own = self.git_dir()?;
        Some(own.join(from_plain_file(&own.join("commondir")).transpose().ok()?.unwrap_or_default()))
    }

    /// Whether the user's whole home lies in it, with their keys.
    pub fn holds_home(&self) -> bool {
        std::env::home_dir().is_some_and(|home| home.canonicalize().unwrap_or(home).starts_with(&self.root))
    }

    pub fn name(&self) -> Option<String> {
        Some(self.root.file_name()?.to_string_lossy().into())
    }

    pub fn branch(&self) -> Option<String> {
        let head = gix_ref::file::Store::at(self.git_dir()?, Default::default()).find_loose("HEAD").ok()?;
        Some(head.target.try_name()?.shorten().to_string())
    }

    /// Whether git may be in the middle of changing the working tree.
    pub fn is_busy(&self) -> bool {
        let locked = self.git_dir().and_then(|folder| modified(&folder.join("index.lock")));
        locked.is_some_and(|at| at.elapsed().is_ok_and(|age| age < LONGEST_CHECKOUT))
    }

    /// What the index holds for a file, if git may have written the file last.
    pub fn checked_out(&self, path: &Path) -> Option<Vec<u8>> {
        (self.index_time()? >= modified(path)?).then_some(())?;
        self.git(&["cat-file", "blob", &format!(":0:{}", self.name_of(path)?)])
    }

    /// When the index last changed.
    pub fn index_time(&self) -> Option<SystemTime> {
        modified(&self.git_dir()?.join("index"))
    }

    /// Whether the index holds the sides of a conflict for a file.
    pub fn is_unmerged(&self, path: &Path) -> bool {
        let ours = self.name_of(path).map(|name| format!(":2:{name}"));
        ours.is_some_and(|ours| self.git(&["cat-file", "-e", &ours]).is_some())
    }

    /// Whether a file is committed differently on a branch than here. False if the branch is gone.
    pub fn differs_on(&self, branch: &str, path: &Path) -> bool {
        let id = |name: String| self.git(&["rev-parse", "--verify", "--quiet", &name]);
        let (branch, name) = (format!("refs/heads/{branch}"), self.name_of(path).unwrap_or_default());
        let has_git = || self.git(&["rev-parse", "--git-dir"]).is_some();
        match id(branch.clone()) {
            Some(_) => id(format!("{branch}:{name}")) != id(format!("HEAD:{name}")),
            None => !has_git(),
        }
    }

    /// The path from the root, as git spells it.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let parts = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        Some(parts.collect::<Vec<_>>().join("/"))
    }

    /// The names that `git ls-files` gives, each ended by a zero byte.
    pub(crate) fn list_files(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        // The configuration could name another folder as the working tree.
        self.git(&[&["--work-tree=.", "--literal-pathspecs", "ls-files", "-z"], arguments].concat())
    }

    /// None if it fails or takes too long, or if git is not installed.
    pub(crate) fn git(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        let mut git = self.command(arguments).stdout(Stdio::piped()).spawn().ok()?;
        let (mut stdout, (finished, output)) = (git.stdout.take()?, mpsc::channel());
        thread::spawn(move || {
            let mut bytes = Vec::new();
            finished.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
        });
        let output = output.recv_timeout(LONGEST_COMMAND).inspect_err(|_| drop(git.kill()));
        git.wait().ok().filter(ExitStatus::success).and(output.ok()?.ok())
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root).stdin(Stdio::null()).stderr(Stdio::null());
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        // A partial clone would fetch what it lacks, with whatever program its remote names.
        git.env("GIT_ALLOW_PROTOCOL", "").env("GIT_NO_LAZY_FETCH", "1");
        git.args(["-c", "core.fsmonitor=", "--no-optional-locks"]).args(arguments);
        git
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
        let shared = self.shared_dir().ok_or(io::ErrorKind::NotFound)?;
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

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// The root of the repository around a folder, or without one the folder itself.
pub fn working_tree(folder: &Path) -> PathBuf {
    Repository::around(folder).map_or_else(|| folder.into(), |repository| repository.root)
}

/// Best effort: a repository that cannot be written to cannot be committed to either.
pub fn exclude(path: &Path, wildcard: &str) {
    let _ = Repository::around(path).map(|repository| repository.add_exclude(path, wildcard));
}

#[cfg(test)]
mod tests {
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
