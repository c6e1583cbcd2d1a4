//! Tells the other nodes what happens to this plan here.

use std::sync::Arc;

use planseat_plan::{
    Plan,
    wire::{ActorKind, Envelope},
};

use super::session::{Session, Sessions};
use crate::cluster::{Cluster, PlanUpdate, SessionInfo};

pub struct Peers {
    cluster: Arc<Cluster>,
    artifact: Arc<str>,
    /// This node's sessions, as they were last sent to the others.
    published: Vec<SessionInfo>,
    /// This node has appended, and no other has been told.
    pub unannounced: bool,
}

impl Peers {
    pub fn new(cluster: Arc<Cluster>, artifact: Arc<str>) -> Self {
        Self { cluster, artifact, published: Vec::new(), unannounced: false }
    }

    pub fn remote_sessions(&self) -> Vec<SessionInfo> {
        self.cluster.remote_sessions(&self.artifact)
    }

    /// While a plan's sockets are all on one node, typing and cursors cost no NOTIFY.
    pub fn publish(&mut self, sessions: &Sessions, plan: &Plan) {
        let watched = sessions.all.iter().any(Session::is_remote);
        if watched && std::mem::take(&mut self.unannounced) {
            self.cluster.send_update(&self.artifact, PlanUpdate::Head(plan.position()));
        }
        let local = sessions.all.iter().filter(|session| !session.is_remote()).map(Session::info);
        let local: Vec<SessionInfo> =
            local.map(|info| SessionInfo { cursor: info.cursor.filter(|_| watched), ..info }).collect();
        if local != self.published {
            self.cluster.publish_sessions(&self.artifact, local.clone());
            self.published = local;
        }
    }

    pub fn forward(&self, envelope: &Envelope, recipients: ActorKind, sessions: &Sessions, plan: &Plan) {
        if sessions.all.iter().any(|session| session.is_remote() && session.actor.kind == recipients) {
            let update = PlanUpdate::Transient {
                position: plan.position(),
                envelope: envelope.clone().into(),
                recipients,
            };
            self.cluster.send_update(&self.artifact, update);
        }
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        if !self.published.is_empty() {
            self.cluster.publish_sessions(&self.artifact, Vec::new());
        }
    }
}
