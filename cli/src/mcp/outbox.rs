//! Gets a signal from a wait to the agent, whenever the call is cancelled.
//!
//! | The cancellation comes | The signal |
//! |---|---|
//! | before the result is written | was never taken: its ack is dropped |
//! | after it, having crossed it on the wire | is kept here, for the seat's next wait |
//! | after the client's next call | had arrived: some clients cancel calls that are long over |

use std::{
    io,
    sync::{Mutex, MutexGuard, PoisonError},
};

use planseat_seat::{Ack, Verb};
use rmcp::model::RequestId;
use serde_json::{Value, json};
use tokio::sync::{RwLock, watch};

use super::seats::SeatRef;

#[derive(Default)]
pub struct Outbox {
    entries: Mutex<Vec<Entry>>,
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
        self.entries().push(Entry { call, seat, line, stage: Stage::Offered(Some(ack)) });
    }

    /// Offers `call` the oldest signal of this seat that an earlier call missed.
    pub fn offer_again(&self, call: &RequestId, seat: &SeatRef) -> Option<Value> {
        let mut entries = self.entries();
        let missed =
            entries.iter_mut().find(|entry| matches!(entry.stage, Stage::Missed) && entry.seat == *seat)?;
        (missed.call, missed.stage) = (call.clone(), Stage::Offered(None));
        missed.line["redelivered"] = json!(true);
        Some(missed.line.clone())
    }

    /// Writes the result of `call`, and then takes the signal that it carries.
    pub async fn send(&self, call: RequestId, write: impl Future<Output = io::Result<()>>) -> io::Result<()> {
        let Some((seat, ack)) = self.mark_sent(&call) else { return write.await };
        let _sending = self.sending.write().await;
        write.await?;
        // The agent has the signal. If this fails, the worst is that it comes again.
        let _ = seat.perform(Verb::Printed(ack)).await;
        Ok(())
    }

    fn mark_sent(&self, call: &RequestId) -> Option<(SeatRef, Ack)> {
        let mut entries = self.entries();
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
        let mut entries = self.entries();
        entries.retain(|entry| entry.call != *call || !matches!(entry.stage, Stage::Offered(Some(_))));
        entries.iter_mut().filter(|entry| entry.call == *call).for_each(|entry| entry.stage = Stage::Missed);
    }

    /// The client has made another call, so it has what was sent.
    pub fn forget_sent(&self) {
        self.entries().retain(|entry| !matches!(entry.stage, Stage::Sent));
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

    fn entries(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
