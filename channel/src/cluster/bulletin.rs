//! What nodes say to each other.

use std::{collections::HashMap, sync::Arc};

use planseat_plan::{
    ClientId, Revision, Time,
    wire::{Actor, ActorKind, Cursor, Envelope, SeatStatus},
};
use serde::{Deserialize, Serialize};

/// Random, and new at each start.
pub type NodeId = u64;
/// By plan.
pub type Guests = HashMap<Arc<str>, Vec<Guest>>;

/// A socket, as other nodes see it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Guest {
    pub session: u64,
    pub actor: Actor,
    pub client: ClientId,
    pub joined_at: Time,
    pub active_at: Time,
    pub cursor: Option<(Revision, Cursor)>,
    pub status: SeatStatus,
}

/// For one plan's room.
#[derive(Serialize, Deserialize)]
pub enum News {
    /// Its guests on other nodes have changed.
    Company,
    /// Its log has reached this position.
    Head(u64),
    /// A signal that is never stored, sent when the log was at `position`.
    Passing { position: u64, envelope: Box<Envelope>, hearers: ActorKind },
}

#[derive(Serialize, Deserialize)]
pub enum Bulletin {
    News(Arc<str>, News),
    /// All of the sender's guests at one plan.
    Guests(Arc<str>, Vec<Guest>),
    /// All of the sender's guests.
    Census(Guests),
    /// Asks one node, or all, for a census.
    RollCall(Option<NodeId>),
}

/// An empty one says that the node is alive.
#[derive(Serialize, Deserialize)]
pub struct Packet {
    pub node: NodeId,
    pub bulletins: Vec<Bulletin>,
}
