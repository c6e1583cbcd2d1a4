//! An open store. The modules beside this one add the queries.

use std::sync::Arc;

use tokio::sync::watch;

use super::{
    commit::Committer,
    database::{Database, Location},
    error::StoreError,
    postgres::Postgres,
    sql::{Record, Statement},
    sqlite::Sqlite,
};

#[derive(Clone)]
pub struct Store {
    pub(super) database: Database,
    pub(super) committer: Committer,
    /// Counts this process's changes to the list of plans.
    pub(super) listed: watch::Sender<u64>,
}

impl Store {
    pub async fn open(location: &Location) -> Result<Self, StoreError> {
        let database = Database::open(location).await?;
        let listed = watch::Sender::new(crate::clock::now().0);
        Ok(Self { committer: Committer::spawn(database.clone()), database, listed })
    }

    /// Afterwards a SQLite store is whole in its one file.
    pub async fn close(&self) {
        self.database.maintain(Sqlite::empty_wal).await;
    }

    /// The database, if other nodes may be writing to it too.
    pub fn shared(&self) -> Option<Arc<Postgres>> {
        if let Database::Postgres(postgres) = &self.database { Some(postgres.clone()) } else { None }
    }

    pub(super) async fn all<T>(
        &self,
        query: Statement,
        parse: impl FnMut(&mut Record) -> Result<T, StoreError>,
    ) -> Result<Vec<T>, StoreError> {
        self.database.read(query).await?.iter_mut().map(parse).collect()
    }

    pub(super) async fn one<T>(
        &self,
        query: Statement,
        parse: impl FnMut(&mut Record) -> Result<T, StoreError>,
    ) -> Result<Option<T>, StoreError> {
        Ok(self.all(query, parse).await?.pop())
    }

    pub(super) async fn write(
        &self,
        statements: impl Into<Vec<Statement>>,
    ) -> Result<Vec<Record>, StoreError> {
        self.database.write(statements.into()).await
    }
}
