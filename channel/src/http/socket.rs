//! One WebSocket: its join, its frames both ways, and its heartbeat.

use std::{
    net::IpAddr,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU32, AtomicU64, Ordering},
    },
    time::Duration,
};

use axum::{
    Extension,
    extract::{Path, Request, State},
    response::Response,
};
use futures_util::{
    SinkExt, StreamExt,
    stream::{FuturesUnordered, SplitSink, SplitStream},
};
use hyper::upgrade::OnUpgrade;
use planseat_plan::{
    Code, Refusal, limits,
    wire::{ActorKind, Inbound, Join, Outbound},
};
use serde::Deserialize;
use tokio_tungstenite::tungstenite::{self, Message};

use super::{
    error::ApiError,
    extract::{ChannelState, Peer},
    handshake::{self, Socket},
};
use crate::{
    channel::{Channel, SHUTDOWN_TIMEOUT, Shutdown},
    metrics::{GaugeGuard, METRICS},
    principal::Authorization,
    room::{Input, Outbox, OutboxReceiver, PlanHandle, frame},
};

const JOIN_TIMEOUT: Duration = Duration::from_secs(30);
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(20);
/// Generous, since a browser slows the timers of a hidden tab, and a script may not read for a while.
const MISSED_HEARTBEATS: u32 = 9;
/// After a larger frame than this, the next is read only once the plan is through with it.
const LARGE_FRAME_BYTES: usize = 1 << 20;

/// Starts at random, so that nodes' numbers do not meet, and low enough for JavaScript to be exact.
static SESSIONS: LazyLock<AtomicU64> = LazyLock::new(|| AtomicU64::new(rand::random_range(0..1 << 52)));

pub async fn upgrade(
    State(channel): ChannelState,
    Path(artifact): Path<String>,
    Extension(Peer(from)): Extension<Peer>,
    request: Request,
) -> Result<Response, ApiError> {
    let (response, upgrade) = handshake::accept(request)?;
    let activity = channel.activity.begin();
    tokio::spawn(async move {
        serve(channel, &artifact, from, upgrade).await;
        drop(activity);
    });
    Ok(response)
}

async fn serve(channel: Arc<Channel>, artifact: &str, from: IpAddr, upgrade: OnUpgrade) {
    let revocations = channel.revocations();
    let mut shutdown = channel.shutdown.subscribe();
    let joining = async {
        let (mut socket, size_check) = handshake::open(upgrade).await?;
        let authorized = match size_check {
            Ok(()) => read_join(&channel, artifact, from, &mut socket).await?,
            Err(refusal) => Err(refusal),
        };
        Some((socket, authorized))
    };
    let joined = tokio::select! {
        joined = tokio::time::timeout(JOIN_TIMEOUT, joining) => joined,
        _ = shutdown.wait_for(Option::is_some) => return,
    };
    let (socket, (authorization, join)) = match joined {
        Ok(Some((socket, Ok(authorized)))) => (socket, authorized),
        Ok(Some((mut socket, Err(refusal)))) => {
            let _ = socket.send(Message::Text(frame(&Outbound::Error { seq: None, refusal }))).await;
            let _ = socket.close(None).await;
            return;
        }
        Ok(None) | Err(_) => return,
    };
    let (handle, session, is_seat) = (
        channel.rooms.handle(&authorization.artifact),
        SESSIONS.fetch_add(1, Ordering::Relaxed),
        authorization.principal.actor.kind == ActorKind::Agent,
    );
    let _gauge = GaugeGuard::new(&METRICS.sockets);
    let (outbox, receiver) = Outbox::new();
    let overflowed = receiver.overflowed();
    let token = join.token.clone();
    handle.send(Input::Join { session, authorization: authorization.clone().into(), join, outbox }).await;

    let (mut sink, mut stream) = socket.split();
    let missed = AtomicU32::new(0);
    let mut close_reason = None;
    // With a waker of its own, reading is not tried whenever there is something to write.
    let mut reading = FuturesUnordered::from_iter([read(&mut stream, &handle, session, &missed)]);
    let shutdown = tokio::select! {
        biased;
        refusal = channel.access_changed(&authorization, &token, revocations) => {
            close_reason = refusal;
            None
        }
        () = write(&mut sink, receiver) => None,
        refusal = reading.next() => {
            close_reason = refusal.flatten();
            None
        }
        () = overflowed => None,
        () = heartbeat_timeout(&missed) => None,
        shutdown = shutdown.wait_for(Option::is_some) => shutdown.ok().and_then(|shutdown| *shutdown),
    };
    drop(reading);
    handle.send(Input::Leave { session }).await;
    if let Some(refusal) = close_reason {
        let send_reason = sink.send(Message::Text(frame(&Outbound::Error { seq: None, refusal })));
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, send_reason).await;
    }
    if shutdown == Some(Shutdown::Stop)
        && is_seat
        && sink.send(Message::Text(frame(&Outbound::Stop))).await.is_ok()
    {
        // The seat hangs up once its handle is gone.
        while let Some(Ok(_)) = stream.next().await {}
    }
}

