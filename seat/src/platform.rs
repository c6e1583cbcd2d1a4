//! All that differs between operating systems.

use std::{
    fs::{self, File, OpenOptions, TryLockError},
    io,
    path::Path,
};

pub use system::*;
use tokio::process::Command;

/// Opens a file for reading and writing. If it has to be made, only its owner can read it.
pub fn open_private(path: &Path) -> io::Result<File> {
    private_options().read(true).write(true).create(true).truncate(false).open(path)
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};

    use nix::{
        sys::{
            resource::{Resource, getrlimit, setrlimit},
            signal::Signal,
        },
        unistd::{Pid, getpid, getppid, getsid, setsid},
    };
    use tokio::signal::unix::{SignalKind, signal};

    use super::*;

    pub const BROWSER_OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

    pub(super) fn private_options() -> OpenOptions {
        let mut options = OpenOptions::new();
        options.mode(0o600);
        options
    }

    /// Leaves a folder alone that is shared on purpose, as the sticky bit of `/tmp` says.
    pub fn make_private(path: &Path) -> io::Result<()> {
        let found = fs::metadata(path)?;
        let wanted = if found.is_dir() { 0o700 } else { 0o600 };
        if found.mode() & 0o1000 != 0 || found.mode() & 0o777 == wanted {
            return Ok(());
        }
        fs::set_permissions(path, fs::Permissions::from_mode(wanted))
    }

    /// Whether the path still names this open file.
    pub fn is_at(file: &File, path: &Path) -> bool {
        let identity = |found: fs::Metadata| (found.dev(), found.ino());
        file.metadata()
            .map(identity)
            .is_ok_and(|open| fs::symlink_metadata(path).map(identity).is_ok_and(|named| named == open))
    }

    /// Takes the lock that shows a process to be alive, until the file is closed.
    pub fn try_hold(file: &File) -> Result<(), TryLockError> {
        file.try_lock()
    }

    /// Whether a live process holds this file.
    pub fn is_held(file: &File) -> bool {
        matches!(file.try_lock_shared().map(|()| file.unlock()), Err(TryLockError::WouldBlock))
    }

    /// Only Linux can tell. Elsewhere there are no process namespaces, so the id in a held file is its holder's.
    pub fn has_open(pid: u32, path: &Path) -> bool {
        let identity = |path: &Path| fs::metadata(path).ok().map(|found| (found.dev(), found.ino()));
        let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        !cfg!(target_os = "linux")
            || identity(path).is_some_and(|wanted| open.any(|file| identity(&file.path()) == Some(wanted)))
    }

    fn send(pid: u32, signal: Signal) -> bool {
        i32::try_from(pid).is_ok_and(|pid| nix::sys::signal::kill(Pid::from_raw(pid), signal).is_ok())
    }

    pub fn resume(pid: u32) {
        send(pid, Signal::SIGCONT);
    }

    pub fn kill(pid: u32) -> bool {
        send(pid, Signal::SIGKILL)
    }

    /// What writers lock to take turns in a folder, without putting a file in it.
    pub fn folder_lock_file(folder: &Path) -> io::Result<File> {
        File::open(folder)
    }

    /// Leaves the caller's terminal and process group, so that their end is not this process's.
    pub fn detach() {
        let _ = setsid();
    }

    /// Here a child has only the streams that it is given.
    pub fn keep_streams_from_children() {}

    /// The usual soft limit is 1,024 open files.
    pub fn allow_many_sockets() {
        if let Ok((_, maximum)) = getrlimit(Resource::RLIMIT_NOFILE) {
            // macOS reports no maximum, yet refuses a soft limit above this.
            let most = if cfg!(target_os = "macos") { maximum.min(10_240) } else { maximum };
            let _ = setrlimit(Resource::RLIMIT_NOFILE, most, maximum);
        }
    }

    /// Ctrl-C in this terminal will not reach the command.
    pub fn apart(command: &mut Command) -> &mut Command {
        command.process_group(0)
    }

    /// Gives a test for whether the process that started this one has died.
    pub fn watch_parent() -> impl Fn() -> bool {
        let (parent, init) = (getppid(), Pid::from_raw(1));
        // It may have died already: init adopts orphans, and they keep their old session.
        let session = getsid(None);
        let adopted = parent == init && session != Ok(getpid()) && session != getsid(Some(init));
        move || adopted || getppid() != parent
    }

    /// Ends on Ctrl-C or SIGTERM. It listens from this call on, not from its first poll.
    pub fn interruption() -> io::Result<impl Future<Output = ()>> {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
        })
    }
}

#[cfg(windows)]
mod system {
    use file_guard::Lock;

    use super::*;

    pub const BROWSER_OPENER: &str = "explorer";
    /// Locked bytes cannot be read here, so the lock is on one far past the end of the file.
    const LOCKED_BYTE: usize = 1 << 30;

    /// Files under a user's profile inherit an access list that keeps other users out.
    pub(super) fn private_options() -> OpenOptions {
        OpenOptions::new()
    }

    pub fn make_private(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn is_at(_: &File, path: &Path) -> bool {
        fs::exists(path).unwrap_or(false)
    }

    pub fn try_hold(file: &File) -> Result<(), TryLockError> {
        file_guard::try_lock(file, Lock::Exclusive, LOCKED_BYTE, 1).map(std::mem::forget).map_err(|error| {
            if error.kind() == io::ErrorKind::WouldBlock {
                TryLockError::WouldBlock
            } else {
                TryLockError::Error(error)
            }
        })
    }

    pub fn is_held(file: &File) -> bool {
        file_guard::try_lock(file, Lock::Shared, LOCKED_BYTE, 1)
            .is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    pub fn has_open(_: u32, _: &Path) -> bool {
        true
    }

    pub fn resume(_: u32) {}

    pub fn kill(pid: u32) -> bool {
        let killed = std::process::Command::new("taskkill").args(["/F", "/PID", &pid.to_string()]).output();
        killed.is_ok_and(|killed| killed.status.success())
    }

    /// A folder cannot be locked here, so a file named after it stands in.
    pub fn folder_lock_file(folder: &Path) -> io::Result<File> {
        let name = planseat_plan::text::digest(&folder.to_string_lossy());
        open_private(&std::env::temp_dir().join(format!("planseat-{name}.lock")))
    }

    pub fn detach() {}

    /// A child gets every inheritable handle, whatever streams it is given. One that is left running
    /// would hold the caller's pipes open, and the caller would wait for their end.
    /// `Stdio::inherit` still works, since it passes a copy.
    #[expect(unsafe_code, reason = "the standard library cannot change a handle's flags")]
    pub fn keep_streams_from_children() {
        use std::os::windows::io::{AsRawHandle, RawHandle};

        const HANDLE_FLAG_INHERIT: u32 = 1;
        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
        }
        for handle in
            [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
        {
            // SAFETY: it reads no memory, and only fails if the stream is absent.
            unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
        }
    }

    pub fn allow_many_sockets() {}

    pub fn apart(command: &mut Command) -> &mut Command {
        const NO_CONSOLE: u32 = 0x8;
        const NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(NO_CONSOLE | NEW_PROCESS_GROUP)
    }

    /// A process keeps its parent's id for good here, so its death cannot be seen this way.
    pub fn watch_parent() -> impl Fn() -> bool {
        || false
    }

    pub fn interruption() -> io::Result<impl Future<Output = ()>> {
        let mut interrupt = tokio::signal::windows::ctrl_c()?;
        Ok(async move { interrupt.recv().await.unwrap_or_default() })
    }
}
