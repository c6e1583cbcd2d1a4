//! Someone who types without pause, and moves to the next node whenever theirs fails them.

use std::{
    net::TcpStream,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use planseat_plan::text::Op;
use planseat_tests::{PATIENCE, eventually};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// Stands in for the proxy's health check.
const NODE_IS_GONE_AFTER: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(100);
const MOST_EDITS: u64 = 200_000;

#[derive(Default)]
struct Progress {
    acknowledged: AtomicU64,
    done: AtomicBool,
}

pub struct Typist {
    name: &'static str,
    progress: Arc<Progress>,
    thread: Option<JoinHandle<()>>,
}

struct Keyboard {
    name: &'static str,
    progress: Arc<Progress>,
    artifact: String,
    token: String,
    unacknowledged: Option<Value>,
}

fn word(name: &str, seq: u64) -> String {
    format!("{name}{seq} ")
}

impl Typist {
    /// It begins at the first of the nodes' URLs.
    pub fn start(name: &'static str, nodes: &[&str], artifact: &str, token: &str) -> Self {
        let (progress, nodes) =
            (Arc::<Progress>::default(), nodes.iter().map(|url| url.to_string()).collect::<Vec<_>>());
        let mut keyboard = Keyboard {
            name,
            progress: progress.clone(),
            artifact: artifact.into(),
            token: token.into(),
            unacknowledged: None,
        };
        let thread = thread::spawn(move || {
            let deadline = Instant::now() + 3 * PATIENCE;
            for node in nodes.iter().cycle() {
                if keyboard.type_at(node).is_some() || Instant::now() > deadline {
                    break;
                }
                thread::sleep(RETRY);
            }
        });
        Self { name, progress, thread: Some(thread) }
    }

    /// Waits for a run of edits that all began after now.
    pub fn wait_for_more(&self) {
        let wanted = self.progress.acknowledged.load(Relaxed) + 20;
        eventually("editing to go on", || (self.progress.acknowledged.load(Relaxed) >= wanted).then_some(()));
    }

    /// Stops, and gives every word that was acknowledged.
    pub fn finish(mut self) -> Vec<String> {
        self.progress.done.store(true, Relaxed);
        self.thread.take().unwrap().join().unwrap();
        (1..=self.progress.acknowledged.load(Relaxed)).map(|seq| word(self.name, seq)).collect()
    }
}

impl Drop for Typist {
    fn drop(&mut self) {
        self.progress.done.store(true, Relaxed);
    }
}

fn receive(socket: &mut WebSocket<TcpStream>) -> Option<Value> {
    loop {
        if let Message::Text(text) = socket.read().ok()? {
            let message: Value = text.parse().unwrap();
            assert!(message["type"] != "error" || message["code"] == "STORE_FAILED", "{message}");
            return Some(message).filter(|message| message["type"] != "error");
        }
    }
}

impl Keyboard {
    /// None if the node fails first.
    fn type_at(&mut self, node: &str) -> Option<()> {
        let address = node.strip_prefix("http://")?;
        let stream = TcpStream::connect(address).ok()?;
        stream.set_read_timeout(Some(NODE_IS_GONE_AFTER)).and_then(|()| stream.set_nodelay(true)).ok()?;
        let (mut socket, _) =
            tungstenite::client(format!("ws://{address}/api/plans/{}/channel", self.artifact), stream)
                .ok()?;
        let join = json!({ "type": "join", "token": self.token, "client": self.name });
        socket.send(Message::text(join.to_string())).ok()?;
        let welcome = receive(&mut socket)?;
        let (mut revision, mut len) = (welcome["revision"].as_u64()?, welcome["content"].as_str()?.len());
        loop {
            let seq = self.progress.acknowledged.load(Relaxed) + 1;
            if self.unacknowledged.is_none() && (self.progress.done.load(Relaxed) || seq > MOST_EDITS) {
                return Some(());
            }
            let word = word(self.name, seq);
            let fresh = || json!({ "type": "op", "seq": seq, "revision": revision, "op": [word, len] });
            socket.send(Message::text(self.unacknowledged.get_or_insert_with(fresh).to_string())).ok()?;
            loop {
                let message = receive(&mut socket)?;
                if message["type"] == "op" {
                    let op: Op = serde_json::from_value(message["op"].clone()).unwrap();
                    assert_eq!((&message["revision"], op.base_len()), (&json!(revision + 1), len));
                    (revision, len) = (revision + 1, op.target_len());
                } else if message["type"] == "ack" && message["seq"] == seq {
                    // A repeat's revision may be one that the welcome already held.
                    if message["revision"].as_u64()? > revision {
                        assert_eq!(message["revision"], revision + 1);
                        (revision, len) = (revision + 1, len + word.len());
                    }
                    break;
                }
            }
            self.unacknowledged = None;
            self.progress.acknowledged.store(seq, Relaxed);
        }
    }
}
