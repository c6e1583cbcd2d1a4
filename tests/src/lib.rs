//! What the end-to-end tests and the benchmarks share: a private world with the real binary in it,
//! and a person on a raw WebSocket.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

pub mod growth;
mod harness;
mod person;
mod postgres;
pub mod provider;
mod rounds;
mod scripted;
mod team;
mod world;

use std::time::{Duration, Instant};

pub use person::Person;
pub use postgres::{Killed, Postgres};
pub use rounds::Hook;
pub use scripted::Scripted;
pub use team::{Member, Node, Response, Team, http};
pub use world::{Process, Ran, Started, World, program, signal};

/// Far longer than anything takes. It only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `look` finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Where `part` first stands in `text`, in code points.
#[track_caller]
pub fn range_of(text: &str, part: &str) -> [usize; 2] {
    let from =
        text[..text.find(part).unwrap_or_else(|| panic!("{part:?} is not in {text:?}"))].chars().count();
    [from, from + part.chars().count()]
}
