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
    extract::{
        Path, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
};
use futures_util::{
    SinkExt, StreamExt,
    stream::{FuturesUnordered, SplitSink, SplitStream},
};
use planseat_plan::{
    Code, Refusal, limits,
    wire::{ActorKind, Inbound, Join, Outbound},
};
use serde::Deserialize;

use super::{Shared, guard::Peer};
use crate::{
    Channel, Ending,
    metrics::{Counted, METRICS},
    pass::Pass,
    room::{Input, Outbox, Parcels, frame},
    rooms::Door,
    team::Team,
};

const JOIN_WITHIN: Duration = Duration::from_secs(30);
const HEARTBEAT: Duration = Duration::from_secs(20);
/// Generous, since a browser slows the timers of a hidden tab, and a script may not read for a while.
const MISSED_HEARTBEATS: u32 = 9;
/// The default sizes would be kept by every idle socket, and zeroed on every read.
const BUFFER: usize = 8 << 10;

/// Starts at random, so that nodes' numbers do not meet, and low enough for JavaScript to be exact.
static SESSIONS: LazyLock<AtomicU64> = LazyLock::new(|| AtomicU64::new(rand::random_range(0..1 << 52)));

pub async fn upgrade(
    State(channel): Shared,
    Path(artifact): Path<String>,
    Extension(Peer(from)): Extension<Peer>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let visit = channel.activity.visit();
    (upgrade.read_buffer_size(BUFFER).write_buffer_size(BUFFER))
        .max_frame_size(limits::TRANSPORT_BYTES)
        .max_message_size(limits::TRANSPORT_BYTES)
        .on_upgrade(move |socket| async move {
            serve(channel, &artifact, from, socket).await;
            drop(visit);
        })
}

async fn serve(channel: Arc<Channel>, artifact: &str, from: IpAddr, mut socket: WebSocket) {
    let revocations = channel.team().ok().map(Team::revocations);
    let mut ending = channel.ending.subscribe();
    let joined = tokio::select! {
        joined = tokio::time::timeout(JOIN_WITHIN, admit(&channel, artifact, from, &mut socket)) => joined,
        _ = ending.wait_for(Option::is_some) => return,
    };
    let (pass, join) = match joined {
        Ok(Some(Ok(admitted))) => admitted,
        Ok(Some(Err(refusal))) => {
            let _ = socket.send(Message::Text(frame(&Outbound::Error { seq: None, refusal }))).await;
            let _ = socket.close().await;
            return;
        }
        Ok(None) | Err(_) => return,
    };
    let (door, session, is_seat) = (
        channel.rooms.door(&pass.artifact),
        SESSIONS.fetch_add(1, Ordering::Relaxed),
        pass.bearer.actor.kind == ActorKind::Agent,
    );
    let _counted = Counted::among(&METRICS.sockets);
    let (outbox, parcels) = Outbox::new();
    let overflowed = parcels.overflowed();
    door.send(Input::Join { session, pass: pass.clone().into(), join, outbox }).await;

    let (mut sink, mut stream) = socket.split();
    let missed = AtomicU32::new(0);
    let mut revoked = None;
    // With a waker of its own, reading is not tried whenever there is something to write.
    let mut reading = FuturesUnordered::from_iter([read(&mut stream, &door, session, &missed)]);
    let ending = tokio::select! {
        biased;
        refusal = channel.outlast(&pass, revocations) => {
            revoked = refusal;
            None
        }
        () = write(&mut sink, parcels) => None,
        _ = reading.next() => None,
        () = overflowed => None,
        () = fall_silent(&missed) => None,
        ending = ending.wait_for(Option::is_some) => ending.ok().and_then(|ending| *ending),
    };
    drop(reading);
    door.send(Input::Leave { session }).await;
    if let Some(refusal) = revoked {
        let last_word = sink.send(Message::Text(frame(&Outbound::Error { seq: None, refusal })));
        let _ = tokio::time::timeout(crate::FAREWELL, last_word).await;
    }
    if ending == Some(Ending::Stop)
        && is_seat
        && sink.send(Message::Text(frame(&Outbound::Stop))).await.is_ok()
    {
        // The seat hangs up once its handle is gone.
        while let Some(Ok(_)) = stream.next().await {}
    }
}

/// None if the socket closed first.
async fn admit(
    channel: &Channel,
    artifact: &str,
    from: IpAddr,
    socket: &mut WebSocket,
) -> Option<Result<(Pass, Join), Refusal>> {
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
    Some(channel.admit_join(&join, artifact, from).await.map(|pass| (pass, join)))
}

async fn read(stream: &mut SplitStream<WebSocket>, door: &Door, session: u64, missed: &AtomicU32) {
    while let Some(Ok(message)) = stream.next().await {
        missed.store(0, Ordering::Relaxed);
        let message = match &message {
            Message::Text(text) => serde_json::from_str(text).map_err(|error| malformed(text, &error)),
            Message::Binary(_) => {
                Err(Outbound::Error { seq: None, refusal: Code::InvalidInput.because("frames must be text") }
                    .into())
            }
            _ => continue,
        };
        if !door.send(Input::Frame { session, message }).await {
            return;
        }
    }
}

/// Answers under the frame's own `seq`, if that much can be read.
fn malformed(text: &str, error: &serde_json::Error) -> Box<Outbound> {
    #[derive(Default, Deserialize)]
    struct Head {
        r#type: Option<String>,
        seq: Option<u64>,
    }
    let head: Head = serde_json::from_str(text).unwrap_or_default();
    let code = if head.r#type.as_deref() == Some("op") { Code::BadOp } else { Code::InvalidInput };
    let cause = planseat_plan::text::excerpt(&error.to_string(), 300);
    Outbound::Error { seq: head.seq, refusal: code.because(format!("malformed message: {cause}")) }.into()
}

async fn write(sink: &mut SplitSink<WebSocket, Message>, mut parcels: Parcels) {
    let mut heartbeat = tokio::time::interval_at(tokio::time::Instant::now() + HEARTBEAT, HEARTBEAT);
    let _: Result<(), axum::Error> = async {
        loop {
            tokio::select! {
                biased;
                parcel = parcels.next() => match parcel {
                    Some(frames) => for frame in frames { sink.feed(Message::Text(frame)).await? },
                    None => return sink.close().await,
                },
                _ = heartbeat.tick() => sink.feed(Message::Ping(Default::default())).await?,
            }
            if parcels.is_empty() {
                sink.flush().await?;
            }
        }
    }
    .await;
}

async fn fall_silent(missed: &AtomicU32) {
    while missed.fetch_add(1, Ordering::Relaxed) <= MISSED_HEARTBEATS {
        tokio::time::sleep(HEARTBEAT).await;
    }
}
