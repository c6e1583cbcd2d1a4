//! The loop of a plan's task: it loads the plan, processes inputs in batches, and ends when unused.

use std::{pin::pin, sync::Arc, time::Duration};

use planseat_plan::{Code, Command, Refusal, Time, wire::CallResult};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use super::{input::Input, log::PlanLog, peers::Peers, session::Sessions, state::Room};
use crate::{
    cluster::Cluster,
    metrics::{GaugeGuard, METRICS},
    store::{Store, StoreError},
};

const MAX_BATCH: usize = 64;
/// An unused plan leaves memory after this long.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// Ends once it has been idle and `close_if_unused` returns true.
pub async fn run(
    artifact: Arc<str>,
    store: Store,
    cluster: Option<Arc<Cluster>>,
    mut inputs: mpsc::Receiver<Input>,
    close_if_unused: impl Fn(&mpsc::Receiver<Input>) -> bool,
) {
    let _gauge = GaugeGuard::new(&METRICS.open_plans);
    let mut room: Option<Room> = None;
    let mut batch = Vec::new();
    // A fresh timer for each input would cost a system call to wake the runtime.
    let mut timer = pin!(sleep(IDLE_TIMEOUT));
    loop {
        let timeout = room.as_ref().map_or(IDLE_TIMEOUT, Room::timeout);
        timer.as_mut().reset(Instant::now() + timeout);
        let quiet = tokio::select! {
            biased;
            _ = inputs.recv_many(&mut batch, MAX_BATCH) => false,
            () = &mut timer => true,
        };
        if quiet && timeout == IDLE_TIMEOUT && close_if_unused(&inputs) {
            return;
        }
        if room.is_none() && !batch.is_empty() {
            let peers = cluster.clone().map(|cluster| Peers::new(cluster, artifact.clone()));
            match Room::open(&store, &artifact, peers).await {
                Ok(opened) => room = Some(opened),
                Err(refusal) => {
                    for input in batch.drain(..) {
                        match input {
                            // A damaged plan does not open, and can still be deleted.
                            Input::Delete(reply) if refusal.code == Code::StoreFailed => {
                                drop(reply.send(store.delete(&artifact).await.map_err(Refusal::from)));
                            }
                            input => input.refuse(refusal.clone()),
                        }
                    }
                }
            }
        }
        let mut waiting = batch.drain(..);
        if let Some(open) = &mut room
            && let Err(refusal) = open.process(&mut waiting).await
        {
            tracing::warn!(%artifact, %refusal, "closing the plan");
            waiting.for_each(|input| input.refuse(refusal.clone()));
            // What is in memory may be ahead of the store. Clients reconnect to a fresh copy and resend.
            room.take().into_iter().for_each(|room| room.close(&refusal));
        }
    }
}

impl Room {
    async fn open(store: &Store, artifact: &Arc<str>, peers: Option<Peers>) -> Result<Self, Refusal> {
        let log = PlanLog::open(store, artifact).await?;
        let waiting = log.plan().waiting_for_person(&[]);
        let mut room = Self { log, waiting, sessions: Sessions::default(), peers, replies: Vec::new() };
        room.sync_sessions().await?;
        Ok(room)
    }

    /// How long the room may go without input before it has something to do.
    fn timeout(&self) -> Duration {
        let until = |due: Time| Duration::from_millis(due.0.saturating_sub(crate::clock::now().0));
        let waits = [self.log.summary_due_in(), self.log.plan().next_due().map(until)];
        waits.into_iter().flatten().fold(IDLE_TIMEOUT, Duration::min)
    }

    /// Comes before any input, so that a plan that was out of memory catches up with the clock.
    async fn tick_if_due(&mut self) -> Result<(), StoreError> {
        if self.log.plan().next_due().is_some_and(|due| due <= crate::clock::now()) {
            self.execute_own(&Command::Tick).await?;
        }
        Ok(())
    }

    async fn process(&mut self, inputs: impl Iterator<Item = Input>) -> Result<(), Refusal> {
        self.tick_if_due().await?;
        for input in inputs {
            match input {
                Input::Join { session, authorization, join, outbox } => {
                    self.join(session, *authorization, join, outbox).await?
                }
                Input::Frame { session, message: Ok(message) } => self.receive(session, message).await?,
                Input::Frame { session, message: Err(error) } => self.sessions.send_to(session, &error),
                Input::Leave { session } => self.sessions.remove(session, self.log.plan()),
                Input::Execute { actor, access, command, reply } => {
                    self.check_access_before(&command, &actor).await?;
                    let outcome = self.execute(actor, access, None, &command).await?;
                    self.replies.push((
                        reply,
                        outcome.map(|executed| executed.result.unwrap_or_else(CallResult::ok)),
                    ));
                }
                Input::AccessChanged => self.withdraw_for_lost_access(None).await?,
                Input::Update(update) => self.apply_update(update).await?,
                Input::Inspect(inspect) => {
                    self.catch_up().await?;
                    self.commit().await?;
                    inspect(Ok(self.log.plan()));
                }
                Input::Attendance(artifact, reply) => {
                    self.commit().await?;
                    let _ = reply.send(Ok(self.sessions.attendance(artifact, self.log.plan())));
                }
                Input::Delete(reply) => {
                    self.commit().await?;
                    let deleted = self.log.delete().await.map_err(Refusal::from);
                    let _ = reply.send(deleted.clone());
                    return deleted.and(Err(StoreError::Deleted.into()));
                }
            }
            // Its commit is over already, so its answer need not wait for the next one's.
            if self.peers.is_some() {
                self.commit().await?;
            }
        }
        Ok(self.commit().await?)
    }
}
