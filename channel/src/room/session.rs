//! The sockets joined to a plan, and what each will be told at the next commit.

use std::{cell::LazyCell, sync::Arc};

use axum::extract::ws::Utf8Bytes;
use planseat_plan::{
    ActorId, Audience, ClientId, Notice, Plan, Refusal, Revision, Time,
    wire::{Actor, ActorKind, Cursor, Outbound, SeatStatus},
};

use super::{Outbox, frame};

pub struct Session {
    pub id: u64,
    pub actor: Actor,
    client: ClientId,
    outbox: Outbox,
    staged: Vec<Utf8Bytes>,
    /// The messages whose answers are staged.
    unanswered: Vec<u64>,
    pub cursor: Option<(Revision, Cursor)>,
    pub status: SeatStatus,
    pub active_at: Time,
}

impl Session {
    pub fn new(id: u64, actor: Actor, client: ClientId, outbox: Outbox) -> Self {
        let (staged, unanswered, cursor, status) = Default::default();
        Self { id, actor, client, outbox, staged, unanswered, cursor, status, active_at: crate::now() }
    }

    fn hears(&self, audience: &Audience, sender: Option<u64>) -> bool {
        let (person, other) = (self.actor.kind == ActorKind::Person, Some(self.id) != sender);
        match audience {
            Audience::Everyone => true,
            Audience::Others => other,
            Audience::People => person,
            Audience::OtherPeople => person && other,
            Audience::Agents => !person,
            Audience::Actor(kind, actor) => self.actor.kind == *kind && self.actor.id == *actor,
        }
    }
}

#[derive(Default)]
pub struct Sessions {
    pub(super) all: Vec<Session>,
    agents: Arc<[ActorId]>,
}

impl Sessions {
    pub(super) fn get(&mut self, id: u64) -> Option<&mut Session> {
        self.all.iter_mut().find(|session| session.id == id)
    }

    pub fn identity(&mut self, id: u64) -> Option<(Actor, ClientId)> {
        self.get(id).map(|session| (session.actor.clone(), session.client.clone()))
    }

    pub fn owner_of(&self, client: &ClientId) -> Option<&Actor> {
        self.all.iter().find(|session| &session.client == client).map(|session| &session.actor)
    }

    /// The agents whose seats are connected.
    pub fn agents(&self) -> Arc<[ActorId]> {
        self.agents.clone()
    }

    pub fn add(&mut self, mut session: Session, welcome: &[Outbound], plan: &Plan) {
        session.staged.extend(welcome.iter().map(frame));
        let id = session.id;
        self.all.push(session);
        self.count_agents();
        self.introduce(id, plan);
    }

    pub fn remove(&mut self, id: u64, plan: &Plan) {
        let Some(index) = self.all.iter().position(|session| session.id == id) else { return };
        let gone = self.all.remove(index);
        self.count_agents();
        self.bid_farewell(&gone, plan);
    }

    /// A new join closes that client's old socket.
    pub fn remove_client(&mut self, client: &ClientId, plan: &Plan) {
        if let Some(old) = self.all.iter().find(|session| &session.client == client) {
            self.remove(old.id, plan);
        }
    }

    fn count_agents(&mut self) {
        let agents = self.all.iter().filter(|session| session.actor.kind == ActorKind::Agent);
        self.agents = agents.map(|session| session.actor.id.clone()).collect();
    }

    pub fn expect_answer(&mut self, id: u64, seq: u64) {
        self.get(id).into_iter().for_each(|session| session.unanswered.push(seq));
    }

    pub fn tell(&mut self, id: u64, message: &Outbound) {
        self.get(id).into_iter().for_each(|session| session.staged.push(frame(message)));
    }

    pub fn announce(&mut self, notice: &Notice, sender: Option<u64>) {
        let shared = LazyCell::new(|| frame(&notice.message));
        for session in self.all.iter_mut().filter(|session| session.hears(&notice.audience, sender)) {
            session.staged.push(Utf8Bytes::clone(&shared));
        }
    }

    /// Sends what is staged, and drops whoever cannot keep up.
    pub fn flush(&mut self, plan: &Plan) {
        let mut dropped = Vec::new();
        for session in &mut self.all {
            session.unanswered.clear();
            if !session.staged.is_empty() && !session.outbox.send(std::mem::take(&mut session.staged)) {
                dropped.push(session.id);
            }
        }
        if !dropped.is_empty() {
            dropped.into_iter().for_each(|id| self.remove(id, plan));
            self.flush(plan);
        }
    }

    /// Closes every socket with the reason, and without what was staged.
    pub fn close(self, refusal: &Refusal) {
        for Session { outbox, unanswered, .. } in self.all {
            let seqs =
                if unanswered.is_empty() { vec![None] } else { unanswered.into_iter().map(Some).collect() };
            outbox.close_with(seqs.into_iter().map(|seq| Outbound::Error { seq, refusal: refusal.clone() }));
        }
    }
}
