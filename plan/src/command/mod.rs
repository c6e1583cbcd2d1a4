//! The rules that span a plan's parts.
//!
//! Each command is a function in two steps. The first reads the plan through a [`Context`](context::Context),
//! and may refuse. It gives the second, which emits events through a [`Transaction`](context::Transaction),
//! and cannot fail. So no refusal ever follows an event.

mod access;
mod amendments;
mod answers;
mod approval;
mod capture;
mod check;
mod checklist;
mod code;
mod comments;
mod completion;
mod context;
mod deliver;
mod execute;
mod file;
mod hosting;
mod input;
mod locks;
mod order;
mod post;
mod replies;
mod requests;
mod runs;
mod seats;
mod tasks;
mod writes;

pub use context::seat_succeeded;
pub use execute::Executed;
pub use input::{Absences, Caller, Command};
