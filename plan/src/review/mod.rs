//! Review in rounds: comments, locks, versions, captures and the feedback that joins them.

mod capture;
mod changes;
mod comment;
mod feedback;
mod lock;
mod prose;
mod version;

pub use capture::Round;
pub use lock::has_keep_marker;
pub use version::{Snapshot, Version};
