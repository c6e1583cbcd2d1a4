//! A working tree: writing its files safely, watching them, what git knows of them, and what a plan says of them.

mod git;
mod lock;
mod platform;
mod reads;
mod references;
mod tree;
mod watch;
pub mod work;
pub mod write;

pub use git::{Repository, exclude, working_tree};
pub use lock::lock_within;
pub use platform::{has_other_names, is_being_written};
pub use reads::{Reads, open_unnoticed};
pub use references::{Kind, Reference, Status, check, matching};
pub use tree::{Denied, Listing, Unlisted, readable};
pub use watch::Watch;
