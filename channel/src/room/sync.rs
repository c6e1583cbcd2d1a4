//! Applies what happened to this plan on other nodes.

use planseat_plan::{Broadcast, Plan};

use super::{
    session::{Session, Sessions},
    state::Room,
};
use crate::{
    cluster::{PlanUpdate, SessionInfo},
    store::StoreError,
};

impl Room {
    pub(super) async fn apply_update(&mut self, update: PlanUpdate) -> Result<(), StoreError> {
        if let PlanUpdate::Head(position) | PlanUpdate::Transient { position, .. } = update
            && position > self.log.plan().position()
        {
            self.catch_up().await?;
        }
        match update {
            PlanUpdate::Head(_) => {}
            PlanUpdate::SessionsChanged => self.sync_sessions().await?,
            PlanUpdate::Transient { envelope, recipients, .. } => {
                self.sessions.announce(&Broadcast::signal(*envelope, recipients), None);
            }
        }
        Ok(())
    }

    pub(super) async fn sync_sessions(&mut self) -> Result<(), StoreError> {
        let Some(peers) = &self.peers else { return Ok(()) };
        let (remote, head) = (peers.remote_sessions(), self.log.plan().revision());
        if remote.iter().filter_map(|info| info.cursor).any(|(revision, _)| revision > head) {
            self.catch_up().await?;
        }
        self.sessions.set_remote(remote, self.log.plan());
        Ok(())
    }

    /// Folds in what other nodes have appended, and tells this one's sockets. False if that is nothing.
    pub(super) async fn catch_up(&mut self) -> Result<bool, StoreError> {
        let sessions = &mut self.sessions;
        // A client that has moved here may find that its old node committed its message after all.
        (self.log.catch_up(|plan, entry| {
            let sender = entry.sender.as_ref().and_then(|message| sessions.of_client(&message.client));
            sessions.announce_entry(entry, sender.map(|session| session.id), plan);
        }))
        .await
    }
}

impl Sessions {
    /// Makes the remote sessions match these. Of two sockets with one client, the later stands.
    fn set_remote(&mut self, mut remote: Vec<SessionInfo>, plan: &Plan) {
        let staying = |id| remote.iter().any(|info| info.session == id);
        let gone = self.all.iter().filter(|session| session.is_remote() && !staying(session.id));
        for id in gone.map(|session| session.id).collect::<Vec<_>>() {
            self.remove(id, plan);
        }
        remote.sort_by_key(|info| info.joined_at);
        for info in remote {
            match self.of_client(&info.client) {
                Some(known) if known.id == info.session => self.update(info, plan),
                Some(other) if other.joined_at >= info.joined_at || other.actor.id != info.actor.id => {}
                _ => {
                    self.remove_client(&info.client, plan);
                    self.add(Session::remote(info), &[], plan);
                }
            }
        }
    }
}
