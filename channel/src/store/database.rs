//! The little that the store asks of a database. Everything else is SQL that both understand.

use std::{path::PathBuf, sync::Arc};

use tokio::sync::mpsc;

use super::{
    append::{Append, AppendResults},
    error::StoreError,
    postgres::{Postgres, PostgresUrl},
    sql::{Exported, Record, Statement},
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

impl Database {
    /// Makes or migrates the tables. A newer store is refused, untouched.
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        Ok(match location {
            Location::Sqlite(path) => Self::Sqlite(Sqlite::open(path).map_err(sqlite::in_file(path))?.into()),
            Location::Postgres(url) => Self::Postgres(Postgres::open(url).await?.into()),
        })
    }

    pub async fn read(&self, query: Statement) -> Result<Vec<Record>, StoreError> {
        match self.clone() {
            Self::Sqlite(sqlite) => run_blocking(move || sqlite.read(&query)).await,
            Self::Postgres(postgres) => postgres.read(&query).await,
        }
    }

    /// Runs them in one transaction, and gives the rows that they return.
    pub async fn write(&self, statements: Vec<Statement>) -> Result<Vec<Record>, StoreError> {
        match self.clone() {
            Self::Sqlite(sqlite) => run_blocking(move || sqlite.write(&statements)).await,
            Self::Postgres(postgres) => postgres.write(&statements).await,
        }
    }

    /// With `quick`, SQLite commits on this thread: a hand-over would cost more than the commit.
    pub async fn append(&self, appends: Vec<Append>, quick: bool) -> AppendResults {
        match self {
            Self::Sqlite(sqlite) if quick && sqlite.is_free() => sqlite.append(&appends),
            Self::Sqlite(sqlite) => {
                let sqlite = sqlite.clone();
                run_blocking(move || sqlite.append(&appends)).await
            }
            Self::Postgres(postgres) => postgres.append(&appends).await,
        }
    }

    /// Upkeep that PostgreSQL does by itself. If it fails, nothing is lost.
    pub async fn maintain(&self, work: fn(&Sqlite) -> Result<(), StoreError>) {
        if let Self::Sqlite(sqlite) = self.clone()
            && let Err(error) = run_blocking(move || work(&sqlite)).await
        {
            tracing::warn!(%error, "the store's file was not tidied");
        }
    }

    /// Empties every table, and fills it with what arrives, in one transaction.
    /// Rows of an older format are migrated, unless this is a SQLite file that `is_backup`.
    pub async fn import(&self, rows: mpsc::Receiver<Exported>, is_backup: bool) -> Result<(), StoreError> {
        match self.clone() {
            Self::Sqlite(sqlite) => run_blocking(move || sqlite.import(rows, is_backup)).await,
            Self::Postgres(postgres) => postgres.import(rows).await,
        }
    }
}

impl Location {
    /// Sends every row as of one moment. It changes nothing, and holds up no writer. Gives their format.
    pub async fn export(&self, rows: mpsc::Sender<Exported>) -> Result<i64, StoreError> {
        match self.clone() {
            Self::Sqlite(path) => run_blocking(move || sqlite::export(&path, &rows)).await,
            Self::Postgres(url) => Postgres::connect(&url)?.export(&rows).await,
        }
    }
}

pub async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, StoreError> + Send + 'static,
) -> Result<T, StoreError> {
    tokio::task::spawn_blocking(work).await.map_err(|failed| StoreError::Database(failed.to_string()))?
}
