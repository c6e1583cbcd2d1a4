//! A pool of connections to Postgres, and the statements that run on it.

use std::error::Error;

use deadpool_postgres::{GenericClient, Hook, HookError, Manager, Object, Pool, Runtime};
use futures_util::TryStreamExt;
use tokio::time::timeout;
use tokio_postgres::{
    RowStream,
    types::{IsNull, ToSql, Type, to_sql_checked},
};

use super::{
    limits::{CONNECT_TIMEOUT, set_up_session, with_timeout},
    url::PostgresUrl,
};
use crate::store::{
    error::StoreError,
    sql::{Cell, Record, Statement},
};

const CONNECTIONS: usize = 12;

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

pub(super) fn cells(row: &tokio_postgres::Row) -> Result<Vec<Cell>, StoreError> {
    let cell = |(index, column): (usize, &tokio_postgres::Column)| {
        Ok(match *column.type_() {
            Type::INT8 => row.try_get::<_, Option<i64>>(index)?.map_or(Cell::Null, Cell::Integer),
            Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(index)?.into(),
            _ => row.try_get::<_, Option<String>>(index)?.into(),
        })
    };
    row.columns().iter().enumerate().map(cell).collect()
}

pub(super) async fn stream(
    client: &impl GenericClient,
    statement: &Statement,
) -> Result<RowStream, StoreError> {
    Ok(client.query_raw(&client.prepare_cached(statement.sql).await?, &statement.cells).await?)
}

pub async fn run(client: &impl GenericClient, statement: &Statement) -> Result<Vec<Record>, StoreError> {
    let rows: Vec<_> = stream(client, statement).await?.try_collect().await?;
    rows.iter().map(|row| cells(row).map(Record::from)).collect()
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
        let set_up = Hook::async_fn(|client, _| {
            Box::pin(async {
                let done = timeout(CONNECT_TIMEOUT, set_up_session(client)).await;
                done.map_err(|late| HookError::message(late.to_string()))?.map_err(HookError::Backend)
            })
        });
        let pool = Pool::builder(Manager::new(url.config.clone(), url.tls.clone()))
            .max_size(CONNECTIONS)
            .runtime(Runtime::Tokio1)
            .create_timeout(Some(url.connect_timeout()))
            .post_create(set_up);
        Ok(Self {
            pool: pool.build().map_err(|error| StoreError::Postgres(error.to_string()))?,
            url: url.clone(),
        })
    }

    pub async fn open(url: &PostgresUrl) -> Result<Self, StoreError> {
        let postgres = Self::connect(url)?;
        postgres.migrate().await.map(|()| postgres)
    }

    pub(super) async fn client(&self) -> Result<Object, StoreError> {
        Ok(self.pool.get().await?)
    }

    pub(super) async fn acquire(&self) -> Result<PooledConnection, StoreError> {
        Ok(PooledConnection(Some(self.client().await?)))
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
}
