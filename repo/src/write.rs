//! The one way in which a user's file is written: never over anything that was not read.
//!
//! To check a file and then rename over it loses a save that falls in between. So the new file and the old
//! change places in one step, and the old one is read afterwards.

use std::{
    ffi::OsString,
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use planseat_text::{decode_verbatim, merge::merge, replaced};
use tempfile::{Builder, TempPath};

use crate::{
    platform,
    reads::{Reads, open_unnoticed},
};

/// How long another program may take to finish writing.
const WRITER_TIMEOUT: Duration = Duration::from_secs(1);
/// Ends the name of a new file until all of it is on the disk.
const UNFINISHED: &str = "tmp";
const ATTEMPTS: usize = 50;

pub enum Outcome {
    Written(Reads),
    /// The file is not as expected, and was left alone.
    Changed,
    /// The file was written, but someone saved it at the last moment.
    Displaced(Displaced, Reads),
}

/// A save that a write took the place of. It stays on the disk until it is discarded.
pub struct Displaced {
    pub bytes: Vec<u8>,
    path: PathBuf,
}

impl Displaced {
    pub fn discard(self) {
        let _ = fs::remove_file(self.path);
    }

    /// Leaves it beside the file for good, where a person will see it.
    pub fn keep(self) {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let _ = fs::rename(&self.path, self.path.with_file_name(&name[1..]));
    }

    /// What writers of this file that were killed have left beside it: either what they wrote, or what that
    /// displaced.
    pub fn left_beside(path: &Path) -> Vec<Self> {
        let prefix = spare_prefix(path);
        let siblings =
            path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        let is_spare = |entry: &fs::DirEntry| {
            entry.file_name().as_encoded_bytes().starts_with(prefix.as_encoded_bytes())
                && entry.file_type().is_ok_and(|kind| kind.is_file())
        };
        let (unfinished, whole): (Vec<_>, Vec<_>) = (siblings.filter(is_spare).map(|entry| entry.path()))
            .partition(|path| path.extension().is_some_and(|extension| extension == UNFINISHED));
        unfinished.into_iter().for_each(|path| drop(fs::remove_file(path)));
        whole.into_iter().filter_map(|path| Some(Self { bytes: fs::read(&path).ok()?, path })).collect()
    }
}

/// What the names of a file's temporary siblings start with.
pub fn spare_prefix(path: &Path) -> OsString {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}.planseat-", &name[..name.floor_char_boundary(200)]).into()
}

/// Writes `new` if the file holds `expected`, or with None if there is no file. The file keeps its owner, its
/// permissions and its links.
pub fn exchange(path: &Path, expected: Option<&[u8]>, new: &[u8]) -> io::Result<Outcome> {
    let path = followed(path);
    let outcome = match expected {
        Some(expected) => replace(&path, expected, new),
        None => stage(&path, new)?
            .persist_noclobber(&path)
            .map(|()| Outcome::Written(Reads::default()))
            .map_err(|failed| failed.error),
    };
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists) => {
            Ok(Outcome::Changed)
        }
        other => other,
    }
}

/// The same for a caller that can start again. False if the file holds someone else's save instead.
pub fn write_if(path: &Path, expected: Option<&[u8]>, new: &[u8]) -> io::Result<bool> {
    let mut theirs = match exchange(path, expected, new)? {
        Outcome::Displaced(theirs, _) => theirs,
        outcome => return Ok(matches!(outcome, Outcome::Written(_))),
    };
    // Put their save back. Whatever is saved on top of ours meanwhile is merged into it.
    let (mut held, mut wanted) = (new.to_vec(), theirs.bytes.clone());
    for _ in 0..ATTEMPTS {
        match exchange(path, Some(&held), &wanted)? {
            Outcome::Written(_) => {
                theirs.discard();
                return Ok(false);
            }
            Outcome::Changed => {
                let now = fs::read(path)?;
                (wanted, held) = (merged(&held, &now, &wanted), now);
            }
            Outcome::Displaced(later, _) => {
                (wanted, held) = (merged(&held, &later.bytes, &wanted), wanted);
                std::mem::replace(&mut theirs, later).discard();
            }
        }
    }
    let message =
        format!("another program keeps saving it; one of its saves is in {}", theirs.path.display());
    Err(io::Error::new(ErrorKind::ResourceBusy, message))
}

