//! The bounded queue from a plan to one socket. The plan never waits for it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use planseat_plan::wire::Outbound;
use tokio::sync::{Notify, mpsc};
use tokio_tungstenite::tungstenite::Utf8Bytes;

/// A reader with more than this waiting for it is dropped, and resumes when it reconnects.
const MAX_BATCHES: usize = 4_096;
const MAX_BYTES: usize = 32 << 20;

pub fn frame(message: &Outbound) -> Utf8Bytes {
    serde_json::to_string(message).unwrap_or_default().into()
}

#[derive(Default)]
struct Backlog {
    bytes: AtomicUsize,
    overflowed: Notify,
}

/// Dropping it closes the socket once all is sent.
pub struct Outbox {
    queue: mpsc::Sender<Vec<Utf8Bytes>>,
    backlog: Arc<Backlog>,
}

/// The socket's end. A batch is the frames of one commit.
pub struct OutboxReceiver {
    queue: mpsc::Receiver<Vec<Utf8Bytes>>,
    backlog: Arc<Backlog>,
}

fn byte_len(batch: &[Utf8Bytes]) -> usize {
    batch.iter().map(|frame| frame.len()).sum()
}

impl Outbox {
    pub fn new() -> (Self, OutboxReceiver) {
        let (sender, queue) = mpsc::channel(MAX_BATCHES);
        let backlog = Arc::<Backlog>::default();
        (Self { queue: sender, backlog: backlog.clone() }, OutboxReceiver { queue, backlog })
    }

    /// False if the reader is gone, or too far behind.
    pub fn send(&self, batch: Vec<Utf8Bytes>) -> bool {
        let waiting = self.backlog.bytes.fetch_add(byte_len(&batch), Ordering::Relaxed);
        let sent = waiting <= MAX_BYTES && self.queue.try_send(batch).is_ok();
        if !sent {
            self.backlog.overflowed.notify_one();
        }
        sent
    }

    pub fn close_with(self, messages: impl IntoIterator<Item = Outbound>) {
        self.send(messages.into_iter().map(|message| frame(&message)).collect());
    }
}

impl OutboxReceiver {
    pub async fn next(&mut self) -> Option<Vec<Utf8Bytes>> {
        let batch = self.queue.recv().await?;
        self.backlog.bytes.fetch_sub(byte_len(&batch), Ordering::Relaxed);
        Some(batch)
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub fn overflowed(&self) -> impl Future<Output = ()> + use<> {
        let backlog = self.backlog.clone();
        async move { backlog.overflowed.notified().await }
    }
}
