//! One open plan. It takes what has arrived, decides, commits once, and only then tells anyone.

mod company;
mod ledger;
mod outbox;
mod presence;
mod session;

use std::{pin::pin, sync::Arc, time::Duration};

use company::Company;
use ledger::Ledger;
pub use outbox::{Outbox, Parcels, frame};
use planseat_plan::{
    ActorId, Caller, ClientId, Code, Command, Executed, Notice, Plan, Refusal, Time, seat_succeeded,
    wire::{Access, Actor, ActorKind, Attendance, Call, Inbound, Join, Outbound},
};
use serde_json::Value;
use session::{Session, Sessions};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep},
};

use crate::{
    cluster::News,
    metrics::{Counted, METRICS},
    pass::{Bearer, Pass},
    rooms::Rooms,
    store::{Store, StoreError},
};

const BATCH: usize = 64;
/// An unused plan leaves memory after this long.
const LINGER: Duration = Duration::from_secs(30);

type Reply<T> = oneshot::Sender<Result<T, Refusal>>;
type Look = Box<dyn FnOnce(Result<&Plan, Refusal>) + Send>;

pub enum Input {
    Join {
        session: u64,
        pass: Box<Pass>,
        join: Join,
        outbox: Outbox,
    },
    /// A frame from a session: a message, or the error that answers it.
    Frame {
        session: u64,
        message: Result<Inbound, Box<Outbound>>,
    },
    Leave {
        session: u64,
    },
    Execute {
        actor: Actor,
        access: Access,
        command: Command,
        reply: Reply<Value>,
    },
    Look(Look),
    Attendance(String, Reply<Attendance>),
    Delete(Reply<()>),
    /// From another node.
    News(News),
}

impl Input {
    fn refuse(self, refusal: Refusal) {
        match self {
            Self::Join { outbox, .. } => outbox.close_with([Outbound::Error { seq: None, refusal }]),
            Self::Execute { reply, .. } => drop(reply.send(Err(refusal))),
            Self::Delete(reply) => drop(reply.send(Err(refusal))),
            Self::Attendance(_, reply) => drop(reply.send(Err(refusal))),
            Self::Look(look) => look(Err(refusal)),
            Self::Frame { .. } | Self::Leave { .. } | Self::News(_) => {}
        }
    }
}

