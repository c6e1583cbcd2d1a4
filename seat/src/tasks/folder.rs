//! The folder that a list's files must lie in, and what has been read from it.

use std::{
    collections::HashMap,
    fs, io,
    path::{Component, Path, PathBuf},
};

use planseat_plan::{
    Code, Refusal,
    tasks::{FileSource, LoadError, Rewrite},
};

use crate::file::{self, Original};

pub struct Folder<'a> {
    root: &'a Path,
    originals: HashMap<String, (PathBuf, Original)>,
    /// Every path whose change could change the list, whether or not it exists.
    pub consulted: Vec<PathBuf>,
}

impl<'a> Folder<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root, originals: HashMap::new(), consulted: Vec::new() }
    }

    /// The path from the root, spelled the same on every system.
    pub fn name(&self, path: &Path) -> String {
        let parts = path.strip_prefix(self.root).unwrap_or(path).iter().map(|part| part.to_string_lossy());
        parts.collect::<Vec<_>>().join("/")
    }

    /// None if there is no such file.
    pub fn open(&mut self, path: PathBuf) -> Result<Option<String>, Refusal> {
        self.consulted.push(path.clone());
        let name = self.name(&path);
        let original = Original::read_verbatim(&path, &name)?;
        let text = original.bytes().map(|_| original.text.clone());
        self.originals.insert(name, (path, original));
        Ok(text)
    }

    /// Whether any file differs from what was read, once the saves that are under way have finished.
    pub fn has_changed(&self) -> bool {
        self.originals.values().any(|(path, original)| {
            let _ = fs::File::open(path).map(|file| planseat_repo::write::wait_for_writers(&file));
            file::read_if_any(path).is_ok_and(|now| now.as_deref() != original.bytes())
        })
    }

    /// The caller holds the root's lock. False, with nothing changed, if a file has changed since
    /// it was read.
    pub fn save(&self, rewrites: Vec<Rewrite>) -> Result<bool, Refusal> {
        let files: Vec<(&(PathBuf, Original), String)> =
            rewrites.into_iter().filter_map(|new| Some((self.originals.get(&new.file)?, new.text))).collect();
        // Outside a repository, a grafted file is also a list with a root of its own. Everyone locks
        // in the order of paths, so nobody waits in a ring.
        let mut folders: Vec<&Path> = files.iter().filter_map(|((path, _), _)| path.parent()).collect();
        folders.retain(|folder| *folder != self.root);
        folders.sort();
        folders.dedup();
        let _locks = folders.into_iter().map(lock).collect::<Result<Vec<_>, _>>()?;
        for ((path, original), _) in &files {
            if file::read_if_any(path)?.as_deref() != original.bytes() {
                return Ok(false);
            }
            if fs::metadata(path).is_ok_and(|found| found.permissions().readonly()) {
                return Err(Code::IoError.because(format!("{} is read-only", path.display())));
            }
        }
        let mut written: Vec<(&Path, &Original, Vec<u8>)> = Vec::new();
        for ((path, original), text) in files {
            let bytes = original.encode(text);
            if !file::write_if(path, original.bytes(), &bytes)? {
                // The change starts again, from the files as they were.
                for (path, original, bytes) in written {
                    file::replace(path, Some(&bytes), original.bytes().unwrap_or_default())?;
                }
                return Ok(false);
            }
            written.push((path, original, bytes));
        }
        Ok(true)
    }
}

/// Waits for other writers. A lock on the file itself would be lost when the file is replaced.
pub fn lock(folder: &Path) -> Result<fs::File, Refusal> {
    (crate::platform::folder_lock_file(folder).and_then(|file| file::lock(&file).map(|()| file)))
        .map_err(|error| file::failed("lock", folder, &error))
}

impl FileSource for Folder<'_> {
    fn locate(&mut self, from: &str, path: &str) -> Result<String, LoadError> {
        let mut wanted = self.root.join(from);
        wanted.pop();
        for part in Path::new(&path.replace('\\', "/")).components() {
            match part {
                Component::Normal(name) => wanted.push(name),
                Component::CurDir => {}
                Component::ParentDir if wanted != self.root => drop(wanted.pop()),
                _ => return Err(LoadError::Outside),
            }
        }
        if wanted.extension().is_none() && !wanted.is_file() && wanted != self.root {
            wanted.set_extension("md");
        }
        self.consulted.push(wanted.clone());
        match fs::canonicalize(&wanted) {
            Ok(real) if real.starts_with(self.root) => Ok(self.name(&real)),
            Ok(_) => Err(LoadError::Outside),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(LoadError::Missing),
            Err(error) => Err(LoadError::Unreadable(error.to_string())),
        }
    }

    fn read(&mut self, name: &str) -> Result<String, LoadError> {
        let text =
            self.open(self.root.join(name)).map_err(|refusal| LoadError::Unreadable(refusal.message))?;
        text.ok_or(LoadError::Missing)
    }
}
