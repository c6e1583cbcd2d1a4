//! The files of a repository: its index, held against one reading of each folder that the index has.
//!
//! Git is asked only about what else those folders hold, since it alone knows every rule for ignoring.

use std::{fs::FileType, path::Path, thread};

use super::{
    Ignores, folders_of, guard, index, is_git_folder,
    scan::{entries, is_file},
    split_name,
};
use crate::Repository;

const LARGEST_INDEX: u64 = 1 << 30;
/// Git holds each file against each path that it is asked about, so beyond these it is asked about all.
const MOST_ASKED: usize = 100;
const MOST_THREADS: usize = 8;
const FOLDERS_PER_THREAD: usize = 100;

/// A folder with its slash, and the names of its own tracked files, in order.
struct Folder<'a> {
    path: &'a str,
    files: Vec<&'a str>,
}

/// How the disk differs from the index.
#[derive(Default)]
struct Differences {
    gone: Vec<String>,
    /// Tracked names that are folders, as submodules are.
    folders: Vec<String>,
    /// Untracked, and ignored by no rule that is known here.
    others: Vec<String>,
}

/// A repository within this one is given as a folder. None if git is needed and fails.
pub fn files(repository: &Repository) -> Option<Vec<String>> {
    let (mut bytes, listed) = (Vec::new(), std::cell::OnceCell::new());
    let read = repository
        .git_dir()
        .and_then(|git| guard::read_regular(&git.join("index"), LARGEST_INDEX, &mut bytes));
    let mut tracked = read.and_then(|()| index::names(&bytes)).or_else(|| {
        Some(names(listed.get_or_init(|| repository.list_files(&["--cached"])).as_ref()?).collect())
    })?;
    tracked.dedup();
    let Differences { mut gone, folders, others } = compare_all(&repository.root, &tracked)?;
    gone.sort_unstable();
    thread::scope(|scope| {
        let untracked = (!others.is_empty()).then(|| scope.spawn(|| untracked(repository, &others)));
        tracked.retain(|path| gone.binary_search_by(|gone| gone.as_str().cmp(path)).is_err());
        let mut found: Vec<String> = tracked.into_iter().map(String::from).chain(folders).collect();
        if let Some(untracked) = untracked {
            found.extend(names(&untracked.join().ok()??).map(String::from));
        }
        Some(found)
    })
}

fn untracked(repository: &Repository, paths: &[String]) -> Option<Vec<u8>> {
    let mut arguments = vec!["--others", "--exclude-standard", "--"];
    if paths.len() <= MOST_ASKED {
        arguments.extend(paths.iter().map(|path| path.trim_end_matches('/')));
    }
    repository.list_files(&arguments)
}

fn names(listed: &[u8]) -> impl Iterator<Item = &str> {
    listed
        .split(|&byte| byte == 0)
        .filter_map(|name| str::from_utf8(name).ok())
        // A damaged index can make git list the root.
        .filter(|name| !matches!(*name, "" | "./"))
}

/// In order, from the root on, and with those that hold only folders.
fn by_folder<'a>(tracked: &[&'a str]) -> Vec<Folder<'a>> {
    let (mut folders, mut open) = (vec![Folder { path: "", files: Vec::new() }], Vec::new());
    let mut current = 0;
    for path in tracked {
        let (folder, name) = split_name(path);
        if folder != folders[current].path {
            while !folder.starts_with(folders[current].path) {
                current = open.pop().unwrap_or(0);
            }
            for path in folders_of(path).skip(open.len()) {
                open.push(current);
                current = folders.len();
                folders.push(Folder { path, files: Vec::new() });
            }
        }
        folders[current].files.push(name);
    }
    folders
}

fn compare_all(root: &Path, tracked: &[&str]) -> Option<Differences> {
    let folders = &by_folder(tracked);
    let threads = match folders.len() / FOLDERS_PER_THREAD {
        0 | 1 => 1,
        wanted => thread::available_parallelism().map_or(1, usize::from).min(wanted).min(MOST_THREADS),
    };
    let share = |first: usize| {
        let (mut differences, mut ignores) = (Differences::default(), Ignores::new(root));
        for folder in folders.iter().skip(first).step_by(threads) {
            differences.compare(root, folder, folders, &mut ignores);
        }
        differences
    };
    thread::scope(|scope| {
        let workers: Vec<_> = (1..threads).map(|first| scope.spawn(move || share(first))).collect();
        let mut all = share(0);
        for worker in workers {
            let Differences { gone, folders, others } = worker.join().ok()?;
            all.gone.extend(gone);
            all.folders.extend(folders);
            all.others.extend(others);
        }
        Some(all)
    })
}

impl Differences {
    fn compare(&mut self, root: &Path, folder: &Folder<'_>, all: &[Folder<'_>], ignores: &mut Ignores<'_>) {
        let mut kinds: Vec<Option<FileType>> = vec![None; folder.files.len()];
        for (name, kind) in entries(&root.join(folder.path)) {
            let tracked = folder.files.binary_search(&name.as_str()).ok();
            tracked.inspect(|at| kinds[*at] = Some(kind));
            let is_other = kind.is_dir() || (tracked.is_none() && is_file(kind));
            if is_other && !is_git_folder(&name) && self.others.len() <= MOST_ASKED {
                let path = [folder.path, &name, if kind.is_dir() { "/" } else { "" }].concat();
                let is_known = all.binary_search_by(|folder| folder.path.cmp(&path)).is_ok();
                if !is_known && !ignores.cover(&path) {
                    self.others.push(path);
                }
            }
        }
        for (name, kind) in folder.files.iter().zip(kinds) {
            let path = || [folder.path, name].concat();
            // The disk may spell a name in another case or normal form.
            let kind = kind.or_else(|| Some(root.join(path()).symlink_metadata().ok()?.file_type()));
            if !kind.is_some_and(is_file) {
                self.gone.push(path());
                self.folders.extend(
                    kind.filter(FileType::is_dir).map(|_| path().trim_end_matches('/').to_owned() + "/"),
                );
            }
        }
    }
}
