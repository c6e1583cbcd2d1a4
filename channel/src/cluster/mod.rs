//! The other nodes on the same database. The log alone orders a plan; what nodes tell each other
//! only makes them look sooner, or is never stored: who is where, and ghost text.

mod bulletin;
mod relay;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bulletin::{Bulletin, Guests, NodeId};
pub use bulletin::{Guest, News};
pub use relay::Relay;
use tokio::{sync::mpsc, time::Instant};

pub struct Cluster {
    node: NodeId,
    outgoing: mpsc::UnboundedSender<Bulletin>,
    directory: Mutex<Directory>,
}

/// Every node knows every socket, so a plan that opens knows at once which seats are at it.
#[derive(Default)]
struct Directory {
    here: Guests,
    nodes: HashMap<NodeId, Node>,
}

struct Node {
    heard_at: Instant,
    guests: Guests,
}

fn note(directory: &mut Guests, artifact: Arc<str>, guests: Vec<Guest>) {
    if guests.is_empty() {
        directory.remove(&artifact)
    } else {
        directory.insert(artifact, guests)
    };
}

impl Cluster {
    /// Nothing travels until the relay runs.
    pub fn new() -> (Arc<Self>, Relay) {
        let (outgoing, bulletins) = mpsc::unbounded_channel();
        let cluster = Arc::new(Self { node: rand::random(), outgoing, directory: Mutex::default() });
        (cluster.clone(), Relay::new(cluster, bulletins))
    }

    fn directory(&self) -> MutexGuard<'_, Directory> {
        self.directory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn post(&self, bulletin: Bulletin) {
        let _ = self.outgoing.send(bulletin);
    }

    pub fn tell(&self, artifact: &Arc<str>, news: News) {
        self.post(Bulletin::News(artifact.clone(), news));
    }

    /// Says who is at a plan on this node.
    pub fn host(&self, artifact: &Arc<str>, guests: Vec<Guest>) {
        // Posting under the lock keeps a census from overtaking this.
        let mut directory = self.directory();
        note(&mut directory.here, artifact.clone(), guests.clone());
        self.post(Bulletin::Guests(artifact.clone(), guests));
    }

    /// Who is at a plan on the other nodes.
    pub fn guests(&self, artifact: &str) -> Vec<Guest> {
        self.directory()
            .nodes
            .values()
            .filter_map(|node| node.guests.get(artifact))
            .flatten()
            .cloned()
            .collect()
    }

    fn post_census(&self) {
        let directory = self.directory();
        self.post(Bulletin::Census(directory.here.clone()));
    }
}
