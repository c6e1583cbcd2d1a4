//! What a plan's task holds, and the commit that releases its staged messages.

use planseat_plan::{
    Audience, Broadcast, Refusal,
    wire::{CallResult, Outbound},
};

use super::{input::Reply, log::PlanLog, peers::Peers, session::Sessions};
use crate::store::StoreError;

pub struct Room {
    pub log: PlanLog,
    pub sessions: Sessions,
    /// None when this is the only node.
    pub peers: Option<Peers>,
    /// How many things wait for a person, as pages were last told.
    pub waiting: usize,
    /// Answers to HTTP requests, held until the next commit.
    pub replies: Vec<(Reply<CallResult>, Result<CallResult, Refusal>)>,
}

impl Room {
    pub async fn commit(&mut self) -> Result<(), StoreError> {
        let present = self.sessions.agents();
        let count = self.log.plan().waiting_for_person(&present);
        if std::mem::replace(&mut self.waiting, count) != count {
            self.sessions.announce(
                &Broadcast { audience: Audience::People, message: Outbound::Waiting { count } },
                None,
            );
            self.log.update_summary();
        }
        self.log.commit(&present).await?;
        self.sessions.flush(self.log.plan());
        if let Some(peers) = &mut self.peers {
            peers.publish(&self.sessions, self.log.plan());
        }
        self.replies.drain(..).for_each(|(reply, outcome)| drop(reply.send(outcome)));
        self.log.trim_and_checkpoint();
        Ok(())
    }

    pub fn close(self, refusal: &Refusal) {
        self.replies.into_iter().for_each(|(reply, _)| drop(reply.send(Err(refusal.clone()))));
        self.sessions.close(refusal);
    }
}
