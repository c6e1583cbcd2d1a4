//! Agents that the seat runs itself, through the Agent Client Protocol.
//!
//! [`host`] decides when one is needed. Each has a [`seat`] of its own, which takes its requests one [`turn`] at a
//! time to a [`conversation`] with its [`process`].

mod catalog;
mod conversation;
mod copy;
mod failure;
pub(crate) mod host;
mod known;
mod mode;
mod permission;
mod process;
mod prompt;
mod seat;
mod transcript;
mod trial;
mod turn;
mod worker;

pub use catalog::{Agent, Catalog};
pub use seat::Hosted;
pub use trial::{Trial, try_agent};
