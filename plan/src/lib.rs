//! The rules of a plan and the wire types. No sockets, files, clock or async.
//!
//! [`Plan::execute`] decides on a [`Command`] and gives an [`Entry`] for the log; [`Plan::replay`]
//! folds a logged one back in; [`Plan::announce`] says what clients should hear of it.

mod access;
mod announce;
mod approval;
#[path = "tasks/board.rs"]
mod board;
mod command;
mod handover;
mod history;
mod ids;
pub mod image;
pub mod input;
pub mod limits;
mod order;
mod plan;
mod provenance;
mod read;
mod refusal;
mod request;
mod review;
mod roster;
mod run;
mod signal;
mod suggestion;
mod summary;
mod task_error;
pub mod wire;
mod write;

pub use announce::{Audience, Notice};
pub use command::{Caller, Command, Executed, Halt};
pub use handover::Absences;
pub use history::{Cause, Edit, stale};
pub use ids::{ActorId, ClientId, Label, OrderNumber, RequestNumber, Revision, RunNumber, Time};
pub use plan::{Entry, Event, Message, Plan};
pub use planseat_tasks as tasks;
pub use planseat_text as text;
pub use refusal::{Code, Refusal};
pub use review::has_keep_marker;
pub use roster::{clean_name, seat_succeeded};
pub use suggestion::{DELIMITERS, check_plain, delimiter_in};
