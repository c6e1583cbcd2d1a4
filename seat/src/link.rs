//! The seat's WebSocket to the channel. It reconnects by itself.

use std::{sync::Arc, time::Duration};

use planseat_plan::{
    ClientId, Code, Refusal,
    wire::{Call, Inbound, Outbound},
};
use serde_json::Value;
use tokio::{
    sync::{mpsc, oneshot},
    task::AbortHandle,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_tungstenite::tungstenite::Utf8Bytes;

use crate::{
    Home,
    channel::{
        ChannelClient,
        socket::{Socket, broken},
    },
    session::{Reply, Session, frame},
    state::SeatState,
};

/// How long a call waits for a broken link to come back.
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
/// A quiet channel is pinged after this long, and sooner while a call waits.
const HEARTBEAT: Duration = Duration::from_secs(5);
const PROBE: Duration = Duration::from_secs(1);
/// How long the channel may be silent before the link is given up. Each silence doubles it, so that
/// a large message gets through a slow link in the end.
const TIMEOUT: Duration = Duration::from_secs(20);
/// A team may have another node to try.
const TEAM_TIMEOUT: Duration = Duration::from_secs(4);
const MAX_TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_RETRY: Duration = Duration::from_millis(25);
const SLOWEST_RETRY: Duration = Duration::from_secs(2);

pub struct Address {
    pub home: Home,
    /// Without one, the user's own channel is looked for afresh at each join.
    pub team: Option<ChannelClient>,
    pub artifact: String,
    pub token: String,
}

impl Address {
    async fn channel(&self) -> Result<ChannelClient, Refusal> {
        match &self.team {
            Some(team) => Ok(team.clone()),
            None => ChannelClient::local(&self.home).await,
        }
    }

    /// It may do only what the seat may.
    pub(crate) async fn client(&self) -> Result<ChannelClient, Refusal> {
        let mut client = self.channel().await?;
        client.token.clone_from(&self.token);
        Ok(client)
    }
}

#[derive(Clone)]
pub struct Link {
    pub(crate) address: Arc<Address>,
    calls: mpsc::UnboundedSender<(Call, Reply)>,
    task: AbortHandle,
}

impl Link {
    /// The link lasts until every clone of it is dropped.
    pub fn open(address: Address, state: Arc<SeatState>) -> Self {
        let (calls, incoming) = mpsc::unbounded_channel();
        let session = Session::new(ClientId(crate::random_token().into()), state.clone());
        let address = Arc::new(address);
        let (calls_made, connection) = (
            Calls { incoming, session },
            Connection { address: address.clone(), state, time_limit: TIMEOUT },
        );
        Self { address, calls, task: tokio::spawn(connection.keep_open(calls_made)).abort_handle() }
    }

    /// Closes the socket for good. The future ends once it is closed.
    pub fn close(&self) -> impl Future<Output = ()> {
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

/// The session, with the calls that are about to join it.
struct Calls {
    incoming: mpsc::UnboundedReceiver<(Call, Reply)>,
    session: Session,
}

impl Calls {
    /// False once the seat has let go of the link.
    async fn receive(&mut self) -> bool {
        let Some((call, reply)) = self.incoming.recv().await else { return false };
        self.session.call(call, reply);
        true
    }

    /// Runs `work` while the link is down, giving up on calls that have waited too long.
    async fn meanwhile<T>(&mut self, cause: &Refusal, work: impl Future<Output = T>) -> Option<T> {
        tokio::pin!(work);
        loop {
            let oldest = self.session.wait_until(Instant::now() + CALL_TIMEOUT);
            tokio::select! {
                done = &mut work => return Some(done),
                alive = self.receive() => if !alive { return None },
                () = sleep_until(oldest.map_or_else(Instant::now, |(at, _)| at)), if oldest.is_some() => {
                    self.session.give_up(oldest?.1, cause);
                }
            }
        }
    }
}

struct Connection {
    address: Arc<Address>,
    state: Arc<SeatState>,
    time_limit: Duration,
}

impl Connection {
    async fn keep_open(mut self, mut calls: Calls) -> Option<()> {
        let mut cause = Code::NoChannel.because("it does not answer");
        let mut pause = Duration::ZERO;
        loop {
            let join = calls.session.join(&self.address.token);
            let connecting = async {
                if !pause.is_zero() {
                    sleep(pause).await;
                }
                timeout(self.time_limit, self.join(join)).await.unwrap_or_else(|_| Err(self.silent()))
            };
            cause = match calls.meanwhile(&cause, connecting).await? {
                Ok((socket, welcome)) => {
                    pause = Duration::ZERO;
                    self.exchange(socket, welcome, &mut calls).await.err()?
                }
                Err(refusal) => refusal,
            };
            let never_joined = self.state.replica().stamp.is_none() && calls.session.calls_made() <= 1;
            // An ended seat must not bring back the channel that has just stopped it.
            if self.state.ending.borrow().is_some() {
                return None;
            }
            if never_joined || matches!(cause.code, Code::Unauthorized | Code::NotFound | Code::Forbidden) {
                if cause.code == Code::NotFound {
                    crate::work::forget(&self.address.home, &self.address.artifact);
                }
                calls.session.end(&cause);
                self.state.end(Err(cause));
                return None;
            }
            pause = (pause * 2).clamp(FIRST_RETRY, SLOWEST_RETRY);
        }
    }

    /// Also gives the `welcome`.
    async fn join(&self, join: Utf8Bytes) -> Result<(Socket, Outbound), Refusal> {
        let channel = self.address.channel().await?;
        let mut socket = Socket::open(&channel, &self.address.artifact).await?;
        socket.send(join).await?;
        loop {
            match socket.receive().await? {
                Outbound::Error { refusal, .. } => return Err(refusal),
                welcome @ Outbound::Welcome { .. } => return Ok((socket, welcome)),
                _ => {}
            }
        }
    }

    /// Until the link breaks, or the seat lets go of it.
    async fn exchange(
        &mut self,
        mut socket: Socket,
        welcome: Outbound,
        calls: &mut Calls,
    ) -> Result<(), Refusal> {
        calls.session.receive(welcome)?;
        let mut status = self.state.status.subscribe();
        status.mark_changed();
        let mut control_frame = None;
        let (mut quiet_since, mut pinged) = (Instant::now(), false);
        loop {
            while let Some(frame) = control_frame.take().or_else(|| calls.session.next_unsent()) {
                timeout(self.time_limit, socket.send(frame)).await.map_err(|_| self.silent())??;
            }
            let quiet = match (pinged, calls.session.is_idle()) {
                (true, _) => self.time_limit,
                (false, true) => HEARTBEAT,
                (false, false) => PROBE,
            };
            tokio::select! {
                message = socket.receive() => {
                    let message = message?;
                    (quiet_since, pinged) = (Instant::now(), false);
                    // An answer comes after all that was on its way, so the link has caught up.
                    if matches!(message, Outbound::Ack { .. } | Outbound::Pong) {
                        self.time_limit = if self.address.team.is_some() { TEAM_TIMEOUT } else { TIMEOUT };
                    }
                    calls.session.receive(message)?;
                }
                alive = calls.receive() => if !alive { return Ok(()) },
                Ok(()) = status.changed() => control_frame = Some(frame(&Inbound::Status(status.borrow_and_update().clone().into()))),
                () = sleep_until(quiet_since + quiet) => {
                    if pinged {
                        return Err(self.silent());
                    }
                    (quiet_since, pinged) = (Instant::now(), true);
                    control_frame = Some(frame(&Inbound::Ping));
                }
            }
        }
    }

    fn silent(&mut self) -> Refusal {
        self.time_limit = MAX_TIMEOUT.min(self.time_limit * 2);
        broken("it does not answer")
    }
}
