//! Carries bulletins over NOTIFY, and polls for what that missed.

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout},
};

use super::{
    Cluster, News, Node,
    bulletin::{Bulletin, NodeId, Packet},
    note,
};
use crate::{
    metrics::METRICS,
    rooms::Rooms,
    store::{Frequency, Postgres, Store, StoreError},
};

const BEAT: Duration = Duration::from_secs(2);
/// A node that is silent for this long has no guests any more.
const SILENCE: Duration = Duration::from_secs(7);
const POLL: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(500);
const MOST_BULLETINS: usize = 512;

pub struct Relay {
    cluster: Arc<Cluster>,
    bulletins: mpsc::UnboundedReceiver<Bulletin>,
}

impl Relay {
    pub(super) fn new(cluster: Arc<Cluster>, bulletins: mpsc::UnboundedReceiver<Bulletin>) -> Self {
        Self { cluster, bulletins }
    }

    pub async fn run(mut self, postgres: Arc<Postgres>, store: Store, rooms: Rooms) {
        let relay = async {
            loop {
                let Err(error) = self.relay(&postgres, &rooms).await;
                tracing::warn!(%error, "out of touch with the other nodes");
                sleep(RETRY).await;
            }
        };
        tokio::join!(relay, poll(&store, &rooms));
    }

    async fn relay(&mut self, postgres: &Postgres, rooms: &Rooms) -> Result<Infallible, StoreError> {
        let Self { cluster, bulletins } = self;
        // The census and the poll make up for these.
        while bulletins.try_recv().is_ok() {}
        let (frequency, mut heard) = postgres.tune_in().await?;
        cluster.directory().nodes.values_mut().for_each(|node| node.heard_at = Instant::now());
        cluster.post_census();
        cluster.post(Bulletin::RollCall(None));
        let listen = async {
            // A node hears its own beats, so this goes round at least that often.
            while let Some(message) = heard.recv().await {
                match serde_json::from_str::<Packet>(&message) {
                    Ok(packet) if packet.node != cluster.node => cluster.hear(packet, rooms).await,
                    Ok(_) => cluster.forget_the_silent(rooms).await,
                    Err(_) => tracing::warn!("another node speaks a different version"),
                }
            }
            Err(StoreError::Postgres("the connection closed".into()))
        };
        tokio::select! {
            failed = speak(cluster.node, bulletins, &frequency) => failed,
            failed = listen => failed,
        }
    }
}

/// Whatever gathers while one packet is on its way shares the next.
async fn speak(
    node: NodeId,
    waiting: &mut mpsc::UnboundedReceiver<Bulletin>,
    frequency: &Frequency,
) -> Result<Infallible, StoreError> {
    loop {
        let mut bulletins = Vec::new();
        let _ = timeout(BEAT, waiting.recv_many(&mut bulletins, MOST_BULLETINS)).await;
        frequency.send(&serde_json::to_string(&Packet { node, bulletins })?).await?;
    }
}

impl Cluster {
    async fn hear(&self, Packet { node: sender, bulletins }: Packet, rooms: &Rooms) {
        let (mut news, mut called) = (Vec::new(), false);
        {
            let mut directory = self.directory();
            let node = directory.nodes.entry(sender).or_insert_with(|| {
                tracing::info!(node = sender, "another node is here");
                self.post(Bulletin::RollCall(Some(sender)));
                Node { heard_at: Instant::now(), guests: HashMap::new() }
            });
            node.heard_at = Instant::now();
            for bulletin in bulletins {
                match bulletin {
                    Bulletin::News(artifact, item) => news.push((artifact, item)),
                    Bulletin::Guests(artifact, guests) => {
                        note(&mut node.guests, artifact.clone(), guests);
                        news.push((artifact, News::Company));
                    }
                    Bulletin::Census(guests) => {
                        let before = std::mem::replace(&mut node.guests, guests);
                        let plans = before.into_keys().chain(node.guests.keys().cloned());
                        news.extend(plans.map(|artifact| (artifact, News::Company)));
                    }
                    Bulletin::RollCall(asked) => called |= asked.is_none_or(|asked| asked == self.node),
                }
            }
            METRICS.other_nodes.set(directory.nodes.len() as i64);
        }
        if called {
            self.post_census();
        }
        for (artifact, item) in news {
            rooms.tell(&artifact, item).await;
        }
    }

    async fn forget_the_silent(&self, rooms: &Rooms) {
        let silent: Vec<_> =
            self.directory().nodes.extract_if(|_, node| node.heard_at.elapsed() > SILENCE).collect();
        for (id, node) in silent {
            tracing::warn!(node = id, "another node fell silent");
            METRICS.other_nodes.dec();
            for artifact in node.guests.keys() {
                rooms.tell(artifact, News::Company).await;
            }
        }
    }
}

/// Only a plan whose log has moved hears of it, so that an unused one still leaves memory.
async fn poll(store: &Store, rooms: &Rooms) {
    let mut known: HashMap<Arc<str>, u64> = HashMap::new();
    loop {
        sleep(POLL).await;
        let open = rooms.artifacts();
        let Ok(heads) = store.heads(&open).await else { continue };
        let before = std::mem::take(&mut known);
        for artifact in open {
            // A room that looks for the rest of a deleted plan's log finds out.
            let head = heads.get(&*artifact).copied().unwrap_or(u64::MAX);
            if before.get(&artifact) != Some(&head) {
                rooms.tell(&artifact, News::Head(head)).await;
            }
            known.insert(artifact, head);
        }
    }
}
