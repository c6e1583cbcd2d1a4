//! LISTEN and NOTIFY, on a connection that never holds a transaction.

use std::time::Duration;

use tokio::{sync::mpsc, task::JoinHandle};
use tokio_postgres::{AsyncMessage, Client};

use super::{
    limits::{set_up_session, within},
    pool::Postgres,
};
use crate::store::error::StoreError;

/// A payload must be under 8,000 bytes, with its number.
const CHUNK_BYTES: usize = 7_900;
const SEND_TIMEOUT: Duration = Duration::from_secs(10);

/// Messages of any length, from each node to all the others. Nothing is kept for a node that is not
/// listening.
pub struct Notifier {
    client: Client,
    connection: JoinHandle<()>,
}

impl Postgres {
    /// The messages end when the connection does.
    pub async fn listen(&self) -> Result<(Notifier, mpsc::UnboundedReceiver<String>), StoreError> {
        within(self.url.connect_timeout(), async {
            let (client, mut connection) = self.url.config.connect(self.url.tls.clone()).await?;
            let (received, messages) = mpsc::unbounded_channel();
            let connection = tokio::spawn(async move {
                let mut message = String::new();
                while let Some(Ok(event)) = std::future::poll_fn(|task| connection.poll_message(task)).await {
                    if let AsyncMessage::Notification(notice) = event
                        && append_chunk(&mut message, notice.payload())
                    {
                        let _ = received.send(std::mem::take(&mut message));
                    }
                }
            });
            let notifier = Notifier { client, connection };
            set_up_session(&notifier.client).await?;
            notifier.client.batch_execute("SET synchronous_commit = off; LISTEN planseat").await?;
            Ok::<_, StoreError>((notifier, messages))
        })
        .await
    }
}

impl Notifier {
    /// The chunks go in one statement, so they arrive together and in order.
    pub async fn send(&self, message: &str) -> Result<(), StoreError> {
        let sql = "SELECT pg_notify('planseat', piece) FROM unnest($1) AS piece";
        let chunks = chunks(message);
        let cells = [(&chunks as _, tokio_postgres::types::Type::TEXT_ARRAY)];
        within(SEND_TIMEOUT, self.client.query_typed(sql, &cells)).await.map(drop)
    }
}

impl Drop for Notifier {
    fn drop(&mut self) {
        self.connection.abort();
    }
}

/// Each says how many follow it, which also keeps Postgres from dropping equal ones.
fn chunks(mut message: &str) -> Vec<String> {
    let mut chunks = Vec::new();
    while !message.is_empty() {
        let chunk;
        (chunk, message) = message.split_at(message.floor_char_boundary(CHUNK_BYTES));
        chunks.push(chunk);
    }
    chunks.iter().zip((0..chunks.len()).rev()).map(|(chunk, left)| format!("{left} {chunk}")).collect()
}

/// True once the message is whole.
fn append_chunk(message: &mut String, payload: &str) -> bool {
    payload.split_once(' ').is_some_and(|(left, chunk)| {
        message.push_str(chunk);
        left == "0"
    })
}

#[test]
fn a_long_message_travels_in_chunks_that_fit() {
    let sent = "é 🙂".repeat(5_000);
    let mut received = String::new();
    let whole: Vec<bool> = (chunks(&sent).iter().inspect(|chunk| assert!(chunk.len() < 8_000)))
        .map(|chunk| append_chunk(&mut received, chunk))
        .collect();
    assert_eq!((received, whole), (sent, vec![false, false, false, false, true]));
}
