//! The little that the store asks of a database. Everything else is SQL that both understand.

use std::{path::PathBuf, sync::Arc};

use tokio::sync::mpsc;

use super::{
    Append, StoreError,
    postgres::{Postgres, PostgresUrl},
    sql::{Record, Statement},
    sqlite::{self, Sqlite},
};

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PostgresUrl>),
}

#[derive(Clone)]
pub enum Database {
    Sqlite(Arc<Sqlite>),
    Postgres(Arc<Postgres>),
}

/// Rows on their way to another store. None says that they are complete; without it, none is kept.
pub type Shipment = Option<Statement>;

/// One result for each append, unless the whole commit fails.
pub type Appended = Result<Vec<Result<(), StoreError>>, StoreError>;

impl Database {
    /// Makes or migrates the tables. A newer store is refused, untouched.
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        Ok(match location {
            Location::Sqlite(path) => Self::Sqlite(Sqlite::open(path)?.into()),
            Location::Postgres(url) => Self::Postgres(Postgres::open(url).await?.into()),
        })
    }

    pub async fn read(&self, query: Statement) -> Result<Vec<Record>, StoreError> {
        match self.clone() {
            Self::Sqlite(sqlite) => off_thread(move || sqlite.read(&query)).await,
            Self::Postgres(postgres) => postgres.read(&query).await,
        }
    }

    /// Runs them in one transaction, and gives the rows that they return.
    pub async fn write(&self, statements: Vec<Statement>) -> Result<Vec<Record>, StoreError> {
        match self.clone() {
            Self::Sqlite(sqlite) => off_thread(move || sqlite.write(&statements)).await,
            Self::Postgres(postgres) => postgres.write(&statements).await,
        }
    }

    /// With `quick`, SQLite commits on this thread: a hand-over would cost more than the commit.
    pub async fn append(&self, appends: Vec<Append>, quick: bool) -> Appended {
        match self {
            Self::Sqlite(sqlite) if quick && sqlite.is_free() => sqlite.append(&appends),
            Self::Sqlite(sqlite) => {
                let sqlite = sqlite.clone();
                off_thread(move || sqlite.append(&appends)).await
            }
            Self::Postgres(postgres) => postgres.append(&appends).await,
        }
    }

    /// Empties every table, and fills it with what arrives, in one transaction.
    pub async fn import(&self, rows: mpsc::Receiver<Shipment>) -> Result<(), StoreError> {
        match self.clone() {
            Self::Sqlite(sqlite) => off_thread(move || sqlite.import(rows)).await,
            Self::Postgres(postgres) => postgres.import(rows).await,
        }
    }
}

impl Location {
    /// Sends every row as of one moment. It changes nothing, and holds up no writer.
    pub async fn export(&self, rows: mpsc::Sender<Shipment>) -> Result<(), StoreError> {
        match self.clone() {
            Self::Sqlite(path) => off_thread(move || sqlite::export(&path, &rows)).await,
            Self::Postgres(url) => Postgres::connect(&url)?.export(&rows).await,
        }
    }
}

pub async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, StoreError> + Send + 'static,
) -> Result<T, StoreError> {
    tokio::task::spawn_blocking(work).await.map_err(|failed| StoreError::Database(failed.to_string()))?
}
