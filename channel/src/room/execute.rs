//! Executes commands, each exactly once, and stages the answers.

use planseat_plan::{
    Caller, ClientId, Command, Executed, Notice, Refusal, seat_succeeded,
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

impl Room {
    pub async fn receive(&mut self, session: u64, message: Inbound) -> Result<(), StoreError> {
        let (seq, command) = match message {
            Inbound::Op { seq, revision, op } => (seq, Command::Op { revision, op }),
            Inbound::Signal { seq, signal } => (seq, Command::Signal(signal)),
            Inbound::Call { seq, call } => (seq, Command::Call(call)),
            passing => {
                self.sessions.receive(session, passing, self.log.plan());
                return Ok(());
            }
        };
        let Some((actor, access, client)) = self.sessions.identity(session) else { return Ok(()) };
        if !command.is_query() && self.log.plan().client(&client).is_some_and(|known| seq <= known.last_seq) {
            self.commit().await?;
            if let Some(first) = self.log.entry_for(&client, seq).await? {
                self.sessions.send_to(session, &first.ack(seq));
                return Ok(());
            }
        }
        let sits = matches!(&command, Command::Call(call) if matches!(**call, Call::Sit(_)));
        // A seat that died as it started must not unseat its successor.
        if sits && self.sessions.is_succeeded(session, &actor.id) {
            self.sessions.send_to(session, &Outbound::Error { seq: Some(seq), refusal: seat_succeeded() });
            return Ok(());
        }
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
                if sits {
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

    /// Decides on a command, and stages the messages that it causes.
    pub async fn execute(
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
        let recipients = if actor.kind == ActorKind::Person { ActorKind::Agent } else { ActorKind::Person };
        let caller = Caller {
            actor,
            message,
            now: crate::clock::now(),
            present: self.sessions.agents(),
            absences: self.sessions.absences(),
        };
        // In a cluster, only an append proves that a decision was made at the head.
        let mut caught_up = self.peers.is_none();
        let mut outcome = loop {
            match self.log.execute(&caller, command).await {
                Err(StoreError::LostRace) if self.peers.is_some() => drop(self.catch_up().await?),
                Err(failure) => return Err(failure),
                Ok(outcome @ Ok(Executed { entry: Some(_), .. })) => break outcome,
                Ok(outcome) if caught_up || !self.catch_up().await? => break outcome,
                Ok(_) => {}
            }
            caught_up = true;
            if let Some((client, seq)) = caller.message.as_ref().filter(|_| !command.is_query())
                && let Some(first) = self.log.entry_for(client, *seq).await?
            {
                return Ok(Ok(Executed { result: first.result.clone(), entry: Some(first), passing: None }));
            }
        };
        let Ok(Executed { entry, passing, .. }) = &mut outcome else { return Ok(outcome) };
        let plan = self.log.plan();
        if let Some(entry) = entry {
            self.sessions.announce_entry(entry, session, plan);
            self.peers.iter_mut().for_each(|peers| peers.unannounced = true);
        }
        if let Some(envelope) = passing.take() {
            self.peers.iter().for_each(|peers| peers.forward(&envelope, recipients, &self.sessions, plan));
            self.sessions.announce(&Notice::signal(envelope, recipients), session);
        }
        Ok(outcome)
    }
}
