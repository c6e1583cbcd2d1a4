//! The seat's WebSocket to the channel. It reconnects by itself.

use std::{sync::Arc, time::Duration};

use futures_util::{SinkExt, StreamExt};
use planseat_plan::{
    ClientId, Code, Refusal, limits,
    wire::{Call, Inbound, Outbound},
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

use crate::{
    Home,
    channel::ChannelClient,
    conversation::{Conversation, Reply, frame},
    mirror::Mirror,
};

/// How long a call waits for a broken link to come back.
const CALL_PATIENCE: Duration = Duration::from_secs(10);
const HEARTBEAT: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(25);
const SLOWEST_RETRY: Duration = Duration::from_secs(2);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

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
        let conversation = Conversation::new(ClientId(crate::random_token().into()), mirror.clone());
        let (calls_made, line) = (Calls { incoming, conversation }, Line { address, mirror });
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

/// The conversation, with the calls that are about to join it.
struct Calls {
    incoming: mpsc::UnboundedReceiver<(Call, Reply)>,
    conversation: Conversation,
}

impl Calls {
    /// False once the seat has let go of the link.
    async fn receive(&mut self) -> bool {
        let Some((call, reply)) = self.incoming.recv().await else { return false };
        self.conversation.call(call, reply);
        true
    }

    /// Runs `work` while the link is down, giving up on calls that have waited too long.
    async fn meanwhile<T>(&mut self, cause: &Refusal, work: impl Future<Output = T>) -> Option<T> {
        tokio::pin!(work);
        loop {
            let oldest = self.conversation.wait_until(Instant::now() + CALL_PATIENCE);
            tokio::select! {
                done = &mut work => return Some(done),
                alive = self.receive() => if !alive { return None },
                () = sleep_until(oldest.map_or_else(Instant::now, |(at, _)| at)), if oldest.is_some() => {
                    self.conversation.give_up(oldest?.1, cause);
                }
            }
        }
    }

    async fn send(&mut self, socket: &mut Socket) -> Result<(), Refusal> {
        while let Some(frame) = self.conversation.next_unsent() {
            socket.send(Message::Text(frame)).await.map_err(broken)?;
        }
        Ok(())
    }
}

struct Line {
    address: Address,
    mirror: Arc<Mirror>,
}

impl Line {
    async fn keep_open(self, mut calls: Calls) -> Option<()> {
        let mut cause = Code::NoChannel.because("it does not answer");
        let mut pause = Duration::ZERO;
        loop {
            let join = calls.conversation.join(&self.address.token);
            let connecting = async {
                if !pause.is_zero() {
                    sleep(pause).await;
                }
                timeout(3 * CALL_PATIENCE, self.join(join))
                    .await
                    .unwrap_or_else(|_| Err(broken("it does not answer")))
            };
            cause = match calls.meanwhile(&cause, connecting).await? {
                Ok((socket, welcome)) => {
                    pause = Duration::ZERO;
                    self.converse(socket, welcome, &mut calls).await.err()?
                }
                Err(refusal) => refusal,
            };
            let never_joined = self.mirror.replica().stamp.is_none() && calls.conversation.calls_made() <= 1;
            // An ended seat must not bring back the channel that has just stopped it.
            if self.mirror.ending.borrow().is_some() {
                return None;
            }
            if never_joined || matches!(cause.code, Code::Unauthorized | Code::NotFound | Code::Forbidden) {
                calls.conversation.end(&cause);
                self.mirror.end(Err(cause));
                return None;
            }
            pause = (pause * 2).clamp(FIRST_RETRY, SLOWEST_RETRY);
        }
    }

    /// Also gives the `welcome`.
    async fn join(&self, join: Utf8Bytes) -> Result<(Socket, Outbound), Refusal> {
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
        socket.send(Message::Text(join)).await.map_err(broken)?;
        loop {
            match receive(&mut socket).await? {
                Outbound::Error { refusal, .. } => return Err(refusal),
                welcome @ Outbound::Welcome { .. } => return Ok((socket, welcome)),
                _ => {}
            }
        }
    }

    /// Until the link breaks, or the seat lets go of it.
    async fn converse(
        &self,
        mut socket: Socket,
        welcome: Outbound,
        calls: &mut Calls,
    ) -> Result<(), Refusal> {
        calls.conversation.hear(welcome)?;
        calls.send(&mut socket).await?;
        let mut status = self.mirror.status.subscribe();
        status.mark_changed();
        let mut heartbeat = tokio::time::interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut silent_beats = 0;
        loop {
            tokio::select! {
                message = receive(&mut socket) => {
                    silent_beats = 0;
                    calls.conversation.hear(message?)?;
                }
                alive = calls.receive() => match alive {
                    true => calls.send(&mut socket).await?,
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
