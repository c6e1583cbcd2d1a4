//! A plan's head in memory, kept in step with its log.

use std::{sync::Arc, time::Duration};

use planseat_plan::{
    ActorId, Caller, ClientId, Code, Command, CommandError, Executed, Plan, Refusal,
    event::Entry,
    wire::{Access, CallResult},
};
use tokio::{
    runtime::{Handle, RuntimeFlavor},
    task::{JoinHandle, block_in_place},
    time::Instant,
};

use crate::store::{Append, Loaded, PlanKey, Row, Store, StoreError};

/// A checkpoint is due once the log since the last checkpoint is larger than both that checkpoint and this.
/// That keeps its cost per edit constant, however large the plan.
const MIN_LOG_BYTES: usize = 256 << 10;
/// While a command works on more text than this, other plans move to another thread.
const LARGE_BYTES: usize = 256 << 10;
/// Typing updates the plan's summary at most this often.
const SUMMARY_INTERVAL: Duration = Duration::from_secs(1);

pub struct PlanLog {
    store: Store,
    artifact: Arc<str>,
    key: PlanKey,
    plan: Plan,
    /// In a cluster: the plan as it is stored, to go back to when a command loses a race.
    fallback: Option<Plan>,
    uncommitted: Vec<Row>,
    log_bytes: usize,
    checkpoint_bytes: usize,
    checkpointing: Option<JoinHandle<Result<usize, StoreError>>>,
    summary_due: Option<Instant>,
}

fn aside_if<T>(heavy: bool, work: impl FnOnce() -> T) -> T {
    if heavy && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread {
        block_in_place(work)
    } else {
        work()
    }
}

