//! Reading the state of a working tree. Git gives only names and what its index has recorded: asked to compare a
//! file itself, it would run the repository's filters.

use std::{collections::HashMap, fs, path::Path, thread, time::SystemTime};

use super::{
    WorkError,
    entry::{Entry, FileKind, Files, LARGEST_FILE, Stat, blob_id, nanoseconds},
};
use crate::{
    Repository,
    tree::{read_regular, resolve, split_name},
};

/// One scan reads at most so much. Further files are known by their size and time.
const MOST_READ: u64 = 1 << 30;
/// Some file systems keep times this coarse, so a newer file may change again and keep its time.
const COARSEST_TIME: u64 = 2_000_000_000;
const DEEPEST_SUBMODULE: usize = 4;

/// A line of git's index.
struct Indexed<'a> {
    id: &'a str,
    kind: FileKind,
    stat: Stat,
}

#[derive(Default)]
pub struct Scanned {
    pub files: Files,
    /// Those that are not as the index has them.
    pub unstaged: Vec<String>,
    /// When any of them or the index last changed. The end of time if a file of the index is gone.
    pub changed: u64,
}

pub struct Scanner {
    pub repository: Repository,
    /// A folder that is never looked into, with its slash.
    left_out: Option<String>,
    hashed: HashMap<String, (Stat, Entry)>,
    depth: usize,
    /// See [`Scanned::changed`].
    changed: u64,
}

/// Whether no link leads out of the tree on the way to a folder's files.
fn is_plain_folder(root: &Path, folder: &str) -> bool {
    folder.is_empty() || resolve(root, folder).is_ok_and(|(_, name)| name == folder)
}

pub fn is_on_disk(root: &Path, path: &str) -> bool {
    root.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir())
        && is_plain_folder(root, split_name(path).0)
}

/// A file's bytes, or where a link points. It follows no link.
pub fn read(root: &Path, path: &str) -> Option<Vec<u8>> {
    is_plain_folder(root, split_name(path).0).then(|| read_in_plain_folder(&root.join(path)))?
}

fn read_in_plain_folder(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    match read_regular(path, LARGEST_FILE, &mut bytes) {
        Some(()) => Some(bytes),
        None => Some(fs::read_link(path).ok()?.into_os_string().into_encoded_bytes()),
    }
}

pub fn names(listed: &[u8]) -> impl Iterator<Item = &str> {
    listed.split(|&byte| byte == 0).filter_map(|name| str::from_utf8(name).ok()).filter(|it| !it.is_empty())
}

/// Reads `ls-files --stage --debug -z`, where indented lines of times and sizes follow each name. A file whose
/// lines are not understood is only hashed afresh.
fn index_of(listed: &[u8]) -> Vec<(&str, Indexed<'_>)> {
    let time = |text: &str| {
        let (seconds, nanoseconds) = text.split_once(':')?;
        seconds.parse::<u64>().ok()?.checked_mul(1_000_000_000)?.checked_add(nanoseconds.parse().ok()?)
    };
    let (mut index, mut rest) = (Vec::new(), listed);
    while let Some(end) = memchr::memchr(0, rest) {
        let (header, mut stat) = (&rest[..end], Stat::default());
        rest = &rest[end + 1..];
        while let Some(end) = memchr::memchr(b'\n', rest).filter(|_| rest.starts_with(b"  ")) {
            match str::from_utf8(&rest[2..end]).unwrap_or_default().split_once(": ") {
                Some(("ctime", text)) => stat.changed = time(text).unwrap_or(0),
                Some(("mtime", text)) => stat.modified = time(text).unwrap_or(0),
                Some(("size", text)) => {
                    stat.size = text.split('\t').next().and_then(|size| size.parse().ok()).unwrap_or(0)
                }
                _ => {}
            }
            rest = &rest[end + 1..];
        }
        let parsed = str::from_utf8(header).ok().and_then(|header| {
            let (fields, path) = header.split_once('\t')?;
            let mut fields = fields.split(' ');
            let (kind, id) = (FileKind::of_git_mode(fields.next()?), fields.next()?);
            Some((path, Indexed { id, kind, stat }))
        });
        index.extend(parsed);
    }
    index
}

impl Indexed<'_> {
    /// A file that is no older than the index may have changed again within the same tick of the clock.
    fn vouches_for(&self, found: Stat, index_time: u64) -> bool {
        (found.size as u32 == self.stat.size as u32 && found.modified == self.stat.modified)
            && (found.changed == self.stat.changed || !cfg!(unix))
            && found.modified < index_time
    }
}

impl Scanner {
    /// `private` is left out if it lies in the tree.
    pub fn new(repository: Repository, private: &Path) -> Self {
        let private = private.canonicalize().unwrap_or_else(|_| private.into());
        let left_out = repository.name_of(&private).filter(|name| !name.is_empty()).map(|name| name + "/");
        Self { repository, left_out, hashed: HashMap::new(), depth: 0, changed: 0 }
    }

