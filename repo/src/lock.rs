//! Waiting for a file lock, but not for ever.

use std::{
    fs::{File, TryLockError},
    io,
    thread::sleep,
    time::{Duration, Instant},
};

const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// The holder may be suspended, and then never lets go.
pub fn lock_within(file: &File, limit: Duration) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if began.elapsed() < limit => {
                sleep(POLL_INTERVAL.max(began.elapsed() / 100));
            }
            Err(TryLockError::WouldBlock) => {
                let cause = format!(
                    "another process has held its lock for {} seconds; if that one is suspended, resume or end it",
                    limit.as_secs()
                );
                return Err(io::Error::new(io::ErrorKind::TimedOut, cause));
            }
            outcome => return Ok(outcome?),
        }
    }
}
