//! Each plan's append-only log, with its latest checkpoint and its summary.

mod commit;
mod sqlite;

use std::{ops::RangeInclusive, path::Path, sync::Arc};

use commit::Committer;
use planseat_plan::{ClientId, Code, Edit, Entry, Plan, Refusal, Revision, wire::Summary};
use sqlite::Sqlite;
use tokio::sync::watch;

#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the store failed: {0}")]
    Database(String),
    #[error("the store holds something unreadable: {0}")]
    Corrupt(String),
    #[error("the store has format {0}, which only a newer Planseat can open")]
    Newer(i64),
    #[error("another writer appended to this plan first")]
    LostRace,
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Corrupt(error.to_string())
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Code::StoreFailed.because(error.to_string())
    }
}

/// A plan's row number.
#[derive(Clone, Copy, Debug)]
pub struct PlanKey(i64);

/// An entry, ready to be written.
pub struct Row {
    revision: Revision,
    message: Option<(ClientId, u64)>,
    json: String,
}

impl Row {
    pub fn of(entry: &Entry) -> Result<Self, StoreError> {
        let message = entry.message.as_ref().map(|message| (message.client.clone(), message.seq));
        Ok(Self { revision: entry.revision, message, json: serde_json::to_string(entry)? })
    }

    pub fn bytes(&self) -> usize {
        self.json.len()
    }
}

pub struct Append {
    pub plan: PlanKey,
    /// The position of the first row. If it is taken, nothing is written.
    pub position: u64,
    pub rows: Vec<Row>,
    pub summary: Option<Summary>,
}

pub struct Loaded {
    pub key: PlanKey,
    pub plan: Plan,
    pub checkpoint_bytes: usize,
    /// How much of the log comes after the checkpoint.
    pub log_bytes: usize,
}

#[derive(Clone)]
pub struct Store {
    database: Arc<Sqlite>,
    committer: Committer,
    /// Counts changes to the list of plans.
    listed: watch::Sender<u64>,
}

impl Store {
    /// Also gives the store's secret, made when it was first opened.
    pub fn open(path: &Path) -> Result<(Self, [u8; 64]), StoreError> {
        let (database, secret) = Sqlite::open(path)?;
        let database = Arc::new(database);
        let listed = watch::Sender::new(crate::now().0);
        Ok((Self { committer: Committer::spawn(database.clone()), database, listed }, secret))
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Sqlite) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, StoreError> {
        off_thread(self.database.clone(), work).await
    }

    /// Returns once the rows are on disk. Appends to different plans share commits.
    pub async fn append(&self, append: Append) -> Result<(), StoreError> {
        let relists = append.summary.is_some();
        self.committer.append(append).await?;
        if relists {
            self.relist();
        }
        Ok(())
    }

    pub async fn create(&self, artifact: String, first: Row, summary: Summary) -> Result<(), StoreError> {
        self.run(move |database| database.create(&artifact, first, summary)).await.inspect(|()| self.relist())
    }

    pub async fn delete(&self, plan: PlanKey) -> Result<(), StoreError> {
        self.run(move |database| database.delete(plan)).await.inspect(|()| self.relist())
    }

    pub async fn checkpoint(&self, key: PlanKey, plan: Plan) -> Result<usize, StoreError> {
        self.run(move |database| {
            let state = serde_json::to_string(&plan)?;
            database.put_checkpoint(key, plan.position(), &state).map(|()| state.len())
        })
        .await
    }

    pub async fn load(&self, artifact: Arc<str>) -> Result<Option<Loaded>, StoreError> {
        self.run(move |database| {
            let Some((key, checkpoint)) = database.checkpoint(&artifact)? else { return Ok(None) };
            let mut plan: Plan =
                checkpoint.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
            let mut log_bytes = 0;
            database.read_log(key, plan.position(), |position, json| {
                if position != plan.position() + 1 {
                    return Err(StoreError::Corrupt(format!(
                        "the log of {artifact} has a gap before {position}"
                    )));
                }
                plan.replay(&serde_json::from_str(json)?);
                plan.history.trim();
                log_bytes += json.len();
                Ok(true)
            })?;
            if plan.position() == 0 {
                return Err(StoreError::Corrupt(format!("the log of {artifact} is missing")));
            }
            Ok(Some(Loaded {
                key,
                plan,
                checkpoint_bytes: checkpoint.map_or(0, |state| state.len()),
                log_bytes,
            }))
        })
        .await
    }

    /// The edits that produced these revisions.
    pub async fn edits(
        &self,
        plan: PlanKey,
        spans: Vec<RangeInclusive<Revision>>,
    ) -> Result<Vec<Arc<Edit>>, StoreError> {
        self.run(move |database| {
            let mut edits: Vec<Arc<Edit>> = Vec::new();
            for span in spans {
                let before = edits.len();
                database.read_log(plan, database.position_before(plan, *span.start())?, |_, json| {
                    let entry: Entry = serde_json::from_str(json)?;
                    edits.extend(entry.edits().filter(|edit| span.contains(&edit.revision)).cloned());
                    Ok(entry.revision < *span.end())
                })?;
                if (edits.len() - before) as u64 != span.end().0 - span.start().0 + 1 {
                    return Err(StoreError::Corrupt(format!("the log lacks revisions {span:?}")));
                }
            }
            Ok(edits)
        })
        .await
    }

    /// The entry that this message caused, looking no further back than `position`.
    pub async fn entry_for(
        &self,
        plan: PlanKey,
        position: u64,
        client: ClientId,
        seq: u64,
    ) -> Result<Option<Entry>, StoreError> {
        let json = self.run(move |database| database.entry_for(plan, position, &client, seq)).await?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }

    /// The newest plan that was started from this path.
    pub async fn latest_at(&self, path: String) -> Result<Option<String>, StoreError> {
        self.run(move |database| database.latest_at(&path)).await
    }

    /// The plans whose ids start with `prefix`, newest first.
    pub async fn list(&self, prefix: String) -> Result<Vec<(String, Summary)>, StoreError> {
        self.run(move |database| {
            let mut plans = (database.list(&prefix)?.into_iter())
                .map(|(artifact, summary)| Ok((artifact, serde_json::from_str(&summary)?)))
                .collect::<Result<Vec<(String, Summary)>, StoreError>>()?;
            plans.sort_by_key(|(_, summary)| std::cmp::Reverse(summary.updated_at));
            Ok(plans)
        })
        .await
    }

    pub fn list_changes(&self) -> watch::Receiver<u64> {
        self.listed.subscribe()
    }

    fn relist(&self) {
        self.listed.send_modify(|change| *change += 1);
    }
}

async fn off_thread<T: Send + 'static>(
    database: Arc<Sqlite>,
    work: impl FnOnce(&Sqlite) -> Result<T, StoreError> + Send + 'static,
) -> Result<T, StoreError> {
    tokio::task::spawn_blocking(move || work(&database))
        .await
        .map_err(|failed| StoreError::Database(failed.to_string()))?
}
