//! Keeps the seat's view of the queue current. The channel is asked only after it has said that something changed.

use std::sync::Arc;

use planseat_plan::{input, wire::Call};
use tokio::sync::{Mutex, watch};

use crate::{link::Link, state::SeatState};

pub struct InboxReader {
    link: Link,
    state: Arc<SeatState>,
    /// Held while the channel is asked, so that a second caller waits for that answer.
    changes: Mutex<watch::Receiver<()>>,
}

impl InboxReader {
    /// It follows the queue until the seat is done with this plan.
    pub fn start(link: Link, state: Arc<SeatState>) -> Arc<Self> {
        let (mut changes, mut ending) = (state.signals_changed.subscribe(), state.ending.subscribe());
        changes.mark_changed();
        let reader = Arc::new(Self { link, state, changes: Mutex::new(changes.clone()) });
        let following = reader.clone();
        tokio::spawn(async move {
            tokio::select! {
                _ = ending.wait_for(Option::is_some) => {}
                () = async { while changes.changed().await.is_ok() { following.refresh().await } } => {}
            }
        });
        reader
    }

    /// Afterwards `state.inbox` has all that the channel had told the seat of. A link that is down tells of a
    /// change when it is back.
    pub async fn refresh(&self) {
        let mut changes = self.changes.lock().await;
        if changes.borrow_and_update().has_changed()
            && let Ok(inbox) = self.link.call(Call::Inbox).await.and_then(input::lenient)
        {
            self.state.inbox.send_if_modified(|was| std::mem::replace(was, inbox) != *was);
        }
    }
}
