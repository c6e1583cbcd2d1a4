//! A command, and who sends it.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    ids::{ActorId, ClientId, Revision, Time},
    refusal::Refusal,
    text::Op,
    values::{Actor, ActorKind, FileLink},
    wire::{Addressed, Call, PersonSignal, Signal},
};

#[derive(Clone, Debug)]
pub enum Command {
    /// Does nothing but make the caller known to the plan.
    Arrive,
    Op {
        revision: Revision,
        op: Op,
    },
    Signal(Box<Addressed<PersonSignal>>),
    Call(Box<Call>),
    /// Links to the page of a newer plan from the same file.
    Succeed(String),
    /// Syncs the plan with the caller's file, which holds this text if it can be read.
    LinkFile(Box<FileLink>, Option<String>),
    /// Gives the file up to the plan with this page.
    UnlinkFile(String),
    /// Links to the page of the plan that had the file before.
    Follow(String),
    /// This person may no longer edit the plan, so what they and their agents have asked is withdrawn.
    Revoke(ActorId),
    /// The time that [`Plan::next_due`](crate::Plan::next_due) named has come.
    Tick,
}

impl Command {
    /// Parses a signal from a socket.
    pub fn from_signal(signal: Signal, sender: ActorKind) -> Result<Self, Refusal> {
        Ok(match sender {
            ActorKind::Person => Self::Signal(signal.parse_as_person()?.into()),
            ActorKind::Agent => Self::Call(Call::Signal(signal.parse_as_agent()?).into()),
        })
    }

    /// A repeated query is simply answered again.
    pub fn is_query(&self) -> bool {
        matches!(self, Self::Call(call) if call.is_query())
    }

    /// How much text it brings.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Op { op, .. } => op.inserted_bytes(),
            Self::Call(call) => call.bytes(),
            Self::LinkFile(_, text) => text.as_ref().map_or(0, String::len),
            _ => 0,
        }
    }
}

/// Who sends a command, and in what circumstances.
#[derive(Clone, Debug)]
pub struct Caller {
    pub actor: Actor,
    /// The client and sequence number, for a command from a socket.
    pub frame: Option<(ClientId, u64)>,
    pub now: Time,
    /// The agents whose seats are connected.
    pub present: Arc<[ActorId]>,
    pub absences: Arc<Absences>,
}

/// Since when the seats that are not connected have been gone.
#[derive(Clone, Debug, Default)]
pub struct Absences {
    /// When the watch began. A seat that was never seen counts as gone since then.
    pub watched_since: Time,
    pub left_at: BTreeMap<ActorId, Time>,
}
