//! The seat's WebSocket to the channel. It reconnects by itself, and each call takes effect once.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use planseat_plan::{
    ClientId, Code, Refusal, limits,
    wire::{Call, Inbound, Join, Outbound},
};
use serde_json::Value;
use tokio::{
    net::TcpStream,
    sync::{mpsc, oneshot},
    task::AbortHandle,
    time::{Instant, MissedTickBehavior, sleep, sleep_until, timeout},
};
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream,
    tungstenite::{Message, Utf8Bytes, protocol::WebSocketConfig},
};

use crate::{Home, channel::ChannelClient, mirror::Mirror};

/// How long a call waits for a broken link to come back.
const CALL_PATIENCE: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(25);
const SLOWEST_RETRY: Duration = Duration::from_secs(2);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;
type Reply = oneshot::Sender<Result<Value, Refusal>>;

pub struct Address {
    pub home: Home,
    /// A team server's URL. The user's own channel is looked for afresh at each join.
    pub server: Option<String>,
    pub artifact: String,
    pub token: String,
}

#[derive(Clone)]
pub struct Link {
    calls: mpsc::UnboundedSender<(Call, Reply)>,
    task: AbortHandle,
}

impl Link {
    /// The link lasts until every clone of it is dropped.
    pub fn open(address: Address, mirror: Arc<Mirror>) -> Self {
        let (calls, incoming) = mpsc::unbounded_channel();
        let calls_made = Calls { incoming, pending: BTreeMap::new(), last_seq: 0 };
        let line = Line { address, mirror, client: ClientId(crate::random_token().into()) };
        Self { calls, task: tokio::spawn(line.keep_open(calls_made)).abort_handle() }
    }

    /// Closes the socket for good. The future ends once it is closed.
    pub fn hang_up(&self) -> impl Future<Output = ()> {
        self.task.abort();
        self.calls.closed()
    }

    /// The call is on its way from this moment, whether or not the answer is awaited.
    pub fn call(&self, call: Call) -> impl Future<Output = Result<Value, Refusal>> + use<> {
        let (reply, answer) = oneshot::channel();
        let _ = self.calls.send((call, reply));
        async {
            answer.await.unwrap_or_else(|_| {
                Err(Code::OutcomeUnknown.because("the seat ended before the channel answered"))
            })
        }
    }
}

struct Pending {
    frame: Utf8Bytes,
    reply: Reply,
    is_query: bool,
    sent: bool,
    /// Set while the link is down.
    give_up_at: Option<Instant>,
    /// The store failed on it. The next join tells whether it was committed all the same.
    failure: Option<Refusal>,
}

/// The calls that have no answer yet.
struct Calls {
    incoming: mpsc::UnboundedReceiver<(Call, Reply)>,
    pending: BTreeMap<u64, Pending>,
    last_seq: u64,
}

impl Calls {
    /// False once the seat has let go of the link.
    async fn receive(&mut self) -> bool {
        let Some((call, reply)) = self.incoming.recv().await else { return false };
        self.last_seq += 1;
        let is_query = call.is_query();
        let frame = frame(&Inbound::Call { seq: self.last_seq, call: call.into() });
        self.pending.insert(
            self.last_seq,
            Pending { frame, reply, is_query, sent: false, give_up_at: None, failure: None },
        );
        true
    }

    fn answer(&mut self, seq: u64, outcome: Result<Value, Refusal>) {
        self.pending
            .remove(&seq)
            .into_iter()
            .zip([outcome])
            .for_each(|(call, outcome)| drop(call.reply.send(outcome)));
    }

    /// Runs `work` while the link is down, giving up on calls that have waited too long.
    async fn meanwhile<T>(&mut self, cause: &Refusal, work: impl Future<Output = T>) -> Option<T> {
        tokio::pin!(work);
        loop {
            let waits = self
                .pending
                .iter_mut()
                .map(|(seq, call)| (*call.give_up_at.get_or_insert(Instant::now() + CALL_PATIENCE), *seq));
            let oldest = waits.min();
            tokio::select! {
                done = &mut work => return Some(done),
                alive = self.receive() => if !alive { return None },
                () = sleep_until(oldest.map_or_else(Instant::now, |(at, _)| at)), if oldest.is_some() => {
                    let (_, seq) = oldest?;
                    let refusal = match &self.pending[&seq] {
                        Pending { sent: true, is_query: false, .. } => Code::OutcomeUnknown.because(format!("the link broke after the write was sent: {cause}")),
                        _ => Code::NoChannel.because(format!("the seat cannot reach the channel: {cause}")),
                    };
                    self.answer(seq, Err(refusal));
                }
            }
        }
    }

    fn rejoined(&mut self, committed_through: u64) {
        let failed = |seq: &u64, call: &Pending| {
            call.failure.clone().filter(|_| call.is_query || *seq > committed_through)
        };
        let failures: Vec<_> =
            self.pending.iter().filter_map(|(seq, call)| Some((*seq, failed(seq, call)?))).collect();
        failures.into_iter().for_each(|(seq, failure)| self.answer(seq, Err(failure)));
        self.pending.values_mut().for_each(|call| (call.give_up_at, call.failure) = (None, None));
    }

    async fn send_from(&mut self, seq: u64, socket: &mut Socket) -> Result<(), Refusal> {
        for (_, call) in self.pending.range_mut(seq..) {
            call.sent = true;
            socket.send(Message::Text(call.frame.clone())).await.map_err(broken)?;
        }
        Ok(())
    }
}

