//! The sockets joined to a plan, and what each will be told at the next commit.

use std::{cell::LazyCell, sync::Arc};

use planseat_plan::{
    Absences, ActorId, Audience, Broadcast, ClientId, Plan, Refusal, Revision, Time,
    event::Entry,
    wire::{Access, Actor, ActorKind, Cursor, Outbound, SeatStatus},
};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use super::outbox::{Outbox, frame};
use crate::cluster::SessionInfo;

pub struct Session {
    pub id: u64,
    pub actor: Actor,
    access: Access,
    client: ClientId,
    /// None for a socket on another node, which that node writes to.
    outbox: Option<Outbox>,
    pub joined_at: Time,
    staged: Vec<Utf8Bytes>,
    /// The messages whose answers are staged.
    unanswered: Vec<u64>,
    /// Its seat sat down through this socket.
    sat: bool,
    /// On a team server, the digest of the token that it joined with.
    pub token: Option<String>,
    pub cursor: Option<(Revision, Cursor)>,
    pub status: SeatStatus,
    pub active_at: Time,
}

impl Session {
    pub fn new(id: u64, actor: Actor, access: Access, client: ClientId, outbox: Outbox) -> Self {
        let (now, status) = (crate::clock::now(), SeatStatus::default());
        let info =
            SessionInfo { session: id, actor, client, joined_at: now, active_at: now, cursor: None, status };
        Self { access, outbox: Some(outbox), ..Self::remote(info) }
    }

    pub fn remote(
        SessionInfo { session: id, actor, client, joined_at, active_at, cursor, status }: SessionInfo,
    ) -> Self {
        let (outbox, staged, unanswered, sat, token) = Default::default();
        // It sends no commands through this node.
        let access = Access::Viewer;
        Self {
            id,
            actor,
            access,
            client,
            outbox,
            joined_at,
            staged,
            unanswered,
            sat,
            token,
            cursor,
            status,
            active_at,
        }
    }

    pub fn is_remote(&self) -> bool {
        self.outbox.is_none()
    }

    pub fn info(&self) -> SessionInfo {
        let Self { id: session, joined_at, active_at, cursor, .. } = *self;
        let (actor, client, status) = (self.actor.clone(), self.client.clone(), self.status.clone());
        SessionInfo { session, actor, client, joined_at, active_at, cursor, status }
    }

    fn is_in(&self, audience: &Audience, sender: Option<u64>) -> bool {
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

pub struct Sessions {
    pub(super) all: Vec<Session>,
    agents: Arc<[ActorId]>,
    absences: Arc<Absences>,
}

impl Default for Sessions {
    fn default() -> Self {
        let absences = Absences { watched_since: crate::clock::now(), ..Absences::default() };
        Self { all: Vec::new(), agents: Arc::default(), absences: absences.into() }
    }
}

impl Sessions {
    pub(super) fn get(&mut self, id: u64) -> Option<&mut Session> {
        self.all.iter_mut().find(|session| session.id == id)
    }

    pub fn identity(&mut self, id: u64) -> Option<(Actor, Access, ClientId)> {
        self.get(id).map(|session| (session.actor.clone(), session.access, session.client.clone()))
    }

    pub fn of_client(&self, client: &ClientId) -> Option<&Session> {
        self.all.iter().find(|session| &session.client == client)
    }

    /// The agents whose seats are connected.
    pub fn agents(&self) -> Arc<[ActorId]> {
        self.agents.clone()
    }

    pub fn absences(&self) -> Arc<Absences> {
        self.absences.clone()
    }

    pub fn insert(&mut self, mut session: Session, welcome: &[Outbound]) {
        session.staged.extend(welcome.iter().map(frame));
        self.all.push(session);
        self.count_agents();
    }

    pub fn take(&mut self, id: u64) -> Option<Session> {
        let gone = self.all.remove(self.all.iter().position(|session| session.id == id)?);
        self.count_agents();
        if gone.actor.kind == ActorKind::Agent {
            Arc::make_mut(&mut self.absences).left_at.insert(gone.actor.id.clone(), crate::clock::now());
        }
        Some(gone)
    }

    fn count_agents(&mut self) {
        let agents = self.all.iter().filter(|session| session.actor.kind == ActorKind::Agent);
        self.agents = agents.map(|session| session.actor.id.clone()).collect();
    }

    pub fn record_sitting(&mut self, id: u64) {
        self.get(id).into_iter().for_each(|session| session.sat = true);
    }

    /// Whether the same agent has sat down through a socket that joined later.
    pub fn is_succeeded(&self, id: u64, actor: &ActorId) -> bool {
        let mut later = self.all.iter().skip_while(|session| session.id != id).skip(1);
        later.any(|session| session.sat && session.actor.id == *actor)
    }

    pub fn expect_answer(&mut self, id: u64, seq: u64) {
        self.get(id).into_iter().for_each(|session| session.unanswered.push(seq));
    }

    pub fn send_to(&mut self, id: u64, message: &Outbound) {
        self.get(id).into_iter().for_each(|session| session.staged.push(frame(message)));
    }

    pub fn announce(&mut self, broadcast: &Broadcast, sender: Option<u64>) {
        let shared = LazyCell::new(|| frame(&broadcast.message));
        for session in self.all.iter_mut().filter(|session| session.is_in(&broadcast.audience, sender)) {
            session.staged.push(Utf8Bytes::clone(&shared));
        }
    }

    /// Only the `ack` of the sender's own operation is staged here, since it must come before the
    /// records that it changed.
    pub fn announce_entry(&mut self, entry: &Entry, sender: Option<u64>, plan: &Plan) {
        if let (Some(sender), Some(message), Some(_)) = (sender, &entry.sender, entry.own_edit()) {
            self.send_to(sender, &Outbound::ack(message.seq, entry, None));
        }
        plan.announce(entry).iter().for_each(|broadcast| self.announce(broadcast, sender));
    }

    /// Sends what is staged, and gives the sessions that cannot keep up.
    pub fn send_staged(&mut self) -> Vec<u64> {
        let mut dropped = Vec::new();
        for session in &mut self.all {
            session.unanswered.clear();
            let batch = std::mem::take(&mut session.staged);
            if !batch.is_empty() && session.outbox.as_ref().is_some_and(|outbox| !outbox.send(batch)) {
                dropped.push(session.id);
            }
        }
        dropped
    }

    /// Closes every socket with the reason, and without what was staged.
    pub fn close(self, refusal: &Refusal) {
        for Session { outbox, unanswered, .. } in self.all {
            let Some(outbox) = outbox else { continue };
            let seqs =
                if unanswered.is_empty() { vec![None] } else { unanswered.into_iter().map(Some).collect() };
            outbox.close_with(seqs.into_iter().map(|seq| Outbound::Error { seq, refusal: refusal.clone() }));
        }
    }
}
