//! LISTEN and NOTIFY, on a connection that never holds a transaction.

use std::time::Duration;

use tokio::{sync::mpsc, task::JoinHandle, time::timeout};
use tokio_postgres::{AsyncMessage, Client};

use super::{Postgres, in_time};
use crate::store::StoreError;

/// A payload must be under 8,000 bytes, with its number.
const PIECE_BYTES: usize = 7_900;
const SEND_WITHIN: Duration = Duration::from_secs(10);

/// Messages of any length, from each node to all the others. Nothing is kept for a node that is not
/// tuned in.
pub struct Frequency {
    client: Client,
    connection: JoinHandle<()>,
}

impl Postgres {
    /// The messages end when the connection does.
    pub async fn tune_in(&self) -> Result<(Frequency, mpsc::UnboundedReceiver<String>), StoreError> {
        in_time(async {
            let (client, mut connection) = self.url.config.connect(self.url.tls.clone()).await?;
            let (heard, messages) = mpsc::unbounded_channel();
            let connection = tokio::spawn(async move {
                let mut message = String::new();
                while let Some(Ok(event)) = std::future::poll_fn(|task| connection.poll_message(task)).await {
                    if let AsyncMessage::Notification(notice) = event
                        && join_piece(&mut message, notice.payload())
                    {
                        let _ = heard.send(std::mem::take(&mut message));
                    }
                }
            });
            let frequency = Frequency { client, connection };
            frequency.client.batch_execute("SET synchronous_commit = off; LISTEN planseat").await?;
            Ok((frequency, messages))
        })
        .await
    }
}

impl Frequency {
    /// The pieces go in one statement, so they arrive together and in order.
    pub async fn send(&self, message: &str) -> Result<(), StoreError> {
        let sql = "SELECT pg_notify('planseat', piece) FROM unnest($1) AS piece";
        let pieces = pieces(message);
        let cells = [(&pieces as _, tokio_postgres::types::Type::TEXT_ARRAY)];
        timeout(SEND_WITHIN, self.client.query_typed(sql, &cells))
            .await
            .map_err(|_| StoreError::Silent)??;
        Ok(())
    }
}

impl Drop for Frequency {
    fn drop(&mut self) {
        self.connection.abort();
    }
}

/// Each says how many follow it, which also keeps Postgres from dropping equal ones.
fn pieces(mut message: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    while !message.is_empty() {
        let piece;
        (piece, message) = message.split_at(message.floor_char_boundary(PIECE_BYTES));
        pieces.push(piece);
    }
    pieces.iter().zip((0..pieces.len()).rev()).map(|(piece, left)| format!("{left} {piece}")).collect()
}

/// True once the message is whole.
fn join_piece(message: &mut String, payload: &str) -> bool {
    payload.split_once(' ').is_some_and(|(left, piece)| {
        message.push_str(piece);
        left == "0"
    })
}

#[test]
fn a_long_message_travels_in_pieces_that_fit() {
    let sent = "é 🙂".repeat(5_000);
    let mut heard = String::new();
    let whole: Vec<bool> = (pieces(&sent).iter().inspect(|piece| assert!(piece.len() < 8_000)))
        .map(|piece| join_piece(&mut heard, piece))
        .collect();
    assert_eq!((heard, whole), (sent, vec![false, false, false, false, true]));
}
