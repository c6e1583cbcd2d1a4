//! How long each end of a connection waits for the other.

use std::time::Duration;

use tokio_postgres::Client;

use crate::store::error::StoreError;

/// For each host of the URL, with the handshake and signing in.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
/// A little longer than the server allows a statement.
pub const QUERY_TIMEOUT: Duration = Duration::from_secs(35);
/// For one statement of a migration or a restore, which may touch a whole table.
pub const BULK_TIMEOUT: Duration = Duration::from_secs(10 * 60);
/// For another node's migration.
pub const MIGRATION_TIMEOUT: Duration = Duration::from_secs(2 * 60);

/// The server lets go of whatever a frozen node holds, well before its neighbours give up waiting.
/// These are no start-up options, which a pooler refuses. Those in the URL's `options` stand.
const SESSION: &str = "
    SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
        ('idle_in_transaction_session_timeout', '3s'), ('lock_timeout', '8s'), ('statement_timeout', '30s'),
        ('tcp_user_timeout', '20s'), ('synchronous_commit', 'on')
    ) AS ours (name, wanted) USING (name) WHERE source <> 'client'";

/// For a transaction that is as long as the store is large, and that waits for this node between statements.
pub const BULK: &str = "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '30s';
                        SET LOCAL idle_in_transaction_session_timeout = '10min';";

pub async fn set_up_session(client: &Client) -> Result<(), tokio_postgres::Error> {
    client.batch_execute(SESSION).await
}

pub async fn within<T, E: Into<StoreError>>(
    limit: Duration,
    work: impl Future<Output = Result<T, E>>,
) -> Result<T, StoreError> {
    tokio::time::timeout(limit, work).await.map_err(|_| StoreError::Timeout)?.map_err(Into::into)
}

pub async fn with_timeout<T>(work: impl Future<Output = Result<T, StoreError>>) -> Result<T, StoreError> {
    within(QUERY_TIMEOUT, work).await
}
