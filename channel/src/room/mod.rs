//! One open plan. It takes what has arrived, decides, commits once, and only then tells anyone.

mod execute;
mod handle;
mod input;
mod join;
mod log;
mod outbox;
mod peers;
mod presence;
mod session;
mod state;
mod sync;
mod task;

pub use handle::PlanHandle;
pub use input::Input;
pub use outbox::{Outbox, OutboxReceiver, frame};
pub use task::run;
