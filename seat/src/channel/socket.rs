//! A WebSocket to a plan, opened by the channel's HTTP client, so that both share its TLS and proxy.

use futures_util::{SinkExt, StreamExt};
use planseat_plan::{Code, Refusal, limits, wire::Outbound};
use reqwest::{StatusCode, Upgraded, header};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message, Utf8Bytes,
        handshake::client::generate_key,
        protocol::{Role, WebSocketConfig},
    },
};

use super::client::{ChannelClient, root_cause};

pub struct Socket(WebSocketStream<Upgraded>);

pub fn broken(cause: impl ToString) -> Refusal {
    Code::NoChannel.because(cause.to_string())
}

impl Socket {
    pub async fn open(channel: &ChannelClient, artifact: &str) -> Result<Self, Refusal> {
        let lost = |error| broken(root_cause(&error));
        let url = channel.url.clone() + &ChannelClient::plan_path(artifact, "/channel")?;
        let request = (channel.http.get(url))
            .header(header::CONNECTION, "Upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_VERSION, "13")
            .header(header::SEC_WEBSOCKET_KEY, generate_key());
        let response = request.send().await.map_err(lost)?;
        if response.status() != StatusCode::SWITCHING_PROTOCOLS {
            return Err(broken(format!("it answered HTTP {} in place of a WebSocket", response.status())));
        }
        let most = Some(limits::TRANSPORT_BYTES * 2);
        let config =
            WebSocketConfig::default().read_buffer_size(16 << 10).max_frame_size(most).max_message_size(most);
        let stream = response.upgrade().await.map_err(lost)?;
        Ok(Self(WebSocketStream::from_raw_socket(stream, Role::Client, Some(config)).await))
    }

    pub async fn send(&mut self, frame: Utf8Bytes) -> Result<(), Refusal> {
        self.0.send(Message::Text(frame)).await.map_err(broken)
    }

    pub async fn receive(&mut self) -> Result<Outbound, Refusal> {
        match self.0.next().await.ok_or_else(|| broken("it closed the connection"))?.map_err(broken)? {
            Message::Text(text) => serde_json::from_str(&text).map_err(broken),
            _ => Ok(Outbound::Unknown),
        }
    }
}
