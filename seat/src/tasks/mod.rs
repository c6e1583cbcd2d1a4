//! Task lists on disk.

mod folder;
mod list_file;

pub use list_file::{ListFile, today};
