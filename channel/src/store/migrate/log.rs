//! Rewrites every plan's log, a page at a time, inside the caller's transaction.

use planseat_plan::Plan;

use super::{
    convert::{Converter, corrupt},
    old,
};
use crate::store::{
    append::Row,
    error::StoreError,
    sql::{PlanKey, Record, Statement, sql},
};

/// How many entries are in memory at a time.
const PAGE: u64 = 256;

/// An open transaction of either database.
pub trait Transaction {
    /// Selects, as bytes and in order, the entries of plan `$1` with positions from `$2` to `$3`.
    const READ_ENTRIES: &str;

    fn run(&self, statement: Statement) -> Result<Vec<Record>, StoreError>;

    /// Puts these in place of the entries from position `first` on.
    fn rewrite(&self, plan: PlanKey, first: u64, entries: &[String]) -> Result<(), StoreError>;
}

/// A plan that cannot be read keeps its old rows and its checkpoint, and fails when it is opened.
pub fn convert_logs(transaction: &impl Transaction) -> Result<(), StoreError> {
    let plans = "SELECT key, artifact, coalesce((SELECT max(position) FROM entries WHERE plan = key), 0)
                 FROM plans ORDER BY key";
    for mut row in transaction.run(sql!(plans))? {
        let (key, artifact, last) = (PlanKey(row.number()? as i64), row.text()?, row.number()?);
        transaction.run(sql!("SAVEPOINT one_plan"))?;
        match convert_log(transaction, key, last) {
            Err(error @ StoreError::Corrupt(_)) => {
                tracing::warn!(artifact, %error, "a plan could not be migrated, and is left as it was");
                transaction.run(sql!("ROLLBACK TO one_plan"))?;
            }
            other => other?,
        }
        transaction.run(sql!("RELEASE one_plan"))?;
    }
    Ok(())
}

fn convert_log<T: Transaction>(transaction: &T, key: PlanKey, last: u64) -> Result<(), StoreError> {
    let (mut converter, mut plan) = (Converter::default(), Plan::default());
    loop {
        let (first, end) = (plan.position() + 1, last.min(plan.position() + PAGE));
        let mut entries = Vec::new();
        for mut row in transaction.run(sql!(T::READ_ENTRIES, key, first, end))? {
            let old: old::Entry = serde_json::from_slice(&row.bytes()?)?;
            let entry = converter.convert(&old)?;
            plan.replay(&entry);
            plan.history().trim();
            entries.push(Row::of(&entry, old.result.as_ref())?.json);
        }
        if entries.is_empty() || plan.position() != end {
            return Err(corrupt("the log has a gap"));
        }
        transaction.rewrite(key, first, &entries)?;
        if end == last {
            break;
        }
    }
    let summary = serde_json::to_string(&plan.summary(&[]))?;
    transaction.run(sql!(
        "UPDATE plans SET summary = $2, summarized = $3 WHERE key = $1",
        key,
        summary,
        last
    ))?;
    transaction.run(sql!("DELETE FROM checkpoints WHERE plan = $1", key)).map(drop)
}
