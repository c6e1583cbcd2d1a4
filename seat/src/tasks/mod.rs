//! Task lists on disk.

mod folder;
mod list_file;
mod sync;
mod writes;

pub use list_file::{ListFile, today};
pub(crate) use sync::start_sync;
pub use writes::import;
