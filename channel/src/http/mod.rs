//! The channel's routes.

mod guard;
mod images;
mod page;
mod plans;
mod review;
mod socket;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    middleware,
    response::{IntoResponse, Response},
    routing::{get, post},
};
use guard::Owner;
use planseat_plan::{Code, Refusal, limits, wire::Failure};

use crate::{Channel, Ending};

type Shared = State<Arc<Channel>>;

pub fn router(channel: Arc<Channel>) -> Router {
    Router::new()
        .route("/", get(page::html))
        .route("/p/{artifact}", get(page::html))
        .route("/assets/{name}", get(page::asset))
        .route("/api/seats", post(plans::seat))
        .route("/api/status", get(plans::status))
        .route("/api/plans", get(plans::list))
        .route("/api/plans/{artifact}", get(plans::find).delete(plans::delete))
        .route("/api/captures", post(review::capture))
        .route("/api/plans/{artifact}/changes", get(review::changes))
        .route("/api/plans/{artifact}/comments", post(review::comment))
        .route("/api/plans/{artifact}/call", post(plans::call))
        .route("/api/plans/{artifact}/export", get(plans::export))
        .route("/api/plans/{artifact}/image", get(images::get).put(images::put))
        .route("/api/plans/{artifact}/channel", get(socket::upgrade))
        .route("/api/stop", post(|_: Owner, channel: Shared| end(channel, Ending::Stop)))
        .route("/api/restart", post(|_: Owner, channel: Shared| end(channel, Ending::Restart)))
        .layer(DefaultBodyLimit::max(limits::TRANSPORT_BYTES))
        .layer(middleware::from_fn_with_state(channel.clone(), guard::guard))
        .with_state(channel)
}

async fn end(State(channel): Shared, ending: Ending) -> Json<()> {
    channel.ending.send_replace(Some(ending));
    Json(())
}

/// A refusal as a response.
pub struct Refused(Refusal);

impl<E: Into<Refusal>> From<E> for Refused {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            Code::InvalidInput => StatusCode::BAD_REQUEST,
            Code::Unauthorized => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound => StatusCode::NOT_FOUND,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::StoreFailed | Code::OutcomeUnknown => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::CONFLICT,
        };
        (status, Json(Failure { error: self.0 })).into_response()
    }
}
