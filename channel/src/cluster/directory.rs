//! Which sessions are on which node, kept up to date by messages.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{sync::mpsc, time::Instant};

use super::message::{NodeId, NodeMessage, Packet, PlanUpdate, SessionInfo, SessionsByPlan};
use crate::metrics::METRICS;

/// A node that sends nothing for this long is forgotten, with its sessions.
const NODE_TIMEOUT: Duration = Duration::from_secs(7);

pub struct Cluster {
    pub node: NodeId,
    outgoing: mpsc::UnboundedSender<NodeMessage>,
    directory: Mutex<Directory>,
}

/// Every node knows every socket, so a plan that opens knows at once which seats are at it.
#[derive(Default)]
struct Directory {
    local: SessionsByPlan,
    nodes: HashMap<NodeId, Node>,
}

struct Node {
    last_seen: Instant,
    sessions: SessionsByPlan,
}

fn set_sessions(directory: &mut SessionsByPlan, artifact: Arc<str>, sessions: Vec<SessionInfo>) {
    if sessions.is_empty() {
        directory.remove(&artifact)
    } else {
        directory.insert(artifact, sessions)
    };
}

impl Cluster {
    /// Also gives the messages to send to the other nodes.
    pub fn new() -> (Arc<Self>, mpsc::UnboundedReceiver<NodeMessage>) {
        let (outgoing, messages) = mpsc::unbounded_channel();
        (Arc::new(Self { node: rand::random(), outgoing, directory: Mutex::default() }), messages)
    }

    /// Makes up for the messages that were lost while this node was not connected.
    pub fn resync(&self) {
        self.directory().nodes.values_mut().for_each(|node| node.last_seen = Instant::now());
        self.send_all_sessions();
        self.send(NodeMessage::RequestSessions(None));
    }

    fn directory(&self) -> MutexGuard<'_, Directory> {
        self.directory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, message: NodeMessage) {
        let _ = self.outgoing.send(message);
    }

    pub fn send_update(&self, artifact: &Arc<str>, update: PlanUpdate) {
        self.send(NodeMessage::Update(artifact.clone(), update));
    }

    /// Says who is at a plan on this node.
    pub fn publish_sessions(&self, artifact: &Arc<str>, sessions: Vec<SessionInfo>) {
        // Sending under the lock keeps `AllSessions` from overtaking this.
        let mut directory = self.directory();
        set_sessions(&mut directory.local, artifact.clone(), sessions.clone());
        self.send(NodeMessage::Sessions(artifact.clone(), sessions));
    }

    /// Who is at a plan on the other nodes.
    pub fn remote_sessions(&self, artifact: &str) -> Vec<SessionInfo> {
        self.directory()
            .nodes
            .values()
            .filter_map(|node| node.sessions.get(artifact))
            .flatten()
            .cloned()
            .collect()
    }

    fn send_all_sessions(&self) {
        let directory = self.directory();
        self.send(NodeMessage::AllSessions(directory.local.clone()));
    }

    /// Takes in another node's packet, and gives the updates for each plan.
    pub fn receive(&self, Packet { node: sender, messages }: Packet) -> Vec<(Arc<str>, PlanUpdate)> {
        let (mut updates, mut requested) = (Vec::new(), false);
        {
            let mut directory = self.directory();
            let node = directory.nodes.entry(sender).or_insert_with(|| {
                tracing::info!(node = sender, "another node is here");
                self.send(NodeMessage::RequestSessions(Some(sender)));
                Node { last_seen: Instant::now(), sessions: HashMap::new() }
            });
            node.last_seen = Instant::now();
            for message in messages {
                match message {
                    NodeMessage::Update(artifact, update) => updates.push((artifact, update)),
                    NodeMessage::Sessions(artifact, sessions) => {
                        set_sessions(&mut node.sessions, artifact.clone(), sessions);
                        updates.push((artifact, PlanUpdate::SessionsChanged));
                    }
                    NodeMessage::AllSessions(sessions) => {
                        let before = std::mem::replace(&mut node.sessions, sessions);
                        let plans = before.into_keys().chain(node.sessions.keys().cloned());
                        updates.extend(plans.map(|artifact| (artifact, PlanUpdate::SessionsChanged)));
                    }
                    NodeMessage::RequestSessions(asked) => {
                        requested |= asked.is_none_or(|asked| asked == self.node)
                    }
                }
            }
            METRICS.other_nodes.set(directory.nodes.len() as i64);
        }
        if requested {
            self.send_all_sessions();
        }
        updates
    }

    /// Forgets the nodes that have timed out, and gives the updates for the plans that they had sessions at.
    pub fn expire_nodes(&self) -> Vec<(Arc<str>, PlanUpdate)> {
        let mut updates = Vec::new();
        for (id, node) in self.directory().nodes.extract_if(|_, node| node.last_seen.elapsed() > NODE_TIMEOUT)
        {
            tracing::warn!(node = id, "another node fell silent");
            METRICS.other_nodes.dec();
            updates.extend(node.sessions.into_keys().map(|artifact| (artifact, PlanUpdate::SessionsChanged)));
        }
        updates
    }
}
