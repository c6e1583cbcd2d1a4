//! A pool of connections to Postgres, and the statements that run on it.

use std::{error::Error, time::Duration};

use deadpool_postgres::{GenericClient, Manager, Object, Pool};
use futures_util::TryStreamExt;
use tokio::sync::mpsc;
use tokio_postgres::{
    IsolationLevel, RowStream,
    types::{IsNull, ToSql, Type, to_sql_checked},
};

use super::url::PostgresUrl;
use crate::store::{
    error::StoreError,
    migrate::{self, OLD_FORMAT},
    schema::{Dialect, FORMAT, TABLES, check_format},
    sql::{Cell, Exported, Record, Statement, sql},
};

const DIALECT: Dialect = Dialect { bytes: "BYTEA", bytewise: "COLLATE \"C\"" };
const CONNECTIONS: usize = 12;
/// A little longer than the server allows a statement.
const QUERY_TIMEOUT: Duration = Duration::from_secs(35);
/// The advisory lock under which one node migrates while the others wait.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"planseat");
/// For work that is as long as the store is large.
const NO_TIMEOUTS: &str = "SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0;";

impl ToSql for Cell {
    fn to_sql(&self, kind: &Type, out: &mut bytes::BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => text.to_sql_checked(kind, out),
            Self::Bytes(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

fn cells(row: &tokio_postgres::Row) -> Result<Vec<Cell>, StoreError> {
    let cell = |(index, column): (usize, &tokio_postgres::Column)| {
        Ok(match *column.type_() {
            Type::INT8 => row.try_get::<_, Option<i64>>(index)?.map_or(Cell::Null, Cell::Integer),
            Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(index)?.into(),
            _ => row.try_get::<_, Option<String>>(index)?.into(),
        })
    };
    row.columns().iter().enumerate().map(cell).collect()
}

async fn stream(client: &impl GenericClient, statement: &Statement) -> Result<RowStream, StoreError> {
    Ok(client.query_raw(&client.prepare_cached(statement.sql).await?, &statement.cells).await?)
}

pub async fn run(client: &impl GenericClient, statement: &Statement) -> Result<Vec<Record>, StoreError> {
    let rows: Vec<_> = stream(client, statement).await?.try_collect().await?;
    rows.iter().map(|row| cells(row).map(Record::from)).collect()
}

async fn format(client: &impl GenericClient) -> Result<i64, StoreError> {
    // A query of the catalog's table sees what another node has just committed; a look-up may not.
    let marked =
        "SELECT FROM pg_tables WHERE tablename = 'planseat_format' AND schemaname = current_schema()";
    if client.query_opt(marked, &[]).await?.is_none() {
        return Ok(0);
    }
    Ok(client.query_one("SELECT number FROM planseat_format", &[]).await?.try_get(0)?)
}

pub(super) async fn with_timeout<T>(
    work: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    tokio::time::timeout(QUERY_TIMEOUT, work).await.unwrap_or(Err(StoreError::Timeout))
}

/// It goes back to the pool only once its work has ended, since it may otherwise be stuck.
pub(super) struct PooledConnection(Option<Object>);

impl PooledConnection {
    pub(super) fn client(&mut self) -> Result<&mut Object, StoreError> {
        self.0.as_mut().ok_or(StoreError::Timeout)
    }

    pub(super) fn release<T>(mut self, result: T) -> Result<T, StoreError> {
        self.0 = None;
        Ok(result)
    }
}

impl Drop for PooledConnection {
    fn drop(&mut self) {
        drop(self.0.take().map(Object::take));
    }
}

pub struct Postgres {
    pool: Pool,
    pub(super) url: PostgresUrl,
}

impl Postgres {
    /// Connects when it is first used.
    pub fn connect(url: &PostgresUrl) -> Result<Self, StoreError> {
        let pool = Pool::builder(Manager::new(url.config.clone(), url.tls.clone())).max_size(CONNECTIONS);
        Ok(Self {
            pool: pool.build().map_err(|error| StoreError::Postgres(error.to_string()))?,
            url: url.clone(),
        })
    }

    pub async fn open(url: &PostgresUrl) -> Result<Self, StoreError> {
        let postgres = Self::connect(url)?;
        // On any failure the pool is dropped, which ends the transaction with its connection.
        let client = with_timeout(async { Ok(postgres.pool.get().await?) }).await?;
        client
            .batch_execute(&format!("BEGIN; {NO_TIMEOUTS} SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
            .await?;
        let found = format(&client).await?;
        let migration = DIALECT.migration(found)?;
        if !migration.is_empty() {
            let mark = "CREATE TABLE IF NOT EXISTS planseat_format (number BIGINT NOT NULL);
                        DELETE FROM planseat_format; INSERT INTO planseat_format VALUES";
            client.batch_execute(&format!("{migration} {mark} ({FORMAT})")).await?;
        }
        commit(client, found).await?;
        Ok(postgres)
    }

    pub(super) async fn acquire(&self) -> Result<PooledConnection, StoreError> {
        Ok(PooledConnection(Some(self.pool.get().await?)))
    }

    pub async fn read(&self, query: &Statement) -> Result<Vec<Record>, StoreError> {
        with_timeout(async {
            let mut connection = self.acquire().await?;
            let records = run(connection.client()?, query).await?;
            connection.release(records)
        })
        .await
    }

    pub async fn write(&self, statements: &[Statement]) -> Result<Vec<Record>, StoreError> {
        with_timeout(async {
            let mut connection = self.acquire().await?;
            let transaction = connection.client()?.transaction().await?;
            let mut records = Vec::new();
            for statement in statements {
                records.extend(run(&transaction, statement).await?);
            }
            transaction.commit().await?;
            connection.release(records)
        })
        .await
    }

    pub async fn export(&self, rows: &mpsc::Sender<Exported>) -> Result<i64, StoreError> {
        let mut client = self.pool.get().await?;
        let snapshot = client.build_transaction().isolation_level(IsolationLevel::RepeatableRead);
        let snapshot = snapshot.read_only(true).start().await?;
        snapshot.batch_execute(&copy_settings()).await?;
        let format = format(&snapshot).await?;
        check_format(format)?;
        for table in &TABLES {
            let select = sql!(migrate::select_in(format, table.select));
            let mut found = std::pin::pin!(stream(&snapshot, &select).await?);
            while let Some(row) = found.try_next().await? {
                let row = Statement { sql: table.insert, cells: cells(&row)? };
                rows.send(Exported::Row(row)).await.map_err(|_| StoreError::CopyInterrupted)?;
            }
        }
        rows.send(Exported::End { format }).await.map_err(|_| StoreError::CopyInterrupted)?;
        Ok(format)
    }

    pub async fn import(&self, mut rows: mpsc::Receiver<Exported>) -> Result<(), StoreError> {
        // It has a pool of its own, so that a failure ends the transaction with its connection.
        let client = Self::connect(&self.url)?.pool.get().await?;
        client.batch_execute(&format!("BEGIN; {}", copy_settings())).await?;
        for table in TABLES.iter().rev() {
            client.batch_execute(table.clear).await?;
        }
        loop {
            match rows.recv().await.ok_or(StoreError::CopyInterrupted)? {
                Exported::Row(row) => run(&client, &row).await?,
                Exported::End { format } => return commit(client, format).await,
            };
        }
    }
}

/// Ends a transaction that has found or written rows of this format.
async fn commit(client: Object, format: i64) -> Result<(), StoreError> {
    if format == OLD_FORMAT {
        client.batch_execute(&copy_settings()).await?;
        return migrate::commit_converted(client).await;
    }
    Ok(client.batch_execute("COMMIT").await?)
}

/// A copy also waits for its other end, and a migration for this node.
fn copy_settings() -> String {
    format!("{NO_TIMEOUTS} SET LOCAL idle_in_transaction_session_timeout = '10min'")
}
