//! The wait behind `signals`. A seat has one waiter.

use std::time::Duration;

use planseat_plan::{
    Code, Refusal, input,
    wire::{Call, Role, Waiting},
};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{Seat, Ticket, Waited};

/// Even the shortest time-out lets the channel answer once.
const FIRST_LOOK: Duration = Duration::from_secs(5);

/// Shows the page that the agent is listening, until it is dropped.
struct Listening<'a> {
    seat: &'a Seat,
    turn: u64,
}

impl Listening<'_> {
    fn show(&self, listening: bool) {
        if *self.seat.waiter.borrow() == self.turn {
            self.seat
                .mirror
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
    Waited { line, ticket: None }
}

async fn after(duration: Option<Duration>) {
    match duration {
        Some(duration) => sleep(duration).await,
        None => std::future::pending().await,
    }
}

impl Seat {
    pub(crate) async fn wait(&self, timeout: Option<Duration>) -> Result<Waited, Refusal> {
        let mut turn = 0;
        self.waiter.send_modify(|latest| {
            *latest += 1;
            turn = *latest;
        });
        let listening = Listening { seat: self, turn };
        let mut waiters = self.waiter.subscribe();
        let timed_out = || Ok(event(json!({ "event": "timeout", "state": self.mirror.replica().state })));
        tokio::select! {
            biased;
            _ = waiters.wait_for(|latest| *latest != turn) => Ok(event(json!({ "event": "replaced" }))),
            _ = self.ended() => Err(Self::exited()),
            found = self.watch(&listening, timeout) => found?.map_or_else(timed_out, Ok),
            () = after(timeout.map(|timeout| timeout.saturating_add(FIRST_LOOK))) => timed_out(),
        }
    }

    /// None if the time runs out.
    async fn watch(
        &self,
        listening: &Listening<'_>,
        timeout: Option<Duration>,
    ) -> Result<Option<Waited>, Refusal> {
        let mut news = self.mirror.news.subscribe();
        let deadline = after(timeout);
        tokio::pin!(deadline);
        loop {
            news.mark_unchanged();
            let due_in_ms = match self.link.call(Call::Next).await.and_then(input::lenient) {
                Ok(Waiting::Signal(mut delivery, receipt)) => {
                    delivery.next = self.commands.for_request(&delivery);
                    return Ok(Some(Waited {
                        line: json!(delivery),
                        ticket: Some(Ticket::Channel(receipt)),
                    }));
                }
                Ok(Waiting::Role(role, receipt)) => {
                    let mut line = json!({ "event": "role", "role": role });
                    if role == Role::Disconnected {
                        line["ended"] = json!(true);
                    }
                    return Ok(Some(Waited { line, ticket: Some(Ticket::Channel(receipt)) }));
                }
                Ok(Waiting::Nothing { due_in_ms }) => due_in_ms,
                // The link keeps trying, and there is news when it is back.
                Err(Refusal { code: Code::NoChannel, .. }) => None,
                Err(refusal) => return Err(refusal),
            };
            if let Some((number, envelope)) = self.mirror.desk().next_unprinted() {
                return Ok(Some(Waited { line: json!(envelope), ticket: Some(Ticket::Desk(number)) }));
            }
            listening.show(true);
            tokio::select! {
                _ = news.changed() => {}
                () = after(due_in_ms.map(Duration::from_millis)) => {}
                () = &mut deadline => return Ok(None),
            }
        }
    }
}
