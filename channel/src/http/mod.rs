//! The channel's routes.

mod body;
mod gate;
mod guard;
mod handshake;
mod health;
mod images;
mod page;
mod plans;
mod review;
mod socket;
mod team;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::StatusCode,
    middleware,
    response::{IntoResponse, Response},
    routing::{delete, get, post, put},
};
use gate::{Gate, Routes};
pub use health::serve_metrics;
use planseat_plan::{
    Code, Refusal, limits,
    wire::{Access, Failure},
};

use crate::{Channel, Ending};

/// Anyone may send this much.
const SIGN_IN_BYTES: usize = 1_024;

type Shared = State<Arc<Channel>>;

pub fn router(channel: Arc<Channel>) -> Router {
    use Access::{Commenter, Editor, Owner, Viewer};
    use Gate::{Machine, Open, Person, PersonAt, Plan, User};
    Routes::new(channel.clone())
        .add(Open, "/", get(page::html))
        .add(Open, "/p/{artifact}", get(page::html))
        .add(Open, "/assets/{name}", get(page::asset))
        .add(Open, health::PATH, get(health::check))
        .add(Open, "/api/sign-in", post(team::sign_in).layer(DefaultBodyLimit::max(SIGN_IN_BYTES)))
        .add(User, "/api/me", get(team::me).delete(team::sign_out))
        .add(User, "/api/me/link", post(team::own_link))
        // At a plan that exists, these two take an editor.
        .add(Person, "/api/captures", post(review::capture))
        .add(Person, "/api/seats", post(plans::seat))
        .add(Person, "/api/status", get(plans::status))
        .add(Person, "/api/plans", get(plans::list))
        .add(PersonAt(Viewer), "/api/plans/{artifact}", get(plans::find))
        .add(PersonAt(Owner), "/api/plans/{artifact}", delete(plans::delete))
        // Each command says what more it takes.
        .add(Plan(Viewer), "/api/plans/{artifact}/call", post(plans::call))
        .add(Plan(Viewer), "/api/plans/{artifact}/export", get(plans::export))
        .add(Plan(Viewer), "/api/plans/{artifact}/image", get(images::get))
        .add(Plan(Viewer), "/api/plans/{artifact}/changes", get(review::changes))
        .add(PersonAt(Commenter), "/api/plans/{artifact}/comments", post(review::comment))
        .add(PersonAt(Editor), "/api/plans/{artifact}/image", put(images::put))
        .add(PersonAt(Owner), "/api/plans/{artifact}/sharing", get(team::sharing).post(team::share))
        .add(User, "/api/plans/{artifact}/link", post(team::follow_link))
        // A browser cannot send a header here, so the token comes in `join`.
        .add(Open, "/api/plans/{artifact}/channel", get(socket::upgrade))
        .add(Machine, "/api/stop", post(|channel: Shared| end(channel, Ending::Stop)))
        .add(Machine, "/api/restart", post(|channel: Shared| end(channel, Ending::Restart)))
        .finish()
        .layer(DefaultBodyLimit::max(limits::TRANSPORT_BYTES))
        .layer(middleware::from_fn_with_state(channel, guard::guard))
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
            Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Code::StoreFailed | Code::OutcomeUnknown => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::CONFLICT,
        };
        (status, Json(Failure { error: self.0 })).into_response()
    }
}
