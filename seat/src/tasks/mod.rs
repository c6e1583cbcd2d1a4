//! Task lists on disk.

mod errands;
mod folder;
mod keeper;
mod list_file;

pub use errands::import;
pub(crate) use keeper::keep;
pub use list_file::{ListFile, today};
use planseat_plan::{Code, Refusal};

/// Work on a list may wait for another writer's lock, which must not stall a seat.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Refusal> {
    (tokio::task::spawn_blocking(work).await)
        .map_err(|error| Code::IoError.because(format!("work on the task list broke off: {error}")))
}