struct Line {
    address: Address,
    mirror: Arc<Mirror>,
    client: ClientId,
}

impl Line {
    async fn keep_open(self, mut calls: Calls) -> Option<()> {
        let mut cause = Code::NoChannel.because("it does not answer");
        let mut pause = Duration::ZERO;
        loop {
            let connecting = async {
                if !pause.is_zero() {
                    sleep(pause).await;
                }
                timeout(3 * CALL_PATIENCE, self.join())
                    .await
                    .unwrap_or_else(|_| Err(broken("it does not answer")))
            };
            cause = match calls.meanwhile(&cause, connecting).await? {
                Ok((socket, last_seq)) => {
                    pause = Duration::ZERO;
                    calls.rejoined(last_seq);
                    self.converse(socket, &mut calls).await.err()?
                }
                Err(refusal) => refusal,
            };
            let never_joined = self.mirror.replica().stamp.is_none() && calls.last_seq <= 1;
            // An ended seat must not bring back the channel that has just stopped it.
            if self.mirror.ending.borrow().is_some() {
                return None;
            }
            if never_joined || matches!(cause.code, Code::Unauthorized | Code::NotFound | Code::Forbidden) {
                calls.pending.into_values().for_each(|call| drop(call.reply.send(Err(cause.clone()))));
                self.mirror.end(Err(cause));
                return None;
            }
            pause = (pause * 2).clamp(FIRST_RETRY, SLOWEST_RETRY);
        }
    }

    /// Also gives the last of this client's messages that the channel has committed.
    async fn join(&self) -> Result<(Socket, u64), Refusal> {
        let origin = match &self.address.server {
            Some(server) => server.clone(),
            None => ChannelClient::local(&self.address.home).await?.url,
        };
        let url =
            origin.replacen("http", "ws", 1) + &ChannelClient::plan_path(&self.address.artifact, "/channel")?;
        let most = Some(limits::TRANSPORT_BYTES * 2);
        let config =
            WebSocketConfig::default().read_buffer_size(16 << 10).max_frame_size(most).max_message_size(most);
        let (mut socket, _) =
            tokio_tungstenite::connect_async_with_config(url, Some(config), true).await.map_err(broken)?;
        let (revision, stamp) = {
            let replica = self.mirror.replica();
            (replica.stamp.map(|_| replica.revision), replica.stamp)
        };
        let join = Join {
            token: self.address.token.clone(),
            client: self.client.clone(),
            name: None,
            revision,
            stamp,
            content: None,
        };
        socket.send(Message::Text(frame(&Inbound::Join(join)))).await.map_err(broken)?;
        loop {
            match receive(&mut socket).await? {
                Outbound::Error { refusal, .. } => return Err(refusal),
                welcome @ Outbound::Welcome { last_seq, .. } => {
                    self.mirror.hear(welcome);
                    return Ok((socket, last_seq));
                }
                _ => {}
            }
        }
    }

    /// Until the link breaks, or the seat lets go of it.
    async fn converse(&self, mut socket: Socket, calls: &mut Calls) -> Result<(), Refusal> {
        calls.send_from(0, &mut socket).await?;
        let mut status = self.mirror.status.subscribe();
        status.mark_changed();
        let mut heartbeat = tokio::time::interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut silent_beats = 0;
        loop {
            tokio::select! {
                message = receive(&mut socket) => {
                    silent_beats = 0;
                    self.hear(message?, calls)?;
                }
                alive = calls.receive() => match alive {
                    true => calls.send_from(calls.last_seq, &mut socket).await?,
                    false => return Ok(()),
                },
                Ok(()) = status.changed() => {
                    let message = Inbound::Status(status.borrow_and_update().clone());
                    socket.send(Message::Text(frame(&message))).await.map_err(broken)?;
                }
                _ = heartbeat.tick() => {
                    silent_beats += 1;
                    if silent_beats > 2 {
                        return Err(broken("it stopped answering"));
                    }
                    socket.send(Message::Ping(Default::default())).await.map_err(broken)?;
                }
            }
        }
    }

    fn hear(&self, message: Outbound, calls: &mut Calls) -> Result<(), Refusal> {
        match message {
            Outbound::Ack { seq, result, .. } => calls.answer(seq, Ok(result.unwrap_or_default())),
            Outbound::Error { seq: Some(seq), refusal } if refusal.code == Code::StoreFailed => {
                calls.pending.entry(seq).and_modify(|call| call.failure = Some(refusal));
            }
            Outbound::Error { seq: Some(seq), refusal } => calls.answer(seq, Err(refusal)),
            Outbound::Error { seq: None, refusal } => return Err(refusal),
            other => {
                self.mirror.hear(other).then_some(()).ok_or_else(|| broken("the replica fell out of step"))?
            }
        }
        Ok(())
    }
}

fn frame(message: &Inbound) -> Utf8Bytes {
    serde_json::to_string(message).unwrap_or_default().into()
}

async fn receive(socket: &mut Socket) -> Result<Outbound, Refusal> {
    match socket.next().await.ok_or_else(|| broken("it closed the connection"))?.map_err(broken)? {
        Message::Text(text) => serde_json::from_str(&text).map_err(broken),
        _ => Ok(Outbound::Pong),
    }
}

fn broken(cause: impl ToString) -> Refusal {
    Code::NoChannel.because(cause.to_string())
}
