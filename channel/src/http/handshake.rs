//! Opens a WebSocket, and holds its first message to a small size: that one comes from anyone.

use std::io::Cursor;

use axum::{body::Body, extract::Request, response::Response};
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use planseat_plan::{Code, Refusal, limits};
use tokio::io::AsyncReadExt;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        handshake::server::create_response_with_body,
        protocol::{
            Role, WebSocketConfig,
            frame::{FrameHeader, coding::OpCode},
        },
    },
};

/// Far more than any `join`.
const FIRST_MESSAGE_BYTES: u64 = 16 << 10;
/// The default sizes would be kept by every idle socket, and zeroed on every read.
const BUFFER: usize = 8 << 10;

pub type Socket = WebSocketStream<TokioIo<Upgraded>>;

/// The response, and the connection once that is sent.
pub fn accept(mut request: Request) -> Result<(Response, OnUpgrade), Refusal> {
    let response = create_response_with_body(&request, Body::empty)
        .map_err(|error| Code::InvalidInput.because(format!("this is no WebSocket request: {error}")))?;
    Ok((response, hyper::upgrade::on(&mut request)))
}

/// The socket, and whether its first message may be read. None if it broke first.
///
/// A socket's limits cannot be raised once it is open, so the first frames' headers are read ahead.
pub async fn open(upgrade: OnUpgrade) -> Option<(Socket, Result<(), Refusal>)> {
    let (mut connection, mut ahead) = (TokioIo::new(upgrade.await.ok()?), Vec::new());
    let mut end = 0;
    let size_check = loop {
        let mut frames = Cursor::new(&ahead);
        frames.set_position(end);
        let Some((header, len)) = FrameHeader::parse(&mut frames).ok()? else {
            ahead.reserve(512);
            connection.read_buf(&mut ahead).await.ok().filter(|read| *read > 0)?;
            continue;
        };
        end = frames.position().saturating_add(len);
        if end > FIRST_MESSAGE_BYTES {
            break Err(Code::TooLarge.because("the first message must be `join`, and at most 16 KB"));
        }
        if header.is_final && matches!(header.opcode, OpCode::Data(_)) {
            break Ok(());
        }
    };
    let limit = Some(limits::TRANSPORT_BYTES);
    let config = (WebSocketConfig::default().read_buffer_size(BUFFER).write_buffer_size(BUFFER))
        .max_frame_size(limit)
        .max_message_size(limit);
    Some((Socket::from_partially_read(connection, ahead, Role::Server, Some(config)).await, size_check))
}
