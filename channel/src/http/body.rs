//! A request's JSON, held to the limits before it is parsed.

use axum::{
    body::Bytes,
    extract::{FromRequest, Request},
    http::StatusCode,
};
use planseat_plan::{Code, limits};
use serde::de::DeserializeOwned;

use super::Refused;

pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refused;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refused> {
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
