//! The rules of a plan and the wire types. No sockets, files, clock or async.

mod ids;
mod refusal;
pub mod text;
pub mod wire;

pub use ids::{ActorId, ClientId, Label, RequestNumber, Revision, RunNumber, Time};
pub use refusal::{Code, Refusal};
