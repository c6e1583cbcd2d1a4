//! The repository, as the seat shows it to pages and holds the plan's references against it.

mod files;
mod problems;
mod references;
mod service;
mod tree;

pub use files::fill_excerpts;
pub(crate) use problems::Told;
pub use problems::new_problems;
pub(crate) use service::start;
pub use tree::CodeTree;
