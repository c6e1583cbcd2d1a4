//! The WebSocket's frames, one JSON object each.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::{
    call::Call,
    code::CodeStatus,
    envelope::{Envelope, Signal},
    file::FileStatus,
    hosting::{Hosting, TurnStatus},
    order::SplitRequest,
    records::{Earlier, Records},
    results::CallResult,
    team::Access,
};
use crate::{
    event::{Edit, Entry},
    ids::{ActorId, ClientId, Revision, Stamp, Time},
    refusal::Refusal,
    text::{Op, Range, merge::Move},
};

/// From a client to the channel.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Inbound {
    Join(Join),
    Op {
        seq: u64,
        revision: Revision,
        op: Op,
    },
    Signal {
        seq: u64,
        #[serde(flatten)]
        signal: Signal,
    },
    /// A seat's verb. Its `ack` carries the result.
    #[ts(skip)]
    Call {
        seq: u64,
        call: Box<Call>,
    },
    /// Where this client's selection is. Not stored and not acknowledged.
    Presence {
        revision: Revision,
        cursor: Option<Cursor>,
    },
    /// What a seat is doing. Not stored and not acknowledged.
    #[ts(skip)]
    Status(Box<SeatStatus>),
    /// Asks for more of the past, which comes as `records`. Not stored and not acknowledged.
    Earlier {
        before: Earlier,
    },
    /// Answered with `pong`, since a page cannot see the WebSocket's own pings.
    Ping,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Join {
    pub token: String,
    pub client: ClientId,
    pub name: Option<String>,
    /// Resume from here.
    pub revision: Option<Revision>,
    /// The stamp that came with `revision`. If it is not this history's, the join starts afresh.
    pub stamp: Option<Stamp>,
    /// Send the text at `revision` although resuming: for a page that reloaded with unsent edits.
    pub content: Option<bool>,
}

/// A selection, in the direction that it was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Cursor {
    pub anchor: usize,
    pub head: usize,
}

impl Cursor {
    pub fn range(self) -> Range {
        Range::new(self.anchor.min(self.head), self.anchor.max(self.head))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct SeatStatus {
    /// The agent is waiting in `signals`.
    pub listening: bool,
    /// The seat will wake its agent when something waits.
    #[serde(default)]
    pub wakes: bool,
    /// A harness's plan hook waits for the person's decision.
    #[serde(default)]
    pub plan_hook: bool,
    /// None when the seat has no model, and ghost text is off.
    pub ghost: Option<GhostStatus>,
    /// None when the seat does not sync a file.
    pub file: Option<FileStatus>,
    /// None for a hosted agent's own seat, and for a person whom the seat does not serve.
    pub hosting: Option<Hosting>,
    /// None if it has no repository, and for a person whom it does not serve.
    pub code: Option<CodeStatus>,
    /// None unless it is a hosted agent's seat, and that is at work.
    pub turn: Option<TurnStatus>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct GhostStatus {
    /// The model's alias, such as `@fast`.
    pub model: String,
    /// Why it is not answering just now.
    pub trouble: Option<String>,
}

/// A seat that is connected now. One that only syncs the file has no agent's record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Seat {
    pub actor: ActorId,
    /// When the agent last ran a verb.
    pub active_at: Time,
    #[serde(flatten)]
    pub status: SeatStatus,
}

/// From the channel to a client.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Outbound {
    /// If `resumed`, the missed changes follow. Either way, `records` with `all` ends the join.
    Welcome {
        actor: ActorId,
        revision: Revision,
        stamp: Stamp,
        resumed: bool,
        #[ts(optional)]
        content: Option<String>,
        last_seq: u64,
    },
    Op {
        revision: Revision,
        stamp: Stamp,
        from: ActorId,
        op: Op,
        /// What it deletes and inserts again unchanged, so that a caret can go along.
        #[ts(optional)]
        moves: Option<Vec<Move>>,
        #[ts(optional)]
        records: Option<Box<Records>>,
    },
    Records {
        revision: Revision,
        /// These replace all that the client holds.
        all: bool,
        records: Box<Records>,
    },
    /// Follows `welcome` on a team server. When it changes, the socket closes and joins again.
    Access {
        access: Access,
    },
    Signal(Envelope),
    Ack {
        seq: u64,
        revision: Revision,
        /// Only for an operation.
        #[ts(optional)]
        stamp: Option<Stamp>,
        /// Only for a seat's call.
        #[ts(skip)]
        result: Option<CallResult>,
    },
    Error {
        #[ts(optional)]
        seq: Option<u64>,
        #[serde(flatten)]
        refusal: Refusal,
    },
    /// Another person's tab: sent when it joins, moves its cursor or is `gone`.
    Presence {
        session: u64,
        actor: ActorId,
        revision: Revision,
        cursor: Option<Cursor>,
        gone: bool,
    },
    /// How many things wait for a person, after a join and on each change.
    Waiting {
        count: usize,
    },
    /// Every connected seat, after a join and on each change.
    Seats {
        seats: Vec<Seat>,
    },
    /// Something other than a signal may have given this seat's agent work.
    #[ts(skip)]
    Wake,
    /// An order for this seat's planner.
    #[ts(skip)]
    Split(SplitRequest),
    /// Tells seats whether any person is here.
    #[ts(skip)]
    Pages {
        open: bool,
    },
    /// The user stopped the channel, and its seats with it.
    #[ts(skip)]
    Stop,
    Pong,
    /// A type that this version does not know.
    #[serde(other)]
    #[ts(skip)]
    Unknown,
}

impl Outbound {
    pub(crate) fn op(edit: &Edit, records: Option<Records>) -> Self {
        let Edit { revision, stamp, .. } = *edit;
        Self::Op {
            revision,
            stamp,
            from: edit.by.clone(),
            op: edit.op.clone(),
            moves: Some(edit.moves.clone()).filter(|moves| !moves.is_empty()),
            records: records.map(Box::new),
        }
    }

    /// The answer to the frame that caused an entry.
    pub fn ack(seq: u64, entry: &Entry, result: Option<CallResult>) -> Self {
        Self::Ack { seq, revision: entry.revision, stamp: entry.own_edit().map(|edit| edit.stamp), result }
    }
}
