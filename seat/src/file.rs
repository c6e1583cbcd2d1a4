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
const LONGEST_TURN: Duration = Duration::from_secs(8);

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
        let file = planseat_repo::open_unnoticed(path).map_err(unreadable)?;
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

/// A file's bytes, or None if there is no file.
pub fn read_if_any(path: &Path) -> Result<Option<Vec<u8>>, Refusal> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        // Reading a pipe would never end.
        Ok(found) if !found.is_file() => {
            Err(Code::InvalidInput.because(format!("{} is not a file", path.display())))
        }
        _ => read_bytes(path).map(Some),
    }
}

/// Writes a file that held `expected` when it was read. False if it has been saved since, which is then kept.
pub fn write_if(path: &Path, expected: Option<&[u8]>, bytes: &[u8]) -> Result<bool, Refusal> {
    planseat_repo::write::write_if(path, expected, bytes).map_err(|error| failed("write", path, &error))
}

/// The same, for a caller that does not start again.
pub fn replace(path: &Path, expected: Option<&[u8]>, bytes: &[u8]) -> Result<(), Refusal> {
    write_if(path, expected, bytes)?.then_some(()).ok_or_else(|| {
        Code::Conflict
            .because(format!("another program has just saved {}, so it was left as it is", path.display()))
            .hint("Run the command again.")
    })
}

/// The text of a file that is about to be changed. A missing file is an empty one.
#[derive(Debug, Default)]
pub struct Original {
    pub text: String,
    format: Format,
    bytes: Option<Vec<u8>>,
}

impl Original {
    pub fn read(path: &Path) -> Result<Self, Refusal> {
        Self::decoded(path, &name(path), text::decode)
    }

    /// With its own line endings. `name` is for the error.
    pub fn read_verbatim(path: &Path, name: &str) -> Result<Self, Refusal> {
        Self::decoded(path, name, text::decode_verbatim)
    }

    fn decoded(
        path: &Path,
        name: &str,
        decode: impl Fn(&str, &[u8]) -> Result<(String, Format), text::NotText>,
    ) -> Result<Self, Refusal> {
        let bytes = read_if_any(path)?;
        let (text, format) = bytes.as_ref().map(|bytes| decode(name, bytes)).transpose()?.unwrap_or_default();
        Ok(Self { text, format, bytes })
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// A text, spelled as this one was.
    pub fn encode(&self, text: String) -> Vec<u8> {
        self.format.encode(text)
    }

    /// Refused if the file has been saved since it was read.
    pub fn replace(&self, path: &Path, text: String) -> Result<(), Refusal> {
        replace(path, self.bytes(), &self.encode(text))
    }
}

/// Work on files may wait for another writer, which must not stall a seat.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    (tokio::task::spawn_blocking(work).await)
        .map_err(|error| Code::IoError.because(format!("work on a file broke off: {error}")))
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

/// The same, with a link in its last part followed too. Its folder may be gone.
pub fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let absolute = std::path::absolute(path).ok()?;
        Some(real_path(absolute.parent()?).join(absolute.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.into())
}

/// Waits for another writer's turn to end.
pub(crate) fn lock(file: &File) -> io::Result<()> {
    planseat_repo::lock_within(file, LONGEST_TURN)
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
    // A reader never finds it empty.
    io::Seek::rewind(&mut file)?;
    file.write_all(content.as_bytes())?;
    file.set_len(content.len() as u64)
}
