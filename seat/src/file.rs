//! Reading and writing the user's files.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use planseat_plan::{
    Code, Refusal, limits,
    text::{self, Format},
};

use crate::platform;

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// Standard input under any name, a pipe or a device: it has no folder, and may be readable only once.
pub fn is_stream(path: &Path) -> bool {
    [STDIN, "/dev/stdin"].map(Path::new).contains(&path)
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

pub fn failed(doing: &str, path: &Path, error: &io::Error) -> Refusal {
    Code::IoError.because(format!("cannot {doing} {}: {error}", path.display()))
}

/// A file's bytes, or standard input's. An endless or huge one is refused before it fills memory.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Refusal> {
    let unreadable = |error| Refusal { code: Code::InvalidInput, ..failed("read", path, &error) };
    let too_large =
        || Code::TooLarge.because(format!("{} is far larger than the 10 MB that a plan may be", name(path)));
    let most = limits::TRANSPORT_BYTES as u64;
    let (source, size): (Box<dyn Read>, u64) = if path == Path::new(STDIN) {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path).map_err(unreadable)?;
        let size = file.metadata().map_err(unreadable)?.len();
        (Box::new(file), size)
    };
    if size > most {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take(most + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > most { Err(too_large()) } else { Ok(bytes) }
}

/// A file's text, or standard input's, without its BOM and with LF line endings.
pub fn read_text(path: &Path) -> Result<(String, Format), Refusal> {
    Ok(text::decode(&name(path), &read_bytes(path)?)?)
}

fn name(path: &Path) -> String {
    if path == Path::new(STDIN) { "standard input".into() } else { path.display().to_string() }
}

/// Readers see the old content or the new, never a part. The file keeps its permissions, and a
/// symbolic link stays one.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Refusal> {
    let write = || {
        if fs::symlink_metadata(path).is_err() {
            // Made as any new file is, since a temporary one would be for its owner alone.
            let folder = path.parent().unwrap_or(path);
            let mut fresh = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
            fresh.write_all(bytes)?;
            return fresh.persist(path).map(drop).map_err(|failed| failed.error);
        }
        let existing = fs::metadata(path).ok();
        let Some(existing) = existing.filter(fs::Metadata::is_file) else { return fs::write(path, bytes) };
        let target = fs::canonicalize(path)?;
        let mut fresh = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
        fresh.write_all(bytes)?;
        fresh.as_file().set_permissions(existing.permissions())?;
        fresh.as_file().sync_data()?;
        fresh.persist(target).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| failed("write", path, &error))
}

/// Opens a file, making it and its folder if need be, for the owner alone.
pub fn create_private(path: &Path) -> Result<File, Refusal> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)
        .and_then(|()| platform::make_private(folder))
        .and_then(|()| platform::open_private(path))
        .map_err(|error| failed("open", path, &error))
}

/// One spelling for a path, whether or not the file exists yet. Its last part is not followed.
pub fn resolve(path: &Path) -> Result<PathBuf, Refusal> {
    let resolve = || {
        let absolute = std::path::absolute(path)?;
        match (absolute.parent(), absolute.file_name()) {
            (Some(folder), Some(name)) => Ok(fs::canonicalize(folder)?.join(name)),
            _ => Err(io::Error::from(io::ErrorKind::IsADirectory)),
        }
    };
    resolve().map_err(|error| Refusal { code: Code::InvalidInput, ..failed("use", path, &error) })
}

/// Takes the lock that shows a process to be alive. False if another process holds it.
pub async fn hold(file: &File) -> io::Result<bool> {
    // Someone who is only looking holds it for an instant.
    for _ in 0..20 {
        match platform::try_hold(file) {
            Ok(()) => return Ok(true),
            Err(TryLockError::WouldBlock) if platform::is_held(file) => return Ok(false),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(2)).await,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Ok(false)
}

/// Rewrites a small file in place, so that its lock stays.
pub fn rewrite(mut file: &File, content: &str) -> io::Result<()> {
    file.set_len(0)?;
    io::Seek::rewind(&mut file)?;
    file.write_all(content.as_bytes())
}
