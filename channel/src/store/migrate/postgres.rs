//! The migration's statements on Postgres.

use deadpool_postgres::Object;
use tokio::runtime::Handle;

use super::log::{Transaction, convert_logs};
use crate::store::{
    database::run_blocking,
    error::StoreError,
    postgres::{self, in_bulk},
    sql::{PlanKey, Record, Statement},
};

/// Converts the logs in the transaction that `client` has open, on a thread that may block, and commits.
pub async fn commit_converted(client: Object) -> Result<(), StoreError> {
    let runtime = Handle::current();
    run_blocking(move || {
        let transaction = Blocking { client, runtime };
        convert_logs(&transaction)?;
        transaction.runtime.block_on(in_bulk(transaction.client.batch_execute("COMMIT")))
    })
    .await
}

struct Blocking {
    client: Object,
    runtime: Handle,
}

impl Transaction for Blocking {
    const READ_ENTRIES: &str = "SELECT convert_to(entry, 'UTF8') FROM entries
                                WHERE plan = $1 AND position BETWEEN $2 AND $3 ORDER BY position";

    fn run(&self, statement: Statement) -> Result<Vec<Record>, StoreError> {
        self.runtime.block_on(in_bulk(postgres::run(&self.client, &statement)))
    }

    fn rewrite(&self, plan: PlanKey, first: u64, entries: &[String]) -> Result<(), StoreError> {
        let update = "UPDATE entries SET entry = ($4::text[])[position - $2 + 1]
                      WHERE plan = $1 AND position >= $2::int8 AND position < $3";
        let (first, end) = (first as i64, first as i64 + entries.len() as i64);
        self.runtime.block_on(in_bulk(self.client.execute(update, &[&plan.0, &first, &end, &entries])))?;
        Ok(())
    }
}
