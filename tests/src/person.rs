//! A person who speaks the channel's protocol directly, and keeps a copy of the text.

use std::{
    collections::{HashSet, VecDeque},
    net::TcpStream,
};

use planseat_plan::text::{Op, Range, Replacement};
use ropey::Rope;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket, protocol::WebSocketConfig};

use crate::{PATIENCE, range_of};

pub struct Person {
    socket: WebSocket<TcpStream>,
    pub url: String,
    pub client: String,
    pub welcome: Value,
    pub seq: u64,
    pub received_bytes: usize,
    /// The channel's text and revision, as far as they have been read from the socket.
    text: Rope,
    pub revision: u64,
    in_flight: Option<Op>,
    /// Messages that were read while waiting for another.
    unread: VecDeque<Value>,
}

impl Person {
    /// Connects to the page URL's channel without joining.
    pub fn connect(url: &str) -> Self {
        let (address, rest) = url.strip_prefix("http://").unwrap().split_once("/p/").unwrap();
        let artifact = rest.split('#').next().unwrap();
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let config = WebSocketConfig::default().read_buffer_size(8 << 10).max_frame_size(None);
        let request = format!("ws://{address}/api/plans/{artifact}/channel");
        let (socket, _) = tungstenite::client::client_with_config(request, stream, Some(config)).unwrap();
        let (text, in_flight, unread) = Default::default();
        let client = format!("{:x}", rand::random::<u64>());
        Self {
            socket,
            url: url.into(),
            client,
            welcome: Value::Null,
            seq: 0,
            received_bytes: 0,
            text,
            revision: 0,
            in_flight,
            unread,
        }
    }

    pub fn join(url: &str) -> Self {
        Self::join_with(url, json!({}))
    }

    /// `fields` are added to the join message.
    pub fn join_with(url: &str, fields: Value) -> Self {
        let mut person = Self::connect(url);
        person.send_join(fields);
        person.welcome = person.wait_for_type("welcome");
        person
    }

    pub fn send_join(&mut self, fields: Value) {
        let mut join =
            json!({ "type": "join", "token": self.url.split("#token=").nth(1), "client": self.client });
        join.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.client = join["client"].as_str().unwrap().into();
        self.send(join);
    }

    /// Joins again as the same client, resuming from its revision, and reads up to the head.
    pub fn reconnect(&mut self) {
        self.socket = Self::connect(&self.url).socket;
        self.unread.clear();
        self.send_join(json!({ "revision": self.revision }));
        self.welcome = self.wait_for_type("welcome");
        self.sync();
    }

    pub fn send(&mut self, message: Value) {
        self.send_text(message.to_string());
    }

    /// A broken socket shows when the answer is read.
    pub fn send_text(&mut self, text: String) {
        let _ = self.socket.send(Message::text(text));
    }

    /// For bytes that need not be a whole frame.
    pub fn stream(&mut self) -> &mut TcpStream {
        self.socket.get_mut()
    }

    /// The next message from the socket, or None once it is closed.
    pub fn receive(&mut self) -> Option<Value> {
        let mut message: Value = loop {
            match self.socket.read() {
                Ok(Message::Text(text)) => {
                    self.received_bytes += text.len();
                    break serde_json::from_str(&text).unwrap();
                }
                Ok(_) => {}
                // A read with a time-out is not resumed after a signal, such as a child's exit.
                Err(tungstenite::Error::Io(error)) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(tungstenite::Error::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => {
                    panic!("the channel sent nothing")
                }
                Err(_) => return None,
            }
        };
        self.follow(&mut message);
        Some(message)
    }

    fn follow(&mut self, message: &mut Value) {
        let revision = message["revision"].as_u64().unwrap_or_default();
        match message["type"].as_str().unwrap() {
            "welcome" => {
                message["content"]
                    .as_str()
                    .into_iter()
                    .for_each(|content| self.text = Rope::from_str(content));
                self.revision = revision;
            }
            "op" => {
                let op: Op = serde_json::from_value(message["op"].clone()).unwrap();
                self.in_flight = self.in_flight.take().map(|mine| mine.transform(&op).unwrap().0);
                self.advance(&op, revision);
            }
            "ack" if revision == self.revision + 1 => {
                if let Some(mine) = self.in_flight.take() {
                    self.advance(&mine, revision);
                }
            }
            _ => {}
        }
    }

    fn advance(&mut self, op: &Op, revision: u64) {
        assert_eq!(
            (revision, op.base_len()),
            (self.revision + 1, self.text.len_chars()),
            "an operation came out of order"
        );
        op.apply(&mut self.text);
        self.revision = revision;
    }

    /// The oldest message that matches and has not been returned before.
    #[track_caller]
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread.iter().position(&wanted) {
            return self.unread.remove(index).unwrap();
        }
        loop {
            let Some(message) = self.receive() else {
                panic!("the socket closed after {:?}", self.unread.back())
            };
            if wanted(&message) {
                return message;
            }
            self.unread.push_back(message);
        }
    }

    #[track_caller]
    pub fn wait_for_type(&mut self, name: &str) -> Value {
        self.wait_for(|message| message["type"] == name)
    }

    #[track_caller]
    pub fn wait_for_signal(&mut self, kind: &str) -> Value {
        self.wait_for(|message| message["type"] == "signal" && message["kind"] == kind)
    }

    /// Waits until the page would show that an agent is, or is not, listening.
    pub fn wait_for_listening(&mut self, listening: bool) {
        self.wait_for(|message| {
            message["type"] == "seats"
                && message["seats"].as_array().unwrap().iter().any(|seat| seat["listening"] == listening)
        });
    }

