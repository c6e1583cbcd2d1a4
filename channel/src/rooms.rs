//! The plans that are open now. Each has one task, which alone touches it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use planseat_plan::wire::Attendance;
use tokio::sync::mpsc;

use crate::{
    cluster::{Cluster, PlanUpdate},
    room::{self, Input, PlanHandle},
    store::Store,
};

/// A client that sends faster than its plan commits is made to wait.
const INBOX_CAPACITY: usize = 64;

#[derive(Clone)]
pub struct Rooms {
    store: Store,
    cluster: Option<Arc<Cluster>>,
    open: Arc<Mutex<HashMap<Arc<str>, mpsc::Sender<Input>>>>,
}

impl Rooms {
    pub fn new(store: Store, cluster: Option<Arc<Cluster>>) -> Self {
        Self { store, cluster, open: Arc::default() }
    }

    fn open(&self) -> MutexGuard<'_, HashMap<Arc<str>, mpsc::Sender<Input>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn artifacts(&self) -> Vec<Arc<str>> {
        self.open().keys().cloned().collect()
    }

    fn handle_if_open(&self, artifact: &str) -> Option<PlanHandle> {
        self.open().get(artifact).cloned().map(PlanHandle)
    }

    /// A plan that is not open needs no update.
    pub async fn send_update(&self, artifact: &str, update: PlanUpdate) {
        if let Some(handle) = self.handle_if_open(artifact) {
            handle.send(Input::Update(update)).await;
        }
    }

    pub fn handle(&self, artifact: &str) -> PlanHandle {
        let mut open = self.open();
        if let Some(inbox) = open.get(artifact).filter(|inbox| !inbox.is_closed()) {
            return PlanHandle(inbox.clone());
        }
        let (inbox, inputs) = mpsc::channel(INBOX_CAPACITY);
        open.insert(artifact.into(), inbox.clone());
        let (rooms, id) = (self.clone(), artifact.to_string());
        let close = move |inputs: &_| rooms.close_if_unused(&id, inputs);
        tokio::spawn(room::run(artifact.into(), self.store.clone(), self.cluster.clone(), inputs, close));
        PlanHandle(inbox)
    }

    /// Who is at a plan. None if it is open on no node, and then it stays closed.
    pub async fn attendance(&self, artifact: &str) -> Option<Attendance> {
        let elsewhere =
            self.cluster.as_ref().is_some_and(|cluster| !cluster.remote_sessions(artifact).is_empty());
        let handle = if elsewhere { self.handle(artifact) } else { self.handle_if_open(artifact)? };
        handle.attendance(artifact).await.ok()
    }

    /// Forgets a plan if nobody holds a handle to it. Handles are made under the same lock.
    fn close_if_unused(&self, artifact: &str, inputs: &mpsc::Receiver<Input>) -> bool {
        let mut open = self.open();
        inputs.sender_strong_count() == 1 && inputs.is_empty() && open.remove(artifact).is_some()
    }
}
