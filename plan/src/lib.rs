//! The rules of a plan and the wire types. No sockets, files, clock or async.
//!
//! [`Plan::execute`] decides on a [`Command`] and gives an [`event::Entry`] for the log; [`Plan::replay`]
//! folds a logged one back in; [`Plan::announce`] says what clients should hear of it.

mod approval;
mod board;
mod command;
mod document;
mod error;
pub mod event;
mod file;
mod ids;
pub mod image;
pub mod input;
pub mod limits;
mod orders;
mod origin;
mod plan;
mod refusal;
mod roster;
mod task_error;
mod threads;
mod values;
mod view;
pub mod wire;

pub use command::{Absences, Caller, Command, Executed, seat_succeeded};
pub use document::{
    has_keep_marker,
    markup::{DELIMITERS, check_plain, delimiter_in},
    stale,
};
pub use error::CommandError;
pub use file::Likeness;
pub use ids::{ActorId, ClientId, Label, MessageNumber, OrderNumber, Revision, RunNumber, Time};
pub use plan::Plan;
pub use planseat_tasks as tasks;
pub use planseat_text as text;
pub use refusal::{Code, Refusal};
pub use values::clean_name;
pub use view::{Audience, Broadcast};
