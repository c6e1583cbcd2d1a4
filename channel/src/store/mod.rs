//! Plans, accounts and shares, in SQLite or Postgres.

mod accounts;
mod backup;
mod commit;
mod database;
mod images;
mod log;
mod plans;
mod postgres;
mod schema;
mod shares;
mod sql;
mod sqlite;

pub use accounts::{Account, EVERYONE, Holder};
pub use backup::Inventory;
use commit::Committer;
use database::Database;
pub use database::{Appended, Location};
pub use log::{Append, Loaded, Row};
use planseat_plan::{Code, Refusal};
pub use postgres::{Frequency, Postgres, PostgresUrl};
pub use shares::Holding;
use sql::{Record, Statement, sql};
use tokio::sync::watch;

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the store failed: {0}")]
    Database(String),
    #[error("Postgres failed: {0}")]
    Postgres(String),
    #[error("the store holds something unreadable: {0}")]
    Corrupt(String),
    #[error("the store has format {0}, which only a newer Planseat can open")]
    Newer(i64),
    #[error("there is no Planseat store there")]
    Foreign,
    #[error("the database's URL cannot be used: {0}")]
    BadUrl(String),
    #[error("the database does not answer")]
    Silent,
    #[error("the copy was cut short")]
    CutShort,
    #[error("another writer appended to this plan first")]
    LostRace,
    #[error("this plan was deleted")]
    Deleted,
    #[error("the store has gone back to an earlier state")]
    Rewound,
}

impl StoreError {
    fn unless_current(format: i64) -> Result<(), Self> {
        match format {
            schema::FORMAT => Ok(()),
            newer if newer > schema::FORMAT => Err(Self::Newer(newer)),
            _ => Err(Self::Foreign),
        }
    }
}

impl From<serde_json::Error> for StoreError {
    /// The parser's own words may quote a plan, and this goes into logs.
    fn from(error: serde_json::Error) -> Self {
        Self::Corrupt(format!("{:?} error in JSON at column {}", error.classify(), error.column()))
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        let code = match error {
            StoreError::BadUrl(_) | StoreError::Foreign => Code::InvalidInput,
            StoreError::Deleted => Code::NotFound,
            _ => Code::StoreFailed,
        };
        let refusal = code.because(error.to_string());
        match error {
            StoreError::Newer(_) => refusal.hint("Upgrade Planseat."),
            StoreError::Postgres(_) | StoreError::Silent => {
                refusal.hint("Check that Postgres is up, and its URL.")
            }
            _ => refusal,
        }
    }
}

/// A plan's row number. It is never used twice.
#[derive(Clone, Copy, Debug)]
pub struct PlanKey(i64);

#[derive(Clone)]
pub struct Store {
    database: Database,
    committer: Committer,
    /// Counts this process's changes to the list of plans.
    listed: watch::Sender<u64>,
}

impl Store {
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        let database = Database::open(location).await?;
        let listed = watch::Sender::new(crate::now().0);
        Ok(Self { committer: Committer::spawn(database.clone()), database, listed })
    }

    /// The database, if other nodes may be writing to it too.
    pub fn shared(&self) -> Option<std::sync::Arc<Postgres>> {
        if let Database::Postgres(postgres) = &self.database { Some(postgres.clone()) } else { None }
    }

    /// Made when it is first asked for.
    pub async fn secret(&self) -> Result<[u8; 64], StoreError> {
        loop {
            if let Some(known) = self.setting("secret").await? {
                let bytes = hex::decode(known).ok().and_then(|bytes| bytes.try_into().ok());
                return bytes.ok_or_else(|| StoreError::Corrupt("the secret".into()));
            }
            let fresh = hex::encode(rand::random::<[u8; 64]>());
            self.write([sql!("INSERT INTO settings VALUES ('secret', $1) ON CONFLICT DO NOTHING", fresh)])
                .await?;
        }
    }

    pub async fn setting(&self, name: &str) -> Result<Option<String>, StoreError> {
        self.one(sql!("SELECT value FROM settings WHERE name = $1", name), Record::text).await
    }

    pub async fn set(&self, name: &str, value: &str) -> Result<(), StoreError> {
        let upsert = "INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
        self.write([sql!(upsert, name, value)]).await.map(drop)
    }

    async fn all<T>(
        &self,
        query: Statement,
        parse: impl FnMut(&mut Record) -> Result<T, StoreError>,
    ) -> Result<Vec<T>, StoreError> {
        self.database.read(query).await?.iter_mut().map(parse).collect()
    }

    async fn one<T>(
        &self,
        query: Statement,
        parse: impl FnMut(&mut Record) -> Result<T, StoreError>,
    ) -> Result<Option<T>, StoreError> {
        Ok(self.all(query, parse).await?.pop())
    }

    async fn write(&self, statements: impl Into<Vec<Statement>>) -> Result<Vec<Record>, StoreError> {
        self.database.write(statements.into()).await
    }
}
