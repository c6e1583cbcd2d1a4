//! Executes commands, each exactly once, and stages the answers.

use planseat_plan::{
    ActorId, Broadcast, Caller, ClientId, Command, Executed, Refusal, seat_succeeded,
    wire::{Access, Actor, ActorKind, Call, Inbound, Outbound},
};

use super::state::Room;
use crate::store::StoreError;

/// The socket that a command came from.
pub struct Sender {
    session: u64,
    client: ClientId,
    seq: u64,
}

fn is_sit(command: &Command) -> bool {
    matches!(command, Command::Call(call) if matches!(**call, Call::Sit(_)))
}

impl Room {
    pub async fn receive(&mut self, session: u64, message: Inbound) -> Result<(), StoreError> {
        let Some((actor, access, client)) = self.sessions.identity(session) else { return Ok(()) };
        let (seq, command) = match message {
            Inbound::Op { seq, revision, op } => (seq, Command::Op { revision, op }),
            Inbound::Call { seq, call } => (seq, Command::Call(call)),
            Inbound::Signal { seq, signal } => match Command::from_signal(signal, actor.kind) {
                Ok(command) => (seq, command),
                Err(refusal) => {
                    self.sessions.send_to(session, &Outbound::Error { seq: Some(seq), refusal });
                    return Ok(());
                }
            },
            other => {
                self.sessions.receive(session, other, self.log.plan());
                return Ok(());
            }
        };
        if !command.is_query() && self.log.plan().client(&client).is_some_and(|known| seq <= known.last_seq) {
            self.commit().await?;
            if let Some((first, result)) = self.log.entry_for(&client, seq).await? {
                self.sessions.send_to(session, &Outbound::ack(seq, &first, result));
                return Ok(());
            }
        }
        self.check_access_before(&command, &actor).await?;
        self.sessions.expect_answer(session, seq);
        let answer =
            match self.execute(actor.clone(), access, Some(Sender { session, client, seq }), &command).await?
            {
                Err(refusal) => Outbound::Error { seq: Some(seq), refusal },
                Ok(Executed { entry: Some(entry), .. }) if entry.own_edit().is_some() => return Ok(()),
                Ok(Executed { result, .. }) => {
                    Outbound::Ack { seq, revision: self.log.plan().revision(), stamp: None, result }
                }
            };
        self.sessions.send_to(session, &answer);
        match &command {
            Command::Call(call) if !call.is_by_agent() => {}
            Command::Call(_) => {
                self.sessions.record_activity(session);
                if is_sit(&command) {
                    self.sessions.record_sitting(session);
                    self.log
                        .plan()
                        .waiting_for(&actor.id)
                        .iter()
                        .for_each(|signal| self.sessions.send_to(session, signal));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// For what the channel does by itself.
    pub async fn execute_own(&mut self, command: &Command) -> Result<(), StoreError> {
        let channel = Actor::new(ActorId("channel".into()), ActorKind::Agent, "Planseat".into());
        self.execute(channel, Access::Owner, None, command).await.map(drop)
    }

    /// Access can be taken away on any node, or in the database itself, so the queue is checked whenever it is read.
    pub async fn check_access_before(&mut self, command: &Command, reader: &Actor) -> Result<(), StoreError> {
        match command {
            Command::Call(call)
                if matches!(
                    **call,
                    Call::Sit(_) | Call::Next | Call::Again | Call::TakeOver(_) | Call::Feedback
                ) =>
            {
                let Some(service) = &reader.service else { return Ok(()) };
                self.catch_up().await?;
                self.withdraw_for_lost_access(Some(&service.owner)).await
            }
            _ => Ok(()),
        }
    }

    /// Withdraws what was asked by people who may no longer edit the plan. `verified` is known to have access.
    pub async fn withdraw_for_lost_access(&mut self, verified: Option<&ActorId>) -> Result<(), StoreError> {
        for person in self.log.plan().askers().into_iter().filter(|person| Some(person) != verified) {
            if self.log.access_of(&person).await? < Some(Access::Editor) {
                self.execute_own(&Command::Revoke(person)).await?;
            }
        }
        Ok(())
    }

    /// A seat that died as it started must not unseat its successor. That may be on another node, but
    /// its token has then replaced this seat's in the store, before it could sit down.
    async fn is_succeeded(&mut self, session: u64, agent: &ActorId) -> Result<bool, StoreError> {
        if self.sessions.is_succeeded(session, agent) {
            return Ok(true);
        }
        match self.sessions.get(session).and_then(|session| session.token.as_ref()) {
            Some(token) => Ok(!self.log.is_token_valid(token).await?),
            None => Ok(false),
        }
    }

    /// Decides on a command, and stages the messages that it causes.
    pub async fn execute(
        &mut self,
        actor: Actor,
        access: Access,
        sender: Option<Sender>,
        command: &Command,
    ) -> Result<Result<Executed, Refusal>, StoreError> {
        if let Err(refusal) = access.permit(command, &actor.id, self.log.plan()) {
            return Ok(Err(refusal));
        }
        let (session, frame) = sender.map(|Sender { session, client, seq }| (session, (client, seq))).unzip();
        let caller = Caller {
            actor,
            frame,
            now: crate::clock::now(),
            present: self.sessions.agents(),
            absences: self.sessions.absences(),
        };
        // In a cluster, only an append proves that a decision was made at the head.
        let mut caught_up = self.peers.is_none();
        let mut outcome = loop {
            // Asked again after each lost race, which may have been lost to the successor.
            if let Some(session) = session.filter(|_| is_sit(command))
                && self.is_succeeded(session, &caller.actor.id).await?
            {
                return Ok(Err(seat_succeeded()));
            }
            match self.log.execute(&caller, command).await {
                Err(StoreError::LostRace) if self.peers.is_some() => drop(self.catch_up().await?),
                Err(failure) => return Err(failure),
                Ok(outcome @ Ok(Executed { entry: Some(_), .. })) => break outcome,
                Ok(outcome) if caught_up || !self.catch_up().await? => break outcome,
                Ok(_) => {}
            }
            caught_up = true;
            if let Some((client, seq)) = caller.frame.as_ref().filter(|_| !command.is_query())
                && let Some((first, result)) = self.log.entry_for(client, *seq).await?
            {
                return Ok(Ok(Executed { result, entry: Some(first), relayed: None }));
            }
        };
        let Ok(Executed { entry, relayed, .. }) = &mut outcome else { return Ok(outcome) };
        let plan = self.log.plan();
        if let Some(entry) = entry {
            self.sessions.announce_entry(entry, session, plan);
            self.peers.iter_mut().for_each(|peers| peers.unannounced = true);
        }
        if let Some((envelope, recipients)) = relayed.take() {
            self.peers.iter().for_each(|peers| peers.forward(&envelope, recipients, &self.sessions, plan));
            self.sessions.announce(&Broadcast::signal(envelope, recipients), session);
        }
        Ok(outcome)
    }
}
