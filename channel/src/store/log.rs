//! Each plan's append-only log, and its latest checkpoint.

use std::{collections::HashMap, ops::RangeInclusive, sync::Arc};

use planseat_plan::{
    ClientId, Plan, Revision,
    event::{Edit, Entry},
    wire::CallResult,
};
use serde::Deserialize;

use super::{
    append::Append,
    database::run_blocking,
    error::StoreError,
    handle::Store,
    sql::{PlanKey, Record, sql},
};

/// How many entries are read at a time.
pub(super) const PAGE: u64 = 2_000;

pub struct Loaded {
    pub key: PlanKey,
    pub plan: Plan,
    pub checkpoint_bytes: usize,
    /// How much of the log comes after the checkpoint.
    pub log_bytes: usize,
}

impl Loaded {
    pub(super) fn without_checkpoint(self) -> Self {
        Self { plan: Plan::default(), checkpoint_bytes: 0, ..self }
    }
}

impl Store {
    /// Returns once the rows are on disk. Appends to different plans share commits.
    pub async fn append(&self, append: Append) -> Result<(), StoreError> {
        let changes_list = append.summary.is_some();
        self.committer.append(append).await?;
        if changes_list {
            self.notify_list_changed();
        }
        Ok(())
    }

    /// An older checkpoint never replaces a newer one, whichever node is slower.
    pub async fn checkpoint(&self, key: PlanKey, plan: Plan) -> Result<usize, StoreError> {
        let position = plan.position();
        let state = run_blocking(move || {
            let mut state = Plan::CHECKPOINT_FORMAT.as_bytes().to_vec();
            serde_json::to_writer(&mut state, &plan)?;
            Ok(String::from_utf8(state).unwrap_or_default())
        })
        .await?;
        let bytes = state.len();
        let upsert = "INSERT INTO checkpoints VALUES ($1, $2, $3) ON CONFLICT (plan)
            DO UPDATE SET position = $2, state = excluded.state WHERE checkpoints.position <= $2";
        self.write([sql!(upsert, key, position, state)]).await.map(|_| bytes)
    }

    pub async fn load(&self, artifact: &str) -> Result<Option<Loaded>, StoreError> {
        let Some(start) = self.latest_checkpoint(artifact).await? else { return Ok(None) };
        self.replay(artifact, start).await.map(Some)
    }

    /// A checkpoint only saves time, so one that is damaged or from another build is passed over.
    pub(super) async fn latest_checkpoint(&self, artifact: &str) -> Result<Option<Loaded>, StoreError> {
        let query = "SELECT key, state FROM plans LEFT JOIN checkpoints ON plan = key WHERE artifact = $1";
        let found = self.one(sql!(query, artifact), |row| Ok((row.number()?, row.text().ok()))).await?;
        let Some((key, checkpoint)) = found else { return Ok(None) };
        let parse = |state: String| {
            Some((serde_json::from_str(state.strip_prefix(Plan::CHECKPOINT_FORMAT)?).ok()?, state.len()))
        };
        let (plan, checkpoint_bytes) =
            run_blocking(move || Ok(checkpoint.and_then(parse))).await?.unwrap_or_default();
        Ok(Some(Loaded { key: PlanKey(key as i64), plan, checkpoint_bytes, log_bytes: 0 }))
    }

    /// Folds in the rest of the log.
    pub(super) async fn replay(&self, artifact: &str, mut loaded: Loaded) -> Result<Loaded, StoreError> {
        let damaged =
            |cause: &str| StoreError::DamagedPlan { artifact: artifact.into(), cause: cause.into() };
        loop {
            let page = match self.log(loaded.key, loaded.plan.position(), PAGE).await {
                Err(StoreError::Corrupt(cause)) => return Err(damaged(&cause)),
                page => page?,
            };
            let last = page.len() < PAGE as usize;
            let replayed = run_blocking(move || {
                for json in page {
                    loaded.plan.replay(&serde_json::from_str(&json)?);
                    loaded.plan.history().trim();
                    loaded.log_bytes += json.len();
                }
                Ok(loaded)
            });
            loaded = replayed.await.map_err(|_| damaged("an entry of its history is unreadable"))?;
            match loaded.plan.position() {
                0 => return Err(damaged("its history is missing")),
                _ if last => return Ok(loaded),
                _ => {}
            }
        }
    }

