//! A plan: a few parts, each of which keeps its own state and folds its own events.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    approval::Approval,
    board::Board,
    document::{Document, History},
    event::{Entry, Event, Sender},
    file::{self, SyncedFile},
    ids::{ActorId, ClientId, Revision, Time},
    orders::Orders,
    origin::Origin,
    roster::Roster,
    text::Range,
    threads::{Request, Threads},
    values::{Actor, FileLink, PlanState, Role},
};

/// The parts never call each other. A rule that spans them is a function in `command`.
///
/// Serialised, this is a checkpoint, which only a build with the same [`Self::CHECKPOINT_FORMAT`] may read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub(crate) origin: Origin,
    pub(crate) document: Document,
    pub(crate) threads: Threads,
    pub(crate) roster: Roster,
    pub(crate) orders: Orders,
    pub(crate) approval: Approval,
    pub(crate) board: Board,
    pub(crate) file: SyncedFile,
    /// How many entries have been folded in.
    position: u64,
    updated_at: Time,
    clients: BTreeMap<ClientId, Client>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub actor: ActorId,
    pub last_seq: u64,
    /// Where in the log its entries begin.
    pub first_position: u64,
}

impl Plan {
    /// A digest of this crate's source. A checkpoint only saves replaying the log, so one from another
    /// build is passed over, and the types in memory can change freely.
    pub const CHECKPOINT_FORMAT: &str = env!("PLANSEAT_PLAN_SOURCE");

    /// Folds in an entry from the log.
    pub fn replay(&mut self, entry: &Entry) {
        entry.events.iter().for_each(|event| self.apply(event, entry.at));
        self.finish(entry);
    }

    pub(crate) fn apply(&mut self, event: &Event, at: Time) {
        match event {
            Event::Origin(event) => self.origin.apply(event),
            Event::Document(event) => self.document.apply(event, at, self.position + 1),
            Event::Thread(event) => self.threads.apply(event, at),
            Event::Roster(event) => self.roster.apply(event, at),
            Event::Order(event) => self.orders.apply(event, at),
            Event::Approval(event) => self.approval.apply(event, at),
            Event::Board(event) => self.board.apply(event),
            Event::File(event) => self.file.apply(event),
        }
    }

    /// Completes an entry whose events have been folded in.
    pub(crate) fn finish(&mut self, entry: &Entry) {
        self.position += 1;
        self.updated_at = entry.at;
        if let Some(Sender { actor, client, seq }) = &entry.sender {
            let first = || Client { actor: actor.clone(), last_seq: 0, first_position: self.position };
            let known = self.clients.entry(client.clone()).or_insert_with(first);
            known.last_seq = known.last_seq.max(*seq);
        }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn updated_at(&self) -> Time {
        self.updated_at
    }

    pub fn client(&self, client: &ClientId) -> Option<&Client> {
        self.clients.get(client)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The cache of old edits, which whoever has the log fills and trims.
    pub fn history(&mut self) -> &mut History {
        self.document.history()
    }

    pub fn revision(&self) -> Revision {
        self.document.revision()
    }

    pub fn state(&self) -> PlanState {
        self.approval.state()
    }

    pub fn actor(&self, id: &ActorId) -> Option<&Actor> {
        self.roster.actor(id)
    }

    /// None for someone who has had no seat.
    pub fn role(&self, id: &ActorId) -> Option<Role> {
        self.roster.agent(id).map(|agent| agent.role)
    }

    /// When to send [`Command::Tick`](crate::Command::Tick).
    pub fn next_due(&self) -> Option<Time> {
        self.orders.next_due()
    }

    /// Whether a file with this digest holds nothing but what the plan started from or gave out.
    pub fn is_copy(&self, digest: &str) -> bool {
        self.origin.has_copy(digest)
            || self.document.clean().digest() == digest
            || self.file.has_agreed_on(&file::short(digest))
    }

    /// The file that it is synced with.
    pub fn file_link(&self) -> Option<&FileLink> {
        self.file.link()
    }

    /// Where a request's selection is now.
    pub(crate) fn selection(&self, request: Request<'_>) -> Option<Range> {
        self.document.anchor_of(request.prompt.anchor?)
    }
}