pub async fn run(artifact: Arc<str>, store: Store, rooms: Rooms, mut inputs: mpsc::Receiver<Input>) {
    let _counted = Counted::among(&METRICS.open_plans);
    let mut room: Option<Room> = None;
    let mut batch = Vec::new();
    // A fresh timer for each input would cost a system call to wake the runtime.
    let mut timer = pin!(sleep(LINGER));
    loop {
        let patience = room.as_ref().map_or(LINGER, Room::patience);
        timer.as_mut().reset(Instant::now() + patience);
        let quiet = tokio::select! {
            biased;
            _ = inputs.recv_many(&mut batch, BATCH) => false,
            () = &mut timer => true,
        };
        if quiet && patience == LINGER && rooms.close_if_unused(&artifact, &inputs) {
            return;
        }
        if room.is_none() && !batch.is_empty() {
            let company = rooms.cluster.clone().map(|cluster| Company::new(cluster, artifact.clone()));
            match Room::open(&store, &artifact, company).await {
                Ok(opened) => room = Some(opened),
                Err(refusal) => batch.drain(..).for_each(|input| input.refuse(refusal.clone())),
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

/// The socket that a command came from.
struct Sender {
    session: u64,
    client: ClientId,
    seq: u64,
}

struct Room {
    ledger: Ledger,
    sessions: Sessions,
    /// None when this is the only node.
    company: Option<Company>,
    /// Answers to HTTP requests, held until the next commit.
    replies: Vec<(Reply<Value>, Result<Value, Refusal>)>,
}

impl Room {
    async fn open(store: &Store, artifact: &Arc<str>, company: Option<Company>) -> Result<Self, Refusal> {
        let ledger = Ledger::open(store, artifact).await?;
        let mut room = Self { ledger, sessions: Sessions::default(), company, replies: Vec::new() };
        room.meet_company().await?;
        Ok(room)
    }

    /// How long the room may go without input before it has something to do.
    fn patience(&self) -> Duration {
        let until = |due: Time| Duration::from_millis(due.0.saturating_sub(crate::now().0));
        let waits = [self.ledger.summary_due_in(), self.ledger.plan().next_due().map(until)];
        waits.into_iter().flatten().fold(LINGER, Duration::min)
    }

    /// Comes before any input, so that a plan that was out of memory catches up with the clock.
    async fn keep_time(&mut self) -> Result<(), StoreError> {
        if self.ledger.plan().next_due().is_some_and(|due| due <= crate::now()) {
            let clock = Actor::new(ActorId("clock".into()), ActorKind::Agent, "Clock".into());
            let _ = self.execute(clock, Access::Owner, None, &Command::Tick).await?;
        }
        Ok(())
    }

    async fn process(&mut self, inputs: impl Iterator<Item = Input>) -> Result<(), Refusal> {
        self.keep_time().await?;
        for input in inputs {
            match input {
                Input::Join { session, pass, join, outbox } => {
                    self.join(session, *pass, join, outbox).await?
                }
                Input::Frame { session, message: Ok(message) } => self.hear(session, message).await?,
                Input::Frame { session, message: Err(error) } => self.sessions.tell(session, &error),
                Input::Leave { session } => self.sessions.remove(session, self.ledger.plan()),
                Input::Execute { actor, access, command, reply } => {
                    let outcome = self.execute(actor, access, None, &command).await?;
                    self.replies.push((reply, outcome.map(|executed| executed.result.unwrap_or_default())));
                }
                Input::News(news) => self.hear_news(news).await?,
                Input::Look(look) => {
                    self.catch_up().await?;
                    self.commit().await?;
                    look(Ok(self.ledger.plan()));
                }
                Input::Attendance(artifact, reply) => {
                    self.commit().await?;
                    let _ = reply.send(Ok(self.sessions.attendance(artifact, self.ledger.plan())));
                }
                Input::Delete(reply) => {
                    self.commit().await?;
                    let deleted = self.ledger.delete().await.map_err(Refusal::from);
                    let _ = reply.send(deleted.clone());
                    return deleted.and(Err(StoreError::Deleted.into()));
                }
            }
            // Its commit is over already, so its answer need not wait for the next one's.
            if self.company.is_some() {
                self.commit().await?;
            }
        }
        Ok(self.commit().await?)
    }

    async fn commit(&mut self) -> Result<(), StoreError> {
        self.ledger.commit().await?;
        self.sessions.flush(self.ledger.plan());
        if let Some(company) = &mut self.company {
            company.publish(&self.sessions, self.ledger.plan());
        }
        self.replies.drain(..).for_each(|(reply, outcome)| drop(reply.send(outcome)));
        self.ledger.tidy();
        Ok(())
    }

    fn close(self, refusal: &Refusal) {
        self.replies.into_iter().for_each(|(reply, _)| drop(reply.send(Err(refusal.clone()))));
        self.sessions.close(refusal);
    }

    async fn join(
        &mut self,
        id: u64,
        Pass { bearer: Bearer { mut actor, login, .. }, access, .. }: Pass,
        join: Join,
        outbox: Outbox,
    ) -> Result<(), StoreError> {
        self.catch_up().await?;
        let plan = self.ledger.plan();
        let owner = (plan.client(&join.client).and_then(|client| plan.actor(&client.actor)))
            .or(self.sessions.of_client(&join.client).map(|session| &session.actor));
        match owner {
            // Without accounts, a person's client stays with the name that it first gave.
            Some(owner)
                if login.is_none() && owner.kind == ActorKind::Person && actor.kind == ActorKind::Person =>
            {
                actor = owner.clone()
            }
            Some(owner) if owner.id != actor.id => {
                let refusal = Code::Forbidden
                    .because("this client id belongs to another actor")
                    .hint("Choose a fresh one.");
                outbox.close_with([Outbound::Error { seq: None, refusal }]);
                return Ok(());
            }
            _ => {}
        }
        self.sessions.remove_client(&join.client, plan);
        let welcome = match self.execute(actor.clone(), access, None, &Command::Arrive).await? {
            Ok(_) => self.ledger.with_history(|plan| plan.welcome(&actor, &join)).await?,
            Err(refusal) => Err(refusal),
        };
        match welcome {
            Ok(mut messages) => {
                messages.splice(1..1, login.map(|_| Outbound::Access { access }));
                messages.push(self.ledger.plan().briefing(&actor));
                self.sessions.add(
                    Session::new(id, actor, access, join.client, outbox),
                    &messages,
                    self.ledger.plan(),
                );
            }
            Err(refusal) => outbox.close_with([Outbound::Error { seq: None, refusal }]),
        }
        Ok(())
    }

    async fn hear(&mut self, session: u64, message: Inbound) -> Result<(), StoreError> {
        let (seq, command) = match message {
            Inbound::Op { seq, revision, op } => (seq, Command::Op { revision, op }),
            Inbound::Signal { seq, signal } => (seq, Command::Signal(signal)),
            Inbound::Call { seq, call } => (seq, Command::Call(call)),
            passing => {
                self.sessions.hear(session, passing, self.ledger.plan());
                return Ok(());
            }
        };
        let Some((actor, access, client)) = self.sessions.identity(session) else { return Ok(()) };
        if !command.is_query()
            && self.ledger.plan().client(&client).is_some_and(|known| seq <= known.last_seq)
        {
            self.commit().await?;
            if let Some(first) = self.ledger.entry_for(&client, seq).await? {
                self.sessions.tell(session, &first.ack(seq));
                return Ok(());
            }
        }
        let sits = matches!(&command, Command::Call(call) if matches!(**call, Call::Sit(_)));
        // A seat that died as it started must not unseat its successor.
        if sits && self.sessions.is_succeeded(session, &actor.id) {
            self.sessions.tell(session, &Outbound::Error { seq: Some(seq), refusal: seat_succeeded() });
            return Ok(());
        }
        self.sessions.expect_answer(session, seq);
        let answer =
            match self.execute(actor.clone(), access, Some(Sender { session, client, seq }), &command).await?
            {
                Err(refusal) => Outbound::Error { seq: Some(seq), refusal },
                Ok(Executed { entry: Some(entry), .. }) if entry.own_edit().is_some() => return Ok(()),
                Ok(Executed { result, .. }) => {
                    Outbound::Ack { seq, revision: self.ledger.plan().revision(), stamp: None, result }
                }
            };
        self.sessions.tell(session, &answer);
        match &command {
            Command::Call(call) if !call.is_by_agent() => {}
            Command::Call(_) => {
                self.sessions.note_activity(session);
                if sits {
                    self.sessions.note_sitting(session);
                    self.ledger
                        .plan()
                        .waiting_for(&actor.id)
                        .iter()
                        .for_each(|signal| self.sessions.tell(session, signal));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Decides on a command, and stages what everyone should hear of it.
    async fn execute(
        &mut self,
        actor: Actor,
        access: Access,
        sender: Option<Sender>,
        command: &Command,
    ) -> Result<Result<Executed, Refusal>, StoreError> {
        if let Err(refusal) = access.permit(command) {
            return Ok(Err(refusal));
        }
        let (session, message) =
            sender.map(|Sender { session, client, seq }| (session, (client, seq))).unzip();
        let hearers = if actor.kind == ActorKind::Person { ActorKind::Agent } else { ActorKind::Person };
        let caller = Caller {
            actor,
            message,
            now: crate::now(),
            present: self.sessions.agents(),
            absences: self.sessions.absences(),
        };
        // With other nodes about, only an append proves that a decision was made at the head.
        let mut caught_up = self.company.is_none();
        let mut outcome = loop {
            match self.ledger.execute(&caller, command).await {
                Err(StoreError::LostRace) if self.company.is_some() => drop(self.catch_up().await?),
                Err(failure) => return Err(failure),
                Ok(outcome @ Ok(Executed { entry: Some(_), .. })) => break outcome,
                Ok(outcome) if caught_up || !self.catch_up().await? => break outcome,
                Ok(_) => {}
            }
            caught_up = true;
            if let Some((client, seq)) = caller.message.as_ref().filter(|_| !command.is_query())
                && let Some(first) = self.ledger.entry_for(client, *seq).await?
            {
                return Ok(Ok(Executed { result: first.result.clone(), entry: Some(first), passing: None }));
            }
        };
        let Ok(Executed { entry, passing, .. }) = &mut outcome else { return Ok(outcome) };
        let plan = self.ledger.plan();
        if let Some(entry) = entry {
            self.sessions.announce_entry(entry, session, plan);
            self.company.iter_mut().for_each(|company| company.unannounced = true);
        }
        if let Some(envelope) = passing.take() {
            self.company.iter().for_each(|company| company.pass(&envelope, hearers, &self.sessions, plan));
            self.sessions.announce(&Notice::signal(envelope, hearers), session);
        }
        Ok(outcome)
    }
}