    /// The entries that follow a position, as JSON.
    async fn log(&self, plan: PlanKey, after: u64, limit: u64) -> Result<Vec<String>, StoreError> {
        let query = "SELECT position, entry FROM entries WHERE plan = $1 AND position > $2 ORDER BY position LIMIT $3";
        let mut expected = after;
        self.all(sql!(query, plan, after, limit), |row| {
            expected += 1;
            if row.number()? == expected {
                return row.text();
            }
            Err(StoreError::Corrupt(format!("the log has a gap at {expected}")))
        })
        .await
    }

    /// All that other nodes have appended after a position, with each entry's size.
    pub async fn entries_after(
        &self,
        plan: PlanKey,
        position: u64,
    ) -> Result<Vec<(Entry, usize)>, StoreError> {
        // Reading from the entry before tells a plan with no new entries from one that is gone.
        let log = self.log(plan, position.saturating_sub(1), i64::MAX as u64).await?;
        let Some(newer) = log.get(1..) else {
            let exists = self.one(sql!("SELECT key FROM plans WHERE key = $1", plan), Record::number).await?;
            return Err(exists.map_or(StoreError::Deleted, |_| StoreError::Rewound));
        };
        newer.iter().map(|json| Ok((serde_json::from_str(json)?, json.len()))).collect()
    }

    /// Where the logs of these plans end, in a shared store. A deleted plan is left out.
    pub async fn heads(&self, artifacts: &[Arc<str>]) -> Result<HashMap<String, u64>, StoreError> {
        let query = "SELECT artifact, (SELECT max(position) FROM entries WHERE plan = key) FROM plans
                     WHERE artifact IN (SELECT json_array_elements_text($1::text::json))";
        let heads =
            self.all(sql!(query, serde_json::to_string(artifacts)?), |row| Ok((row.text()?, row.number()?)));
        Ok(heads.await?.into_iter().collect())
    }

    /// The edits that produced these revisions.
    pub async fn edits(
        &self,
        plan: PlanKey,
        spans: Vec<RangeInclusive<Revision>>,
    ) -> Result<Vec<Arc<Edit>>, StoreError> {
        let mut edits: Vec<Arc<Edit>> = Vec::new();
        for span in spans {
            let wanted = edits.len() + (span.end().0 - span.start().0 + 1) as usize;
            let mut position = self.position_before(plan, *span.start()).await?;
            let end = self.position_before(plan, *span.end()).await? + 1;
            while position < end {
                let page = self.log(plan, position, PAGE.min(end - position)).await?;
                position += PAGE;
                let entries = run_blocking(move || {
                    page.iter().map(|json| Ok(serde_json::from_str(json)?)).collect::<Result<Vec<Entry>, _>>()
                });
                for entry in entries.await? {
                    edits.extend(entry.edits().filter(|edit| span.contains(&edit.revision)).cloned());
                }
            }
            if edits.len() != wanted {
                return Err(StoreError::Corrupt(format!("the log lacks revisions {span:?}")));
            }
        }
        Ok(edits)
    }

    /// The last position at which the plan was before `revision`. Revisions only grow, so a binary
    /// search spares every commit the upkeep of an index.
    async fn position_before(&self, plan: PlanKey, revision: Revision) -> Result<u64, StoreError> {
        let search = "
            WITH RECURSIVE search (position, step) AS (
                SELECT CAST(0 AS BIGINT), CAST(4294967296 AS BIGINT)
                UNION ALL
                SELECT coalesce((
                    SELECT entries.position FROM entries
                    WHERE plan = $1 AND entries.position = search.position + step AND revision < $2
                ), position), step / 2 FROM search WHERE step > 0
            )
            SELECT max(position) FROM search";
        Ok(self.one(sql!(search, plan, revision.0), Record::number).await?.unwrap_or_default())
    }

    pub async fn entry_at(&self, plan: PlanKey, position: u64) -> Result<Option<Entry>, StoreError> {
        self.one(
            sql!("SELECT entry FROM entries WHERE plan = $1 AND position = $2", plan, position),
            Record::json,
        )
        .await
    }

    /// The entry that this message caused, looking no further back than `position`.
    pub async fn entry_for(
        &self,
        plan: PlanKey,
        position: u64,
        client: &ClientId,
        seq: u64,
    ) -> Result<Option<(Entry, Option<CallResult>)>, StoreError> {
        #[derive(Deserialize)]
        struct Told {
            result: Option<CallResult>,
        }
        let query =
            "SELECT entry FROM entries WHERE plan = $1 AND position >= $2 AND client = $3 AND seq = $4
                     ORDER BY position DESC LIMIT 1";
        self.one(sql!(query, plan, position, &*client.0, seq), |row| {
            let json = row.text()?;
            Ok((serde_json::from_str(&json)?, serde_json::from_str::<Told>(&json)?.result))
        })
        .await
    }
}