    /// The `ack` or `error` for a message.
    #[track_caller]
    pub fn answer_to(&mut self, seq: u64) -> Value {
        let answer = self.wait_for(|message| message["seq"] == seq);
        self.in_flight.take_if(|_| answer["type"] == "error");
        answer
    }

    /// Reads all that was committed before now, and gives it.
    pub fn sync(&mut self) -> Vec<Value> {
        self.send(json!({ "type": "ping" }));
        self.wait_for_type("pong");
        self.unread.iter().cloned().collect()
    }

    /// Drops what was read and never asked for.
    pub fn forget(&mut self) {
        self.unread.clear();
    }

    /// The channel's current text.
    pub fn text(&mut self) -> String {
        self.sync();
        self.text.to_string()
    }

    /// How long the text is, as far as it has been read.
    pub fn known_len(&self) -> usize {
        self.text.len_chars()
    }

    /// Every record of a kind, with the older ones that a page has to ask for.
    pub fn all_records(&self, kind: &str) -> Vec<Value> {
        let (mut page, mut all) = (Self::join(&self.url), Vec::new());
        loop {
            let records = page.wait_for_type("records")["records"].take();
            all.extend(records[kind].as_array().unwrap().iter().cloned());
            if records["earlier"].as_object().unwrap().values().all(|count| count == 0) {
                // What is open comes with the join, and again with its page.
                let mut seen = HashSet::new();
                all.retain(|record| seen.insert(record.to_string()));
                return all;
            }
            page.send(json!({ "type": "earlier", "before": records["earlier"] }));
        }
    }

    /// The first seat that matches, as the channel lists it now or later.
    #[track_caller]
    pub fn seat_where(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let find = |message: &Value| message["seats"].as_array()?.iter().find(|seat| wanted(seat)).cloned();
        crate::eventually("such a seat", || find(&Self::join(&self.url).wait_for_type("seats")))
    }

    /// The request with this id, once it has this field.
    #[track_caller]
    pub fn request_with(&self, id: &str, field: &str) -> Value {
        crate::eventually(field, || {
            let requests = self.records()["requests"].take();
            requests.as_array()?.iter().find(|it| it["id"] == id && !it[field].is_null()).cloned()
        })
    }

    /// The records that a page gets on joining now.
    pub fn records(&self) -> Value {
        Self::join(&self.url).wait_for_type("records")["records"].take()
    }

    /// Sends an edit of the text as far as it has been read, without waiting. Gives the message.
    pub fn send_edit(&mut self, range: [usize; 2], text: &str) -> Value {
        let op = Op::replacing(self.text.len_chars(), [&Replacement::new(Range::from(range), text)]);
        self.seq += 1;
        let message = json!({ "type": "op", "seq": self.seq, "revision": self.revision, "op": op });
        self.in_flight = Some(op);
        self.send(message.clone());
        message
    }

    pub fn try_edit(&mut self, range: [usize; 2], text: &str) -> Value {
        self.send_edit(range, text);
        self.answer_to(self.seq)
    }

    #[track_caller]
    pub fn edit(&mut self, range: [usize; 2], text: &str) -> Value {
        acknowledged(self.try_edit(range, text))
    }

    /// Replaces the first place where `old` now stands.
    #[track_caller]
    pub fn replace(&mut self, old: &str, new: &str) {
        let range = range_of(&self.text(), old);
        self.edit(range, new);
    }

    #[track_caller]
    pub fn type_after(&mut self, anchor: &str, text: &str) {
        let [_, end] = range_of(&self.text(), anchor);
        self.edit([end, end], text);
    }

    /// Sends a signal at the revision that has been read, without waiting. Gives the message.
    pub fn send_signal(&mut self, kind: &str, payload: Value) -> Value {
        self.seq += 1;
        let message = json!({ "type": "signal", "seq": self.seq, "kind": kind, "revision": self.revision, "payload": payload });
        self.send(message.clone());
        message
    }

    /// Gives the signal's `ack` or `error`.
    pub fn try_signal(&mut self, kind: &str, payload: Value) -> Value {
        self.send_signal(kind, payload);
        self.answer_to(self.seq)
    }

    #[track_caller]
    pub fn signal(&mut self, kind: &str, payload: Value) -> Value {
        acknowledged(self.try_signal(kind, payload))
    }

    /// A seat's call, for one that has joined with a seat's token. Gives its result.
    #[track_caller]
    pub fn call(&mut self, call: Value) -> Value {
        self.seq += 1;
        self.send(json!({ "type": "call", "seq": self.seq, "call": call }));
        acknowledged(self.answer_to(self.seq))["result"].take()
    }

    /// Asks for a change to the first place where `quote` now stands.
    #[track_caller]
    pub fn ask(&mut self, id: &str, quote: &str, text: &str) {
        let range = range_of(&self.text(), quote);
        self.signal(
            "ask.request",
            json!({ "id": id, "intent": "edit", "range": range, "quote": quote, "text": text }),
        );
    }

    #[track_caller]
    pub fn assign(&mut self, id: &str, text: &str) {
        self.signal("agent.request", json!({ "id": id, "text": text }));
    }

    pub fn try_approve(&mut self, note: &str) -> Value {
        self.sync();
        self.try_signal("plan.approved", json!({ "revision": self.revision, "note": note }))
    }

    #[track_caller]
    pub fn approve(&mut self) {
        acknowledged(self.try_approve(""));
    }
}

#[track_caller]
fn acknowledged(answer: Value) -> Value {
    assert_eq!(answer["type"], "ack", "{answer}");
    answer
}
