//! The text of a file in any state of the tree.

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, Stdio},
};

use super::{
    entry::{Delta, Entry, FileKind, Files, LARGEST_FILE, entry_in},
    scan,
    store::Store,
};
use crate::Repository;

/// Why a change has no lines to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoLines {
    #[error("It is a binary file.")]
    Binary,
    #[error("It is larger than 4 MB, so its lines are not compared.")]
    TooLarge,
    #[error("It is a submodule or another repository, whose files are not compared.")]
    Repository,
    #[error("One of its two texts cannot be read.")]
    Unreadable,
    #[error("Only its line endings or its byte order mark changed.")]
    LineEndings,
    #[error("Only its mode changed.")]
    Mode,
}

/// `git cat-file --batch`, which gives blobs as they are stored, through no filter.
struct Blobs {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    fn start(repository: &Repository) -> Option<Self> {
        let mut command = repository.command(&["cat-file", "--batch"]);
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let answers = BufReader::new(git.stdout.take()?);
        Some(Self { git, answers })
    }

    /// The outer None means that git is of no further use.
    fn read(&mut self, id: &str) -> Option<Option<Vec<u8>>> {
        self.git.stdin.as_mut()?.write_all(format!("{id}\n").as_bytes()).ok()?;
        let mut header = String::new();
        self.answers.read_line(&mut header).ok()?;
        if header.ends_with(" missing\n") {
            return Some(None);
        }
        let size: u64 =
            header.trim_end().rsplit(' ').next()?.parse().ok().filter(|it| *it <= LARGEST_FILE)?;
        let mut bytes = vec![0; size as usize + 1];
        self.answers.read_exact(&mut bytes).ok()?;
        bytes.pop();
        Some(Some(bytes))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}

pub struct Texts<'a> {
    repository: &'a Repository,
    store: &'a Store,
    pub first: &'a Files,
    now: &'a Delta,
    blobs: Option<Blobs>,
}

impl<'a> Texts<'a> {
    pub fn new(repository: &'a Repository, store: &'a Store, first: &'a Files, now: &'a Delta) -> Self {
        Self { repository, store, first, now, blobs: None }
    }

    /// A file that is on the disk and not in the listing has come to be ignored. Nothing of it may be shown.
    pub fn is_ignored(&self, path: &str) -> bool {
        entry_in(self.first, self.now, path).is_none() && scan::is_on_disk(&self.repository.root, path)
    }

    /// With LF line endings and no byte order mark. A file that is not there is empty.
    pub fn of(&mut self, path: &str, entry: Option<&Entry>) -> Result<String, NoLines> {
        let bytes = match entry {
            None => return Ok(String::new()),
            Some(entry) if entry.kind == FileKind::Repository => return Err(NoLines::Repository),
            Some(entry) if entry.size > LARGEST_FILE => return Err(NoLines::TooLarge),
            Some(entry) => self.bytes(path, entry).ok_or(NoLines::Unreadable)?,
        };
        if bytes.contains(&0) {
            return Err(NoLines::Binary);
        }
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).replace("\r\n", "\n"))
    }

    fn bytes(&mut self, path: &str, entry: &Entry) -> Option<Vec<u8>> {
        if entry_in(self.first, self.now, path).is_some_and(|now| now.id == entry.id) {
            return scan::read(&self.repository.root, path);
        }
        self.store.text(entry).or_else(|| {
            let blobs = self.blobs.take().or_else(|| Blobs::start(self.repository));
            let (mut blobs, id) = blobs.zip((!entry.is_unread()).then_some(&entry.id))?;
            let bytes = blobs.read(id)?;
            self.blobs = Some(blobs);
            bytes
        })
    }
}
