//! The messages between nodes.

use std::{collections::HashMap, sync::Arc};

use planseat_plan::{
    ClientId, Revision, Time,
    wire::{Actor, ActorKind, Cursor, Envelope, SeatStatus},
};
use serde::{Deserialize, Serialize};

/// Random, and new at each start.
pub type NodeId = u64;
/// By plan.
pub type SessionsByPlan = HashMap<Arc<str>, Vec<SessionInfo>>;

/// A socket, as other nodes see it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionInfo {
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
pub enum PlanUpdate {
    /// Its sessions on other nodes have changed.
    SessionsChanged,
    /// Its log has reached this position.
    Head(u64),
    /// A signal that is never stored, sent when the log was at `position`.
    Transient { position: u64, envelope: Box<Envelope>, recipients: ActorKind },
}

#[derive(Serialize, Deserialize)]
pub enum NodeMessage {
    Update(Arc<str>, PlanUpdate),
    /// All of the sender's sessions at one plan.
    Sessions(Arc<str>, Vec<SessionInfo>),
    /// All of the sender's sessions.
    AllSessions(SessionsByPlan),
    /// Asks one node, or all, for `AllSessions`.
    RequestSessions(Option<NodeId>),
}

/// An empty one is a heartbeat.
#[derive(Serialize, Deserialize)]
pub struct Packet {
    pub node: NodeId,
    pub messages: Vec<NodeMessage>,
}
