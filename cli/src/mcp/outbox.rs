//! Gets a signal from a wait to the agent, whenever the call is cancelled.
//!
//! | The cancellation comes | The signal |
//! |---|---|
//! | before the result is written | was never taken: its ack is dropped |
//! | after it, having crossed it on the wire | is kept here, for the seat's next wait |
//! | after the client's next call | had arrived: some clients cancel calls that are long over |

use std::{
    collections::HashMap,
    io,
    sync::{Mutex, MutexGuard, PoisonError},
};

use planseat_seat::{Ack, Verb};
use rmcp::model::RequestId;
use serde_json::{Value, json};
use tokio::sync::{RwLock, watch};

use super::seats::SeatRef;
use crate::review::revise::Unconfirmed;

#[derive(Default)]
pub struct Outbox {
    entries: Mutex<Vec<Entry>>,
    /// What `revise` is about to give. It gives the same again until that is answered, so none is kept for later.
    feedback: Mutex<HashMap<RequestId, Unconfirmed>>,
    /// Held from before a signal is written until its ack is back at the seat.
    sending: RwLock<()>,
    closed: watch::Sender<bool>,
}

struct Entry {
    call: RequestId,
    seat: SeatRef,
    line: Value,
    stage: Stage,
}

enum Stage {
    /// No ack is left for a signal that is on its second way out.
    Offered(Option<Ack>),
    Sent,
    Missed,
}

impl Outbox {
    /// `line` is about to be the result of `call`.
    pub fn offer(&self, call: RequestId, seat: SeatRef, line: Value, ack: Ack) {
        lock(&self.entries).push(Entry { call, seat, line, stage: Stage::Offered(Some(ack)) });
    }

    pub fn offer_feedback(&self, call: RequestId, feedback: Unconfirmed) {
        lock(&self.feedback).insert(call, feedback);
    }

    /// Offers `call` the oldest signal of this seat that an earlier call missed.
    pub fn offer_again(&self, call: &RequestId, seat: &SeatRef) -> Option<Value> {
        let mut entries = lock(&self.entries);
        let missed =
            entries.iter_mut().find(|entry| matches!(entry.stage, Stage::Missed) && entry.seat == *seat)?;
        (missed.call, missed.stage) = (call.clone(), Stage::Offered(None));
        missed.line["redelivered"] = json!(true);
        Some(missed.line.clone())
    }

    /// Writes the result of `call`, and then takes the signal that it carries.
    pub async fn send(&self, call: RequestId, write: impl Future<Output = io::Result<()>>) -> io::Result<()> {
        let (signal, feedback) = (self.mark_sent(&call), lock(&self.feedback).remove(&call));
        if signal.is_none() && feedback.is_none() {
            return write.await;
        }
        let _sending = self.sending.write().await;
        write.await?;
        // The agent has it. If this fails, the worst is that it comes again.
        if let Some((seat, ack)) = signal {
            let _ = seat.perform(Verb::Printed(ack)).await;
        }
        if let Some(feedback) = feedback.filter(|_| !self.is_closed()) {
            feedback.confirm().await;
        }
        Ok(())
    }

    fn mark_sent(&self, call: &RequestId) -> Option<(SeatRef, Ack)> {
        let mut entries = lock(&self.entries);
        let entry = entries
            .iter_mut()
            .find(|entry| entry.call == *call && matches!(entry.stage, Stage::Offered(_)))?;
        match std::mem::replace(&mut entry.stage, Stage::Sent) {
            // A client that has hung up may never read it.
            Stage::Offered(Some(ack)) if !self.is_closed() => Some((entry.seat.clone(), ack)),
            _ => None,
        }
    }

    /// Waits until all that was sent has been taken, so that a write attaches to the claim before it.
    pub async fn flushed(&self) {
        drop(self.sending.read().await);
    }

    pub fn cancel(&self, call: &RequestId) {
        lock(&self.feedback).remove(call);
        let mut entries = lock(&self.entries);
        entries.retain(|entry| entry.call != *call || !matches!(entry.stage, Stage::Offered(Some(_))));
        entries.iter_mut().filter(|entry| entry.call == *call).for_each(|entry| entry.stage = Stage::Missed);
    }

    /// The client has made another call, so it has what was sent.
    pub fn forget_sent(&self) {
        lock(&self.entries).retain(|entry| !matches!(entry.stage, Stage::Sent));
    }

    pub fn close(&self) {
        self.closed.send_replace(true);
    }

    pub fn is_closed(&self) -> bool {
        *self.closed.borrow()
    }

    pub async fn closed(&self) {
        let _ = self.closed.subscribe().wait_for(|closed| *closed).await;
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
