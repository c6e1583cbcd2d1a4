//! Who may ask: the Host and Origin checks, and bearer tokens.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Path, Request, State},
    http::{HeaderValue, Uri, header, request::Parts, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use planseat_plan::{Code, wire::Actor};

use super::{Refused, Shared};
use crate::{Channel, token::Grant};

/// Keeps other sites out, including those that point their own name at this machine.
pub async fn guard(State(channel): Shared, request: Request, next: Next) -> Response {
    let authority = |value: &HeaderValue| Uri::try_from(value.as_bytes()).ok()?.into_parts().authority;
    let host = request.headers().get(header::HOST).and_then(authority);
    let origin = request.headers().get(header::ORIGIN).map(authority);
    if !is_loopback(host) || !origin.is_none_or(is_loopback) {
        return Refused(
            Code::Forbidden
                .because("the Host or Origin is not this machine")
                .hint("Use 127.0.0.1 or localhost."),
        )
        .into_response();
    }
    let _visit = channel.activity.visit();
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert(HeaderValue::from_static("default-src 'none'; sandbox"));
    response
}

/// On any port, since an SSH forward has its own.
fn is_loopback(authority: Option<Authority>) -> bool {
    authority.is_some_and(|authority| planseat_plan::wire::is_loopback(authority.host()))
}

fn bearer(parts: &Parts) -> &str {
    let value = parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default()
}

/// A request with the owner's token.
pub struct Owner;

impl FromRequestParts<Arc<Channel>> for Owner {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, channel: &Arc<Channel>) -> Result<Self, Refused> {
        Ok(channel.keys.check(bearer(parts), None).map(|_| Self)?)
    }
}

/// A request with a token for the plan in its path. The owner may name it by a prefix.
pub struct OnPlan {
    pub artifact: String,
    pub actor: Actor,
}

impl FromRequestParts<Arc<Channel>> for OnPlan {
    type Rejection = Refused;

    async fn from_request_parts(parts: &mut Parts, channel: &Arc<Channel>) -> Result<Self, Refused> {
        #[derive(serde::Deserialize)]
        struct Named {
            artifact: String,
        }
        let Path(Named { artifact }) = Path::from_request_parts(parts, channel)
            .await
            .map_err(|bad| Code::InvalidInput.because(bad.body_text()))?;
        Ok(match channel.keys.check(bearer(parts), Some(&artifact))? {
            Grant::Owner => Self { artifact: channel.resolve(artifact).await?, actor: channel.owner.clone() },
            Grant::Page(_) => Self { artifact, actor: channel.owner.clone() },
            Grant::Seat(_, actor) => Self { artifact, actor },
        })
    }
}
