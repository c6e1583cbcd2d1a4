//! A group commit as one statement, so that no lock is ever held while Postgres waits for a node.

use super::{limits::with_timeout, pool::Postgres};
use crate::store::{
    append::{Append, AppendResults},
    error::StoreError,
};

/// An append must follow an entry, so a log has no gaps, and whoever gets an append's first position has the rest. Locks are taken in
/// the order of the plans' keys, which keeps nodes from deadlocking.
const APPEND: &str = "
    WITH offered (plan, position, revision, client, seq, entry, leads) AS (
        SELECT * FROM unnest($1::int8[], $2::int8[], $3::int8[], $4::text[], $5::int8[], $6::text[], $7::bool[])
    ), won AS (
        INSERT INTO entries SELECT plan, position, revision, client, seq, entry FROM offered
        WHERE leads AND (SELECT true FROM entries WHERE plan = offered.plan AND position = offered.position - 1)
        ORDER BY plan ON CONFLICT DO NOTHING RETURNING plan
    ), rest AS (
        INSERT INTO entries SELECT plan, position, revision, client, seq, entry FROM offered
        WHERE NOT leads AND plan IN (SELECT plan FROM won)
    ), summaries AS (
        UPDATE plans SET summary = fresh.summary, summarized = fresh.position
        FROM unnest($8::int8[], $9::int8[], $10::text[]) AS fresh (plan, position, summary)
        WHERE key = ANY (ARRAY(SELECT key FROM plans WHERE key = ANY ($8) ORDER BY key FOR NO KEY UPDATE))
            AND key = fresh.plan AND summarized <= fresh.position
            AND (key IN (SELECT plan FROM won) OR key <> ALL ($1))
    )
    SELECT plan FROM won";

impl Postgres {
    pub async fn append(&self, appends: &[Append]) -> AppendResults {
        let mut log: (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) = Default::default();
        let mut summaries: (Vec<_>, Vec<_>, Vec<_>) = Default::default();
        for append in appends {
            log.extend((append.position..).zip(&append.rows).map(|(position, row)| {
                let (revision, leads) = (row.revision.0 as i64, position == append.position);
                (append.plan.0, position as i64, revision, row.client(), row.seq(), &row.json, leads)
            }));
            if let Some(summary) = &append.summary {
                summaries.extend([(append.plan.0, append.last_position(), serde_json::to_string(summary)?)]);
            }
        }
        let won = with_timeout(async {
            let mut connection = self.acquire().await?;
            let client = connection.client()?;
            let ((a, b, c, d, e, f, g), (h, i, j)) = (&log, &summaries);
            let rows =
                client.query(&client.prepare_cached(APPEND).await?, &[a, b, c, d, e, f, g, h, i, j]).await?;
            connection.release(rows.iter().map(|row| row.try_get(0)).collect::<Result<Vec<i64>, _>>()?)
        })
        .await?;
        let lost = |append: &Append| !append.rows.is_empty() && !won.contains(&append.plan.0);
        Ok(appends
            .iter()
            .map(|append| if lost(append) { Err(StoreError::LostRace) } else { Ok(()) })
            .collect())
    }
}
