//! Carries messages between nodes over NOTIFY, and polls for what that missed.

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use crate::{
    cluster::{Cluster, NodeId, NodeMessage, Packet, PlanUpdate},
    rooms::Rooms,
    store::{Notifier, Postgres, Store, StoreError},
};

const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(2);
const POLL_INTERVAL: Duration = Duration::from_secs(3);
const RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_PACKET_MESSAGES: usize = 512;

/// Joins the cluster, and gives this node's rooms.
pub fn start(postgres: Arc<Postgres>, store: Store) -> Rooms {
    let (cluster, mut outgoing) = Cluster::new();
    let rooms = Rooms::new(store.clone(), Some(cluster.clone()));
    tokio::spawn(poll(store, rooms.clone()));
    let relayed = rooms.clone();
    tokio::spawn(async move {
        loop {
            let Err(error) = relay(&postgres, &cluster, &mut outgoing, &relayed).await;
            tracing::warn!(%error, "out of touch with the other nodes");
            sleep(RETRY_DELAY).await;
        }
    });
    rooms
}

async fn relay(
    postgres: &Postgres,
    cluster: &Cluster,
    outgoing: &mut mpsc::UnboundedReceiver<NodeMessage>,
    rooms: &Rooms,
) -> Result<Infallible, StoreError> {
    // The resync and the poll make up for these.
    while outgoing.try_recv().is_ok() {}
    let (notifier, mut incoming) = postgres.listen().await?;
    cluster.resync();
    let receive = async {
        // A node receives its own heartbeats, so this goes round at least that often.
        while let Some(json) = incoming.recv().await {
            let updates = match serde_json::from_str::<Packet>(&json) {
                Ok(packet) if packet.node != cluster.node => cluster.receive(packet),
                Ok(_) => cluster.expire_nodes(),
                Err(_) => {
                    tracing::warn!("another node speaks a different version");
                    continue;
                }
            };
            for (artifact, update) in updates {
                rooms.send_update(&artifact, update).await;
            }
        }
        Err(StoreError::Postgres("the connection closed".into()))
    };
    tokio::select! {
        failed = send_packets(cluster.node, outgoing, &notifier) => failed,
        failed = receive => failed,
    }
}

/// Whatever gathers while one packet is on its way shares the next.
async fn send_packets(
    node: NodeId,
    waiting: &mut mpsc::UnboundedReceiver<NodeMessage>,
    notifier: &Notifier,
) -> Result<Infallible, StoreError> {
    loop {
        let mut messages = Vec::new();
        let _ = timeout(HEARTBEAT_INTERVAL, waiting.recv_many(&mut messages, MAX_PACKET_MESSAGES)).await;
        notifier.send(&serde_json::to_string(&Packet { node, messages })?).await?;
    }
}

/// Only a plan whose log has grown gets an update, so that an unused one still leaves memory.
async fn poll(store: Store, rooms: Rooms) {
    let mut known: HashMap<Arc<str>, u64> = HashMap::new();
    loop {
        sleep(POLL_INTERVAL).await;
        let open = rooms.artifacts();
        let Ok(heads) = store.heads(&open).await else { continue };
        let before = std::mem::take(&mut known);
        for artifact in open {
            // A room that looks for the rest of a deleted plan's log finds out.
            let head = heads.get(&*artifact).copied().unwrap_or(u64::MAX);
            if before.get(&artifact) != Some(&head) {
                rooms.send_update(&artifact, PlanUpdate::Head(head)).await;
            }
            known.insert(artifact, head);
        }
    }
}
