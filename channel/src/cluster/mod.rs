//! The other nodes on the same database. The log alone orders a plan; what nodes tell each other
//! only makes them look sooner, or is never stored: who is where, and ghost text.

mod directory;
mod message;

pub use directory::Cluster;
pub use message::{NodeId, NodeMessage, Packet, PlanUpdate, SessionInfo};
