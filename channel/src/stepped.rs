//! One plan's real task and store, with no network. A simulation hands it frames a batch at a
//! time, and decides when it is checkpointed and when it dies.

use std::{
    collections::BTreeMap,
    net::{IpAddr, Ipv4Addr},
    sync::Arc,
};

use futures_util::FutureExt;
use planseat_plan::{
    Code, Command, Plan, Refusal,
    event::Entry,
    wire::{Access, Call, CallResult, Draft, FileLink, Inbound, SeatGrant, SeatRequest},
};
use tokio::{
    sync::{mpsc, oneshot},
    task::{JoinHandle, coop::unconstrained},
};

use crate::{
    channel::Channel,
    principal::Principal,
    room::{self, Input, Outbox, OutboxReceiver, PlanHandle},
    store::{PlanKey, StoreError},
};

const LOCALHOST: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
/// A batch must fit, or it would be split by chance.
const INBOX_CAPACITY: usize = 1_024;

/// It needs a runtime with one thread.
pub struct SteppedPlan {
    channel: Arc<Channel>,
    owner: Principal,
    artifact: Arc<str>,
    key: PlanKey,
    task: (mpsc::Sender<Input>, JoinHandle<()>),
    sockets: BTreeMap<u64, OutboxReceiver>,
}

fn spawn(channel: &Channel, artifact: &Arc<str>) -> (mpsc::Sender<Input>, JoinHandle<()>) {
    let (inbox, inputs) = mpsc::channel(INBOX_CAPACITY);
    (inbox, tokio::spawn(room::run(artifact.clone(), channel.store.clone(), None, inputs, |_| false)))
}

impl SteppedPlan {
    pub async fn create(channel: Arc<Channel>, draft: Draft) -> Result<Self, Refusal> {
        let owner = channel.authenticate(&channel.owner_token().unwrap_or_default(), None, LOCALHOST).await?;
        let artifact: Arc<str> = channel.create(&owner, draft).await?.into();
        let key = channel.store.load(&artifact).await?.ok_or(StoreError::Deleted)?.key;
        Ok(Self { task: spawn(&channel, &artifact), channel, owner, artifact, key, sockets: BTreeMap::new() })
    }

    pub fn page(&self) -> String {
        self.channel.page(&self.artifact)
    }

    /// Syncs it with a file that holds its text.
    pub async fn link_file(&self) -> Result<(), Refusal> {
        let link = FileLink {
            path: "/plan.md".into(),
            name: "plan.md".into(),
            branch: None,
            command: String::new(),
        };
        let command = Command::LinkFile(link.into(), None);
        PlanHandle(self.task.0.clone())
            .execute(self.owner.actor.clone(), Access::Owner, command)
            .await
            .map(drop)
    }

    pub async fn grant_seat(&self, agent: String) -> Result<SeatGrant, Refusal> {
        let (artifact, handle, allow) = (Some(self.artifact.to_string()), String::new(), Vec::new());
        let request =
            SeatRequest { artifact, draft: None, new: false, known: Vec::new(), handle, agent, allow };
        self.channel.grant_seat(&self.owner, request).await
    }

    /// Takes frames by their sockets' numbers, and gives what it sends. None is a socket's end.
    pub async fn step(
        &mut self,
        frames: Vec<(u64, Option<Inbound>)>,
    ) -> Result<Vec<(u64, Option<String>)>, Refusal> {
        let mut batch = Vec::new();
        for (session, frame) in frames {
            batch.push(match frame {
                Some(Inbound::Join(join)) => {
                    let authorization =
                        self.channel.authorize_join(&join, &self.artifact, LOCALHOST).await?.into();
                    let (outbox, receiver) = Outbox::new();
                    self.sockets.insert(session, receiver);
                    Input::Join { session, authorization, join, outbox }
                }
                Some(message) => Input::Frame { session, message: Ok(message) },
                None => Input::Leave { session },
            });
        }
        batch.into_iter().for_each(|input| drop(self.task.0.try_send(input)));
        // An inspection comes after the batch's commit, or fails with it.
        let _ = self.inspect(|_| ()).await;
        let mut sent = Vec::new();
        self.sockets.retain(|session, receiver| {
            while let Some(received) = unconstrained(receiver.next()).now_or_never() {
                let Some(frames) = received else {
                    sent.push((*session, None));
                    return false;
                };
                sent.extend(frames.iter().map(|frame| (*session, Some(frame.to_string()))));
            }
            true
        });
        Ok(sent)
    }

    /// A call that comes with no socket: by an agent with no seat, or by the owner.
    pub async fn call(&self, agent: Option<&str>, call: Box<Call>) -> Result<CallResult, Refusal> {
        let actor = agent.map_or(Ok(self.owner.actor.clone()), |name| self.owner.agent(name, ""))?;
        let handle = PlanHandle(self.task.0.clone());
        handle.execute(actor.clone(), Access::Owner, Command::Arrive).await?;
        handle.execute(actor, Access::Owner, Command::Call(call)).await
    }

    pub async fn inspect<T: Send + 'static>(
        &self,
        inspect: impl FnOnce(&Plan) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, answer) = oneshot::channel();
        let _ = self.task.0.try_send(Input::Inspect(Box::new(|plan| drop(reply.send(plan.map(inspect))))));
        answer.await.map_err(|_| Code::OutcomeUnknown.because("the plan closed before it answered"))?
    }

    pub async fn checkpoint(&self) -> Result<(), Refusal> {
        Ok(self.channel.store.checkpoint(self.key, self.inspect(Plan::clone).await?).await.map(drop)?)
    }

    /// Loses its memory and its sockets.
    pub fn kill(&mut self) {
        self.task.1.abort();
        self.task = spawn(&self.channel, &self.artifact);
        self.sockets.clear();
    }

    /// All but the entry that made the plan.
    pub async fn log(&self) -> Result<Vec<Entry>, Refusal> {
        Ok(self.channel.store.entries_after(self.key, 1).await?.into_iter().map(|(entry, _)| entry).collect())
    }

    pub async fn delete(self) -> Result<(), Refusal> {
        Ok(self.channel.store.delete(&self.artifact).await?)
    }
}

impl Drop for SteppedPlan {
    fn drop(&mut self) {
        self.task.1.abort();
    }
}
