//! Gets a signal from a wait to the agent, whenever the call is cancelled.
//!
//! | The cancellation comes | The signal |
//! |---|---|
//! | before the result is written | was never taken: its ticket is dropped |
//! | after it, having crossed it on the wire | is kept here, for the seat's next wait |
//! | after the client's next call | had arrived: some clients cancel calls that are long over |

use std::{
    io,
    sync::{Mutex, MutexGuard, PoisonError},
};

use planseat_seat::{Ticket, Verb};
use rmcp::model::RequestId;
use serde_json::{Value, json};
use tokio::sync::{RwLock, watch};

use super::seats::Place;

#[derive(Default)]
pub struct Handover {
    parcels: Mutex<Vec<Parcel>>,
    /// Held from before a signal is written until its ticket is back at the seat.
    sending: RwLock<()>,
    closed: watch::Sender<bool>,
}

struct Parcel {
    call: RequestId,
    seat: Place,
    line: Value,
    stage: Stage,
}

enum Stage {
    /// No ticket is left for a signal that is on its second way out.
    Offered(Option<Ticket>),
    Sent,
    Missed,
}

impl Handover {
    /// `line` is about to be the result of `call`.
    pub fn offer(&self, call: RequestId, seat: Place, line: Value, ticket: Ticket) {
        self.parcels().push(Parcel { call, seat, line, stage: Stage::Offered(Some(ticket)) });
    }

    /// Offers `call` the oldest signal of this seat that an earlier call missed.
    pub fn offer_again(&self, call: &RequestId, seat: &Place) -> Option<Value> {
        let mut parcels = self.parcels();
        let missed = parcels
            .iter_mut()
            .find(|parcel| matches!(parcel.stage, Stage::Missed) && parcel.seat == *seat)?;
        (missed.call, missed.stage) = (call.clone(), Stage::Offered(None));
        missed.line["redelivered"] = json!(true);
        Some(missed.line.clone())
    }

    /// Writes the result of `call`, and then takes the signal that it carries.
    pub async fn send(&self, call: RequestId, write: impl Future<Output = io::Result<()>>) -> io::Result<()> {
        let Some((seat, ticket)) = self.mark_sent(&call) else { return write.await };
        let _sending = self.sending.write().await;
        write.await?;
        // The agent has the signal. If this fails, the worst is that it comes again.
        let _ = seat.perform(Verb::Printed(ticket)).await;
        Ok(())
    }

    fn mark_sent(&self, call: &RequestId) -> Option<(Place, Ticket)> {
        let mut parcels = self.parcels();
        let parcel = parcels
            .iter_mut()
            .find(|parcel| parcel.call == *call && matches!(parcel.stage, Stage::Offered(_)))?;
        match std::mem::replace(&mut parcel.stage, Stage::Sent) {
            // A client that has hung up may never read it.
            Stage::Offered(Some(ticket)) if !self.is_closed() => Some((parcel.seat.clone(), ticket)),
            _ => None,
        }
    }

    /// Waits until all that was sent has been taken, so that a write attaches to the claim before it.
    pub async fn settled(&self) {
        drop(self.sending.read().await);
    }

    pub fn cancel(&self, call: &RequestId) {
        let mut parcels = self.parcels();
        parcels.retain(|parcel| parcel.call != *call || !matches!(parcel.stage, Stage::Offered(Some(_))));
        parcels
            .iter_mut()
            .filter(|parcel| parcel.call == *call)
            .for_each(|parcel| parcel.stage = Stage::Missed);
    }

    /// The client has made another call, so it has what was sent.
    pub fn move_on(&self) {
        self.parcels().retain(|parcel| !matches!(parcel.stage, Stage::Sent));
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

    fn parcels(&self) -> MutexGuard<'_, Vec<Parcel>> {
        self.parcels.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
