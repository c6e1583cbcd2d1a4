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
    Refused, Shared,
    guard::Peer,
    handshake::{self, Socket},
};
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
/// After a larger frame than this, the next is read only once the plan is through with it.
const LARGE_FRAME_BYTES: usize = 1 << 20;

/// Starts at random, so that nodes' numbers do not meet, and low enough for JavaScript to be exact.
static SESSIONS: LazyLock<AtomicU64> = LazyLock::new(|| AtomicU64::new(rand::random_range(0..1 << 52)));

pub async fn upgrade(
    State(channel): Shared,
    Path(artifact): Path<String>,
    Extension(Peer(from)): Extension<Peer>,
    request: Request,
) -> Result<Response, Refused> {
    let (response, upgrade) = handshake::accept(request)?;
    let visit = channel.activity.visit();
    tokio::spawn(async move {
        serve(channel, &artifact, from, upgrade).await;
        drop(visit);
    });
    Ok(response)
}

async fn serve(channel: Arc<Channel>, artifact: &str, from: IpAddr, upgrade: OnUpgrade) {
    let revocations = channel.team().ok().map(Team::revocations);
    let mut ending = channel.ending.subscribe();
    let joining = async {
        let (mut socket, verdict) = handshake::open(upgrade).await?;
        let admitted = match verdict {
            Ok(()) => admit(&channel, artifact, from, &mut socket).await?,
            Err(refusal) => Err(refusal),
        };
        Some((socket, admitted))
    };
    let joined = tokio::select! {
        joined = tokio::time::timeout(JOIN_WITHIN, joining) => joined,
        _ = ending.wait_for(Option::is_some) => return,
    };
    let (socket, (pass, join)) = match joined {
        Ok(Some((socket, Ok(admitted)))) => (socket, admitted),
        Ok(Some((mut socket, Err(refusal)))) => {
            let _ = socket.send(Message::Text(frame(&Outbound::Error { seq: None, refusal }))).await;
            let _ = socket.close(None).await;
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
    let mut dismissal = None;
    // With a waker of its own, reading is not tried whenever there is something to write.
    let mut reading = FuturesUnordered::from_iter([read(&mut stream, &door, session, &missed)]);
    let ending = tokio::select! {
        biased;
        refusal = channel.outlast(&pass, revocations) => {
            dismissal = refusal;
            None
        }
        () = write(&mut sink, parcels) => None,
        refusal = reading.next() => {
            dismissal = refusal.flatten();
            None
        }
        () = overflowed => None,
        () = fall_silent(&missed) => None,
        ending = ending.wait_for(Option::is_some) => ending.ok().and_then(|ending| *ending),
    };
    drop(reading);
    door.send(Input::Leave { session }).await;
    if let Some(refusal) = dismissal {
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
    socket: &mut Socket,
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

/// Ends with a refusal if a frame is too large to be read.
async fn read(
    stream: &mut SplitStream<Socket>,
    door: &Door,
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
        door.send(Input::Frame { session, message }).await.then_some(())?;
        if large {
            let _ = door.look(|_| ()).await;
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

async fn write(sink: &mut SplitSink<Socket, Message>, mut parcels: Parcels) {
    let mut heartbeat = tokio::time::interval_at(tokio::time::Instant::now() + HEARTBEAT, HEARTBEAT);
    let _: Result<(), tungstenite::Error> = async {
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
