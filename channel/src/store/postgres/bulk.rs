//! The work that is as long as the store is large: migrating and copying it. Each of its steps has a time limit.

use std::time::Duration;

use deadpool_postgres::{GenericClient, Object};
use futures_util::TryStreamExt;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use super::{
    limits::{BULK, BULK_TIMEOUT, MIGRATION_TIMEOUT, QUERY_TIMEOUT, with_timeout, within},
    pool::{Postgres, cells, run, stream},
};
use crate::store::{
    error::StoreError,
    migrate::{self, OLD_FORMAT},
    schema::{Dialect, FORMAT, TABLES, check_format},
    sql::{Exported, Statement, sql},
};

const DIALECT: Dialect = Dialect { bytes: "BYTEA", bytewise: "COLLATE \"C\"" };
/// The advisory lock under which one node migrates while the others wait.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"planseat");
const LOCK_POLL: Duration = Duration::from_millis(100);

impl Postgres {
    /// The connection is not one of the pool's, so that a failure ends the transaction with it.
    async fn begin(&self, mode: &str) -> Result<Object, StoreError> {
        let client = Self::connect(&self.url)?.client().await?;
        within(QUERY_TIMEOUT, client.batch_execute(&format!("BEGIN {mode}; {BULK}"))).await?;
        Ok(client)
    }

    pub async fn migrate(&self) -> Result<(), StoreError> {
        if DIALECT.migration(format(&self.client().await?).await?)?.is_empty() {
            return Ok(());
        }
        let client = self.begin("").await?;
        lock_for_migration(&client).await?;
        let found = format(&client).await?;
        let migration = DIALECT.migration(found)?;
        if !migration.is_empty() {
            let mark = "CREATE TABLE IF NOT EXISTS planseat_format (number BIGINT NOT NULL);
                        DELETE FROM planseat_format; INSERT INTO planseat_format VALUES";
            within(QUERY_TIMEOUT, client.batch_execute(&format!("{migration} {mark} ({FORMAT})"))).await?;
        }
        commit(client, found).await
    }

    pub async fn export(&self, rows: &mpsc::Sender<Exported>) -> Result<i64, StoreError> {
        let snapshot = self.begin("ISOLATION LEVEL REPEATABLE READ, READ ONLY").await?;
        let format = format(&snapshot).await?;
        check_format(format)?;
        for table in &TABLES {
            let select = sql!(migrate::select_in(format, table.select));
            let mut found = std::pin::pin!(with_timeout(stream(&snapshot, &select)).await?);
            while let Some(row) = within(QUERY_TIMEOUT, found.try_next()).await? {
                let row = Statement { sql: table.insert, cells: cells(&row)? };
                rows.send(Exported::Row(row)).await.map_err(|_| StoreError::CopyInterrupted)?;
            }
        }
        rows.send(Exported::End { format }).await.map_err(|_| StoreError::CopyInterrupted)?;
        Ok(format)
    }

    pub async fn import(&self, mut rows: mpsc::Receiver<Exported>) -> Result<(), StoreError> {
        let client = self.begin("").await?;
        for table in TABLES.iter().rev() {
            in_bulk(client.batch_execute(table.clear)).await?;
        }
        loop {
            match rows.recv().await.ok_or(StoreError::CopyInterrupted)? {
                Exported::Row(row) => with_timeout(run(&client, &row)).await?,
                Exported::End { format } => return commit(client, format).await,
            };
        }
    }
}

pub async fn in_bulk<T, E: Into<StoreError>>(
    statement: impl Future<Output = Result<T, E>>,
) -> Result<T, StoreError> {
    within(BULK_TIMEOUT, statement).await
}

async fn format(client: &impl GenericClient) -> Result<i64, StoreError> {
    // A query of the catalog's table sees what another node has just committed; a look-up may not.
    let marked =
        "SELECT FROM pg_tables WHERE tablename = 'planseat_format' AND schemaname = current_schema()";
    with_timeout(async {
        if client.query_opt(marked, &[]).await?.is_none() {
            return Ok(0);
        }
        Ok(client.query_one("SELECT number FROM planseat_format", &[]).await?.try_get(0)?)
    })
    .await
}

async fn lock_for_migration(client: &Object) -> Result<(), StoreError> {
    let try_lock = async || -> Result<bool, StoreError> {
        let locking = client.query_one("SELECT pg_try_advisory_xact_lock($1)", &[&MIGRATION_LOCK]);
        Ok(within(QUERY_TIMEOUT, locking).await?.try_get(0)?)
    };
    if try_lock().await? {
        return Ok(());
    }
    tracing::info!("waiting for another node to migrate the store");
    let deadline = Instant::now() + MIGRATION_TIMEOUT;
    while Instant::now() < deadline {
        sleep(LOCK_POLL).await;
        if try_lock().await? {
            return Ok(());
        }
    }
    Err(StoreError::Postgres(
        "another node is still migrating the store; try again once it has started".into(),
    ))
}

/// Ends a transaction that has found or written rows of this format.
async fn commit(client: Object, format: i64) -> Result<(), StoreError> {
    if format == OLD_FORMAT {
        return migrate::commit_converted(client).await;
    }
    in_bulk(client.batch_execute("COMMIT")).await
}
