//! The migration's statements on SQLite.

use std::path::Path;

use rusqlite::{Connection, params};

use super::{OLD_FORMAT, log::Transaction};
use crate::store::{
    error::StoreError,
    sql::{PlanKey, Record, Statement},
    sqlite::run_all,
};

impl Transaction for Connection {
    const READ_ENTRIES: &str = "SELECT CAST(entry AS BLOB) FROM entries WHERE plan = $1 AND position BETWEEN $2 AND $3 ORDER BY position";

    fn run(&self, statement: Statement) -> Result<Vec<Record>, StoreError> {
        run_all(self, &[statement])
    }

    fn rewrite(&self, plan: PlanKey, first: u64, entries: &[String]) -> Result<(), StoreError> {
        let mut update =
            self.prepare_cached("UPDATE entries SET entry = ? WHERE plan = ? AND position = ?")?;
        for (position, entry) in (first as i64..).zip(entries) {
            update.execute(params![entry, plan.0, position])?;
        }
        Ok(())
    }
}

/// For a backup that was filled with an old store's rows. The version that wrote them can restore it too.
pub fn mark_as_old(backup: &Path) -> Result<(), StoreError> {
    let rename = format!("ALTER TABLE entries RENAME TO log; PRAGMA user_version = {OLD_FORMAT}");
    Ok(Connection::open(backup)?.execute_batch(&rename)?)
}
