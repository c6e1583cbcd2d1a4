//! Synced plans: the seat reads and writes the file, and the channel decides what a save means.

mod allowed;
mod branch;
mod look;
mod open;
mod round;
mod standing;
mod task;
mod written;

pub use allowed::{is_harness_plan, is_markdown};
pub use open::{open, remember, resume};
pub(crate) use task::{Flusher, flusher, keep_in_step};