/// None if the socket closed first.
async fn read_join(
    channel: &Channel,
    artifact: &str,
    from: IpAddr,
    socket: &mut Socket,
) -> Option<Result<(Authorization, Join), Refusal>> {
    let text = loop {
        match socket.next().await?.ok()? {
            Message::Text(text) => break text,
            Message::Binary(_) => break "".into(),
            _ => {}
        }
    };
    let join = match serde_json::from_str(&text) {
        Ok(Inbound::Join(join)) => join,
        Ok(_) => return Some(Err(Code::Unauthorized.because("the first message must be `join`"))),
        Err(error) => {
            return Some(Err(
                Code::Unauthorized.because(format!("the first message must be `join`: {error}"))
            ));
        }
    };
    Some(channel.authorize_join(&join, artifact, from).await.map(|authorization| (authorization, join)))
}

/// Ends with a refusal if a frame is too large to be read.
async fn read(
    stream: &mut SplitStream<Socket>,
    handle: &PlanHandle,
    session: u64,
    missed: &AtomicU32,
) -> Option<Refusal> {
    loop {
        let frame = match stream.next().await? {
            Ok(frame) => frame,
            Err(tungstenite::Error::Capacity(_)) => return Some(limits::too_large_to_send()),
            Err(_) => return None,
        };
        missed.store(0, Ordering::Relaxed);
        let large = frame.len() > LARGE_FRAME_BYTES;
        let message = match frame {
            Message::Text(text) => parse(&text),
            Message::Binary(_) => {
                Err(Outbound::Error { seq: None, refusal: Code::InvalidInput.because("frames must be text") }
                    .into())
            }
            _ => continue,
        };
        handle.send(Input::Frame { session, message }).await.then_some(())?;
        if large {
            let _ = handle.inspect(|_| ()).await;
        }
    }
}

/// An error goes under the frame's own `seq`, if that much can be read.
fn parse(text: &str) -> Result<Inbound, Box<Outbound>> {
    #[derive(Default, Deserialize)]
    struct Head {
        r#type: Option<String>,
        seq: Option<u64>,
    }
    let head = || serde_json::from_str::<Head>(text).unwrap_or_default();
    let malformed = |error: serde_json::Error| {
        let code = if head().r#type.as_deref() == Some("op") { Code::BadOp } else { Code::InvalidInput };
        let cause = planseat_plan::text::excerpt(&error.to_string(), 300);
        code.because(format!("malformed message: {cause}"))
    };
    (limits::check_json(text.as_bytes()).and_then(|()| serde_json::from_str(text).map_err(malformed)))
        .map_err(|refusal| Outbound::Error { seq: head().seq, refusal }.into())
}

async fn write(sink: &mut SplitSink<Socket, Message>, mut receiver: OutboxReceiver) {
    let mut heartbeat =
        tokio::time::interval_at(tokio::time::Instant::now() + HEARTBEAT_INTERVAL, HEARTBEAT_INTERVAL);
    let _: Result<(), tungstenite::Error> = async {
        loop {
            tokio::select! {
                biased;
                batch = receiver.next() => match batch {
                    Some(frames) => for frame in frames { sink.feed(Message::Text(frame)).await? },
                    None => return sink.close().await,
                },
                _ = heartbeat.tick() => sink.feed(Message::Ping(Default::default())).await?,
            }
            if receiver.is_empty() {
                sink.flush().await?;
            }
        }
    }
    .await;
}

async fn heartbeat_timeout(missed: &AtomicU32) {
    while missed.fetch_add(1, Ordering::Relaxed) <= MISSED_HEARTBEATS {
        tokio::time::sleep(HEARTBEAT_INTERVAL).await;
    }
}
