//! The text of a plan, its past, and all that is attached to places in it.

mod anchors;
mod clean;
mod damage;
mod history;
mod locks;
mod lost;
pub mod markup;
mod numbers;
mod outdated;
mod provenance;
mod runs;
mod setting;
mod shown;
mod state;
mod suggestions;
mod typing;
mod uniform;
mod versions;
mod write;

pub use clean::Clean;
pub use history::{History, stale};
pub use locks::{Lock, has_keep_marker, keep_marker, name_lines, splice_locks, whole_lines};
pub use provenance::Deletion;
pub use runs::Run;
pub use state::Document;
pub use suggestions::{Mark, Suggestion};
pub use versions::{TextRef, Version};
pub use write::{Action, Landing, Proposal, SavedRun, Saving, Write, Written};
