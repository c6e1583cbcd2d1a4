//! What git knows of a repository's commits and of its other working trees.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::{
    entry::{Entry, FileKind, Files, Stat},
    scan::names,
};
use crate::Repository;

const MOST_COMMITS: &str = "--max-count=1000";
const MOST_AUTHORS: usize = 3;
/// What a commit keeps when it is rebased.
const IDENTITY: &str = "%ae %at %s";

/// Commits that were made elsewhere, and have come into the branch since the approval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BroughtIn {
    pub commits: usize,
    /// The first few.
    pub authors: Vec<String>,
    /// The newest of them. A comparison with it leaves them out.
    pub tip: String,
}

/// A move of `HEAD`.
struct Move {
    seconds: u64,
    commit: String,
    is_new_commit: bool,
    identity: String,
}

impl Repository {
    fn line(&self, arguments: &[&str]) -> Option<String> {
        Some(String::from_utf8(self.git(arguments)?).ok()?.trim_end().into())
    }

    /// Newest first.
    fn log<const N: usize>(&self, fields: [&str; N], arguments: &[&str]) -> Vec<[String; N]> {
        let format = format!("--format={}", fields.join("%x1f"));
        // Checking a signature runs a program.
        let log = ["log", "-z", "--no-show-signature", "--no-patch", "--date=unix", MOST_COMMITS, &format];
        let listed = self.git(&[&log, arguments, &["--"]].concat()).unwrap_or_default();
        let fields =
            |line: &str| line.splitn(N, '\x1f').map(String::from).collect::<Vec<_>>().try_into().ok();
        names(&listed).filter_map(fields).collect()
    }

    fn moves(&self) -> Vec<Move> {
        let parse = |[selector, commit, cause, identity]: [String; 4]| {
            let seconds = selector.split(['{', '}']).nth(1)?.parse().ok()?;
            let is_new_commit = cause.starts_with("commit") && !cause.starts_with("commit (merge)");
            Some(Move { seconds, commit, is_new_commit, identity })
        };
        let moves = self.log(["%gd", "%H", "%gs", IDENTITY], &["--walk-reflogs", "HEAD"]);
        moves.into_iter().filter_map(parse).collect()
    }

    /// The id of the commit that a branch, a tag or any other revision names.
    pub(super) fn commit(&self, name: &str) -> Option<String> {
        let id = self.line(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])?;
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(id)
    }

    /// The commit that was checked out at a time, in nanoseconds.
    pub(super) fn head_at(&self, time: u64) -> Option<String> {
        let log = self.git_dir().and_then(|folder| folder.join("logs/HEAD").metadata().ok());
        if log.is_none_or(|log| Stat::of(&log).modified <= time) {
            return self.commit("HEAD");
        }
        let earlier = self.moves().into_iter().skip(1).find(|it| it.seconds <= time / 1_000_000_000);
        earlier.map(|it| it.commit)
    }

    /// Where the checked-out branch parts from a commit.
    pub(super) fn fork_from(&self, commit: &str) -> Option<String> {
        self.line(&["merge-base", commit, "HEAD"])
    }

    pub(super) fn files_of(&self, commit: &str) -> Option<Files> {
        let listed = self.git(&["ls-tree", "-r", "-l", "-z", "--full-tree", commit])?;
        let parse = |line: &str| {
            let (fields, path) = line.split_once('\t')?;
            let mut fields = fields.split_ascii_whitespace();
            let (kind, id) = (FileKind::of_git_mode(fields.next()?), fields.nth(1)?.into());
            Some((path.into(), Entry { id, kind, size: fields.next()?.parse().unwrap_or(0), modified: None }))
        };
        Some(names(&listed).filter_map(parse).collect())
    }

    /// The files whose blob in the index cannot stand for them later: it is in no commit, so git may prune it, or a
    /// filter made it. Large files, which Git LFS has, are not wanted.
    pub(super) fn unreliable_blobs(&self) -> Vec<String> {
        let staged = [
            "diff-index",
            "--cached",
            "--name-only",
            "--no-renames",
            "--ignore-submodules",
            "-z",
            "HEAD",
            "--",
        ];
        let plain = ":(exclude,attr:!filter !ident !working-tree-encoding)";
        let filtered = ["--work-tree=.", "ls-files", "-z", "--", plain, ":(exclude,attr:filter=lfs)"];
        let lists: Vec<Vec<u8>> = [&staged[..], &filtered].iter().filter_map(|it| self.git(it)).collect();
        lists.iter().flat_map(|listed| names(listed)).map(String::from).collect()
    }

    /// Every working tree of this repository, this one among them.
    pub(super) fn working_trees(&self) -> Vec<Repository> {
        let listed = self.line(&["worktree", "list", "--porcelain"]).unwrap_or_default();
        let roots =
            listed.lines().filter_map(|line| Path::new(line.strip_prefix("worktree ")?).canonicalize().ok());
        let mut roots: Vec<PathBuf> =
            roots.filter(|root| *root != self.root && self.shares_with(root)).collect();
        roots.insert(0, self.root.clone());
        roots.into_iter().map(|root| Self { root }).collect()
    }

    /// Whether a folder is, by its own word too, a working tree of this repository.
    pub(super) fn shares_with(&self, root: &Path) -> bool {
        let shared = |repository: &Self| repository.shared_dir()?.canonicalize().ok();
        let other = Self { root: root.into() };
        !other.holds_home() && shared(self).is_some_and(|own| Some(own) == shared(&other))
    }

    /// Since the approval, which was at the commit `head` and a time in seconds. Those in `base` are not counted as work.
    pub(super) fn brought_in(&self, head: &str, approved: u64, base: &str) -> Option<BroughtIn> {
        let moves: Vec<Move> = self.moves().into_iter().take_while(|it| it.seconds >= approved).collect();
        moves.iter().any(|it| !it.is_new_commit).then_some(())?;
        let made_here: HashSet<&str> =
            moves.iter().filter(|it| it.is_new_commit).map(|it| &*it.identity).collect();
        let rebased: HashSet<[String; 1]> =
            self.log([IDENTITY], &[&format!("HEAD..{head}")]).into_iter().collect();
        // Unlike the configuration, this heeds the environment.
        let own = self.line(&["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]);
        let own_address = own.and_then(|own| Some(own.split(['<', '>']).nth(1)?.to_owned()));
        let mut commits = self.log(
            ["%H", "%an", "%ae", "%ce", IDENTITY],
            &["--no-merges", "--topo-order", "HEAD", "--not", head, base],
        );
        commits.retain(|[_, _, author, committer, identity]| {
            // An agent may commit under an author's name of its own.
            let is_own = made_here.contains(&**identity)
                && own_address.as_ref().is_none_or(|own| own == author || own == committer);
            !is_own && !rebased.contains(std::array::from_ref(identity))
        });
        let mut seen = HashSet::new();
        let authors =
            commits.iter().map(|[_, author, ..]| author.clone()).filter(|it| seen.insert(it.clone()));
        Some(BroughtIn {
            commits: commits.len(),
            authors: authors.take(MOST_AUTHORS).collect(),
            tip: commits.first()?[0].clone(),
        })
    }
}
