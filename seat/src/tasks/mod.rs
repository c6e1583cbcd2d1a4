//! Task lists on disk, and the checklists of approved plans.

mod checklist;
mod folder;
mod list;
mod list_file;
mod sync;
mod writes;

pub use list::List;
pub use list_file::{ListFile, today};
pub(crate) use sync::start_sync;
use writes::Source;
pub use writes::import;
