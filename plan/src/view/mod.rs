//! What is read off a plan: records for pages, signals and feedback for agents, and texts. Nothing here changes it.

mod announce;
mod board;
mod feedback;
mod html;
mod if_cut;
pub mod inbox;
mod join;
mod prose;
mod pull_request;
mod records;
mod remarks;
mod rewrites;
mod signals;
mod summary;
mod texts;

pub use announce::{Audience, Broadcast};
pub use feedback::feedback;
pub use html::html_body;
pub use pull_request::pull_request;
pub use records::blockers;
pub use rewrites::{describe_edits, since};
pub use signals::delivery;
pub use summary::{file_name, title};
pub use texts::{changes, diff, read, round_text, show};