    /// The files at or under these paths that git does not ignore; with no paths, all of them.
    pub fn scan(&mut self, paths: &[&str]) -> Result<Scanned, WorkError> {
        let repository = self.repository.clone();
        let index_time = repository.index_time().map_or(0, nanoseconds);
        let list = |flags: &[&str]| repository.list_files(&[flags, &["--"], paths].concat());
        let (mut scanned, mut budget, mut last) = (Scanned::default(), MOST_READ, (String::new(), true));
        let mut files = Vec::new();
        self.changed = index_time;
        let mut add = |path: &str, indexed: Option<Indexed<'_>>| {
            let folder = split_name(path).0;
            if folder != last.0 {
                let is_private = self.left_out.as_ref().is_some_and(|private| folder.starts_with(private));
                last = (folder.into(), !is_private && is_plain_folder(&repository.root, folder));
            }
            let Some((entry, is_staged)) =
                last.1.then(|| self.look(path, indexed, index_time, &mut budget)).flatten()
            else {
                self.changed = u64::MAX;
                return;
            };
            let path = path.trim_end_matches('/');
            scanned.unstaged.extend((!is_staged).then(|| path.into()));
            files.push((path.to_owned(), entry));
        };
        let listed = thread::scope(|scope| {
            let others = scope.spawn(|| list(&["--others", "--exclude-standard"]));
            for (path, indexed) in index_of(&list(&["--stage", "--debug"])?) {
                add(path, Some(indexed));
            }
            names(&others.join().ok()??).for_each(|path| add(path, None));
            Some(())
        });
        // They are nearly in order, which makes this much quicker than inserting each.
        (scanned.files, scanned.changed) = (files.into_iter().collect(), self.changed);
        listed.map(|()| scanned).ok_or_else(|| WorkError::Git(repository.root.clone()))
    }

    /// One file that is known not to be ignored, without asking git.
    pub fn look_again(&mut self, path: &str) -> Option<Entry> {
        is_plain_folder(&self.repository.root, split_name(path).0).then_some(())?;
        Some(self.look(path, None, 0, &mut { MOST_READ })?.0)
    }

    /// Also says whether the file is as the index has it.
    fn look(
        &mut self,
        path: &str,
        indexed: Option<Indexed<'_>>,
        index_time: u64,
        budget: &mut u64,
    ) -> Option<(Entry, bool)> {
        let full = self.repository.root.join(path);
        let found = full.symlink_metadata().ok()?;
        let stat = Stat::of(&found);
        self.changed = self.changed.max(stat.changed);
        let Some(kind) = FileKind::of(&found) else {
            let staged = indexed.filter(|it| it.kind == FileKind::Repository && found.is_dir());
            let id = match &staged {
                Some(staged) => self.submodule_id(&full).unwrap_or_else(|| staged.id.into()),
                None => path.ends_with('/').then(|| blob_id(path.as_bytes()))?,
            };
            let is_staged = staged.is_some_and(|staged| *staged.id == *id);
            return Some((Entry { id, kind: FileKind::Repository, size: 0, modified: None }, is_staged));
        };
        if let Some(indexed) = indexed.as_ref().filter(|it| it.vouches_for(stat, index_time)) {
            return Some((
                Entry { id: indexed.id.into(), kind, size: stat.size, modified: Some(stat.modified) },
                true,
            ));
        }
        let entry = match self.hashed.get(path).filter(|(then, _)| *then == stat) {
            Some((_, entry)) => entry.clone(),
            None => {
                let is_settled = stat.changed.saturating_add(COARSEST_TIME) < nanoseconds(SystemTime::now());
                let bytes = (stat.size <= *budget).then(|| read_in_plain_folder(&full)).flatten();
                let Some(bytes) = bytes else { return Some((Entry::unread(kind, stat), false)) };
                *budget -= stat.size;
                let entry = Entry::of_bytes(&bytes, kind, stat);
                if is_settled {
                    self.hashed.insert(path.into(), (stat, entry.clone()));
                }
                entry
            }
        };
        let is_staged = indexed.is_some_and(|indexed| *indexed.id == *entry.id);
        Some((entry, is_staged))
    }

    /// Its commit or, if it has changes of its own, a digest of both. None if it is not checked out.
    fn submodule_id(&self, root: &Path) -> Option<Box<str>> {
        (self.depth < DEEPEST_SUBMODULE && root.join(".git").exists()).then_some(())?;
        let repository = Repository { root: root.into() };
        let head = repository.commit("HEAD")?;
        let mut inner =
            Self { repository, left_out: None, hashed: HashMap::new(), depth: self.depth + 1, changed: 0 };
        let Scanned { files, .. } = inner.scan(&[]).ok()?;
        let committed = inner.repository.files_of(&head)?;
        let is_clean = files
            .iter()
            .map(|(path, it)| (path, &it.id))
            .eq(committed.iter().map(|(path, it)| (path, &it.id)));
        let all = || files.iter().flat_map(|(path, entry)| [&**path, &entry.id]).collect::<String>();
        Some(if is_clean { head.into() } else { blob_id(all().as_bytes()) })
    }
}
