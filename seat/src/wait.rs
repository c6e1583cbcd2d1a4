//! The wait behind `signals`. A seat has one waiter.

use std::{sync::Arc, time::Duration};

use planseat_plan::{
    Code, Refusal, input,
    wire::{Call, Delivery, Receipt, Role, Waiting},
};
use serde_json::{Value, json};
use tokio::{sync::watch, time::sleep};

use crate::{Ack, Waited, link::Link, next::Commands, state::SeatState};

/// Even the shortest time-out lets the channel answer once, or be found silent.
const FIRST_CALL_TIMEOUT: Duration = Duration::from_secs(8);

/// Shows the page that the agent is listening, until it is dropped.
struct Listening<'a> {
    waiter: &'a Waiter,
    number: u64,
}

impl Listening<'_> {
    fn show(&self, listening: bool) {
        if *self.waiter.latest.borrow() == self.number {
            self.waiter
                .state
                .status
                .send_if_modified(|status| std::mem::replace(&mut status.listening, listening) != listening);
        }
    }
}

impl Drop for Listening<'_> {
    fn drop(&mut self) {
        self.show(false);
    }
}

fn event(line: Value) -> Waited {
    Waited { line, ack: None }
}

async fn after(duration: Option<Duration>) {
    match duration {
        Some(duration) => sleep(duration).await,
        None => std::future::pending().await,
    }
}

pub struct Waiter {
    link: Link,
    state: Arc<SeatState>,
    commands: Commands,
    /// Counts waits; only the latest goes on.
    latest: watch::Sender<u64>,
}

impl Waiter {
    pub fn new(link: Link, state: Arc<SeatState>, commands: Commands) -> Self {
        Self { link, state, commands, latest: watch::Sender::default() }
    }

    pub async fn wait(&self, timeout: Option<Duration>) -> Result<Waited, Refusal> {
        let mut number = 0;
        self.latest.send_modify(|latest| {
            *latest += 1;
            number = *latest;
        });
        let listening = Listening { waiter: self, number };
        let mut waiters = self.latest.subscribe();
        let timed_out = || Ok(event(json!({ "event": "timeout", "state": self.state.replica().state })));
        tokio::select! {
            biased;
            _ = waiters.wait_for(|latest| *latest != number) => Ok(event(json!({ "event": "replaced" }))),
            found = self.watch(&listening, timeout) => found?.map_or_else(timed_out, Ok),
            () = after(timeout.map(|timeout| timeout.saturating_add(FIRST_CALL_TIMEOUT))) => timed_out(),
        }
    }

    /// A request that the agent holds already, if there is one.
    pub async fn again(&self) -> Result<Option<Waited>, Refusal> {
        Ok(match self.link.call(Call::Again).await.and_then(input::lenient)? {
            Waiting::Signal(delivery, receipt) => Some(self.signal(*delivery, receipt)),
            _ => None,
        })
    }

    fn signal(&self, mut delivery: Delivery, receipt: Receipt) -> Waited {
        delivery.next = self.commands.for_request(&delivery);
        Waited { line: json!(delivery), ack: Some(Ack::Channel(receipt)) }
    }

    /// None if the time runs out.
    async fn watch(
        &self,
        listening: &Listening<'_>,
        timeout: Option<Duration>,
    ) -> Result<Option<Waited>, Refusal> {
        let mut signals_changed = self.state.signals_changed.subscribe();
        let deadline = after(timeout);
        tokio::pin!(deadline);
        loop {
            signals_changed.mark_unchanged();
            let due_in_ms = match self.link.call(Call::Next).await.and_then(input::lenient) {
                Ok(Waiting::Signal(delivery, receipt)) => return Ok(Some(self.signal(*delivery, receipt))),
                Ok(Waiting::Role(role, receipt)) => {
                    let mut line = json!({ "event": "role", "role": role });
                    if role == Role::Disconnected {
                        line["ended"] = json!(true);
                    }
                    return Ok(Some(Waited { line, ack: Some(Ack::Channel(receipt)) }));
                }
                Ok(Waiting::Nothing { due_in_ms }) => due_in_ms,
                // The link keeps trying, and this wakes when it is back.
                Err(Refusal { code: Code::NoChannel, .. }) => None,
                Err(refusal) => return Err(refusal),
            };
            if let Some((number, envelope)) = self.state.completions().next_unprinted() {
                return Ok(Some(Waited { line: json!(envelope), ack: Some(Ack::Completion(number)) }));
            }
            listening.show(true);
            tokio::select! {
                _ = signals_changed.changed() => {}
                () = after(due_in_ms.map(Duration::from_millis)) => {}
                () = &mut deadline => return Ok(None),
            }
        }
    }
}
