//! The repository, as the seat shows it to pages and holds the plan's references against it.

mod files;
mod places;
mod problems;
mod proposed;
mod references;
mod service;
mod tree;

pub use places::fill_excerpts;
pub(crate) use problems::Told;
pub use problems::new_problems;
pub use proposed::Proposed;
pub(crate) use service::start;
pub use tree::CodeTree;
