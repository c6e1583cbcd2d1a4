//! A room's dealings with the same plan's rooms on other nodes.

use std::sync::Arc;

use planseat_plan::{
    Notice, Plan,
    wire::{ActorKind, Envelope},
};

use super::{
    Room,
    session::{Session, Sessions},
};
use crate::{
    cluster::{Cluster, Guest, News},
    store::StoreError,
};

pub struct Company {
    cluster: Arc<Cluster>,
    artifact: Arc<str>,
    /// What the other nodes last heard of this one's sockets.
    hosted: Vec<Guest>,
    /// This node has appended, and no other has been told.
    pub unannounced: bool,
}

impl Company {
    pub fn new(cluster: Arc<Cluster>, artifact: Arc<str>) -> Self {
        Self { cluster, artifact, hosted: Vec::new(), unannounced: false }
    }

    /// While a plan's sockets are all on one node, typing and cursors cost no NOTIFY.
    pub fn publish(&mut self, sessions: &Sessions, plan: &Plan) {
        let watched = sessions.all.iter().any(Session::is_remote);
        if watched && std::mem::take(&mut self.unannounced) {
            self.cluster.tell(&self.artifact, News::Head(plan.position()));
        }
        let here = sessions.all.iter().filter(|session| !session.is_remote()).map(Session::guest);
        let here: Vec<Guest> =
            here.map(|guest| Guest { cursor: guest.cursor.filter(|_| watched), ..guest }).collect();
        if here != self.hosted {
            self.cluster.host(&self.artifact, here.clone());
            self.hosted = here;
        }
    }

    pub fn pass(&self, envelope: &Envelope, hearers: ActorKind, sessions: &Sessions, plan: &Plan) {
        if sessions.all.iter().any(|session| session.is_remote() && session.actor.kind == hearers) {
            let news =
                News::Passing { position: plan.position(), envelope: envelope.clone().into(), hearers };
            self.cluster.tell(&self.artifact, news);
        }
    }
}

impl Drop for Company {
    fn drop(&mut self) {
        if !self.hosted.is_empty() {
            self.cluster.host(&self.artifact, Vec::new());
        }
    }
}

impl Room {
    pub(super) async fn hear_news(&mut self, news: News) -> Result<(), StoreError> {
        if let News::Head(position) | News::Passing { position, .. } = news
            && position > self.ledger.plan().position()
        {
            self.catch_up().await?;
        }
        match news {
            News::Head(_) => {}
            News::Company => self.meet_company().await?,
            News::Passing { envelope, hearers, .. } => {
                self.sessions.announce(&Notice::signal(*envelope, hearers), None);
            }
        }
        Ok(())
    }

    pub(super) async fn meet_company(&mut self) -> Result<(), StoreError> {
        let Some(Company { cluster, artifact, .. }) = &self.company else { return Ok(()) };
        let (guests, head) = (cluster.guests(artifact), self.ledger.plan().revision());
        if guests.iter().filter_map(|guest| guest.cursor).any(|(revision, _)| revision > head) {
            self.catch_up().await?;
        }
        self.sessions.mirror(guests, self.ledger.plan());
        Ok(())
    }

    /// Folds in what other nodes have appended, and tells this one's sockets. False if that is nothing.
    pub(super) async fn catch_up(&mut self) -> Result<bool, StoreError> {
        let sessions = &mut self.sessions;
        // A client that has moved here may find that its old node committed its message after all.
        (self.ledger.catch_up(|plan, entry| {
            let sender = entry.message.as_ref().and_then(|message| sessions.of_client(&message.client));
            sessions.announce_entry(entry, sender.map(|session| session.id), plan);
        }))
        .await
    }
}

impl Sessions {
    /// Makes the remote sessions match these. Of two sockets with one client, the later stands.
    fn mirror(&mut self, mut guests: Vec<Guest>, plan: &Plan) {
        let staying = |id| guests.iter().any(|guest| guest.session == id);
        let gone = self.all.iter().filter(|session| session.is_remote() && !staying(session.id));
        for id in gone.map(|session| session.id).collect::<Vec<_>>() {
            self.remove(id, plan);
        }
        guests.sort_by_key(|guest| guest.joined_at);
        for guest in guests {
            match self.of_client(&guest.client) {
                Some(known) if known.id == guest.session => self.update(guest, plan),
                Some(rival) if rival.joined_at >= guest.joined_at || rival.actor.id != guest.actor.id => {}
                _ => {
                    self.remove_client(&guest.client, plan);
                    self.add(Session::remote(guest), &[], plan);
                }
            }
        }
    }
}
