//! An order is a person's words for one agent or several. It becomes ordinary requests, one a part.

mod address;
mod cancel;
mod parse;
mod parts;
mod planner;
mod route;
mod send;
mod turns;

pub use cancel::{cancel, drop_pending_of};
pub use parts::Passage;
pub use parts::{follow_parts, release, stop_waiting, take_as_answer};
pub use route::is_addressed;
pub use send::{send, take_split, tick};