/// Fails as writing so much to the file would, but changes nothing.
pub fn check_writable(path: &Path, new: &[u8]) -> io::Result<()> {
    if File::open(path).is_ok_and(|file| platform::is_being_written(&file)) {
        return Err(busy());
    }
    stage(&followed(path), new).map(drop)
}

fn busy() -> io::Error {
    io::Error::new(ErrorKind::ResourceBusy, "another program has it open for writing")
}

/// Waits a moment for a save that is under way. False if the file is still open for writing then.
pub fn wait_for_writers(file: &File) -> bool {
    let deadline = Instant::now() + WRITER_TIMEOUT;
    while platform::is_being_written(file) {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

/// Where both changed the same words, the later save stands.
fn merged(base: &[u8], later: &[u8], earlier: &[u8]) -> Vec<u8> {
    let [Ok((base, _)), Ok((text, format)), Ok((earlier, _))] =
        [base, later, earlier].map(|it| decode_verbatim("", it))
    else {
        return later.into();
    };
    format.encode(replaced(&text, &merge(&base, &text, &earlier).changes))
}

/// Where a symbolic link leads, whether or not a file is there.
fn followed(path: &Path) -> PathBuf {
    let beside = |target| path.with_file_name("").join(target);
    let path =
        fs::canonicalize(path).or_else(|_| fs::read_link(path).map(beside)).unwrap_or_else(|_| path.into());
    std::path::absolute(&path).unwrap_or(path)
}

/// A new file beside the old, which is deleted when it is dropped.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let (prefix, suffix) = (spare_prefix(path), format!(".{UNFINISHED}"));
    let (mut builder, folder) = (Builder::new(), path.parent().unwrap_or(path));
    builder.prefix(&prefix).suffix(&suffix);
    // A temporary file is for its owner alone, which a file that is new should not be.
    let mut file = match &old {
        Some(_) => builder.tempfile_in(folder).map_err(|error| io::Error::from(error.kind()))?,
        None => builder.make_in(folder, |path| File::create_new(path))?,
    };
    old.iter().try_for_each(|old| platform::make_like(file.as_file(), old))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}

/// Once no save is under way.
fn read_whole(path: &Path) -> io::Result<(Vec<u8>, bool)> {
    let (mut file, mut bytes) = (open_unnoticed(path)?, Vec::new());
    let is_whole = wait_for_writers(&file);
    file.read_to_end(&mut bytes)?;
    Ok((bytes, is_whole))
}

fn replace(path: &Path, expected: &[u8], new: &[u8]) -> io::Result<Outcome> {
    let unfinished = stage(path, new)?;
    let (reads, spare) = (Reads::from_now(&unfinished), unfinished.with_extension(""));
    unfinished.persist(&spare).map_err(|failed| failed.error)?;
    let (spare, has_other_names) =
        (TempPath::try_from_path(spare)?, platform::has_other_names(&fs::metadata(path)?));
    match read_whole(path)? {
        (held, _) if held != expected => return Ok(Outcome::Changed),
        (_, false) => return Err(busy()),
        _ => {}
    }
    if has_other_names {
        drop(spare);
        return overwrite(path, expected.len(), new).map(|()| Outcome::Written(Reads::default()));
    }
    if !platform::swap(&spare, path)? {
        return spare.persist(path).map(|()| Outcome::Written(reads)).map_err(|failed| failed.error);
    }
    let spare = spare.keep().map_err(|failed| failed.error)?;
    let (bytes, is_whole) = read_whole(&spare)?;
    // What its writer has still to write must get into the file.
    if !is_whole && fs::read(path)? == new && platform::swap(&spare, path)? {
        return fs::remove_file(spare).and(Err(busy()));
    }
    if bytes == expected {
        return fs::remove_file(spare).map(|()| Outcome::Written(reads));
    }
    Ok(Outcome::Displaced(Displaced { bytes, path: spare }, reads))
}

/// A file with hard links must stay the same file. It grows first, so that a full disk leaves it as it was.
fn overwrite(path: &Path, old_len: usize, new: &[u8]) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    let (head, tail) = new.split_at(old_len.min(new.len()));
    file.seek(SeekFrom::Start(head.len() as u64))?;
    file.write_all(tail).inspect_err(|_| drop(file.set_len(old_len as u64)))?;
    file.rewind()?;
    file.write_all(head)?;
    file.set_len(new.len() as u64)?;
    file.sync_data()
}
