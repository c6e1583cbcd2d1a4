//! What handlers take from a request.

use std::{net::IpAddr, sync::Arc};

use axum::{
    body::Bytes,
    extract::{FromRequest, Request, State},
    http::StatusCode,
};
use planseat_plan::{Code, limits};
use serde::de::DeserializeOwned;

use super::error::ApiError;
use crate::channel::Channel;

pub type ChannelState = State<Arc<Channel>>;

/// Where a request comes from, as far as can be told.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

/// The port that the channel listens on.
#[derive(Clone, Copy)]
pub struct OwnPort(pub u16);

/// A request's JSON, held to the limits before it is parsed.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let bytes = Bytes::from_request(request, state).await.map_err(|unread| match unread.status() {
            StatusCode::PAYLOAD_TOO_LARGE => limits::too_large_to_send(),
            _ => Code::InvalidInput.because(unread.body_text()),
        })?;
        limits::check_json(&bytes)?;
        let axum::Json(body) =
            axum::Json::from_bytes(&bytes).map_err(|bad| Code::InvalidInput.because(bad.body_text()))?;
        Ok(Self(body))
    }
}
