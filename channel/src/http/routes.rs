//! The channel's routes.

use std::sync::Arc;

use axum::{
    Extension, Json, Router,
    extract::{DefaultBodyLimit, State},
    middleware,
    routing::{delete, get, post, put},
};
use planseat_plan::{limits, wire::Access};

use super::{
    authorize::{Requirement, Routes},
    extract::{ChannelState, OwnPort},
    guard, health, html_export, images, page, page_links, plans, review, socket, team,
};
use crate::channel::{Channel, Shutdown};

/// Anyone may send this much.
const SIGN_IN_BYTES: usize = 1_024;

pub fn router(channel: Arc<Channel>, port: u16) -> Router {
    use Access::{Commenter, Editor, Owner, Viewer};
    use Requirement::{LocalOwner, Person, PersonAt, Plan, Public, User};
    Routes::new(channel.clone())
        .add(Public, "/", get(page::html))
        .add(Public, "/p/{artifact}", get(page::html))
        .add(Public, "/assets/{name}", get(page::asset))
        .add(Public, health::PATH, get(health::check))
        .add(Public, "/api/sign-in", post(team::sign_in).layer(DefaultBodyLimit::max(SIGN_IN_BYTES)))
        .add(User, "/api/me", get(team::me).delete(team::sign_out))
        .add(User, "/api/me/link", post(team::own_link))
        // At a plan that exists, these two take an editor.
        .add(Person, "/api/captures", post(review::capture))
        .add(Person, "/api/seats", post(plans::seat))
        // At a plan that exists, this takes its owner.
        .add(Person, "/api/files", post(plans::open_file))
        .add(Person, "/api/status", get(plans::status))
        .add(Person, "/api/plans", get(plans::list))
        .add(PersonAt(Viewer), "/api/plans/{artifact}", get(plans::find))
        .add(PersonAt(Owner), "/api/plans/{artifact}", delete(plans::delete))
        .add(PersonAt(Viewer), "/api/plans/{artifact}/salvage", get(plans::salvage))
        // Each command says what more it takes.
        .add(Plan(Viewer), "/api/plans/{artifact}/call", post(plans::call))
        .add(Plan(Viewer), "/api/plans/{artifact}/export", get(plans::export))
        .add(Plan(Viewer), "/api/plans/{artifact}/html", get(html_export::get))
        .add(Plan(Viewer), "/api/plans/{artifact}/image", get(images::get))
        .add(Plan(Viewer), "/api/plans/{artifact}/changes", get(review::changes))
        .add(PersonAt(Commenter), "/api/plans/{artifact}/agent-call", post(review::seatless_call))
        .add(Plan(Commenter), "/api/plans/{artifact}/image", post(images::paste))
        .add(PersonAt(Editor), "/api/plans/{artifact}/image", put(images::put))
        .add(PersonAt(Owner), "/api/plans/{artifact}/sharing", get(team::sharing).post(team::share))
        .add(User, "/api/plans/{artifact}/link", post(team::follow_link))
        // A browser cannot send a header here, so the token comes in `join`.
        .add(Public, "/api/plans/{artifact}/channel", get(socket::upgrade))
        .add(LocalOwner, "/api/plans/{artifact}/new-page", post(plans::replace_url))
        .add(LocalOwner, "/api/page-links", post(page_links::issue))
        .add(Public, "/open/{code}", get(page_links::follow))
        .add(LocalOwner, "/api/stop", post(|channel: ChannelState| shut_down(channel, Shutdown::Stop)))
        .add(LocalOwner, "/api/restart", post(|channel: ChannelState| shut_down(channel, Shutdown::Restart)))
        .finish()
        .layer(Extension(OwnPort(port)))
        .layer(DefaultBodyLimit::max(limits::TRANSPORT_BYTES))
        .layer(middleware::from_fn_with_state(channel, guard::guard))
}

async fn shut_down(State(channel): ChannelState, shutdown: Shutdown) -> Json<()> {
    channel.shutdown.send_replace(Some(shutdown));
    Json(())
}
