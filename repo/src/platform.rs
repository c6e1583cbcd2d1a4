//! What safe writes need of the operating system.

use std::{
    fs::{File, Metadata},
    io,
    path::Path,
};

/// Swaps two files in one step. False if the system or the file system cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn swap(one: &Path, other: &Path) -> io::Result<bool> {
    use rustix::{
        fs::{CWD, RenameFlags, renameat_with},
        io::Errno,
    };
    match renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE) {
        Ok(()) => Ok(true),
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn swap(_: &Path, _: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Whether any process has this file open for writing. `file` must be open only for reading.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "no library wraps leases")]
pub fn is_being_written(file: &File) -> bool {
    const F_SETSIG: i32 = 10;
    let descriptor = std::os::fd::AsRawFd::as_raw_fd(file);
    // SAFETY: these commands take an integer and touch no memory, and `file` keeps the descriptor open.
    let control = |command, argument: i32| unsafe { libc::fcntl(descriptor, command, argument) } == 0;
    // A writer that comes while the lease is held would otherwise end this process with SIGIO.
    if !control(F_SETSIG, libc::SIGURG) {
        return false;
    }
    // The kernel grants a read lease only on a file that has no writer.
    if control(libc::F_SETLEASE, libc::F_RDLCK) {
        control(libc::F_SETLEASE, libc::F_UNLCK);
        return false;
    }
    io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock
}

/// Only Linux can tell.
#[cfg(not(target_os = "linux"))]
pub fn is_being_written(_: &File) -> bool {
    false
}

/// Gives a new file the owner and the permissions of another, as far as this user may.
pub fn make_like(file: &File, other: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(other.uid()), Some(other.gid()))
            .or_else(|_| fchown(file, None, Some(other.gid())));
    }
    file.set_permissions(other.permissions())
}

#[cfg(unix)]
pub fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
pub fn has_other_names(_: &Metadata) -> bool {
    false
}
