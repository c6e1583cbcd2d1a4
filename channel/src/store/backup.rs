//! Copies a whole store. A backup is itself a store, in one SQLite file.

use std::path::Path;

use planseat_plan::{Code, Refusal};
use serde::Serialize;
use tokio::sync::mpsc;

use super::{
    database::{Database, Location},
    error::StoreError,
    migrate::{self, OLD_FORMAT},
    sql::sql,
    sqlite::Sqlite,
};

const ROWS_IN_FLIGHT: usize = 32;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Inventory {
    pub plans: u64,
    pub users: u64,
    /// The plans whose logs were copied as they are, but cannot be read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<String>,
}

impl Location {
    /// Safe while the store is in use. `file` must be empty, and gets the store's format.
    pub async fn back_up(&self, file: &Path) -> Result<Inventory, Refusal> {
        let target = Database::open(&Self::Sqlite(file.into())).await?;
        let format = self.copy_to(&target, true, Refusal::from).await?;
        let mut copied = inventory(&target).await?;
        drop(target);
        if format == OLD_FORMAT {
            migrate::mark_as_old(file)?;
        } else {
            copied.damaged = self.damaged_plans().await?;
        }
        Sqlite::seal(file)?;
        Ok(copied)
    }

    /// All or nothing. Without `replace`, a store that holds any plan or user is refused.
    pub async fn restore(&self, file: &Path, replace: bool) -> Result<Inventory, Refusal> {
        let target = Database::open(self).await?;
        let held = inventory(&target).await?;
        if !replace && held != Inventory::default() {
            return Err(Code::FileExists
                .because(format!("the store already holds {} plans and {} users", held.plans, held.users))
                .hint("Restore into an empty store, or pass --replace to lose what this one holds."));
        }
        let unreadable = |error| match error {
            StoreError::Database(cause)
            | StoreError::DamagedFile(cause)
            | StoreError::Inaccessible(cause) => Code::InvalidInput
                .because(format!("cannot read {} as a backup: {cause}", file.display()))
                .hint("Give a file that `planseat backup` wrote."),
            other => other.into(),
        };
        Self::Sqlite(file.into()).copy_to(&target, false, unreadable).await?;
        Ok(inventory(&target).await?)
    }

    /// Gives this store's format.
    async fn copy_to(
        &self,
        target: &Database,
        is_backup: bool,
        unreadable: impl FnOnce(StoreError) -> Refusal,
    ) -> Result<i64, Refusal> {
        let (sender, rows) = mpsc::channel(ROWS_IN_FLIGHT);
        match tokio::join!(self.export(sender), target.import(rows, is_backup)) {
            (Ok(format), Ok(())) => Ok(format),
            // One end only saw the other stop.
            (Ok(_) | Err(StoreError::CopyInterrupted), Err(cause)) => Err(cause.into()),
            (Err(cause), _) => Err(unreadable(cause)),
        }
    }
}

async fn inventory(database: &Database) -> Result<Inventory, StoreError> {
    let query = sql!("SELECT (SELECT count(*) FROM plans), (SELECT count(*) FROM accounts)");
    let mut counts = database.read(query).await?.pop().ok_or(StoreError::NotAStore)?;
    Ok(Inventory { plans: counts.number()?, users: counts.number()?, damaged: Vec::new() })
}
