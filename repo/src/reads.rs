//! Whether anyone has read a file since it was written. A save by someone who has not cannot be meant to change
//! what is new in it.

use std::{
    fs::{File, FileTimes},
    io::{self, Read},
    path::Path,
    time::{Duration, SystemTime},
};

/// Follows one file, also after another has taken its name.
#[derive(Default)]
pub struct Reads(Option<(File, SystemTime)>);

impl Reads {
    /// Sets the file's time of last access back, since a read moves that only if it is before the last change.
    pub(crate) fn from_now(path: &Path) -> Self {
        let watch = || {
            let mut file = File::open(path).ok()?;
            let earlier = FileTimes::new()
                .set_accessed(file.metadata().ok()?.modified().ok()? - Duration::from_secs(2));
            let set_back =
                |file: &File| file.set_times(earlier).and_then(|()| file.metadata()?.accessed()).ok();
            let unread = set_back(&file)?;
            // Many file systems keep no such times.
            file.read_exact(&mut [0]).ok()?;
            (file.metadata().ok()?.accessed().ok()? != unread).then_some(())?;
            Some((set_back(&file)?, file))
        };
        Self(cfg!(target_os = "linux").then(watch).flatten().map(|(unread, file)| (file, unread)))
    }

    /// False if that cannot be told.
    pub fn are_none(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|(file, unread)| file.metadata().and_then(|it| it.accessed()).ok() == Some(*unread))
    }
}

/// Opens a file to read it without that counting as a read.
pub fn open_unnoticed(path: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(file) =
        std::os::unix::fs::OpenOptionsExt::custom_flags(File::options().read(true), libc::O_NOATIME)
            .open(path)
    {
        return Ok(file);
    }
    File::open(path)
}