impl PlanLog {
    pub async fn open(store: &Store, artifact: &Arc<str>) -> Result<Self, Refusal> {
        let Some(Loaded { key, plan, checkpoint_bytes, log_bytes }) = store.load(artifact).await? else {
            return Err(Code::NotFound.because(format!("there is no plan {artifact}")));
        };
        let store = store.clone();
        Ok(Self {
            fallback: store.shared().map(|_| plan.clone()),
            store,
            artifact: artifact.clone(),
            key,
            plan,
            uncommitted: Vec::new(),
            log_bytes,
            checkpoint_bytes,
            checkpointing: None,
            summary_due: None,
        })
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Runs `work`, fetching from the log whatever old edits it turns out to need.
    pub async fn with_history<T>(
        &mut self,
        mut work: impl FnMut(&mut Plan) -> Result<T, CommandError>,
    ) -> Result<Result<T, Refusal>, StoreError> {
        loop {
            match work(&mut self.plan) {
                Ok(done) => return Ok(Ok(done)),
                Err(CommandError::Refused(refusal)) => return Ok(Err(refusal)),
                Err(CommandError::NeedsSnapshot(position)) => {
                    let entry = self.store.entry_at(self.key, position).await?;
                    if !entry.is_some_and(|entry| self.plan.history().remember_snapshot(position, &entry)) {
                        return Err(StoreError::Corrupt(format!("the log has no snapshot at {position}")));
                    }
                }
                Err(CommandError::NeedsHistory(spans)) => {
                    self.store
                        .edits(self.key, spans)
                        .await?
                        .into_iter()
                        .for_each(|edit| self.plan.history().remember(edit));
                }
            }
        }
    }

    /// In a cluster, it commits at once. After `LostRace` the plan is as it was before.
    pub async fn execute(
        &mut self,
        caller: &Caller,
        command: &Command,
    ) -> Result<Result<Executed, Refusal>, StoreError> {
        let read = if matches!(command, Command::Op { .. }) { 0 } else { self.plan.document().longest() };
        let heavy = read + command.bytes() > LARGE_BYTES;
        let execute = |plan: &mut Plan| aside_if(heavy, || plan.execute(caller, command));
        let outcome = self.with_history(execute).await?;
        if let Ok(Executed { entry: Some(entry), result, .. }) = &outcome {
            self.uncommitted.push(aside_if(heavy, || Row::of(entry, result.as_ref()))?);
            self.summary_due = match entry.own_edit() {
                Some(_) => self.summary_due.or_else(|| Some(Instant::now() + SUMMARY_INTERVAL)),
                None => Some(Instant::now()),
            };
            if self.fallback.is_some() {
                self.commit_or_roll_back(entry, &caller.present).await?;
            }
        }
        Ok(outcome)
    }

    async fn commit_or_roll_back(&mut self, entry: &Entry, present: &[ActorId]) -> Result<(), StoreError> {
        let committed = self.commit(present).await;
        if let Some(stored) = &mut self.fallback {
            match committed {
                Ok(()) => stored.replay(entry),
                Err(_) => self.plan = stored.clone(),
            }
        }
        committed
    }

    /// Folds in other nodes' entries, passing each to `on_entry`. False if there were none.
    pub async fn catch_up(&mut self, mut on_entry: impl FnMut(&Plan, &Entry)) -> Result<bool, StoreError> {
        let Some(stored) = &mut self.fallback else { return Ok(false) };
        let entries = self.store.entries_after(self.key, stored.position()).await?;
        for (entry, bytes) in &entries {
            stored.replay(entry);
            self.plan.replay(entry);
            self.log_bytes += bytes;
            on_entry(&self.plan, entry);
        }
        Ok(!entries.is_empty())
    }

    pub fn summary_due_in(&self) -> Option<Duration> {
        self.summary_due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// With the next commit.
    pub fn update_summary(&mut self) {
        self.summary_due = Some(Instant::now());
    }

    /// `present` are the agents whose seats are connected.
    pub async fn commit(&mut self, present: &[ActorId]) -> Result<(), StoreError> {
        let summary =
            self.summary_due.take_if(|due| *due <= Instant::now()).map(|_| self.plan.summary(present));
        if self.uncommitted.is_empty() && summary.is_none() {
            return Ok(());
        }
        let rows = std::mem::take(&mut self.uncommitted);
        self.log_bytes += rows.iter().map(Row::bytes).sum::<usize>();
        let position = self.plan.position() + 1 - rows.len() as u64;
        self.store.append(Append { plan: self.key, position, rows, summary }).await
    }

    /// Call after a commit, once clients have been told of it.
    pub fn trim_and_checkpoint(&mut self) {
        self.fallback.iter_mut().chain([&mut self.plan]).for_each(|plan| plan.history().trim());
        if let Some(written) = self.checkpointing.as_mut().and_then(futures_util::FutureExt::now_or_never) {
            self.checkpointing = None;
            match written {
                Ok(Ok(bytes)) => self.checkpoint_bytes = bytes,
                failed => {
                    tracing::warn!(?failed, "a checkpoint was not written; the log still holds everything")
                }
            }
        }
        let due = self.log_bytes
            > MIN_LOG_BYTES.max(self.checkpoint_bytes).max(2 * self.plan.document().text().len_bytes());
        if due && self.checkpointing.is_none() {
            let (store, key, plan) = (self.store.clone(), self.key, self.plan.clone());
            self.checkpointing = Some(tokio::spawn(async move { store.checkpoint(key, plan).await }));
            self.log_bytes = 0;
        }
    }

    /// The entry that this frame caused and what its sender was told, if it was committed.
    pub async fn entry_for(
        &self,
        client: &ClientId,
        seq: u64,
    ) -> Result<Option<(Entry, Option<CallResult>)>, StoreError> {
        match self.plan.client(client).filter(|known| seq <= known.last_seq) {
            Some(known) => self.store.entry_for(self.key, known.first_position, client, seq).await,
            None => Ok(None),
        }
    }

    pub async fn access_of(&self, account: &ActorId) -> Result<Option<Access>, StoreError> {
        Ok(self.store.accessible_plans(account, &self.artifact).await?.pop().map(|plan| plan.access))
    }

    pub async fn is_token_valid(&self, digest: &str) -> Result<bool, StoreError> {
        Ok(self.store.token_owner(digest).await?.is_some())
    }

    pub async fn delete(&self) -> Result<(), StoreError> {
        self.store.delete(&self.artifact).await
    }
}
