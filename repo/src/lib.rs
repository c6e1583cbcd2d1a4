//! A working tree: writing its files safely, watching them, and what git knows of them.

mod git;
mod platform;
mod watch;
pub mod write;

pub use git::{Repository, exclude, working_tree};
pub use platform::is_being_written;
pub use watch::Watch;
