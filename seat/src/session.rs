//! The seat's end of the channel protocol, with no socket. Each call takes effect once.

use std::{collections::BTreeMap, sync::Arc};

use planseat_plan::{
    ClientId, Code, Refusal, limits,
    wire::{Call, CallResult, Inbound, Join, Outbound},
};
use serde_json::Value;
use tokio::{sync::oneshot, time::Instant};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use crate::state::SeatState;

pub type Reply = oneshot::Sender<Result<Value, Refusal>>;

struct Pending {
    frame: Utf8Bytes,
    reply: Reply,
    is_query: bool,
    sent: bool,
    /// Set while the link is down.
    give_up_at: Option<Instant>,
    /// The store failed on it. The next join tells whether it was committed all the same.
    failure: Option<Refusal>,
}

pub struct Session {
    client: ClientId,
    state: Arc<SeatState>,
    /// The calls that have no answer yet.
    pending: BTreeMap<u64, Pending>,
    last_seq: u64,
    /// The last call that was sent since the last `welcome`.
    sent_through: u64,
}

impl Session {
    pub fn new(client: ClientId, state: Arc<SeatState>) -> Self {
        Self { client, state, pending: BTreeMap::new(), last_seq: 0, sent_through: 0 }
    }

    /// A socket's first frame.
    pub fn join(&self, token: &str) -> Utf8Bytes {
        let replica = self.state.replica();
        frame(&Inbound::Join(Join {
            token: token.into(),
            client: self.client.clone(),
            name: None,
            revision: replica.stamp.map(|_| replica.revision),
            stamp: replica.stamp,
            content: None,
        }))
    }

    pub fn call(&mut self, call: Call, reply: Reply) {
        self.last_seq += 1;
        let is_query = call.is_query();
        let frame = frame(&Inbound::Call { seq: self.last_seq, call: call.into() });
        // The channel would hang up on it, at every join.
        if frame.len() > limits::TRANSPORT_BYTES {
            return drop(reply.send(Err(limits::too_large_to_send())));
        }
        self.pending.insert(
            self.last_seq,
            Pending { frame, reply, is_query, sent: false, give_up_at: None, failure: None },
        );
    }

    /// The next frame for a socket that has had its `welcome`.
    pub fn next_unsent(&mut self) -> Option<Utf8Bytes> {
        let (seq, call) = self.pending.range_mut(self.sent_through + 1..).next()?;
        (self.sent_through, call.sent) = (*seq, true);
        Some(call.frame.clone())
    }

    /// After an error the socket is of no more use.
    pub fn receive(&mut self, message: Outbound) -> Result<(), Refusal> {
        match message {
            Outbound::Ack { seq, result, .. } => {
                self.answer(seq, Ok(result.map(CallResult::into_json).unwrap_or_default()))
            }
            Outbound::Error { seq: Some(seq), refusal } if refusal.code == Code::StoreFailed => {
                self.pending.entry(seq).and_modify(|call| call.failure = Some(refusal));
            }
            Outbound::Error { seq: Some(seq), refusal } => self.answer(seq, Err(refusal)),
            Outbound::Error { seq: None, refusal } => return Err(refusal),
            welcome @ Outbound::Welcome { last_seq, .. } => {
                self.state.receive(welcome);
                self.rejoined(last_seq);
            }
            other => {
                let in_step = self.state.receive(other);
                in_step
                    .then_some(())
                    .ok_or_else(|| Code::NoChannel.because("the replica fell out of step"))?
            }
        }
        Ok(())
    }

    fn answer(&mut self, seq: u64, outcome: Result<Value, Refusal>) {
        if let Some(call) = self.pending.remove(&seq) {
            let _ = call.reply.send(outcome);
        }
    }

    fn rejoined(&mut self, committed_through: u64) {
        let failed = |seq: &u64, call: &Pending| {
            call.failure.clone().filter(|_| call.is_query || *seq > committed_through)
        };
        let failures: Vec<_> =
            self.pending.iter().filter_map(|(seq, call)| Some((*seq, failed(seq, call)?))).collect();
        failures.into_iter().for_each(|(seq, failure)| self.answer(seq, Err(failure)));
        self.pending.values_mut().for_each(|call| (call.give_up_at, call.failure) = (None, None));
        self.sent_through = 0;
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    pub(crate) fn calls_made(&self) -> u64 {
        self.last_seq
    }

    /// While the link is down: calls without a deadline get this one. Gives the earliest, and its call.
    pub(crate) fn wait_until(&mut self, deadline: Instant) -> Option<(Instant, u64)> {
        self.pending.iter_mut().map(|(seq, call)| (*call.give_up_at.get_or_insert(deadline), *seq)).min()
    }

    pub(crate) fn give_up(&mut self, seq: u64, cause: &Refusal) {
        let refusal = match self.pending.get(&seq) {
            Some(Pending { sent: true, is_query: false, .. }) => {
                Code::OutcomeUnknown.because(format!("the link broke after the write was sent: {cause}"))
            }
            _ => Code::NoChannel.because(format!("the seat cannot reach the channel: {cause}")),
        };
        self.answer(seq, Err(refusal));
    }

    pub(crate) fn end(self, cause: &Refusal) {
        self.pending.into_values().for_each(|call| drop(call.reply.send(Err(cause.clone()))));
    }
}

pub fn frame(message: &Inbound) -> Utf8Bytes {
    serde_json::to_string(message).unwrap_or_default().into()
}
