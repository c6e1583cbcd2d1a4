//! The plans that are open now. Each has one task, which alone touches it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use planseat_plan::{
    Code, Command, Plan, Refusal,
    wire::{Access, Actor, Attendance},
};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::{
    cluster::{Cluster, News},
    room::{self, Input},
    store::Store,
};

/// A client that sends faster than its plan commits is made to wait.
const INBOX: usize = 64;

#[derive(Clone)]
pub struct Rooms {
    store: Store,
    pub cluster: Option<Arc<Cluster>>,
    open: Arc<Mutex<HashMap<Arc<str>, mpsc::Sender<Input>>>>,
}

/// A way into one plan. The plan stays in memory while any exists.
#[derive(Clone)]
pub struct Door(mpsc::Sender<Input>);

impl Rooms {
    pub fn new(store: Store) -> Self {
        let mut rooms = Self { store: store.clone(), cluster: None, open: Arc::default() };
        if let Some(postgres) = store.shared() {
            let (cluster, relay) = Cluster::new();
            rooms.cluster = Some(cluster);
            tokio::spawn(relay.run(postgres, store, rooms.clone()));
        }
        rooms
    }

    fn open(&self) -> MutexGuard<'_, HashMap<Arc<str>, mpsc::Sender<Input>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn artifacts(&self) -> Vec<Arc<str>> {
        self.open().keys().cloned().collect()
    }

    fn door_if_open(&self, artifact: &str) -> Option<Door> {
        self.open().get(artifact).cloned().map(Door)
    }

    /// A plan that is not open needs no news.
    pub async fn tell(&self, artifact: &str, news: News) {
        if let Some(door) = self.door_if_open(artifact) {
            door.send(Input::News(news)).await;
        }
    }

    pub fn door(&self, artifact: &str) -> Door {
        let mut open = self.open();
        if let Some(inbox) = open.get(artifact).filter(|inbox| !inbox.is_closed()) {
            return Door(inbox.clone());
        }
        let (inbox, inputs) = mpsc::channel(INBOX);
        open.insert(artifact.into(), inbox.clone());
        tokio::spawn(room::run(artifact.into(), self.store.clone(), self.clone(), inputs));
        Door(inbox)
    }

    /// Who is at a plan. None if it is open on no node, and then it stays closed.
    pub async fn attendance(&self, artifact: &str) -> Option<Attendance> {
        let elsewhere = self.cluster.as_ref().is_some_and(|cluster| !cluster.guests(artifact).is_empty());
        let door = if elsewhere { self.door(artifact) } else { self.door_if_open(artifact)? };
        door.ask(|reply| Input::Attendance(artifact.into(), reply)).await.ok()
    }

    /// Forgets a plan if nobody holds a door to it. Doors are made under the same lock.
    pub fn close_if_unused(&self, artifact: &str, inputs: &mpsc::Receiver<Input>) -> bool {
        let mut open = self.open();
        inputs.sender_strong_count() == 1 && inputs.is_empty() && open.remove(artifact).is_some()
    }
}

impl Door {
    /// False if the plan's task is gone.
    pub async fn send(&self, input: Input) -> bool {
        self.0.send(input).await.is_ok()
    }

    async fn ask<T>(
        &self,
        input: impl FnOnce(oneshot::Sender<Result<T, Refusal>>) -> Input,
    ) -> Result<T, Refusal> {
        let (reply, answer) = oneshot::channel();
        self.send(input(reply)).await;
        answer
            .await
            .unwrap_or_else(|_| Err(Code::OutcomeUnknown.because("the plan closed before it answered")))
    }

    pub async fn execute(&self, actor: Actor, access: Access, command: Command) -> Result<Value, Refusal> {
        self.ask(|reply| Input::Execute { actor, access, command, reply }).await
    }

    /// Looks at the plan as it is stored.
    pub async fn look<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Plan) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        self.ask(|reply| Input::Look(Box::new(|plan| drop(reply.send(plan.map(look)))))).await
    }

    pub async fn delete(&self) -> Result<(), Refusal> {
        self.ask(Input::Delete).await
    }
}
